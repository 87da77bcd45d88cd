// Short Fourier transforms, written out as arithmetic on whole arrays.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "passes/decompose/complex_math.h"

namespace jitc::decompose {

inline Complex operator+(const Complex& z, const Complex& w) { return {z.re + w.re, z.im + w.im}; }
inline Complex operator-(const Complex& z, const Complex& w) { return {z.re - w.re, z.im - w.im}; }

// z * sign * i.
inline Complex QuarterTurn(const Complex& z, int sign) {
  return sign > 0 ? Complex{-z.im, z.re} : Complex{z.im, -z.re};
}

// exp(sign 2 pi i k / n).
std::complex<double> RootOfUnity(int64_t k, int64_t n, int sign);

// The unscaled transform of a few points.
std::vector<Complex> Butterfly(const std::vector<Complex>& points, int sign);

}  // namespace jitc::decompose
