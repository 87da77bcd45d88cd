// Eigenvalues and singular values, by Jacobi's rotations. Round r of a sweep pairs each index i
// with r - i modulo n, and rotates all those pairs at once.
#include <cmath>
#include <limits>
#include <utility>

#include "passes/decompose/matrices/algorithms.h"

namespace jitc::decompose {
namespace {

// Convergence is quadratic, and seldom takes a quarter of these.
constexpr int64_t kMaxSweeps = 60;

double Epsilon(DType dtype) {
  return RealType(dtype) == DType::kF32 ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon();
}

// The Hermitian matrix that rotations are to make diagonal. Its greatest element is near 1.
struct Target {
  absl::FunctionRef<Table()> diagonal;
  absl::FunctionRef<Term(Index p, Index q)> coupling;  // For p < q.
  double tolerance;  // Of a coupling, over the mean of the two diagonal elements.
};

Term Exceeds(Term coupling, Term first, Term second, double tolerance) {
  const double epsilon = Epsilon(coupling.dtype());
  return SquaredNorm(coupling) >
         Max(Abs(first * second), epsilon * epsilon) * (tolerance * tolerance);
}

// Whether any coupling exceeds the tolerance, which a NaN does not.
Table NeedsSweep(Lanes& lanes, const Target& target) {
  const Table diagonal = target.diagonal();
  const int64_t n = diagonal.rows();
  return lanes.Vector(1, [&](const Index&) {
    return lanes.Fold(Op::kOr, 0, n, [&](const Index& p) {
      return lanes.Fold(Op::kOr, p + 1, n, [&](const Index& q) {
        return Exceeds(target.coupling(p, q), diagonal(p), diagonal(q), target.tolerance);
      });
    });
  });
}

// The rotations of one round. They are the identity where the matrix is not `active`, so that no
// result depends on the sweeps that others in its batch need.
class Round {
 public:
  Round(Lanes& lanes, const Target& target, const Table& active, int64_t n, Index number)
      : lanes_(lanes), n_(n), number_(std::move(number)) {
    const Table diagonal = target.diagonal();
    const Table couplings =
        lanes_.Vector(n_, [&](const Index& i) { return target.coupling(First(i), Second(i)); });
    // The tangent of the angle, over the coupling.
    const Table ratios = lanes_.Vector(n_, [&](const Index& i) {
      const Term first = diagonal(First(i)), second = diagonal(Second(i));
      const Term gap = (second - first) * 0.5;
      const Term ratio = 1 / (gap + CopySign(Sqrt(gap * gap + SquaredNorm(couplings(i))), gap));
      // Stricter than NeedsSweep, which may round differently.
      const Term matters = Exceeds(couplings(i), first, second, target.tolerance / 2);
      return IfPaired(i, Select(matters & active(0), ratio, 0), 0);
    });
    shifts_ = lanes_.Vector(n_, [&](const Index& i) {
      const Term shift = SquaredNorm(couplings(i)) * ratios(i);
      return IfPaired(i, lanes_.When(i < Partner(i), -shift, shift), 0);
    });
    losses_ = lanes_.Vector(n_, [&](const Index& i) {
      const Term squared_tangent = SquaredNorm(couplings(i)) * ratios(i) * ratios(i);
      return squared_tangent / (1 + squared_tangent + Sqrt(1 + squared_tangent));
    });
    sines_ = lanes_.Vector(n_, [&](const Index& i) {
      const Term sine = Scaled(couplings(i), ratios(i) * (1 - losses_(i)));
      return lanes_.When(i < Partner(i), -Conjugate(sine), sine);
    });
  }

  Table RotateColumns(const Table& x) const {
    return lanes_.Matrix(x.rows(), n_, [&](const Index& i, const Index& j) {
      return IfPaired(j, Mixed(j, x(i, j), sines_(j) * x(i, Partner(j))), x(i, j));
    });
  }

  // The rows as well as the columns.
  Table RotateHermitian(const Table& a) const {
    const Table half = RotateColumns(a);
    return lanes_.Matrix(n_, n_, [&](const Index& i, const Index& j) {
      const Term mixed = Mixed(i, half(i, j), Conjugate(sines_(i)) * half(Partner(i), j));
      const Term diagonal = IfPaired(i, RealPart(a(i, j)) + shifts_(i), RealPart(a(i, j)));
      return lanes_.When(i == j, Convert(diagonal, a.dtype()),
                         lanes_.When(j == Partner(i), 0, IfPaired(i, mixed, half(i, j))));
    });
  }

 private:
  Index Partner(const Index& i) const { return Wrapped(number_ - i, n_); }
  Index First(const Index& i) const { return Lesser(i, Partner(i)); }
  Index Second(const Index& i) const { return Greater(i, Partner(i)); }
  Term IfPaired(const Index& i, Term paired, Term alone) const {
    return lanes_.When(i == Partner(i), alone, paired);
  }
  // A small angle's cosine rounds to 1, and many such rotations would lengthen every vector.
  Term Mixed(const Index& i, Term own, Term from_partner) const {
    return own + (from_partner - Scaled(own, losses_(i)));
  }

  Lanes& lanes_;
  int64_t n_;
  Index number_;
  Table losses_;  // One minus the cosine.
  Table sines_;   // The weight of its partner in each new column.
  Table shifts_;  // Of the diagonal.
};

// Rotates `a`, from which `target` is computed, until that is diagonal. Returns the product of the
// rotations, if `wants_vectors`.
Table Sweep(Lanes& lanes, Table& a, const Target& target, bool wants_vectors,
            absl::FunctionRef<Table(const Round&)> rotated) {
  const int64_t n = a.columns();
  Table vectors = lanes.Identity(a.dtype(), wants_vectors ? n : 1, wants_vectors ? n : 1);
  if (n == 1) return vectors;
  Table active = lanes.Vector(1, [&](const Index&) { return lanes.Number(DType::kBool, 1); });
  lanes.Repeat(kMaxSweeps, {&a, &vectors, &active}, [&] {
    lanes.For(n, {&a, &vectors, &active}, [&](const Index& number) {
      const Round round(lanes, target, active, n, number);
      a = rotated(round);
      if (wants_vectors) vectors = round.RotateColumns(vectors);
    });
    lanes.KeepInMemory(a);
    const Table needs_more = NeedsSweep(lanes, target);
    active = lanes.Vector(1, [&](const Index&) { return active(0) & needs_more(0); });
    return active(0);
  });
  return vectors;
}

// Divides `a` by a power of two that brings it near 1, and returns that, or NaN if `a` is not
// finite.
Term Normalize(Lanes& lanes, Table& a) {
  const Term greatest = lanes.Fold(Op::kMaximum, 0, a.rows(), [&](const Index& i) {
    return lanes.Fold(Op::kMaximum, 0, a.columns(),
                      [&](const Index& j) { return Magnitude(a(i, j)); });
  });
  const Term unit = Select(IsFinite(greatest), UnitFor(greatest), kNaN);
  const Term per_unit = 1 / unit;
  a = lanes.Matrix(a.rows(), a.columns(), [&](const Index& i, const Index& j) {
    return Scaled(a(i, j), lanes.Spread(per_unit));
  });
  return unit;
}

// The place of each of `keys` in a stable ascending order.
Table Ranks(Lanes& lanes, const Table& keys) {
  return lanes.Vector(keys.rows(), [&](const Index& i) {
    return lanes.Fold(Op::kAdd, 0, keys.rows(), [&](const Index& j) {
      return Convert(lanes.When(j < i, keys(j) <= keys(i), keys(j) < keys(i)), DType::kI32);
    });
  });
}

// Moves each column to its rank, and multiplies it by `factor`.
Table Sorted(Lanes& lanes, const Table& x, const Table& ranks, Term factor) {
  return lanes.Matrix(x.rows(), x.columns(), [&](const Index& i, const Index& j) {
    const Term picked = lanes.Pick(
        0, x.columns(), [&](const Index& from) { return ranks(from) == lanes.Spread(j); },
        [&](const Index& from) { return x(i, from); });
    return Scaled(picked, lanes.Spread(factor));
  });
}

Table Adjoint(Lanes& lanes, const Table& x) {
  return lanes.Matrix(x.columns(), x.rows(),
                      [&](const Index& i, const Index& j) { return Conjugate(x(j, i)); });
}

Table SortedVector(Lanes& lanes, const Table& x, const Table& ranks, Term factor) {
  return Adjoint(lanes, Sorted(lanes, Adjoint(lanes, x), ranks, factor));
}

Table FromTriangle(Lanes& lanes, const Table& a, bool lower) {
  return lanes.Matrix(a.rows(), a.rows(), [&](const Index& i, const Index& j) {
    return lanes.When(i == j, Convert(RealPart(a(i, j)), a.dtype()),
                      lanes.When(lower ? i > j : i < j, a(i, j), Conjugate(a(j, i))));
  });
}

// The orthogonal columns of `a` at unit length, with others for those that are zero or missing.
Table Orthonormalize(Lanes& lanes, const Table& a, int64_t columns) {
  const QrTables qr = Triangularize(lanes, a);
  const Table q = MultiplyReflectors(lanes, qr, columns);
  return lanes.Matrix(q.rows(), columns, [&](const Index& i, const Index& j) {
    const Index own = Lesser(j, a.columns() - 1);
    return Select(RealPart(qr.factors(own, own)) < 0, -q(i, j), q(i, j));
  });
}

}  // namespace

std::vector<Table> Diagonalize(Lanes& lanes, const Table& input, bool lower, bool wants_vectors) {
  Table a = FromTriangle(lanes, input, lower);
  const Term unit = Normalize(lanes, a);
  const auto diagonal = [&] {
    return lanes.Vector(a.rows(), [&](const Index& i) { return RealPart(a(i, i)); });
  };
  const auto rotated = [&](const Round& round) {
    const Table whole = round.RotateHermitian(a);
    // Unrolled, half of the elements then need not be computed.
    return lanes.unrolled() ? FromTriangle(lanes, whole, /*lower=*/false) : whole;
  };
  const Table vectors = Sweep(lanes, a, {diagonal, a, Epsilon(a.dtype())}, wants_vectors, rotated);
  const Table values = diagonal();
  const Table ranks = Ranks(lanes, values);
  std::vector<Table> results = {SortedVector(lanes, values, ranks, unit)};
  if (wants_vectors) results.push_back(Sorted(lanes, vectors, ranks, unit / unit));
  return results;
}

// Rotates the columns of a tall matrix until they are orthogonal. A wide one is the adjoint of
// that.
std::vector<Table> SingularValues(Lanes& lanes, const Table& input, Vectors vectors) {
  const bool is_wide = input.rows() < input.columns();
  Table a = is_wide ? Adjoint(lanes, input) : input;
  const int64_t m = a.rows(), n = a.columns();
  const Term unit = Normalize(lanes, a);
  const auto squared_lengths = [&] {
    return lanes.Vector(n, [&](const Index& j) {
      return lanes.Fold(Op::kAdd, 0, m, [&](const Index& i) { return SquaredNorm(a(i, j)); });
    });
  };
  const auto product = [&](const Index& p, const Index& q) {
    return lanes.Fold(Op::kAdd, 0, m, [&](const Index& i) { return Conjugate(a(i, p)) * a(i, q); });
  };
  // A product's own rounding errors grow with its length.
  const Target target = {squared_lengths, product, std::sqrt(m + 2) * Epsilon(a.dtype())};
  const Table rotations = Sweep(lanes, a, target, vectors != Vectors::kNone,
                                [&](const Round& round) { return round.RotateColumns(a); });
  const Table squares = squared_lengths();
  const Table ranks = Ranks(lanes, lanes.Vector(n, [&](const Index& j) { return -squares(j); }));
  const Table values = SortedVector(
      lanes, lanes.Vector(n, [&](const Index& j) { return Sqrt(squares(j)); }), ranks, unit);
  if (vectors == Vectors::kNone) return {values};

  Table left = Orthonormalize(lanes, Sorted(lanes, a, ranks, unit / unit),
                              vectors == Vectors::kFull ? m : n);
  Table right = Sorted(lanes, rotations, ranks, unit / unit);
  if (is_wide) std::swap(left, right);
  return {values, left, Adjoint(lanes, right)};
}

}  // namespace jitc::decompose
