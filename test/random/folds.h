// What a reduce, a reduce_window or a scan combines, and how.
#pragma once

#include "test/random/scope.h"

namespace jitc::random {

// Every combiner is associative, at least while nothing rounds. Many do not commute.
struct Fold {
  Values inputs;
  Values inits;
  GraphPtr combiner;
};

// Its inputs have the shape of x, and one is made from it. `axes` are those that it runs along.
Fold AnyFold(Scope& s, Value x, DimSpan axes);

// An op that is associative and commutative on this type, at least while nothing rounds.
Op AnyCombiningOp(Scope& s, DType dtype);

}  // namespace jitc::random
