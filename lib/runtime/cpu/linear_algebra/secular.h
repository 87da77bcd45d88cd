// The roots of a secular function, which are the eigenvalues of a diagonal matrix plus one of rank
// one.
#pragma once

#include <cstdint>

#include "runtime/cpu/linear_algebra/vector_routines.h"

namespace jitc::cpu {

// The root between the poles of two neighbouring values, or above the highest if both are that one.
// The poles are distinct, and no weight is zero. `precision` is relative to the function's terms.
SecularPoint FindSecularRoot(const SecularRoutines& routines, const SecularFunction& f,
                             double lower, double upper, double precision);

}  // namespace jitc::cpu
