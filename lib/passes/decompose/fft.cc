// Fourier transforms by Stockham's algorithm, with one step for each factor of the length. A step
// is a butterfly of elementwise ops or, for an awkward factor, a product with its DFT matrix. A
// length with a large prime factor becomes a convolution, after Bluestein, and a real signal is
// folded into a complex one of half its length.
//
// Throughout, an array is [outer, length, inner], with its signals along the middle axis.
#include "passes/decompose/fft.h"

#include <algorithm>
#include <bit>
#include <complex>

#include "passes/decompose/fft_butterfly.h"

namespace jitc::decompose {
namespace {

using Table = std::vector<std::complex<double>>;

// A butterfly's results are concatenated. Within these radices, their real and imaginary parts are
// as many as PartsShareWork lets one kernel store.
constexpr int64_t kMinButterfly = 4;
constexpr int64_t kMaxButterfly = 16;
// A product costs about `radix` multiplications an element. Short signals take only one.
constexpr int64_t kMaxSingleProduct = 31;
constexpr int64_t kMaxPrimeRadix = 127;
// The tables are as long as a signal.
constexpr int64_t kMaxLength = int64_t{1} << 26;
// A length that has no radices takes several tables, up to four times as long.
constexpr int64_t kMaxChirpLength = int64_t{1} << 22;

// The radices of the steps, or nothing if a prime factor is too large. They ascend, since the last
// is how many neighbours the step before it has to fill vectors with.
std::optional<Dims> Radices(int64_t length) {
  if (length <= kMaxSingleProduct) return Dims{length};
  Dims primes;
  for (int64_t p = 2; p <= kMaxPrimeRadix; ++p) {
    for (; length % p == 0; length /= p) primes.push_back(p);
  }
  if (length > 1) return std::nullopt;
  // As few steps as possible, of about equal radix: each prime joins the smallest.
  for (int steps = 1;; ++steps) {
    Dims radices(steps, 1);
    const bool fits = std::all_of(primes.rbegin(), primes.rend(), [&](int64_t p) {
      int64_t& radix = *std::ranges::min_element(radices);
      radix *= p;
      return radix == p || radix <= kMaxButterfly;
    });
    std::ranges::sort(radices);
    if (fits) return radices;
  }
}

Term Constant(Term like, const Dims& shape, const std::vector<double>& values) {
  const TensorType type = {like.dtype(), shape};
  return like.With(like.builder().Constant(
      type.dtype == DType::kF64
          ? Literal::Of(type, values)
          : Literal::Of(type, std::vector<float>(values.begin(), values.end()))));
}

// Multiplies `x` by `factors`, which vary along `axes`.
Complex Scaled(const Complex& x, const Table& factors, const Dims& axes = {1}) {
  std::vector<double> re, im;
  for (const std::complex<double> factor : factors) {
    re.push_back(factor.real());
    im.push_back(factor.imag());
  }
  Dims shape;
  for (const int64_t axis : axes) shape.push_back(x.re.dims()[axis]);
  const auto spread = [&](const std::vector<double>& values) {
    return Broadcast(Constant(x.re, shape, values), x.re.dims(), axes);
  };
  return x * Complex{spread(re), spread(im)};
}

// exp(sign 2 pi i k / n) for the first `count` values of k.
Table Roots(int64_t count, int64_t n, int sign) {
  Table roots(count);
  for (int64_t k = 0; k < count; ++k) roots[k] = RootOfUnity(k, n, sign);
  return roots;
}

Complex Reshaped(const Complex& x, const Dims& shape) {
  return Map(x, [&](Term part) { return Reshape(part, shape); });
}

Complex Sliced(const Complex& x, int axis, int64_t start, int64_t limit) {
  return Map(x, [&](Term part) { return Slice(part, axis, start, limit); });
}

Complex Joined(const Complex& x, const Complex& y) {
  return {Concatenate({x.re, y.re}, 1), Concatenate({x.im, y.im}, 1)};
}

Complex Mirrored(const Complex& x) {
  return Conjugate(Map(x, [](Term part) { return Reverse(part, {1}); }));
}

// The steps take [outer, done, radix, rest] and transform along the radix. They return
// [outer, 2 * radix, done, rest]: real parts, then imaginary ones.
Term ProductStep(const Complex& x, int sign) {
  const int64_t radix = x.re.dims()[2];
  const int64_t size = 2 * radix;
  std::vector<double> matrix(size * size);
  for (int64_t k = 0; k < radix; ++k) {
    for (int64_t j = 0; j < radix; ++j) {
      const std::complex<double> root = RootOfUnity(k * j, radix, sign);
      matrix[k * size + j] = matrix[(radix + k) * size + radix + j] = root.real();
      matrix[k * size + radix + j] = -root.imag();
      matrix[(radix + k) * size + j] = root.imag();
    }
  }
  const Term product = x.re.With(x.re.builder().Apply(
      Op::kDotGeneral, {Constant(x.re, {size, size}, matrix), Concatenate({x.re, x.im}, 2)},
      {{Attr::kLhsContracting, Dims{1}},
       {Attr::kRhsContracting, Dims{2}},
       {Attr::kFullPrecision, true}}));
  return Transpose(product, {1, 0, 2, 3});
}

Term ButterflyStep(const Complex& x, int sign) {
  const Dims shape = x.re.dims();
  const int64_t radix = shape[2];
  std::vector<Complex> points(radix);
  for (int64_t j = 0; j < radix; ++j) {
    points[j] = Map(x, [&](Term part) { return Take(part, 2, j); });
  }
  points = Butterfly(points, sign);
  Terms parts(2 * radix);
  for (int64_t k = 0; k < radix; ++k) {
    parts[k] = points[k].re;
    parts[radix + k] = points[k].im;
  }
  return Stack(parts, 1);
}

// After each step, `x` holds the transforms of length `done` of every interleaved subsequence.
Complex Stockham(Complex x, const Dims& radices, int sign) {
  const Dims shape = x.re.dims();
  int64_t done = 1;
  for (const int64_t radix : radices) {
    x = Reshaped(x, {shape[0], done, radix, shape[1] / (done * radix) * shape[2]});
    if (done > 1) {
      Table twiddles(radix * done);
      for (int64_t i = 0; i < radix * done; ++i) {
        twiddles[i] = RootOfUnity(i / done * (i % done), radix * done, sign);
      }
      x = Scaled(x, twiddles, {2, 1});
    }
    const bool is_butterfly =
        radices.size() > 1 && radix >= kMinButterfly && radix <= kMaxButterfly;
    const Term parts = is_butterfly ? ButterflyStep(x, sign) : ProductStep(x, sign);
    const Term both = Reshape(parts, {shape[0], 2 * shape[1], shape[2]});
    x = {Slice(both, 1, 0, shape[1]), Slice(both, 1, shape[1], 2 * shape[1])};
    done *= radix;
  }
  return x;
}

// The forward transform of a table whose length is a power of two.
Table TransformTable(Table x) {
  const int64_t half = std::ssize(x) / 2;
  Table next(x.size());
  for (int64_t signals = 1; signals <= half; signals *= 2) {
    for (int64_t row = 0; row < half; row += signals) {
      const std::complex<double> twiddle = RootOfUnity(row, 2 * half, -1);
      for (int64_t i = row; i < row + signals; ++i) {
        next[row + i] = x[i] + x[half + i];
        next[row + i + signals] = (x[i] - x[half + i]) * twiddle;
      }
    }
    x.swap(next);
  }
  return x;
}

// jk = (j^2 + k^2 - (k - j)^2) / 2 makes the transform a convolution with a chirp.
Complex Bluestein(Complex x, int sign) {
  const Dims shape = x.re.dims();
  const int64_t length = shape[1];
  const auto padded = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length - 1));
  Table chirp(length);
  Table filter(padded);
  for (int64_t k = 0; k < length; ++k) {
    chirp[k] = RootOfUnity(k * k, 2 * length, sign);
    filter[k] = filter[(padded - k) % padded] = std::conj(chirp[k]) / static_cast<double>(padded);
  }
  const Dims radices = *Radices(padded);
  x = Map(Scaled(x, chirp), [&](Term part) { return PadTo(part, {shape[0], padded, shape[2]}); });
  x = Scaled(Stockham(x, radices, -1), TransformTable(std::move(filter)));
  return Scaled(Sliced(Stockham(x, radices, +1), 1, 0, length), chirp);
}

// Unscaled, like the two below.
Complex Transform(const Complex& x, int sign) {
  const int64_t length = x.re.dims()[1];
  if (length == 1) return x;
  const std::optional<Dims> radices = Radices(length);
  return radices ? Stockham(x, *radices, sign) : Bluestein(x, sign);
}

// The first half of the spectrum. Even and odd samples are transformed as the two parts of one
// signal, and told apart by their symmetry.
Complex RealTransform(Term x) {
  const Dims shape = x.dims();
  const int64_t half = shape[1] / 2;
  if (shape[1] % 2 != 0) return Sliced(Transform({x, x.Filled(0)}, -1), 1, 0, half + 1);
  const Term pairs = Reshape(x, {shape[0], half, 2, shape[2]});
  Complex z = Transform({Take(pairs, 2, 0), Take(pairs, 2, 1)}, -1);
  z = Map(Joined(z, Sliced(z, 1, 0, 1)), [](Term part) { return part * 0.5; });
  const Complex mirror = Mirrored(z);
  return z + mirror + Scaled(QuarterTurn(z - mirror, -1), Roots(half + 1, shape[1], -1));
}

// The reverse. A real signal's spectrum has x[-k] = conj(x[k]), so it is real where k = -k.
Term InverseRealTransform(Complex x, int64_t length) {
  const Dims shape = x.re.dims();
  const int64_t half = length / 2;
  if (length == 1) return x.re;
  if (length % 2 != 0) return Transform(Joined(x, Mirrored(Sliced(x, 1, 1, half + 1))), +1).re;
  const Term k = x.im.With(x.im.builder().Iota({DType::kI32, shape}, 1));
  x.im = Select((k == 0) | (k == static_cast<double>(half)), 0, x.im);
  const Complex mirror = Sliced(Mirrored(x), 1, 0, half);
  x = Sliced(x, 1, 0, half);
  const Complex z =
      Transform(x + mirror + Scaled(QuarterTurn(x - mirror, +1), Roots(half, length, +1)), +1);
  return Reshape(Stack({z.re, z.im}, 2), {shape[0], length, shape[2]});
}

// The shape in which the signals of `shape` along `axis` are transformed.
Dims Around(DimSpan shape, int axis) {
  return {Product(shape.first(axis)), shape[axis], Product(shape.subspan(axis + 1))};
}

}  // namespace

Complex Fft(const Node& node, Complex x) {
  const auto kind = node.attrs.Enum<FftType>(Attr::kFftType);
  const Dims& lengths = node.attrs.Ints(Attr::kSizes);
  for (const int64_t length : lengths) {
    const bool takes_chirp = length <= kMaxLength && !Radices(length);
    const int64_t limit = takes_chirp ? kMaxChirpLength : kMaxLength;
    if (length <= limit) continue;
    x.re.builder().Fail(ResourceExhausted("an fft of length {} is over the limit of {}{}", length,
                                          limit,
                                          takes_chirp ? " for one with a large prime factor" : ""));
    return x;
  }
  const Dims& shape = node.dims();
  const int last = node.rank() - 1;
  const int sign = kind == FftType::kFft || kind == FftType::kRfft ? -1 : +1;
  const auto along = [&](int axis, absl::FunctionRef<Complex(const Complex&)> transform) {
    if (!x.re.builder().ok()) return;
    Dims dims = x.re.dims();
    x = transform(Reshaped(x, Around(dims, axis)));
    dims[axis] = axis == last ? shape[last] : dims[axis];
    x = Reshaped(x, dims);
  };
  const auto transform = [&](const Complex& z) { return Transform(z, sign); };

  if (kind == FftType::kRfft) {
    x.im = x.re;
    along(last, [](const Complex& z) { return RealTransform(z.re); });
  }
  for (int axis = last + 1 - std::ssize(lengths); axis < last; ++axis) along(axis, transform);
  if (kind == FftType::kFft || kind == FftType::kIfft) along(last, transform);
  if (kind == FftType::kIrfft) {
    along(last, [&](const Complex& z) {
      const Term signal = InverseRealTransform(z, lengths.back());
      return Complex{signal, signal};
    });
  }
  if (sign > 0) x = Map(x, [&](Term part) { return part / Product(lengths); });
  return kind == FftType::kIrfft ? Complex{x.re} : x;
}

}  // namespace jitc::decompose
