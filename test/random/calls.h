// The calls that a case with unknown sizes or strides is tried with.
#pragma once

#include <vector>

#include "test/backend/launch.h"
#include "test/random/dice.h"
#include "test/random/generator.h"

namespace jitc::random {

struct SizedCall {
  Dims sizes;                   // For each of the variety's unknown ones.
  std::vector<Literal> inputs;  // Of WithUnknownSizes.
  // Of the function, which may first take a size from data.
  std::vector<Literal> arguments;
  std::vector<Dims> strides;  // Of each argument. Empty for a dense one.
};

bool IsFromData(const Variety& variety);
// The most that a call makes of a size.
int64_t BoundFor(int64_t size);
// Call 0 has the sizes of the case itself. Each repeats the case's elements to fill its arrays.
SizedCall MakeCall(const Case& subject, int number, Dice& dice);
// Empty for a dense array. No two elements share a place, unless `may_repeat`.
Dims AnyStrides(Dice& dice, DimSpan dims, bool may_repeat);

}  // namespace jitc::random
