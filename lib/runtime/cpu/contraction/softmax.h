// The steps of a running softmax between attention's two products. Like the micro-kernels, they are
// compiled with the library for each vector width.
#pragma once

#include <cstdint>
#include <string_view>

namespace jitc::cpu {

// Rows of whole, aligned vectors. The stride counts floats.
struct FloatRows {
  float* data;
  int64_t stride;
  int64_t rows;
  int64_t columns;
};

struct SoftmaxRoutines {
  // It passes over NaN.
  float (*highest)(const FloatRows& scores);
  // Takes more scores into each row's maximum and total, and replaces them by their exponentials.
  // Those, the totals and the rows of `sums` are all relative to the new maximum, and
  // `headroom` powers of two less, so that no sum overflows where the mean would not.
  void (*advance)(const FloatRows& scores, float* maxima, float* totals, const FloatRows& sums,
                  int headroom);
};

using SoftmaxFinder = SoftmaxRoutines (*)();

SoftmaxRoutines FindSoftmax128() asm("jitc_softmax_128");
SoftmaxRoutines FindSoftmaxAvx2() asm("jitc_softmax_avx2");
SoftmaxRoutines FindSoftmaxAvx512() asm("jitc_softmax_avx512");

constexpr std::string_view SoftmaxFinderSymbol(int64_t vector_bytes) {
  if (vector_bytes <= 16) return "jitc_softmax_128";
  return vector_bytes == 32 ? "jitc_softmax_avx2" : "jitc_softmax_avx512";
}

}  // namespace jitc::cpu
