// Reductions and scans.
#include "absl/algorithm/container.h"

#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

// It keeps the axes, with size 1.
using Formula = Tensor (*)(Tensor x, DimSpan axes);

template <Op kOp>
Tensor Plain(Tensor x, DimSpan axes) {
  return Reduce(kOp, x, axes, true);
}

// For a formula that needs floats, whatever the input.
template <Formula kFormula>
Tensor InFloats(Tensor x, DimSpan axes) {
  return IsFloat(x.dtype()) ? kFormula(x, axes)
                            : Convert(kFormula(Convert(x, DType::kF64), axes), x.dtype());
}

Tensor L1(Tensor x, DimSpan axes) { return Sum(IsUnsigned(x.dtype()) ? x : Abs(x), axes, true); }
Tensor SumSquare(Tensor x, DimSpan axes) { return Sum(x * x, axes, true); }
Tensor L2(Tensor x, DimSpan axes) { return Sqrt(SumSquare(x, axes)); }
Tensor LogSum(Tensor x, DimSpan axes) { return Log(Sum(x, axes, true)); }
Tensor Average(Tensor x, DimSpan axes) { return Mean(x, axes, true); }

Tensor LogSumExp(Tensor x, DimSpan axes) {
  const Tensor peak = Reduce(Op::kMaximum, x, axes, true);
  const Tensor shift = Select(Apply(Op::kIsFinite, {peak}), peak, 0);
  return LogSum(Exp(x - shift), axes) + shift;
}

// Where the axes are data, each becomes two: the one that stays, and the one that is reduced.
Tensor OverPairs(Formula formula, Tensor x, const Tensors& axes) {
  Shape pairs, kept;
  Dims reduced;
  for (int axis = 0; axis < x.rank(); ++axis) {
    kept.push_back(Select(IsAmong(axis, axes), 1, x.size(axis)));
    pairs.insert(pairs.end(), {kept.back(), Select(IsAmong(axis, axes), x.size(axis), 1)});
    reduced.push_back(2 * axis + 1);
  }
  return Reshape(formula(Reshape(x, pairs), reduced), kept);
}

template <Formula kFormula>
Tensor Reduction(Call& c) {
  const Tensor x = c[0];
  Tensors axes = NormalizedAxes(c.List(1, "axes").value_or(Tensors()), x.rank());
  if (!c.Flag("noop_with_empty_axes") && axes.empty()) axes = NumbersIn(Sequence(0, x.rank()));
  Dims known;
  for (const Tensor& axis : axes) known.push_back(axis.known().value_or(-1));
  const Tensor reduced =
      absl::c_linear_search(known, -1) ? OverPairs(kFormula, x, axes) : kFormula(x, known);
  return c.Flag("keepdims", true) ? reduced : Reshape(reduced, Without(x.shape(), axes));
}

template <Op kOp>
Tensor ArgOp(Call& c) {
  const int axis = c[0].Axis(c.Int("axis", 0));
  const Tensor best = c.Flag("select_last_index")
                          ? c[0].size(axis) - 1 - ArgExtreme(kOp, Reverse(c[0], {axis}), axis)
                          : ArgExtreme(kOp, c[0], axis);
  return c.Flag("keepdims", true) ? Unsqueeze(best, axis) : best;
}

template <Op kOp>
Tensor Cumulative(Call& c) {
  const Tensor x = c[0];
  const bool reverses = c.Flag("reverse");
  const int shift = !c.Flag("exclusive") ? 0 : reverses ? -1 : 1;
  return ForAxis(NormalizedAxes({NumberIn(c[1])}, x.rank())[0], x.rank(), [&](int axis) {
    return Scan(kOp, PadAlong(x, axis, shift, -shift, IdentityOf(c.editor(), kOp, x.dtype())), axis,
                reverses);
  });
}

Tensor LogCumSumExp(Call& c) {
  Editor& e = c.editor();
  const Tensor x = c[0];
  const GraphPtr add = ScalarRegion(e, {x.dtype(), x.dtype()}, [](const Tensors& v) {
    return Tensors{Max(v[0], v[1]) +
                   Apply(Op::kLogPlusOne, {Exp(Select(v[0] == v[1], 0, -Abs(v[0] - v[1])))})};
  });
  const Values operands = {x.value(), IdentityOf(e, Op::kMaximum, x.dtype()).value()};
  return {e, e.Add(Op::kScan, operands, {{Attr::kDimension, x.Axis(c.Int("axis", 0))}}, {add})[0]};
}

Tensor GlobalLpPool(Call& c) {
  const auto p = static_cast<double>(c.Int("p", 2));
  return Pow(Sum(Pow(Abs(c[0]), p), AxesFrom(c[0], 2), true), 1 / p);
}

constexpr OpRow kOps[] = {
    {"ArgMax", ArgOp<Op::kMaximum>},
    {"ArgMin", ArgOp<Op::kMinimum>},
    {"CumProd", Cumulative<Op::kMultiply>, kWide},
    {"CumSum", Cumulative<Op::kAdd>, kWide},
    {"GlobalAveragePool", +[](Call& c) { return Average(c[0], AxesFrom(c[0], 2)); }, kWide},
    {"GlobalLpPool", GlobalLpPool, kWide},
    {"GlobalMaxPool", +[](Call& c) { return Plain<Op::kMaximum>(c[0], AxesFrom(c[0], 2)); }},
    {"LogCumSumExp", LogCumSumExp, kWide},
    {"ReduceL1", Reduction<L1>, kWide},
    {"ReduceL2", Reduction<InFloats<L2>>, kWide},
    {"ReduceLogSum", Reduction<InFloats<LogSum>>, kWide},
    {"ReduceLogSumExp", Reduction<InFloats<LogSumExp>>, kWide},
    {"ReduceMax", Reduction<Plain<Op::kMaximum>>},
    {"ReduceMean", Reduction<Average>, kWide},
    {"ReduceMin", Reduction<Plain<Op::kMinimum>>},
    {"ReduceProd", Reduction<Plain<Op::kMultiply>>},
    {"ReduceSum", Reduction<Plain<Op::kAdd>>, kWide},
    {"ReduceSumSquare", Reduction<SumSquare>, kWide},
};

}  // namespace

OpRows ReductionOps() { return kOps; }

}  // namespace jitc::onnx
