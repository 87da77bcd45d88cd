// Matrix products, and the determinant.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensor Turned(Tensor x, bool turns) { return turns && x.rank() > 1 ? MoveAxis(x, -1, -2) : x; }

Tensor Times(Tensor x, double factor) {
  if (factor == 1) return x;
  return IsFloat(x.dtype()) ? x * factor : Convert(Convert(x, DType::kF64) * factor, x.dtype());
}

DType SumType(Tensor x) { return IsHalf(x.dtype()) ? DType::kF32 : x.dtype(); }

Tensor Gemm(Call& c) {
  const Tensor a = Turned(c[0], c.Flag("transA")),
               b = Turned(OfRank(c[1], 2, "B"), c.Flag("transB"));
  Tensor y = Times(Matmul(a, b, SumType(a)), c.Float("alpha", 1));
  const double beta = c.Float("beta", 1);
  if (c.Optional(2) && beta != 0) y = y + Expand(Times(Widened(c[2]), beta), y.shape());
  return Convert(y, a.dtype());
}

Tensor FusedMatMul(Call& c) {
  const auto factor = [&](size_t i, std::string_view batch_flag, std::string_view flag) {
    return Turned(c.Flag(batch_flag) ? MoveAxis(c[i], 0, -2) : c[i], c.Flag(flag));
  };
  const Tensor a = factor(0, "transBatchA", "transA"), b = factor(1, "transBatchB", "transB");
  return Convert(Times(Matmul(a, b, SumType(a)), c.Float("alpha", 1)), a.dtype());
}

Tensor GroupedMatMul(Call& c) {
  const Tensor groups = CheckedIndices(OfRank(c[2], 2, "the indices"), c[1].size(0));
  const Tensor y =
      Einsum(c.Flag("transB") ? "mk,msnk->msn" : "mk,mskn->msn", {c[0], Index(c[1], 0, {groups})});
  return c.Optional(3) ? y + Index(c[3], 0, {groups}) : y;
}

// Gaussian elimination. Each step picks, among the rows that are left, the largest in its column.
Tensor Det(Call& c) {
  Editor& e = c.editor();
  const Tensor x = Merge(c[0], 0, c[0].Axis(-2));
  const Tensor n = x.size(1);
  Assert(n == x.size(2), "the matrices must be square");
  const Tensor rows = Iota(e, {x.size(0), n}, 1), batches = Iota(e, {x.size(0)});
  const auto eliminate = [&](Tensor k, const Tensors& now) {
    const Tensor best = ArgExtreme(Op::kMaximum, Select(rows >= k, Abs(Pick(now[0], 2, k)), -1), 1);
    const Tensor other = Unsqueeze(best, 1);
    const Tensor swapped = Index(
        now[0], 0, PositionsAlong(Select(rows == k, other, Select(rows == other, k, rows)), 1));
    const Tensor row = Slice(swapped, 1, k, 1), pivot = Slice(row, 2, k, 1);
    const Tensor ratios = Select(pivot == 0, 0, Slice(swapped, 2, k, 1) / pivot);
    return Tensors{swapped - ratios * row, Select(best == k, now[1], -now[1]) * Flatten(pivot)};
  };
  const Tensor products =
      ForEach(e, n, {x, Full(e, x.dtype(), batches.shape(), 1)}, 0, eliminate)[1];
  Shape shape = c[0].shape();
  shape.resize(shape.size() - 2);
  return Reshape(products, shape);
}

constexpr OpRow kOps[] = {
    {"Det", Det, kWide},
    {"Einsum", +[](Call& c) { return Einsum(c.Text("equation"), c.Rest()); }, kWide},
    {"Gemm", Gemm},
    {"GroupedMatMul", GroupedMatMul, kWide},
    {"MatMul", +[](Call& c) { return Matmul(c[0], c[1]); }},
    {"com.microsoft.FusedMatMul", FusedMatMul},
};

}  // namespace

OpRows ProductOps() { return kOps; }

}  // namespace jitc::onnx
