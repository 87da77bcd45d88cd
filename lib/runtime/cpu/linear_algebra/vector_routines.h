// The inner loops of the factorisations. Like the micro-kernels, they are compiled with the library
// for each vector width. Lengths and strides count elements.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/cpu/contraction/tile.h"
#include "runtime/cpu/linear_algebra/matrix.h"

namespace jitc::cpu {

// What a copy does to each element: it may swap the two parts, and then multiplies them.
struct Twist {
  int8_t real_sign = 1, imaginary_sign = 1;
  bool swaps = false;
};

template <typename T>
struct RowRoutines {
  // `to` has contiguous rows. Whether `from` is conjugate is left to the twist.
  void (*copy)(const Matrix<T>& to, const Matrix<T>& from, Twist twist);
  void (*swap)(T* x, T* y, int64_t length);
  // x = x * factor / divisor
  void (*scale)(T* x, int64_t length, T factor, RealOf<T> divisor);
  // y -= the sum of weights[i] * rows[i]
  void (*subtract_rows)(T* y, const Matrix<T>& rows, const T* weights);
  // dots[i] = the sum of conjugate(rows[i]) * x
  void (*dot_rows)(T* dots, const Matrix<T>& rows, const T* x);
  // The first position with the greatest |re| + |im|. It passes over NaN.
  int64_t (*find_largest)(const T* x, int64_t length);
  // For rows [start, limit) of `upper`, in one pass: y += x[i] * upper[i], and dots[i] as above,
  // plus diagonal[i] * x[i]. The bounds are multiples of kHermitianRows. Rows are padded to whole
  // cache lines with zeros, as is x, and hold zeros from the start of the diagonal's line up to it.
  void (*multiply_hermitian)(T* y, T* dots, const Matrix<T>& upper, const RealOf<T>* diagonal,
                             const T* x, int64_t start, int64_t limit);
};

inline constexpr int kHermitianRows = 4;

// The function 1 + the sum of weights[i]^2 / (pole i - x), where pole i is values[i] or its square.
// Both arrays are padded to a multiple of kSecularPadding, with zero weights for distant poles.
struct SecularFunction {
  double* values;
  double* weights;
  int64_t size;
  bool squares;
};

inline constexpr int kSecularPadding = 8;

// An x, as its offset from the pole of the value `origin`. So its distances to poles are accurate.
struct SecularPoint {
  double origin, offset;
};

// The terms of the poles on either side of a point.
struct SecularSums {
  double below, above, slope_below, slope_above;
};

struct SecularRoutines {
  SecularSums (*evaluate)(const SecularFunction& f, SecularPoint x);
  // Replaces weights [start, limit) by the squares of those for which `roots` are exact, with their
  // signs. Root i is the next above pole i.
  void (*fit_weights)(const SecularFunction& f, const SecularPoint* roots, int64_t start,
                      int64_t limit);
  // terms[i] = weights[i] / (pole i - x), with the padding. Returns the sum of their squares.
  double (*list_terms)(const SecularFunction& f, SecularPoint x, double* terms);
};

struct VectorRoutines {
  int64_t vector_bytes;
  int64_t tile_vectors;
  RowRoutines<float> f32;
  RowRoutines<double> f64;
  RowRoutines<Complex<float>> c64;
  RowRoutines<Complex<double>> c128;
  SecularRoutines secular;
};

using VectorFinder = const VectorRoutines* (*)();

const VectorRoutines* FindVectors128() asm("jitc_vectors_128");
const VectorRoutines* FindVectorsAvx2() asm("jitc_vectors_avx2");
const VectorRoutines* FindVectorsAvx512() asm("jitc_vectors_avx512");

constexpr std::string_view VectorFinderSymbol(int64_t vector_bytes) {
  if (vector_bytes <= 16) return "jitc_vectors_128";
  return vector_bytes == 32 ? "jitc_vectors_avx2" : "jitc_vectors_avx512";
}

}  // namespace jitc::cpu
