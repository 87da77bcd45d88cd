#pragma once

#include "kernel/expr.h"

namespace jitc::cpu {

// Where `score` is masked whatever the symbols in it come to, an upper bound on it; elsewhere 0.
// Null if it shows no mask.
const Expr* MaskedBound(ExprPool& pool, const Expr* score);

}  // namespace jitc::cpu
