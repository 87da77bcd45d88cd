#include "test/codegen/harness/accuracy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <type_traits>
#include <vector>

namespace jitc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The y with erf(y) = x, and `complement` = 1 - |x|. One step of Newton's method squares the error
// of a good `guess`, and moves a bad one far enough to expose it.
template <typename W>
W InverseErf(W x, W complement, W guess) {
  if (!(complement > 0)) return complement == 0 ? x * kInfinity : NAN;
  const W y = std::abs(guess);
  const W excess = complement < 0.5 ? complement - std::erfc(y) : std::erf(y) - std::abs(x);
  const W truth = y - excess * std::exp(y * y) / (2 * std::numbers::inv_sqrtpi_v<W>);
  return std::isfinite(truth) && std::isfinite(y) ? std::copysign(truth, x) : x;
}

template <typename W>
W Truth(Op op, W x, W y, W computed) {
  switch (op) {
      // clang-format off
    case Op::kAcos: return std::acos(x);
    case Op::kAcosh: return std::acosh(x);
    case Op::kAsin: return std::asin(x);
    case Op::kAsinh: return std::asinh(x);
    case Op::kAtan: return std::atan(x);
    case Op::kAtan2: return std::atan2(x, y);
    case Op::kAtanh: return std::atanh(x);
    case Op::kCbrt: return std::cbrt(x);
    case Op::kCosh: return std::cosh(x);
    case Op::kCosine: return std::cos(x);
    case Op::kErf: return std::erf(x);
    case Op::kErfInv: return InverseErf(x, 1 - std::abs(x), computed);
    case Op::kErfc: return std::erfc(x);
    case Op::kErfcInv: return InverseErf(1 - x, std::min(x, 2 - x), computed);
    case Op::kExp2: return std::exp2(x);
    case Op::kExponential: return std::exp(x);
    case Op::kExponentialMinusOne: return std::expm1(x);
    case Op::kHypot: return std::hypot(x, y);
    case Op::kLog: return std::log(x);
    case Op::kLog2: return std::log2(x);
    case Op::kLogPlusOne: return std::log1p(x);
    case Op::kLogistic: return 1 / (1 + std::exp(-x));
    case Op::kPower: return std::pow(x, y);
    case Op::kRemainder: return std::fmod(x, y);
    case Op::kRsqrt: return 1 / std::sqrt(x);
    case Op::kSine: return std::sin(x);
    case Op::kSinh: return std::sinh(x);
    case Op::kTan: return std::tan(x);
    default: return std::tanh(x);
      // clang-format on
  }
}

template <typename T, typename W>
double UlpError(T computed, W truth) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(truth) || std::isnan(computed)) {
    return std::isnan(truth) && std::isnan(computed) ? 0 : kInfinity;
  }
  if (std::signbit(truth) != std::signbit(computed)) return kInfinity;
  if (computed == truth) return 0;
  if (std::isinf(truth) || truth == 0) return kInfinity;
  // Infinity counts as the number that would follow the largest.
  static const W most = std::ldexp(W{1}, Limits::max_exponent);
  const W a = std::min<W>(std::abs(computed), most);
  const W b = std::min<W>(std::abs(truth), most);
  const int exponent =
      std::clamp(std::ilogb(b), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return std::scalbn(std::abs(a - b), Limits::digits - 1 - exponent);
}

template <typename T>
std::vector<T> Run(OpCompiler::Loop loop, const std::vector<T>& x, const std::vector<T>& y) {
  std::vector<T> results(x.size());
  const void* inputs[] = {x.data(), y.data()};
  loop(inputs, results.data(), results.size());
  return results;
}

template <typename T>
WorstError Measure(Op op, const std::vector<T>& x, const std::vector<T>& y,
                   const std::vector<T>& results) {
  using W = std::conditional_t<sizeof(T) == 4, double, long double>;
  WorstError worst;
  for (size_t i = 0; i < x.size(); ++i) {
    const W truth = Truth<W>(op, x[i], y[i], results[i]);
    const W least_ulp = std::abs(truth) * (std::numeric_limits<T>::epsilon() / 2);
    if (std::abs(results[i] - truth) < worst.ulps * least_ulp) continue;
    worst.Merge({UlpError(results[i], truth), x[i], y[i]});
  }
  return worst;
}

template <typename T>
class Sampler {
 public:
  Sampler(const MathFunction& function, uint64_t seed) : function_(function), random_(seed) {}

  T Next() {
    switch (random_() % 8) {
      case 0:
        return AnyBits();
      case 1:
        return Uniform(-1, 1) * std::exp2(Uniform(-45, 45));
      case 2:  // Zeros and poles lie at 1, -1 and 2.
        return std::round(Uniform(-1.5, 2.5)) + Uniform(-1, 1) * std::exp2(Uniform(-54, 0));
      case 3:
        return std::round(std::exp2(Uniform(0, 42))) * (std::numbers::pi_v<long double> / 2);
      case 4:
        return Uniform(-2, 2);
      case 5:  // As far as an exponential can go.
        return Uniform(-1.2, 1.2) * std::log(std::numeric_limits<T>::max());
      default:
        return Uniform(function_.low, function_.high);
    }
  }

  // Half of the exponents spread the power over the whole range of the type.
  T NextWith(T x) {
    if (function_.op != Op::kPower || random_() % 2 == 0) return Next();
    const T y = Uniform(-1.1, 1) * std::log(std::numeric_limits<T>::max()) / std::log(std::abs(x));
    return x < 0 ? std::round(y) : y;
  }

 private:
  T AnyBits() {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    return std::bit_cast<T>(static_cast<Bits>(random_()));
  }
  long double Uniform(long double low, long double high) {
    return low + (high - low) * (random_() * 0x1p-64L);
  }

  MathFunction function_;
  std::mt19937_64 random_;
};

template <typename T>
WorstError Sample(const MathFunction& function, OpCompiler::Loop loop, int count, uint64_t seed) {
  Sampler<T> sampler(function, seed);
  std::vector<T> x(count);
  std::vector<T> y(count);
  for (int i = 0; i < count; ++i) {
    x[i] = sampler.Next();
    if (Info(function.op).arity == 2) y[i] = sampler.NextWith(x[i]);
  }
  return Measure(function.op, x, y, Run(loop, x, y));
}

}  // namespace

std::span<const MathFunction> MathFunctions() {
  static constexpr MathFunction kFunctions[] = {{Op::kExponential},
                                                {Op::kExp2},
                                                {Op::kExponentialMinusOne},
                                                {Op::kLog, 3, 0, 4},
                                                {Op::kLog2, 3, 0, 4},
                                                {Op::kLogPlusOne, 3, -1, 3},
                                                {Op::kLogistic, 3, -20, 20},
                                                {Op::kPower},
                                                {Op::kCbrt},
                                                {Op::kRsqrt},
                                                {Op::kHypot},
                                                {Op::kRemainder, 0},
                                                {Op::kSine},
                                                {Op::kCosine},
                                                {Op::kTan},
                                                {Op::kAsin, 3, -1, 1},
                                                {Op::kAcos, 3, -1, 1},
                                                {Op::kAtan},
                                                {Op::kAtan2},
                                                {Op::kSinh},
                                                {Op::kCosh},
                                                {Op::kTanh, 3, -20, 20},
                                                {Op::kAsinh},
                                                {Op::kAcosh, 3, 1, 3},
                                                {Op::kAtanh, 3, -1, 1},
                                                {Op::kErf, 4, -6, 6},
                                                {Op::kErfc, 6, -3, 28},
                                                {Op::kErfInv, 6, -1, 1},
                                                {Op::kErfcInv, 8, 0, 2}};
  return kFunctions;
}

WorstError SweepError(Op op, OpCompiler::Loop loop, uint32_t first_bits, int count) {
  std::vector<float> x(count);
  for (int i = 0; i < count; ++i) x[i] = std::bit_cast<float>(first_bits + i);
  const std::vector<float> results = Run(loop, x, x);
  // Where the results are all NaN, all one number or all their inputs, the error is monotonic, and
  // so the ends stand for the rest. That spares the C library most of the inputs.
  int nans = 0;
  int repeats = 0;
  int copies = 0;
  for (int i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<uint32_t>(results[i]);
    nans += std::isnan(results[i]);
    repeats += bits == std::bit_cast<uint32_t>(results[0]);
    copies += bits == first_bits + i;
  }
  if (std::max({nans, repeats, copies}) < count) return Measure(op, x, x, results);
  const std::vector<float> ends = {x.front(), x.back()};
  return Measure(op, ends, ends, {results.front(), results.back()});
}

WorstError SampleError(const MathFunction& function, DType dtype, OpCompiler::Loop loop, int count,
                       uint64_t seed) {
  return dtype == DType::kF32 ? Sample<float>(function, loop, count, seed)
                              : Sample<double>(function, loop, count, seed);
}

}  // namespace jitc
