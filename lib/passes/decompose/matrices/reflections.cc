// QR by Householder's reflections, with LAPACK's signs.
#include <algorithm>

#include "passes/decompose/matrices/algorithms.h"

namespace jitc::decompose {
namespace {

// Applies I - scale v adjoint(v) to the columns of `x` from k on. `tail` is v from row k + 1 on,
// and element k of v is 1.
Table Reflected(Lanes& lanes, const Table& x, const Index& k, const Table& tail, Term scale) {
  const Table along = lanes.Vector(x.columns(), [&](const Index& j) {
    const Term sum = lanes.Fold(Op::kAdd, k + 1, x.rows(),
                                [&](const Index& i) { return Conjugate(tail(i)) * x(i, j); });
    return lanes.Spread(scale) * (x(k, j) + sum);
  });
  return lanes.Matrix(x.rows(), x.columns(), [&](const Index& i, const Index& j) {
    const Term change = lanes.When(i == k, along(j), tail(i) * along(j));
    return lanes.When(Lesser(i, j) < k, x(i, j), x(i, j) - change);
  });
}

}  // namespace

QrTables Triangularize(Lanes& lanes, Table a) {
  const int64_t m = a.rows(), n = a.columns();
  const DType dtype = a.dtype();
  Table scales = lanes.Vector(std::min(m, n), [&](const Index&) { return lanes.Number(dtype, 0); });
  lanes.For(scales.rows(), {&a, &scales}, [&](const Index& k) {
    // In this unit no square overflows or vanishes.
    const Term unit =
        UnitFor(lanes.Fold(Op::kMaximum, k, m, [&](const Index& i) { return Magnitude(a(i, k)); }));
    const Term per_unit = 1 / unit;
    const auto x = [&](const Index& i) { return Scaled(a(i, k), lanes.Spread(per_unit)); };
    const Term rest =
        lanes.Fold(Op::kAdd, k + 1, m, [&](const Index& i) { return SquaredNorm(x(i)); });
    const Term head = x(k);
    Term is_done = rest == 0;
    if (IsComplex(dtype)) is_done = is_done & (Apply(Op::kImag, head) == 0);
    const Term target = CopySign(Sqrt(SquaredNorm(head) + rest), -RealPart(head));
    const Term distance = head - Convert(target, dtype);
    const Term scale = Select(is_done, 0, Scaled(distance, -1 / target));
    const Term factor = Select(is_done, 0, 1 / distance);
    const Term corner = Select(is_done, a(k, k), Convert(target * unit, dtype));

    const Table tail = lanes.Vector(m, [&](const Index& i) { return x(i) * lanes.Spread(factor); });
    const Table reflected = Reflected(lanes, a, k, tail, Conjugate(scale));
    a = lanes.Matrix(m, n, [&](const Index& i, const Index& j) {
      const Term own =
          lanes.When(i < k, a(i, j), lanes.When(i == k, lanes.Spread(corner), tail(i)));
      return lanes.When(j == k, own, reflected(i, j));
    });
    scales = lanes.Vector(scales.rows(), [&](const Index& i) {
      return lanes.When(i == k, lanes.Spread(scale), scales(i));
    });
  });
  return {a, scales};
}

Table MultiplyReflectors(Lanes& lanes, QrTables qr, int64_t columns) {
  const int64_t m = qr.factors.rows(), count = qr.scales.rows();
  Table q = lanes.Identity(qr.factors.dtype(), m, columns);
  lanes.For(count, {&q, &qr.factors, &qr.scales}, [&](const Index& step) {
    const Index k = count - 1 - step;
    const Table tail = lanes.Vector(m, [&](const Index& i) { return qr.factors(i, k); });
    q = Reflected(lanes, q, k, tail, qr.scales(k));
  });
  return q;
}

}  // namespace jitc::decompose
