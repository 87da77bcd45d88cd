#include "test/support/modules.h"

#include "formats/stablehlo/reader.h"
#include "test/support/unwrap.h"

namespace jitc {

GraphPtr ParseModule(std::string_view text, std::source_location caller) {
  return Unwrap(ReadStableHlo(text, "test.mlir"), caller).graph;
}

}  // namespace jitc
