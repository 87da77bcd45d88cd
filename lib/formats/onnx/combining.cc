#include "formats/onnx/combining.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"
#include "graph/array_ops.h"
#include "graph/dims.h"
#include "graph/extents.h"
#include "passes/analysis/folding.h"

namespace jitc::onnx {
namespace {

using enum Attr;

Dims SortedAxes(Tensor x, DimSpan axes) {
  Dims sorted;
  for (const int64_t axis : axes) sorted.push_back(x.Axis(axis));
  absl::c_sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

}  // namespace

GraphPtr ScalarRegion(Editor& editor, const std::vector<DType>& types,
                      absl::FunctionRef<Tensors(const Tensors&)> body) {
  const auto build = [&] {
    Tensors parameters;
    for (const DType dtype : types) parameters.emplace_back(editor, editor.Parameter({dtype}));
    Values results;
    for (const Tensor& result : body(parameters)) results.push_back(result.value());
    return results;
  };
  return editor.BuildRegion(build).graph;
}

Tensor IdentityOf(Editor& editor, Op op, DType dtype) {
  // Conversion saturates, so for integers the infinities become the type's bounds.
  const double least = dtype == DType::kBool ? 0 : -kInfinity;
  return Full(editor, dtype, {},
              op == Op::kMinimum    ? kInfinity
              : op == Op::kMaximum  ? least
              : op == Op::kMultiply ? 1
                                    : 0);
}

Tensor Reduce(Op op, Tensor x, DimSpan axes, bool keeps) {
  if (axes.empty()) return x;
  Editor& e = x.editor();
  const Dims sorted = SortedAxes(x, axes);
  const Tensor reduced(
      e, e.Add(Op::kReduce, {x.value(), IdentityOf(e, op, x.dtype()).value()},
               {{kDimensions, sorted}}, {OrRefuse(BinaryCombiner(op, x.dtype()))})[0]);
  if (!keeps) return reduced;
  Shape shape = x.shape();
  for (const int64_t axis : sorted) shape[axis] = 1;
  return Broadcast(reduced, shape, OtherDims(x.rank(), sorted));
}

Tensor Mean(Tensor x, DimSpan axes, bool keeps) {
  Tensor count = 1;
  for (const int64_t axis : SortedAxes(x, axes)) count = count * x.size(axis);
  return Sum(x, axes, keeps) / Convert(count, x.dtype());
}

Tensor ArgExtreme(Op op, Tensor x, int64_t axis) {
  const DType index_type = x.size(axis).known() > INT32_MAX ? DType::kI64 : DType::kI32;
  Assert(x.size(axis) > 0, "the axis has no elements");
  const Values best = x.editor().Build({x.value()}, [&](Builder& b, ValueSpan v) {
    return Values{(op == Op::kMaximum ? ArgMax : ArgMin)(b, v[0], axis, false, index_type)};
  });
  return Convert({x.editor(), best[0]}, DType::kI64);
}

Tensor Softmax(Tensor x, DimSpan axes) {
  const Tensor weights = Exp(x - Reduce(Op::kMaximum, x, axes, true));
  return weights / Sum(weights, axes, true);
}

Tensor LogSoftmax(Tensor x, DimSpan axes) {
  const Tensor shifted = x - Reduce(Op::kMaximum, x, axes, true);
  return shifted - Log(Sum(Exp(shifted), axes, true));
}

Dims AxesFrom(Tensor x, int64_t first) {
  const int start = first == x.rank() ? x.rank() : x.Axis(first);
  return Sequence(start, x.rank() - start);
}

Tensor Scan(Op op, Tensor x, int64_t axis, bool reverses) {
  Editor& e = x.editor();
  return {e, e.Add(Op::kScan, {x.value(), IdentityOf(e, op, x.dtype()).value()},
                   {{kDimension, x.Axis(axis)}, {kReverse, reverses}},
                   {OrRefuse(BinaryCombiner(op, x.dtype()))})[0]};
}

Tensor ArgSort(Tensor keys, int64_t axis, Direction direction) {
  Editor& e = keys.editor();
  // Then equal numbers have equal bits, so that the total order serves.
  if (IsFloat(keys.dtype()))
    keys = Select(IsNan(keys), std::numeric_limits<double>::quiet_NaN(), keys + 0);
  const GraphPtr precedes = ScalarRegion(
      e, {keys.dtype(), keys.dtype(), DType::kI32, DType::kI32}, [&](const Tensors& x) {
        return Tensors{
            Apply(Op::kCompare, {x[0], x[1]}, {{kDirection, direction}, {kTotalOrder, true}})};
      });
  Assert(keys.size(axis) <= INT32_MAX, "the axis is too long to sort");
  const Tensor positions = Convert(Iota(e, keys.shape(), keys.Axis(axis)), DType::kI32);
  const Values sorted = e.Add(Op::kSort, {keys.value(), positions.value()},
                              {{kDimension, keys.Axis(axis)}}, {precedes});
  return Convert({e, sorted[1]}, DType::kI64);
}

Tensor Matmul(Tensor lhs, Tensor rhs, std::optional<DType> dtype) {
  const int inner = rhs.rank() == 1 ? 0 : rhs.Axis(-2);
  Attributes attrs = {{kDType, dtype.value_or(lhs.dtype())},
                      {kLhsContracting, Dims{lhs.Axis(-1)}},
                      {kRhsContracting, Dims{inner}}};
  Require(lhs.dtype() == rhs.dtype(), "the factors must have one element type");
  // Against one matrix or vector, leading dimensions are only more rows; a vector has no batch.
  if (rhs.rank() > 2 && lhs.rank() > 1) {
    const Shape left = lhs.shape(), right = rhs.shape();
    const Shape batch =
        CommonShape({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    for (Tensor* factor : {&lhs, &rhs}) {
      Shape shape = batch;
      shape.insert(shape.end(), {factor->size(-2), factor->size(-1)});
      *factor = Expand(*factor, shape);
    }
    const int64_t count = std::ssize(batch);
    for (const Attr key : {kLhsBatching, kRhsBatching}) attrs.Set({key, Sequence(0, count)});
    attrs.Set({kLhsContracting, Dims{count + 1}});
    attrs.Set({kRhsContracting, Dims{count}});
  }
  return {lhs.editor(), lhs.editor().Add(Op::kDotGeneral, {lhs.value(), rhs.value()}, attrs)[0]};
}

void Assert(Tensor condition, std::string_view message) {
  if (condition.Is(1)) return;
  Require(!condition.Is(0), "{}", message);
  Editor& e = condition.editor();
  if (e.rehearsals > 0) return;
  const Value holds = Reduce(Op::kMinimum, condition, AxesFrom(condition, 0)).value();
  if (const std::optional<Literal> known = e.Evaluate(holds); known && known->IntAt(0) != 0) return;
  e.Add(Op::kShapeAssertion, {holds}, {{kMessage, std::string(message)}});
}

Tensor CheckedIndices(Tensor indices, Tensor size) {
  Require(IsInteger(indices.dtype()), "indices must be integers");
  indices = Convert(indices, DType::kI64);
  if (indices.rank() == 0) indices = OnlyElementOf(indices);
  indices = Select(indices < 0, indices + size, indices);
  Assert((indices >= 0) & (indices < size), "an index is out of range");
  return indices;
}

}  // namespace jitc::onnx
