// The reader of StableHLO text.
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/graph_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  jitc::fuzz::CheckModule(jitc::fuzz::AsText(data, size));
  return 0;
}
