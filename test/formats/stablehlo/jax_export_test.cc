#include "formats/stablehlo/jax_export.h"

#include <string>
#include <utility>
#include <vector>

#include "catch2/catch.hpp"

#include "test/formats/stablehlo/fixtures.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

// From JAX 0.12.2, for the platforms cuda and cpu, with y donated:
//   def model(unused, x, key, y):
//     return lax.platform_dependent(x, cpu=lambda x: x + 1, default=lambda x: x + 2) * y
std::string Model() { return Fixture("model.jaxexport"); }

TEST_CASE("an export takes the function's own arguments, and runs the CPU's code", "[export]") {
  const Module module = Unwrap(ReadStableHlo(Model(), "model"));
  const TensorType unused = {DType::kI16, {3, 1}};
  const TensorType key = {DType::kU32, {2}};
  CHECK(module.graph->parameter_types() == std::vector{unused, F32({2}), key, F32({2})});
  CHECK(module.graph->parameter_name(3) == "y");
  CHECK(module.aliases == std::vector{std::pair(3, 0)});
  CHECK_THAT(Unwrap(Interpret(*module.graph, {RandomLiteral(unused, 1), Floats(F32({2}), {1, 2}),
                                              RandomLiteral(key, 1), Floats(F32({2}), {10, 100})})),
             AllClose(std::vector{Floats(F32({2}), {20, 300})}));
}

TEST_CASE("an export whose module takes other arguments is refused", "[export]") {
  const Module module = {
      ParseModule(Main("%x: tensor<f32>", "%r = stablehlo.abs %x : tensor<f32>", "tensor<f32>"))};
  CHECK_THAT(std::string(stablehlo::WithExportedSignature(module, {}).status().message()),
             Contains("should take 0 arguments"));
  CHECK_THAT(
      std::string(
          stablehlo::WithExportedSignature(module, {.platform_index = 0}).status().message()),
      Contains("platform's index"));
}

TEST_CASE("an export that is cut short is refused, or lacks nothing that matters", "[export]") {
  const std::string bytes = Model();
  const GraphPtr whole = ParseModule(bytes);
  CHECK_THAT(Refusal(bytes.substr(0, 200)),
             Contains("INVALID_ARGUMENT") && Contains("Exported.serialize()"));
  for (size_t size = 0; size < bytes.size(); ++size) {
    const absl::StatusOr<Module> module = ReadStableHlo(bytes.substr(0, size), "cut");
    if (module.ok() && !StructurallyEqual(*module->graph, *whole)) FAIL("at " << size << " bytes");
  }
}

}  // namespace
}  // namespace jitc
