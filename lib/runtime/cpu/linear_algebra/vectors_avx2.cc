#if defined(__x86_64__)

#include <immintrin.h>

#include "runtime/cpu/linear_algebra/vector_template.h"

namespace jitc::cpu {
namespace {

struct Avx2 {
  static constexpr int kVectorBytes = 32;
  static constexpr int kRegisters = 16;

  static __m256i Mask(int64_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
  static __m256 LoadWords(const void* from, int64_t count) {
    return _mm256_maskload_ps(static_cast<const float*>(from), Mask(count));
  }
  template <typename Vector>
  static void StoreWords(void* to, Vector x, int64_t count) {
    _mm256_maskstore_ps(static_cast<float*>(to), Mask(count), __m256(x));
  }
};

}  // namespace

const VectorRoutines* FindVectorsAvx2() { return FindVectors<Avx2>(); }

}  // namespace jitc::cpu

#endif
