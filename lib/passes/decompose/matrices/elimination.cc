// Cholesky, LU and the triangular solve. Each step finishes a row or a column, and takes its share
// out of the rest.
#include <algorithm>

#include "passes/decompose/matrices/algorithms.h"

namespace jitc::decompose {

Table FactorLower(Lanes& lanes, Table a) {
  const int64_t n = a.rows();
  lanes.For(n, {&a}, [&](const Index& k) {
    const Term pivot = RealPart(a(k, k));
    const Term root = Select(pivot > 0, Sqrt(pivot), kNaN);
    const Term inverse = 1 / root;
    const Table column = lanes.Vector(n, [&](const Index& i) {
      return lanes.When(i == k, Convert(lanes.Spread(root), a.dtype()),
                        Scaled(a(i, k), lanes.Spread(inverse)));
    });
    a = lanes.Matrix(n, n, [&](const Index& i, const Index& j) {
      const Term rest = a(i, j) - column(i) * Conjugate(column(j));
      return lanes.When(j < k, a(i, j), lanes.When(j == k, column(i), rest));
    });
  });
  return lanes.Matrix(
      n, n, [&](const Index& i, const Index& j) { return lanes.When(i < j, 0, a(i, j)); });
}

Table Substitute(Lanes& lanes, Table a, Table target, bool lower, bool unit_diagonal) {
  const int64_t n = a.rows();
  Table& x = target;
  lanes.For(n, {&a, &x}, [&](const Index& step) {
    const Index k = lower ? step : n - 1 - step;
    const Table row = lanes.Vector(
        x.columns(), [&](const Index& j) { return unit_diagonal ? x(k, j) : x(k, j) / a(k, k); });
    x = lanes.Matrix(n, x.columns(), [&](const Index& i, const Index& j) {
      return lanes.When(lower ? i > k : i < k, x(i, j) - a(i, k) * row(j),
                        lanes.When(i == k, row(j), x(i, j)));
    });
  });
  return x;
}

// As LAPACK does, this takes the first pivot of the greatest |real| + |imaginary|, and goes past a
// column of zeros. Rows move by selects, since each lane swaps other ones.
LuTables Eliminate(Lanes& lanes, Table a) {
  const int64_t m = a.rows(), n = a.columns();
  const auto count = [&](const Index& i) { return lanes.Spread(i); };
  Table pivots = lanes.Vector(std::min(m, n), count);
  Table order = lanes.Vector(m, count);
  lanes.For(std::min(m, n), {&a, &pivots, &order}, [&](const Index& k) {
    const Term greatest =
        lanes.Fold(Op::kMaximum, k, m, [&](const Index& i) { return Magnitude(a(i, k)); });
    const Term chosen = lanes.Fold(Op::kMinimum, k, m, [&](const Index& i) {
      return Select(Magnitude(a(i, k)) < lanes.Spread(greatest), m, lanes.Spread(i));
    });
    const auto is_chosen = [&](const Index& i) { return lanes.Spread(i) == lanes.Spread(chosen); };
    const auto chosen_row = [&](const Table& x) {
      return lanes.Vector(x.columns(), [&](const Index& j) {
        return lanes.Pick(k, m, is_chosen, [&](const Index& i) { return x(i, j); });
      });
    };
    // For a row below k.
    const auto swapped = [&](const Table& x, const Index& i, const Index& j) {
      return Select(is_chosen(i), x(k, j), x(i, j));
    };

    const Table row = chosen_row(a);
    const Table column = lanes.Vector(
        m, [&](const Index& i) { return swapped(a, i, k) / Select(row(k) == 0, 1, row(k)); });
    a = lanes.Matrix(m, n, [&](const Index& i, const Index& j) {
      const Term old = swapped(a, i, j);
      const Term below =
          lanes.When(j < k, old, lanes.When(j == k, column(i), old - column(i) * row(j)));
      return lanes.When(i < k, a(i, j), lanes.When(i == k, row(j), below));
    });
    const Table origin = chosen_row(order);
    order = lanes.Vector(m, [&](const Index& i) {
      return lanes.When(i < k, order(i), lanes.When(i == k, origin(0), swapped(order, i, 0)));
    });
    pivots = lanes.Vector(pivots.rows(), [&](const Index& i) {
      return lanes.When(i == k, lanes.Spread(chosen), pivots(i));
    });
  });
  return {a, pivots, order};
}

}  // namespace jitc::decompose
