#if defined(__x86_64__)

#include <immintrin.h>

#include "runtime/cpu/linear_algebra/vector_template.h"

namespace jitc::cpu {
namespace {

struct Avx512 {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;

  static __m512 LoadWords(const void* from, int64_t count) {
    return _mm512_maskz_loadu_ps((1u << count) - 1, from);
  }
  template <typename Vector>
  static void StoreWords(void* to, Vector x, int64_t count) {
    _mm512_mask_storeu_ps(to, (1u << count) - 1, __m512(x));
  }
};

}  // namespace

const VectorRoutines* FindVectorsAvx512() { return FindVectors<Avx512>(); }

}  // namespace jitc::cpu

#endif
