#include "runtime/cpu/linear_algebra/secular.h"

#include <cmath>
#include <limits>

namespace jitc::cpu {
namespace {

// A few steps are the rule. After so many, every other one halves the interval.
constexpr int kTrustedSteps = 12;
constexpr int kMaxSteps = 200;

// The root of a function with only two poles, at 0 and at `gap`, that has the same value and slopes
// at x. Above the highest pole there is no second, and the gap is 0.
double Interpolate(double x, double gap, double value, double near_slope, double far_slope) {
  const double near = x * x * near_slope, far = (gap - x) * (gap - x) * far_slope;
  const double constant = value + x * near_slope - (gap - x) * far_slope;
  if (gap == 0) return near / constant;
  const double sum = constant * gap + near + far, difference = constant * gap - near + far;
  const double root = std::sqrt(difference * difference + 4 * near * far);
  return sum > 0 ? 2 * near * gap / (sum + root) : (sum - root) / (2 * constant);
}

// A root may be nearer to its pole by many orders of magnitude.
double Bisect(double low, double high) {
  if (low == 0 || high == 0) return (low + high) / 16;
  return std::copysign(std::sqrt(std::abs(low)) * std::sqrt(std::abs(high)), low);
}

}  // namespace

SecularPoint FindSecularRoot(const SecularRoutines& routines, const SecularFunction& f,
                             double lower, double upper, double precision) {
  double gap = (upper - lower) * (f.squares ? upper + lower : 1);
  SecularPoint x = {lower, gap / 2};
  for (int64_t i = 0; gap == 0 && i < f.size; ++i) x.offset += f.weights[i] * f.weights[i];
  double low = 0, high = 2 * x.offset;
  SecularSums sums = routines.evaluate(f, x);
  if (gap != 0 && 1 + sums.below + sums.above < 0) {
    gap = -gap;
    x = {upper, gap / 2};
    high = 0;
  }
  for (int step = 0; step < kMaxSteps; ++step) {
    const double value = 1 + sums.below + sums.above;
    if (!(std::abs(value) > precision * (1 + sums.above - sums.below))) break;
    (value < 0 ? low : high) = x.offset;
    double next = gap < 0 ? Interpolate(x.offset, gap, value, sums.slope_above, sums.slope_below)
                          : Interpolate(x.offset, gap, value, sums.slope_below, sums.slope_above);
    constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
    if (std::abs(next - x.offset) <= kEpsilon * std::abs(x.offset)) break;
    if (!(low < next && next < high) || (step >= kTrustedSteps && step % 2 == 0)) {
      next = Bisect(low, high);
      if (!(low < next && next < high)) break;
    }
    x.offset = next;
    sums = routines.evaluate(f, x);
  }
  return x;
}

}  // namespace jitc::cpu
