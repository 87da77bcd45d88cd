// The accuracy of the math functions, and the exact values and ranges that users count on.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernel/math/expand.h"
#include "runtime/cpu/rare_math.h"
#include "test/codegen/harness/accuracy.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using Features = OpCompiler::Features;

constexpr int kLanes = 4;

template <typename T>
constexpr DType kDType = sizeof(T) == 4 ? DType::kF32 : DType::kF64;

template <typename T>
std::vector<T> Evaluate(OpCompiler& compiler, Op op, const std::vector<T>& x,
                        const std::vector<T>& y = {}) {
  std::vector<T> results(x.size());
  const void* inputs[] = {x.data(), y.data()};
  compiler.Compile(FormulaOf(op, kDType<T>))(inputs, results.data(), results.size());
  return results;
}

TEST_CASE("math functions keep their bounds, with and without FMA") {
  const Features features = GENERATE(Features::kHost, Features::kBaseline);
  const DType dtype = GENERATE(DType::kF32, DType::kF64);
  OpCompiler compiler(features, kLanes);
  for (const MathFunction& function : MathFunctions()) {
    const WorstError worst = SampleError(
        function, dtype, compiler.Compile(FormulaOf(function.op, dtype)), 20'000, /*seed=*/1);
    CAPTURE(features, Name(dtype), Name(function.op), worst.x, worst.y);
    CHECK(worst.ulps <= function.bound);
  }
}

TEMPLATE_TEST_CASE("well-known values are exact", "", float, double) {
  using T = TestType;
  constexpr T kPi = std::numbers::pi_v<T>;
  constexpr T kInf = INFINITY;
  struct Known {
    Op op;
    T x, y, result;
  };
  const Known known[] = {{Op::kExponential, 0, 0, 1},
                         {Op::kLog, 1, 0, 0},
                         {Op::kExp2, -3, 0, 0.125},
                         {Op::kExp2, -149, 0, 0x1p-149},
                         {Op::kLog2, 0x1p-149, 0, -149},
                         {Op::kLog2, 8, 0, 3},
                         {Op::kCosine, 0, 0, 1},
                         {Op::kCosine, kPi, 0, -1},
                         {Op::kSine, kPi / 2, 0, 1},
                         {Op::kCosh, 0, 0, 1},
                         {Op::kTanh, kInf, 0, 1},
                         {Op::kLogistic, 0, 0, 0.5},
                         {Op::kLogistic, kInf, 0, 1},
                         {Op::kLogistic, -kInf, 0, 0},
                         {Op::kExponentialMinusOne, -kInf, 0, -1},
                         {Op::kErf, kInf, 0, 1},
                         {Op::kErfc, 0, 0, 1},
                         {Op::kErfc, kInf, 0, 0},
                         {Op::kErfc, -kInf, 0, 2},
                         {Op::kAsin, 1, 0, kPi / 2},
                         {Op::kAcos, -1, 0, kPi},
                         {Op::kAcos, 0, 0, kPi / 2},
                         {Op::kAtan, 1, 0, kPi / 4},
                         {Op::kAtan2, 0, -1, kPi},
                         {Op::kAtan2, 2, 2, kPi / 4},
                         {Op::kHypot, 3, 4, 5},
                         {Op::kCbrt, -27, 0, -3},
                         {Op::kCbrt, 1000, 0, 10},
                         {Op::kRsqrt, 4, 0, 0.5}};
  OpCompiler compiler(GENERATE(Features::kHost, Features::kBaseline), /*lanes=*/1);
  for (const Known& k : known) {
    CAPTURE(Name(k.op), k.x);
    CHECK(Evaluate<T>(compiler, k.op, {k.x}, {k.y})[0] - k.result == 0);
  }
}

TEMPLATE_TEST_CASE("a power that the type can hold is exact", "", float, double) {
  using T = TestType;
  std::vector<T> bases, exponents, powers;
  for (int base = 2; base < 200; ++base) {
    int64_t power = 1;
    for (int n = 0; std::abs(power) >> std::numeric_limits<T>::digits == 0; ++n, power *= -base) {
      bases.push_back(-base);
      exponents.push_back(n);
      powers.push_back(power);
    }
  }
  OpCompiler compiler(GENERATE(Features::kHost, Features::kBaseline), /*lanes=*/1);
  CHECK(Evaluate(compiler, Op::kPower, bases, exponents) == powers);
}

TEST_CASE("no f32 near the peak has a sine above 1") {
  std::vector<float> x;
  for (float angle = 1.55f; x.size() < 400'000; angle = std::nextafter(angle, 2.f))
    x.push_back(angle);
  OpCompiler compiler(GENERATE(Features::kHost, Features::kBaseline), kLanes);
  CHECK(std::ranges::max(Evaluate(compiler, Op::kSine, x)) - 1 == 0);
}

TEST_CASE("the sweep exposes a function that is not the one expected") {
  OpCompiler compiler(Features::kHost, kLanes);
  const OpCompiler::Loop tanh = compiler.Compile(FormulaOf(Op::kTanh, DType::kF32));
  const auto start = std::bit_cast<uint32_t>(GENERATE(0x1p-40f, 0.5f, 64.f));
  CHECK(SweepError(Op::kTanh, tanh, start, 4096).ulps <= 3);
  CHECK(SweepError(Op::kCosh, tanh, start, 4096).ulps > 1e6);
}

TEST_CASE("the f64 closest to a multiple of pi / 2 is reduced accurately") {
  const double x = std::ldexp(6381956970095103.0, 797);
  using cpu::RareFunction;
  const auto [op, function, expected] = GENERATE(table<Op, RareFunction, double>(
      {{Op::kSine, RareFunction::kSine, 1},
       {Op::kCosine, RareFunction::kCosine, -4.6871659242546276e-19},
       {Op::kTan, RareFunction::kTangent, -2.133485385753704e18}}));
  OpCompiler compiler(Features::kHost, /*lanes=*/1);
  CHECK_THAT(Evaluate<double>(compiler, op, {x})[0], Catch::WithinULP(expected, 1));
  const bool is_rare = true;
  double value = 0;
  cpu::FixRareLanes(function, sizeof x, /*lanes=*/1, &is_rare, &value, &x, &x);
  CHECK_THAT(value, Catch::WithinULP(expected, 1));
}

}  // namespace
}  // namespace jitc
