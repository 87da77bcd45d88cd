#include <cmath>

#include "fmt/format.h"

#include "test/support/testing.h"

namespace jitc {
namespace {

// A module that returns all that one routine gives for two matrices of 2 by 2.
std::string Module(std::string_view routine, std::string_view config,
                   const std::vector<std::string_view>& results, int operands = 1) {
  std::string types, names;
  for (size_t i = 0; i < results.size(); ++i) {
    types += fmt::format("{}tensor<2x{}>", i > 0 ? ", " : "", results[i]);
    names += fmt::format("{}%r#{}", i > 0 ? ", " : "", i);
  }
  return fmt::format(
      R"(func.func @main(%a: tensor<2x2x2xf32>) -> ({0}) {{
        %r:{1} = stablehlo.custom_call @lapack_s{2}_ffi({3}) {{mhlo.backend_config = {{{4}}}}}
            : ({5}) -> ({0})
        return {6} : {0}
      }})",
      types, results.size(), routine, operands == 1 ? "%a" : "%a, %a", config,
      operands == 1 ? "tensor<2x2x2xf32>" : "tensor<2x2x2xf32>, tensor<2x2x2xf32>", names);
}

// The first is positive definite, and the second is not.
std::vector<Literal> Results(const std::string& module) {
  return Unwrap(
      Interpret(*ParseModule(module), {Floats(F32({2, 2, 2}), {4, 0, 0, 1, 1, 2, 2, 1})}));
}

TEST_CASE("LAPACK's routines give their results in its order and conventions", "[lapack]") {
  const Literal fine = Ints(I32({2}), {0, 0});
  CHECK_THAT(
      Results(Module("potrf", "uplo = 85 : ui8", {"2x2xf32", "i32"})),
      AllClose({Floats(F32({2, 2, 2}), {2, 0, 0, 1, 1, 2, 0, NAN}), Ints(I32({2}), {0, 1})}));
  CHECK_THAT(Results(Module("getrf", "", {"2x2xf32", "2xi32", "i32"})),
             AllClose({Floats(F32({2, 2, 2}), {4, 0, 0, 1, 2, 1, 0.5, 1.5}),
                       Ints(I32({2, 2}), {1, 2, 2, 2}), fine}));
  for (const char mode : {'N', 'V'}) {
    const std::string config = fmt::format("mode = {:d} : ui8, uplo = 76 : ui8", mode);
    CHECK_THAT(Results(Module("syevd", config, {"2x2xf32", "2xf32", "i32"}))[1],
               AllClose(Floats(F32({2, 2}), {1, 4, -1, 3})));
  }
  for (const char mode : {'N', 'S', 'A'}) {
    CHECK_THAT(Results(Module("gesdd", fmt::format("mode = {:d} : ui8", mode),
                              {"2x2xf32", "2xf32", "2x2xf32", "2x2xf32", "i32"}))[1],
               AllClose(Floats(F32({2, 2}), {4, 1, 3, 1})));
  }
  // The x of x transpose(unit lower triangle) = a.
  CHECK_THAT(Results(Module("trsm",
                            "diag = 85 : ui8, side = 82 : ui8, trans_x = 84 : ui8, uplo = 76 : ui8",
                            {"2x2xf32"}, 2)),
             AllClose(Floats(F32({2, 2, 2}), {4, 0, 0, 1, 1, 0, 2, -3})));
}

TEST_CASE("an option of LAPACK's that is not known is refused", "[lapack]") {
  CHECK_THROWS_WITH(Results(Module("potrf", "uplo = 88 : ui8", {"2x2xf32", "i32"})),
                    Catch::Contains("uplo to be the code of one of the letters LU"));
  CHECK_THROWS_WITH(Results(Module("gesdd", "mode = 78 : ui8", {"2x2xf32", "2xf32"})),
                    Catch::Contains("to give vectors"));
}

}  // namespace
}  // namespace jitc
