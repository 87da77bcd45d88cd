#include "runtime/aot/model.h"

#include <cstdarg>
#include <cstdio>

#include "artifact/codec.h"

namespace jitc::aot {

Failure::Failure(const char* format, ...) {
  thread_local char text[512];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  message = text;
}

Artifact Decode(const Variant& variant) {
  std::vector<SharedBlob> blobs;
  for (const auto [bytes, size] : absl::MakeSpan(variant.data + 1, variant.data_count - 1)) {
    blobs.push_back(std::make_shared<const Blob>(
        absl::MakeSpan(reinterpret_cast<const std::byte*>(bytes), size)));
  }
  std::optional<Artifact> artifact =
      DecodeArtifact({variant.data->bytes, variant.data->size}, blobs);
  if (!artifact) throw Failure("the model is damaged");
  return *std::move(artifact);
}

std::vector<size_t> ArraySizes(const Signature& signature) {
  std::vector<size_t> sizes;
  for (const auto* types : {&signature.parameters, &signature.results}) {
    for (const TensorType& type : *types) sizes.push_back(type.byte_size());
  }
  return sizes;
}

Arguments ArgumentsOf(const Signature& signature, void* const* arrays, const size_t* sizes) {
  const size_t inputs = signature.parameters.size();
  return {arrays, sizes, inputs, arrays + inputs, sizes + inputs, signature.results.size()};
}

}  // namespace jitc::aot
