#include "runtime/aot/model.h"

#include <cinttypes>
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

Call::Call(const Signature& signature, void* const* arrays)
    : scalars_(signature.shapes.ranges.size()),
      sizes_(signature.parameters.size() + signature.results.size()) {
  const ShapeProgram& shapes = signature.shapes;
  for (size_t i = 0; i < shapes.given_count(); ++i) {
    const int64_t size = scalars_[i] = reinterpret_cast<intptr_t>(arrays[sizes_.size() + i]);
    if (shapes.ranges[i].Contains({size, size})) continue;
    throw Failure("size %zu is %" PRId64 ", but must be from 0 to %" PRId64, i, size,
                  shapes.ranges[i].max);
  }
  if (const Requirement* broken = shapes.Run(scalars_.data()))
    throw Failure("%s", broken->message.c_str());
  for (size_t i = 0; i < sizes_.size(); ++i) sizes_[i] = shapes.bytes[i].At(scalars_.data());
  const size_t inputs = signature.parameters.size();
  arguments_ = {arrays,          sizes_.data(),          inputs,
                arrays + inputs, sizes_.data() + inputs, signature.results.size(),
                scalars_.data()};
}

}  // namespace jitc::aot
