#include "passes/decompose/fft_butterfly.h"

#include <numbers>

namespace jitc::decompose {
namespace {

Complex Times(const Complex& z, double factor) { return {z.re * factor, z.im * factor}; }

// z * exp(sign 2 pi i k / n), for k below n.
Complex Rotated(const Complex& z, int64_t k, int64_t n, int sign) {
  if (k == 0) return z;
  if (4 * k == n) return QuarterTurn(z, sign);
  const std::complex<double> root = RootOfUnity(k, n, sign);
  return z * Complex{root.real(), root.imag()};
}

// Opposite points have the same cosines and opposite sines, which halves the multiplications.
std::vector<Complex> OddButterfly(const std::vector<Complex>& x, int sign) {
  const int64_t n = std::ssize(x);
  std::vector<Complex> y(n, x[0]), sums(n), differences(n);
  for (int64_t j = 1; 2 * j < n; ++j) {
    sums[j] = x[j] + x[n - j];
    differences[j] = x[j] - x[n - j];
    y[0] = y[0] + sums[j];
  }
  for (int64_t k = 1; 2 * k < n; ++k) {
    Complex cosines = x[0];
    Complex sines;
    for (int64_t j = 1; 2 * j < n; ++j) {
      const std::complex<double> root = RootOfUnity(j * k, n, +1);
      cosines = cosines + Times(sums[j], root.real());
      const Complex sine = Times(differences[j], root.imag());
      sines = j == 1 ? sine : sines + sine;
    }
    y[k] = cosines + QuarterTurn(sines, sign);
    y[n - k] = cosines - QuarterTurn(sines, sign);
  }
  return y;
}

}  // namespace

// Whole quarter turns are taken out first, exactly.
std::complex<double> RootOfUnity(int64_t k, int64_t n, int sign) {
  k %= n;
  const int64_t quarters = (4 * k + n / 2) / n;
  const auto angle = static_cast<double>(std::numbers::pi_v<long double> * (4 * k - quarters * n) /
                                         static_cast<long double>(2 * n));
  std::complex<double> root = std::polar(1.0, angle);
  for (int64_t turn = 0; turn < quarters; ++turn) root = {-root.imag(), root.real()};
  return {root.real(), sign * root.imag()};
}

std::vector<Complex> Butterfly(const std::vector<Complex>& points, int sign) {
  const int64_t n = std::ssize(points);
  if (n % 2 != 0) return OddButterfly(points, sign);
  std::vector<Complex> even(n / 2), odd(n / 2), result(n);
  for (int64_t j = 0; j < n; ++j) (j % 2 == 0 ? even : odd)[j / 2] = points[j];
  even = Butterfly(even, sign);
  odd = Butterfly(odd, sign);
  for (int64_t k = 0; k < n / 2; ++k) {
    const Complex turned = Rotated(odd[k], k, n, sign);
    result[k] = even[k] + turned;
    result[k + n / 2] = even[k] - turned;
  }
  return result;
}

}  // namespace jitc::decompose
