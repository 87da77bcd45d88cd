// The readers of portable artifacts, and of JAX's serialised exports that hold them.
#include "formats/stablehlo/bytecode/format.h"
#include "formats/stablehlo/jax_export.h"
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/graph_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = jitc::fuzz::AsText(data, size);
  if (bytes.starts_with(jitc::stablehlo::bytecode::kMagic) ||
      jitc::stablehlo::LooksLikeJaxExport(bytes)) {
    jitc::fuzz::CheckModule(bytes);
  }
  return 0;
}
