// The gamma function's relatives, and a Bessel function.
#include <cmath>
#include <numbers>

#include "passes/decompose/coefficients.h"
#include "passes/decompose/rules.h"

namespace jitc::decompose {
namespace {

using std::numbers::pi;

// From here on the fits in 1 / x apply.
constexpr int kAsymptoticStart = 8;

Term Horner(absl::Span<const double> coefficients, Term x) {
  Term sum = coefficients[0];
  for (const double coefficient : coefficients.subspan(1)) sum = sum * x + coefficient;
  return sum;
}

Term Evaluate(const Polynomial& polynomial, Term x) {
  return Horner(x.dtype() == DType::kF64 ? polynomial.f64 : polynomial.f32, x);
}

Term IsWhole(Term x) { return Floor(x) == x; }
Term IsEven(Term x) { return IsWhole(x * 0.5); }

// log |gamma(x)| for x in [-1/2, 8), from its value near 2 and gamma(x + 1) = x gamma(x).
Term SmallLgamma(Term x) {
  const Term n = Round(x);
  const Term t = x - n;
  Term product = Select(n < 1, Abs(x + x * x), Select(n < 2, x, 1));
  for (int k = 1; k + 2 <= kAsymptoticStart; ++k) {
    product = Select(n >= k + 2, product * (x - k), product);
  }
  const Term log = Log(product);
  return t * Evaluate(kLgammaNearTwo, t) + Select(n < 2, -log, log);
}

// Stirling's formula.
Term LargeLgamma(Term x) {
  const Term inverse = 1 / x;
  const Term correction = inverse * Evaluate(kLgammaTail, inverse * inverse);
  return (x - 0.5) * (Log(x) - 1) + (correction + (std::log(2 * pi) - 1) / 2);
}

// digamma(x) for x in (0, 8), from its value in [1, 2) and digamma(x + 1) = digamma(x) + 1 / x.
Term SmallDigamma(Term x) {
  const Term n = Floor(x);
  const Term f = x - n;
  const Term from_root = (f - kDigammaRootHigh) - kDigammaRootLow;
  Term numerator = Select(n < 1, -1, x.Filled(0));
  Term denominator = Select(n < 1, x, 1);
  for (int k = 1; k + 1 < kAsymptoticStart; ++k) {
    numerator = Select(n > k, numerator * (f + k) + denominator, numerator);
    denominator = Select(n > k, denominator * (f + k), denominator);
  }
  return from_root * Evaluate(kDigammaNearRoot, f - 0.5) + numerator / denominator;
}

Term LargeDigamma(Term x) {
  const Term inverse = 1 / x;
  return Log(x) - inverse * (0.5 + inverse * Evaluate(kDigammaTail, inverse * inverse));
}

// Hurwitz's zeta for s > 1 and q > 0: some terms, then the Euler-Maclaurin formula for the rest.
Term PositiveZeta(Term s, Term q) {
  constexpr int kTerms = 10;
  // B(2), B(4), ...
  constexpr double kBernoulli[] = {1.0 / 6,       -1.0 / 30,      1.0 / 42, -1.0 / 30,
                                   5.0 / 66,      -691.0 / 2730,  7.0 / 6,  -3617.0 / 510,
                                   43867.0 / 798, -174611.0 / 330};
  const Term start = q + kTerms;
  const Term inverse = 1 / start;
  Term series;
  for (int j = std::size(kBernoulli); j > 0; --j) {
    const Term ratio = ((s + (2 * j - 1)) * inverse) * ((s + 2 * j) * inverse);
    const double coefficient = kBernoulli[j - 1] / std::tgamma(2 * j + 1);
    series = series.is_number() ? s.Filled(coefficient) : series * ratio + coefficient;
  }
  const Term power = Pow(start, 1 - s);
  const Term rest = power * (1 / (s - 1) + inverse * (0.5 + s * inverse * series));
  // A loop, since each power is long code. It adds the small terms first.
  return CountedLoop(kTerms, Select(power == 0, 0, rest), {-s, q},
                     [](Term i, Term sum, const Terms& in) {
                       const Term k = Broadcast(Convert(kTerms - 1 - i, sum.dtype()), sum.dims());
                       return sum + Pow(in[1] + k, in[0]);
                     });
}

// The sum of the terms of zeta(s, q) whose base is negative, for a whole s. Mirrored, they are the
// difference of two series; those are computed only if some q is negative.
Term NegativeTerms(Term s, Term q) {
  Builder& b = q.builder();
  const GraphPtr none =
      Region(b, {s.type(), q.type()}, [](const Terms& p) { return Terms{p[0].Filled(0)}; });
  const GraphPtr some = Region(b, {s.type(), q.type()}, [](const Terms& p) {
    const Term sum = PositiveZeta(p[0], -Floor(-p[1]) - p[1]) - PositiveZeta(p[0], 1 - p[1]);
    return Terms{Select(p[1] < 0, Select(IsEven(p[0]), sum, -sum), 0)};
  });
  const Term any = Reduce(Op::kOr, Reshape(q < 0, {q.type().element_count()}), {0});
  return {b, b.Apply(Op::kCase, {Convert(any, DType::kI32), s, q}, {}, {none, some})};
}

// In f64, since a power magnifies the rounding of its base.
Term ZetaInF64(Term s, Term q) {
  s = Convert(s, DType::kF64);
  q = Convert(q, DType::kF64);
  Term zeta = PositiveZeta(s, Select(q > 0, q, q - Floor(q))) + NegativeTerms(s, q);
  // At a pole, the two sides agree only for even powers.
  const Term at_pole = Select(IsEven(s), kInfinity, s.Filled(kNaN));
  zeta = Select(q <= 0, Select(IsWhole(q), at_pole, Select(IsWhole(s), zeta, kNaN)), zeta);
  return Select(s > 1, zeta, Select((s == 1) & !IsNan(q), kInfinity, s.Filled(kNaN)));
}

// In f64, from a table. Gather clamps its index, so a large `n` finds the final infinity.
Term Factorial(Term n) {
  std::vector<double> table;
  while (table.empty() || table.back() < kInfinity) table.push_back(std::tgamma(table.size() + 1));
  Builder& b = n.builder();
  const Value factorials = b.Constant(Literal::Of({DType::kF64, {std::ssize(table)}}, table));
  return {b, b.Apply(Op::kGather, {factorials, Convert(n, DType::kI32)},
                     {{Attr::kCollapsedDims, Dims{0}},
                      {Attr::kIndexMap, Dims{0}},
                      {Attr::kIndexVectorDim, n.rank()},
                      {Attr::kSizes, Dims{1}}})};
}

}  // namespace

// For negative x, gamma(x) gamma(-x) = -pi / (x sin(pi x)).
Term Lgamma(Term x) {
  const Term reflect = x < -0.5;
  const Term y = Select(reflect, -x, x);
  const Term direct = Select(y < kAsymptoticStart, SmallLgamma(y), LargeLgamma(y));
  const Term sine = Sin(Abs(x - Round(x)) * pi);
  const Term lgamma = Select(reflect, -Log(y * sine * (1 / pi)) - direct, direct);
  return Select((x <= 0) & IsWhole(x), kInfinity, lgamma);
}

// For negative x, digamma(x) = digamma(1 - x) - pi / tan(pi x).
Term Digamma(Term x) {
  const Term y = Select(x < 0, 1 - x, x);
  const Term direct = Select(y < kAsymptoticStart, SmallDigamma(y), LargeDigamma(y));
  const Term reflected = direct - pi / Apply(Op::kTan, (x - Round(x)) * pi);
  return Select(x <= 0, Select(IsWhole(x), kNaN, reflected), direct);
}

Term Zeta(Term s, Term q) { return Convert(ZetaInF64(s, q), q.dtype()); }

// (-1)^(n + 1) n! zeta(n + 1, x), for n > 0.
Term Polygamma(Term n, Term x) {
  const Term s = Convert(n, DType::kF64) + 1;
  const Term magnitude = Factorial(n) * ZetaInF64(s, x);
  const Term derivative = Convert(Select(IsEven(s), magnitude, -magnitude), x.dtype());
  return Select((n >= 0) & IsWhole(n), Select(n == 0, Digamma(x), derivative), kNaN);
}

Term BesselI1e(Term x) {
  const Term y = Abs(x);
  const Term near = Evaluate(kBesselI1Series, y * y) * Exp(-y) * y;
  const Term far = Evaluate(kBesselI1Tail, 2 * kAsymptoticStart / y - 1) / Sqrt(y);
  return CopySign(Select(y < kAsymptoticStart, near, far), x);
}

}  // namespace jitc::decompose
