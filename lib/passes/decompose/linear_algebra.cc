// The ops of linear algebra: which algorithm each takes, and whether that is unrolled. Operands
// are made [batch, rows, columns].
#include <algorithm>

#include "passes/decompose/matrices/algorithms.h"
#include "passes/decompose/rules.h"
#include "passes/simplify/dead_code.h"

namespace jitc::decompose {
namespace {

// An algorithm of up to this many real multiplications is unrolled. More would take long to
// compile, and would not fit in one kernel.
constexpr int64_t kMaxUnrolledWork = 300;

int64_t Count(Term a) { return a.dims()[0]; }
int64_t Rows(Term a) { return a.dims()[1]; }
int64_t Columns(Term a) { return a.dims()[2]; }

// `passes` is about how often the algorithm multiplies each element of `a`.
bool IsTiny(Term a, int64_t passes) {
  const int64_t parts = IsComplex(a.dtype()) ? 4 : 1;
  return Rows(a) * Columns(a) <= kMaxUnrolledWork / (parts * std::max<int64_t>(passes, 1));
}

Lanes LanesFor(Term a, int64_t passes) {
  constexpr int64_t kMaxStoredByOneKernel = 64;
  const bool unrolled = IsTiny(a, passes) && Rows(a) * Columns(a) <= kMaxStoredByOneKernel;
  return {a.builder(), {Count(a)}, unrolled};
}

// The upper factor is the transpose of the transpose's lower factor.
Term Cholesky(Term a, bool lower) {
  if (!lower) return Transposed(Cholesky(Transposed(a), /*lower=*/true));
  if (Rows(a) > kMaxBlockRows) return FactorLowerInBlocks(a);
  Lanes lanes = LanesFor(a, Rows(a) / 4);
  return lanes.StoreMatrix(FactorLower(lanes, lanes.Load(a)));
}

// Each column of `target` is a system of its own, and has a lane. They come before or after the
// batch, so that the more numerous are neighbours.
Term SolveEachColumn(Term a, Term target, bool lower, bool unit_diagonal) {
  const int64_t batch_axis = Columns(target) > Count(target) ? 0 : 1;
  const Dims order = batch_axis == 0 ? Dims{0, 2, 1} : Dims{2, 0, 1};
  const Dims shape = {target.dims()[order[0]], target.dims()[order[1]]};
  const Term copies = Broadcast(a, {shape[0], shape[1], Rows(a), Rows(a)}, {batch_axis, 2, 3});
  Lanes lanes(a.builder(), shape, /*unrolled=*/true);
  if (!a.builder().ok()) return a;
  const Table x = Substitute(lanes, lanes.Load(copies), lanes.Load(Transpose(target, order)), lower,
                             unit_diagonal);
  return Transpose(lanes.StoreVector(x), {batch_axis, 2, 1 - batch_axis});
}

Term SolveFromLeft(Term a, Term target, bool lower, bool unit_diagonal) {
  if (Rows(a) > kMaxBlockRows) return SubstituteInBlocks(a, target, lower, unit_diagonal);
  if (IsTiny(a, 2)) return SolveEachColumn(a, target, lower, unit_diagonal);
  Lanes lanes(a.builder(), {Count(a)}, /*unrolled=*/false);
  return lanes.StoreMatrix(
      Substitute(lanes, lanes.Load(a), lanes.Load(target), lower, unit_diagonal));
}

// Transposing the system puts the matrix on the left.
Term TriangularSolve(const Attributes& attrs, Term a, Term b) {
  const auto transpose = attrs.Enum<TransposeKind>(Attr::kTranspose);
  const bool transpose_b = !attrs.Flag(Attr::kLeftSide);
  const bool transpose_a = transpose_b != (transpose != TransposeKind::kNone);
  if (transpose == TransposeKind::kAdjoint) a = Conjugate(a);
  const Term x =
      SolveFromLeft(transpose_a ? Transposed(a) : a, transpose_b ? Transposed(b) : b,
                    attrs.Flag(Attr::kLower) != transpose_a, attrs.Flag(Attr::kUnitDiagonal));
  return transpose_b ? Transposed(x) : x;
}

Terms StoreValuesAndVectors(Lanes& lanes, const std::vector<Table>& tables) {
  Terms results;
  for (const Table& table : tables) {
    results.push_back(results.empty() ? lanes.StoreVector(table) : lanes.StoreMatrix(table));
  }
  return results;
}

Terms Factorize(const Node& node, const Terms& x) {
  const Term a = x[0];
  const int64_t steps = std::min(Rows(a), Columns(a));
  switch (node.op) {
    case Op::kCholesky:
      return {Cholesky(a, node.attrs.Flag(Attr::kLower))};
    case Op::kLu: {
      Lanes lanes = LanesFor(a, steps);
      const LuTables lu = Eliminate(lanes, lanes.Load(a));
      return {lanes.StoreMatrix(lu.factors), lanes.StoreVector(lu.pivots),
              lanes.StoreVector(lu.permutation)};
    }
    case Op::kQr: {
      Lanes lanes = LanesFor(a, steps);
      const QrTables qr = Triangularize(lanes, lanes.Load(a));
      return {lanes.StoreMatrix(qr.factors), lanes.StoreVector(qr.scales)};
    }
    case Op::kHouseholderProduct: {
      Lanes lanes = LanesFor(a, steps);
      return {lanes.StoreMatrix(
          MultiplyReflectors(lanes, {lanes.Load(a), lanes.Load(x[1])}, Columns(a)))};
    }
    case Op::kEigh: {
      Lanes lanes = LanesFor(a, 4 * steps);
      return StoreValuesAndVectors(lanes,
                                   Diagonalize(lanes, lanes.Load(a), node.attrs.Flag(Attr::kLower),
                                               node.attrs.Flag(Attr::kVectors)));
    }
    case Op::kSvd: {
      const auto vectors = node.attrs.Enum<Vectors>(Attr::kVectors);
      const int64_t longer = std::max(Rows(a), Columns(a));
      Lanes lanes = LanesFor(a, 4 * (vectors == Vectors::kFull ? longer : steps));
      return StoreValuesAndVectors(lanes, SingularValues(lanes, lanes.Load(a), vectors));
    }
    default:
      return {TriangularSolve(node.attrs, a, x[1])};
  }
}

// With no step to take, what is not empty is an identity: a permutation, or a matrix.
Value Identity(Builder& b, const TensorType& type) {
  if (type.element_count() == 0) return b.Splat(type, 0);
  const auto positions = [&](int axis) { return Term(b, b.Iota({DType::kI32, type.dims}, axis)); };
  const Term columns = positions(type.rank() - 1);
  if (type.dtype == DType::kI32) return columns;
  return Convert(columns == positions(type.rank() - 2), type.dtype);
}

}  // namespace

bool IsLinearAlgebra(Op op) { return op >= Op::kCholesky && op <= Op::kTriangularSolve; }

Values LinearAlgebra(Builder& b, const Node& node, ValueSpan operands) {
  Values results;
  if (operands.back().type().element_count() == 0) {
    for (const TensorType& type : node.types) results.push_back(Identity(b, type));
    return results;
  }
  // An unrolled formula builds many elements that it then does not choose.
  std::vector<TensorType> types;
  for (const Value operand : operands) types.push_back(operand.type());
  const GraphPtr whole = Region(b, types, [&](Terms x) {
    const int batch_rank = x[0].rank() - 2;
    for (Term& operand : x) {
      Dims shape = {Product(DimSpan(operand.dims()).first(batch_rank))};
      shape.insert(shape.end(), operand.dims().begin() + batch_rank, operand.dims().end());
      operand = Reshape(WidenHalf(operand), shape);
    }
    x = Factorize(node, x);
    for (size_t i = 0; i < x.size(); ++i) {
      x[i] = Convert(Reshape(x[i], node.types[i].dims), node.types[i].dtype);
    }
    return x;
  });
  if (!b.ok()) return {};
  const absl::StatusOr<GraphPtr> needed = RemoveDeadCode(whole);
  return needed.ok() ? b.Inline(**needed, operands) : Values{b.Fail(needed.status())};
}

}  // namespace jitc::decompose
