#include "formats/onnx/reader.h"
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/graph_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = jitc::fuzz::AsText(data, size);
  if (jitc::LooksLikeOnnx(bytes)) jitc::fuzz::CheckModule(bytes);
  return 0;
}
