// Formulas from uniform random bits to other distributions.
//
// They must give the same bits on every target. So they use only ops that round exactly, and no
// product feeds a sum except in an explicit fused multiply-add, which leaves a compiler no choice.
// A `word` is a u32 for an f32 result, or a u64 for an f64.
#pragma once

#include "graph/term.h"

namespace jitc::terms {

// A multiple of 2^-digits below 1.
Term UniformFrom(Term word, int digits);
Term NormalFrom(Term word, Term second_word);
// The Gumbel distribution, whose variates, added to logits, make their maximum a sample.
Term GumbelFrom(Term word);
// The whole part of `span`, a u64, times the fraction whose u32 `digits` are given, lowest first.
// `span` must be below 2^32 unless `is_wide`.
Term ScaleFraction(const Terms& digits, Term span, bool is_wide);

}  // namespace jitc::terms
