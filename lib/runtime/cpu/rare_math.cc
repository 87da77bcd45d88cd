#include "runtime/cpu/rare_math.h"

#include <cmath>

namespace jitc::cpu {
namespace {

// A wider type hides the several ULP that glibc loses next to a multiple of pi / 2.
template <typename T, typename Wide>
void Fix(RareFunction function, int lanes, const bool* is_rare, T* values, const void* a,
         const void* b) {
  for (int lane = 0; lane < lanes; ++lane) {
    if (!is_rare[lane]) continue;
    const Wide x = static_cast<const T*>(a)[lane];
    switch (function) {
      case RareFunction::kSine:
        values[lane] = std::sin(x);
        break;
      case RareFunction::kCosine:
        values[lane] = std::cos(x);
        break;
      case RareFunction::kTangent:
        values[lane] = std::tan(x);
        break;
      case RareFunction::kRemainder:
        values[lane] = std::fmod(static_cast<double>(x), double{static_cast<const T*>(b)[lane]});
        break;
    }
  }
}

}  // namespace

void FixRareLanes(RareFunction function, int32_t bytes, int32_t lanes, const bool* is_rare,
                  void* values, const void* a, const void* b) {
  bytes == sizeof(float)
      ? Fix<float, double>(function, lanes, is_rare, static_cast<float*>(values), a, b)
      : Fix<double, long double>(function, lanes, is_rare, static_cast<double*>(values), a, b);
}

}  // namespace jitc::cpu
