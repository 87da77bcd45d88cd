// Cholesky factorisation and triangular solve of large matrices. Both find their result a block of
// rows at a time, and one matrix product accounts for all earlier blocks.
// The result starts as zeros, so that every product can run over whole, statically shaped arrays.
// All arrays here are [batch, rows, columns].
#include "llvm/Support/MathExtras.h"

#include "passes/decompose/matrices/algorithms.h"

namespace jitc::decompose {
namespace {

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

Term Indices(Term like, int axis) {
  return like.With(like.builder().Iota({DType::kI32, like.dims()}, axis));
}

Values StartAt(int axis, Term start) {
  Values starts(3, start.Filled(0));
  starts[axis] = start;
  return starts;
}

// `count` rows or columns from `start` on.
Term Take(Term x, int axis, Term start, int64_t count) {
  if (!x.builder().ok()) return x;
  Dims sizes = x.dims();
  sizes[axis] = count;
  return x.With(x.builder().DynamicSlice(x, StartAt(axis, start), sizes));
}

Term Put(Term x, int axis, Term start, Term part) {
  return x.With(x.builder().DynamicUpdateSlice(x, part, StartAt(axis, start)));
}

Term MatrixProduct(Term lhs, Term rhs) {
  return lhs.With(lhs.builder().Apply(Op::kDotGeneral, {lhs, rhs},
                                      {{Attr::kLhsBatching, Dims{0}},
                                       {Attr::kRhsBatching, Dims{0}},
                                       {Attr::kLhsContracting, Dims{kColumns}},
                                       {Attr::kRhsContracting, Dims{kRows}},
                                       {Attr::kFullPrecision, true}}));
}

// The x of lower x = target, for one block.
Term SolveBlock(Term lower, Term target, bool unit_diagonal) {
  if (!target.builder().ok()) return target;
  Lanes lanes(target.builder(), {target.dims()[0]}, /*unrolled=*/false);
  return lanes.StoreMatrix(
      Substitute(lanes, lanes.Load(lower), lanes.Load(target), /*lower=*/true, unit_diagonal));
}

// The x of lower x = target. Reads only the lower triangle.
Term SolveLower(Term lower, Term target, bool unit_diagonal) {
  if (!target.builder().ok()) return target;
  const Dims shape = target.dims();
  const Blocks blocks(shape[kRows]);
  lower = PadTo(lower, {shape[0], blocks.rows(), blocks.rows()});
  target = PadTo(target, {shape[0], blocks.rows(), shape[kColumns]});
  const auto step = [&](Term block, Term x, const Terms& in) {
    const Term start = block * blocks.size;
    const Term panel = Take(in[0], kRows, start, blocks.size);
    const Term left = Select(Indices(panel, kColumns) < Broadcast(start, panel.dims()), panel, 0);
    const Term remaining = Take(in[1], kRows, start, blocks.size) - MatrixProduct(left, x);
    const Term diagonal = Take(panel, kColumns, start, blocks.size);
    return Put(x, kRows, start, SolveBlock(diagonal, remaining, unit_diagonal));
  };
  const Term x = CountedLoop(blocks.count, target.Filled(0), {lower, target}, step);
  return Slice(x, kRows, 0, shape[kRows]);
}

// The rows of the upper factor from `start` on, given what earlier blocks left of them.
Term FactorBlock(Term panel, Term start, int64_t rows) {
  const Term corner = Transposed(Take(panel, kColumns, start, rows));
  if (!panel.builder().ok()) return panel;
  Lanes lanes(panel.builder(), {panel.dims()[0]}, /*unrolled=*/false);
  const Term lower = lanes.StoreMatrix(FactorLower(lanes, lanes.Load(corner)));
  const Term u = SolveBlock(Conjugate(lower), panel, /*unit_diagonal=*/false);
  const Term right = Select(Indices(u, kColumns) < Broadcast(start, u.dims()), 0, u);
  return Put(right, kColumns, start, Transposed(lower));
}

// The u of adjoint(u) u = a. Only the upper triangle of `a` affects it.
Term FactorUpper(Term a) {
  if (!a.builder().ok()) return a;
  const int64_t size = a.dims()[kRows];
  const Blocks blocks(size);
  a = PadTo(a, {a.dims()[0], blocks.rows(), blocks.rows()});
  const auto step = [&](Term block, Term u, const Terms& in) {
    const Term start = block * blocks.size;
    const Term weights = Conjugate(Transposed(Take(u, kColumns, start, blocks.size)));
    const Term panel = Take(in[0], kRows, start, blocks.size) - MatrixProduct(weights, u);
    return Put(u, kRows, start, FactorBlock(panel, start, blocks.size));
  };
  const Term u = CountedLoop(blocks.count, a.Filled(0), {a}, step);
  return Slice(Slice(u, kRows, 0, size), kColumns, 0, size);
}

}  // namespace

// The lower factor is the transpose of the transpose's upper factor.
Term FactorLowerInBlocks(Term a) { return Transposed(FactorUpper(Transposed(a))); }

// Reversing the system makes the matrix lower.
Term SubstituteInBlocks(Term a, Term target, bool lower, bool unit_diagonal) {
  if (lower) return SolveLower(a, target, unit_diagonal);
  return Reverse(SolveLower(Reverse(a, {kRows, kColumns}), Reverse(target, {kRows}), unit_diagonal),
                 {kRows});
}

}  // namespace jitc::decompose
