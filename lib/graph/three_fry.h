// The counter-based generator of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

#include "graph/term.h"

namespace jitc::terms {

// Between a u64 and its two u32 halves.
inline Term Low(Term word) { return Convert(word, DType::kU32); }
inline Term High(Term word) { return Convert(word >> 32, DType::kU32); }
inline Term Join(Term low, Term high) {
  return Convert(low, DType::kU64) | (Convert(high, DType::kU64) << 32);
}

// Threefry-2x32 with 20 rounds: two u32 for each u64 of `counter`. `key` is a u64 scalar.
Terms ThreeFry(Term key, Term counter);

}  // namespace jitc::terms
