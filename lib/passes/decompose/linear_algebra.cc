// Cholesky factorisation and triangular solve. Both find their result a row at a time, each row
// from those above it. Rows come in blocks: one matrix product accounts for all earlier blocks.
// The result starts as zeros, so that every product can run over whole, statically shaped arrays.
// All arrays here are [batch, rows, columns].
#include "llvm/Support/MathExtras.h"

#include "passes/decompose/rules.h"

namespace jitc::decompose {
namespace {

constexpr int64_t kMaxBlockRows = 32;
constexpr int kRows = 1;
constexpr int kColumns = 2;

// Equal blocks that cover `rows` with little to spare.
struct Blocks {
  explicit Blocks(int64_t rows)
      : count(llvm::divideCeilSigned(rows, kMaxBlockRows)),
        size(llvm::divideCeilSigned(rows, count)) {}
  int64_t rows() const { return count * size; }

  int64_t count;
  int64_t size;
};

Term AsBatch(Term x, const Dims& dims) {
  const DimSpan matrix = DimSpan(dims).last(2);
  return Reshape(x, {Product(dims) / Product(matrix), matrix[0], matrix[1]});
}

Term Transposed(Term x) { return Transpose(x, {0, kColumns, kRows}); }
Term Conjugate(Term x) { return IsComplex(x.dtype()) ? Apply(Op::kConj, x) : x; }
Term RealPart(Term x) { return IsComplex(x.dtype()) ? Apply(Op::kReal, x) : x; }

Term Indices(Term like, int axis) {
  return like.With(like.builder().Iota({DType::kI32, like.dims()}, axis));
}

// Repeats the dimensions of size 1.
Term Stretch(Term x, Term like) { return Broadcast(x, like.dims(), {0, kRows, kColumns}); }

Values StartAt(int axis, Term start) {
  Values starts(3, start.Filled(0));
  starts[axis] = start;
  return starts;
}

// `count` rows or columns from `start` on.
Term Take(Term x, int axis, Term start, int64_t count = 1) {
  if (!x.builder().ok()) return x;
  Dims sizes = x.dims();
  sizes[axis] = count;
  return x.With(x.builder().DynamicSlice(x, StartAt(axis, start), sizes));
}

Term PutRows(Term x, Term start, Term rows) {
  return x.With(x.builder().DynamicUpdateSlice(x, rows, StartAt(kRows, start)));
}

Term MatrixProduct(Term lhs, Term rhs) {
  return lhs.With(lhs.builder().Apply(Op::kDotGeneral, {lhs, rhs},
                                      {{Attr::kLhsBatching, Dims{0}},
                                       {Attr::kRhsBatching, Dims{0}},
                                       {Attr::kLhsContracting, Dims{kColumns}},
                                       {Attr::kRhsContracting, Dims{kRows}},
                                       {Attr::kFullPrecision, true}}));
}

// Row `i` of `target`, less the rows of `found` times the column `weights`.
Term RemainingRow(Term target, Term i, Term weights, Term found) {
  const Term row = Take(target, kRows, i);
  return row - Reshape(Reduce(Op::kAdd, Stretch(weights, found) * found, {kRows}), row.dims());
}

// The x of lower x = target, for one block.
Term SolveBlock(Term lower, Term target, int64_t rows, bool unit_diagonal) {
  return CountedLoop(rows, target.Filled(0), {lower, target}, [&](Term i, Term x, const Terms& in) {
    const Term weights = Transposed(Take(in[0], kRows, i));
    const Term above = Select(Indices(weights, kRows) < Broadcast(i, weights.dims()), weights, 0);
    const Term row = RemainingRow(in[1], i, above, x);
    return PutRows(x, i, unit_diagonal ? row : row / Stretch(Take(weights, kRows, i), row));
  });
}

// The x of lower x = target. Reads only the lower triangle.
Term SolveLower(Term lower, Term target, bool unit_diagonal) {
  if (!target.builder().ok()) return target;
  const Dims shape = target.dims();
  const Blocks blocks(shape[kRows]);
  if (blocks.count == 1) return SolveBlock(lower, target, blocks.size, unit_diagonal);

  lower = PadTo(lower, {shape[0], blocks.rows(), blocks.rows()});
  target = PadTo(target, {shape[0], blocks.rows(), shape[kColumns]});
  const auto step = [&](Term block, Term x, const Terms& in) {
    const Term start = block * blocks.size;
    const Term panel = Take(in[0], kRows, start, blocks.size);
    const Term left = Select(Indices(panel, kColumns) < Broadcast(start, panel.dims()), panel, 0);
    const Term remaining = Take(in[1], kRows, start, blocks.size) - MatrixProduct(left, x);
    const Term diagonal = Take(panel, kColumns, start, blocks.size);
    return PutRows(x, start, SolveBlock(diagonal, remaining, blocks.size, unit_diagonal));
  };
  const Term x = CountedLoop(blocks.count, target.Filled(0), {lower, target}, step);
  return Slice(x, kRows, 0, shape[kRows]);
}

// The rows of the upper factor from `start` on, given what earlier blocks left of them.
Term FactorBlock(Term panel, Term start, int64_t rows) {
  return CountedLoop(rows, panel.Filled(0), {panel, start}, [](Term i, Term u, const Terms& in) {
    const Term column = in[1] + i;
    const Term row = RemainingRow(in[0], i, Conjugate(Take(u, kColumns, column)), u);
    const Term pivot = RealPart(Take(row, kColumns, column));
    const Term root = Stretch(Convert(Select(pivot > 0, Sqrt(pivot), kNaN), u.dtype()), row);
    const Term offset = Indices(row, kColumns) - Broadcast(column, row.dims());
    return PutRows(u, i, Select(offset > 0, row / root, Select(offset == 0, root, 0)));
  });
}

// The u of adjoint(u) u = a. Only the upper triangle of `a` affects it.
Term FactorUpper(Term a) {
  if (!a.builder().ok()) return a;
  const int64_t size = a.dims()[kRows];
  const Blocks blocks(size);
  a = PadTo(a, {a.dims()[0], blocks.rows(), blocks.rows()});
  const auto step = [&](Term block, Term u, const Terms& in) {
    const Term start = block * blocks.size;
    Term panel = Take(in[0], kRows, start, blocks.size);
    if (blocks.count > 1) {
      const Term weights = Conjugate(Transposed(Take(u, kColumns, start, blocks.size)));
      panel = panel - MatrixProduct(weights, u);
    }
    return PutRows(u, start, FactorBlock(panel, start, blocks.size));
  };
  const Term u = CountedLoop(blocks.count, a.Filled(0), {a}, step);
  return Slice(Slice(u, kRows, 0, size), kColumns, 0, size);
}

}  // namespace

// The lower factor is the transpose of the transpose's upper factor.
Term Cholesky(const Node& node, Term a) {
  a = AsBatch(a, node.dims());
  const bool lower = node.attrs.Flag(Attr::kLower);
  return Reshape(lower ? Transposed(FactorUpper(Transposed(a))) : FactorUpper(a), node.dims());
}

// Transposing the system puts the matrix on the left, and reversing it makes the matrix lower.
Term TriangularSolve(const Node& node, Term a, Term b) {
  const auto transpose = node.attrs.Enum<TransposeKind>(Attr::kTranspose);
  const bool transpose_b = !node.attrs.Flag(Attr::kLeftSide);
  const bool transpose_a = transpose_b != (transpose != TransposeKind::kNone);
  const bool reverse = node.attrs.Flag(Attr::kLower) == transpose_a;

  a = AsBatch(a, node.operand(0).dims());
  b = AsBatch(b, node.dims());
  if (transpose == TransposeKind::kAdjoint) a = Conjugate(a);
  if (transpose_a) a = Transposed(a);
  if (transpose_b) b = Transposed(b);
  if (reverse) {
    a = Reverse(a, {kRows, kColumns});
    b = Reverse(b, {kRows});
  }
  Term x = SolveLower(a, b, node.attrs.Flag(Attr::kUnitDiagonal));
  if (reverse) x = Reverse(x, {kRows});
  return Reshape(transpose_b ? Transposed(x) : x, node.dims());
}

}  // namespace jitc::decompose
