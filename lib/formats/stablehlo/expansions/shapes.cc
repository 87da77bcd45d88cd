// MLIR's tensor and shape dialects. A scalar is an array of rank 0, a shape a vector of i64, and a
// witness a bool.
#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/expansions/expansion.h"
#include "graph/array_ops.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc::stablehlo {
namespace {

Value ShapeOf(Builder& b, Value x) { return AsOperand(b, ExtentsOf(b, x)); }

Value ElementAt(Builder& b, Value x, ValueSpan indices) {
  return b.Reshape(b.DynamicSlice(x, indices, Dims(x.rank(), 1)), {});
}

// What a cast adds to a shape is checked when the graph is specialised.
Values ExpandCast(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0];
  if (!Compatible(x.type(), source.result)) return {x};  // The caller reports it.
  const Dims refined = Refine(x.dims(), source.result.dims);
  if (refined == x.dims()) return {x};
  return {b.Apply(Op::kDynamicReshape, {x, ShapeOf(b, x)}, {{Attr::kShape, refined}})};
}

Values ExpandDim(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0];
  const Node* constant = source.operands[1].DefinedBy(Op::kConstant);
  if (constant == nullptr || source.operands[1].type() != TensorType{DType::kI64}) {
    return {ElementAt(b, ShapeOf(b, x), source.operands.last(1))};
  }
  return {b.Reshape(b.DimensionSize(x, constant->attrs.literal().IntAt(0)), {})};
}

Values ExpandRank(Builder& b, const ExpansionSource& source) {
  return {b.SplatInt({DType::kI64}, source.operands[0].rank())};
}

Values ExpandExtract(Builder& b, const ExpansionSource& source) {
  if (source.operands.empty()) return source.Needs(b, "an array");
  return {ElementAt(b, source.operands[0], source.operands.subspan(1))};
}

Values ExpandInsert(Builder& b, const ExpansionSource& source) {
  if (source.operands.size() < 2) return source.Needs(b, "an element and an array");
  const Value x = source.operands[1];
  const Value element = b.Reshape(source.operands[0], Dims(x.rank(), 1));
  return {b.DynamicUpdateSlice(x, element, source.operands.subspan(2))};
}

Values ExpandFromElements(Builder& b, const ExpansionSource& source) {
  Values elements;
  for (const Value scalar : source.operands) elements.push_back(b.Reshape(scalar, {1}));
  const Value vector =
      elements.empty() ? b.Splat({source.result.dtype, {0}}, 0) : b.Concatenate(elements, 0);
  return {source.result.rank() == 1 ? vector : b.Reshape(vector, source.result.dims)};
}

// The result's shape, whose unknown sizes are the operands from `first` on. Nothing after an error.
std::optional<Extents> ResultExtents(Builder& b, const ExpansionSource& source, size_t first) {
  if (source.operands.size() != first + absl::c_count(source.result.dims, kUnknownDim)) {
    source.Needs(b, "an operand for each unknown dimension");
    return std::nullopt;
  }
  Extents shape;
  for (const int64_t known : source.result.dims) {
    shape.push_back(
        {known, known == kUnknownDim ? b.Reshape(source.operands[first++], {1}) : Value()});
  }
  return shape;
}

// An array whose elements are left open holds zeros.
Values ExpandEmpty(Builder& b, const ExpansionSource& source) {
  const std::optional<Extents> shape = ResultExtents(b, source, 0);
  return {shape ? BroadcastTo(b, b.Splat({source.result.dtype}, 0), *shape) : Value()};
}

Values ExpandSplat(Builder& b, const ExpansionSource& source) {
  const std::optional<Extents> shape = ResultExtents(b, source, 1);
  return {shape ? BroadcastTo(b, source.operands[0], *shape) : Value()};
}

Values ExpandExpandShape(Builder& b, const ExpansionSource& source) {
  const std::optional<Extents> shape = ResultExtents(b, source, 1);
  return {shape ? ReshapeTo(b, source.operands[0], *shape) : Value()};
}

Values ExpandCollapseShape(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0];
  const auto* groups = FindAs<AttrList>(source.attrs, "reassociation");
  Extents shape;
  for (const int64_t known : source.result.dims) {
    const size_t index = shape.size();
    shape.push_back({known});
    if (known != kUnknownDim) continue;
    const std::optional<Dims> axes =
        groups != nullptr && index < groups->size() ? AsIntegers((*groups)[index]) : std::nullopt;
    if (!axes) return source.Needs(b, "a list of dimensions for each of its result's");
    Value& size = shape.back().computed = b.SplatInt({DType::kI64, {1}}, 1);
    for (const int64_t axis : *axes)
      size = b.Apply(Op::kMultiply, {size, b.DimensionSize(x, axis)});
  }
  return {ReshapeTo(b, x, shape)};
}

Values ExpandShapeOf(Builder& b, const ExpansionSource& source) {
  return {ShapeOf(b, source.operands[0])};
}

Values ExpandConstShape(Builder& b, const ExpansionSource& source) {
  const std::optional<Dims> sizes = source.Integers("shape");
  if (!sizes) return source.Needs(b, "a list of sizes");
  Extents shape;
  for (const int64_t size : *sizes) shape.push_back({size});
  return {AsOperand(b, shape)};
}

Values ExpandElementCount(Builder& b, const ExpansionSource& source) {
  return {ReduceProduct(b, source.operands[0], {0})};
}

// The operands, with ones in front up to the longest. Empty after an error.
Values AlignedShapes(Builder& b, const ExpansionSource& source) {
  int64_t rank = 0;
  for (const Value shape : source.operands) {
    if (shape.rank() != 1 || !shape.type().is_static()) rank = INT64_MAX;
    if (rank < INT64_MAX) rank = std::max(rank, shape.dims()[0]);
  }
  if (source.operands.empty() || rank > kMaxRank) {
    source.Needs(b, "shapes of known rank");
    return {};
  }
  Values aligned;
  for (const Value shape : source.operands) {
    aligned.push_back(b.Pad(shape, ScalarLike(b, shape, 1), {rank - shape.dims()[0]}, {0}));
  }
  return aligned;
}

Value IsOne(Builder& b, Value x) { return b.Compare(Direction::kEq, x, FullLike(b, x, 1)); }
Value All(Builder& b, Value flags) { return ReduceMin(b, flags, {0}); }

Value BroadcastShape(Builder& b, ValueSpan aligned) {
  Value merged;
  for (const Value shape : aligned) {
    merged = merged ? b.Select(IsOne(b, shape), merged, shape) : shape;
  }
  return merged;
}

Values ExpandBroadcast(Builder& b, const ExpansionSource& source) {
  return {BroadcastShape(b, AlignedShapes(b, source))};
}

Values ExpandIsBroadcastable(Builder& b, const ExpansionSource& source) {
  const Values aligned = AlignedShapes(b, source);
  const Value merged = BroadcastShape(b, aligned);
  Value fits = b.Splat({DType::kBool}, 1);
  for (const Value shape : aligned) {
    const Value same = b.Compare(Direction::kEq, shape, merged);
    fits = b.Apply(Op::kAnd, {fits, All(b, b.Apply(Op::kOr, {same, IsOne(b, shape)}))});
  }
  return {fits};
}

Values ExpandAreEqual(Builder& b, const ExpansionSource& source) {
  const Values aligned = AlignedShapes(b, source);
  const auto has_one_rank = [&](Value shape) { return shape.dims() == source.operands[0].dims(); };
  Value equal = b.Splat({DType::kBool}, absl::c_all_of(source.operands, has_one_rank));
  for (const Value shape : aligned) {
    equal = b.Apply(Op::kAnd, {equal, All(b, b.Compare(Direction::kEq, shape, aligned[0]))});
  }
  return {equal};
}

Values Require(Builder& b, Value condition, std::string_view message) {
  b.Add(Op::kShapeAssertion, {condition}, {{Attr::kMessage, std::string(message)}});
  return {condition};
}

Values ExpandRequireBroadcastable(Builder& b, const ExpansionSource& source) {
  return Require(b, ExpandIsBroadcastable(b, source)[0], "the shapes do not broadcast");
}

Values ExpandRequireEqual(Builder& b, const ExpansionSource& source) {
  return Require(b, ExpandAreEqual(b, source)[0], "the shapes differ");
}

// A witness is the result of shape.cstr_require; cf.assert has none.
Values ExpandRequire(Builder& b, const ExpansionSource& source) {
  Values witness = Require(b, source.operands[0], source.Text("msg"));
  witness.resize(std::min<size_t>(source.results.size(), 1));
  return witness;
}

Values ExpandWitness(Builder& b, const ExpansionSource& source) {
  const Value holds = b.Splat({DType::kBool}, source.Int("passing", 1));
  return Require(b, holds, "a constraint on shapes is false");
}

// Elements that the operand lacks are zeros.
Values ExpandSetDimensionSize(Builder& b, const ExpansionSource& source) {
  Value x = source.operands[0];
  const Value size = source.operands[1];
  const int64_t axis = source.Int("dimension", -1);
  if (axis < 0 || axis >= x.rank() || source.result.rank() != x.rank() || size.rank() > 0 ||
      !IsInteger(size.dtype())) {
    return source.Needs(b, "a dimension of its operand, and an integer scalar");
  }
  const int64_t fixed = source.result.dims[axis];
  const int64_t most =
      fixed != kUnknownDim || source.result_bounds.empty() ? fixed : source.result_bounds[axis];
  if (most != kUnknownDim && x.dims()[axis] == kUnknownDim) {
    Extents shape = ExtentsOf(b, x);
    const Value now = AsOperand(b, shape);
    shape[axis] = {most};
    const Value high = b.Apply(Op::kSubtract, {AsOperand(b, shape), now});
    const Value none = b.SplatInt(high.type(), 0);
    x = b.Apply(Op::kDynamicPad, {x, ScalarLike(b, x, 0), none, high, none},
                {{Attr::kShape, KnownDims(shape)}});
  }
  const Value length = b.Reshape(ConvertIfNeeded(b, size, DType::kI64), {1});
  return {SliceAlong(b, x, axis, {0},
                     fixed != kUnknownDim ? Extent{fixed} : Extent{.computed = length})};
}

constexpr Expansion kExpansions[] = {
    {"@AllocateBuffer", ExpandEmpty, 0},
    {"cf.assert", ExpandRequire, 1},
    {"shape.assuming_all", ExpandWitness},
    {"shape.broadcast", ExpandBroadcast},
    {"shape.const_shape", ExpandConstShape, 0},
    {"shape.const_witness", ExpandWitness, 0},
    {"shape.cstr_broadcastable", ExpandRequireBroadcastable},
    {"shape.cstr_eq", ExpandRequireEqual},
    {"shape.cstr_require", ExpandRequire, 1},
    {"shape.dim", ExpandDim, 2},
    {"shape.from_extents", ExpandFromElements},
    {"shape.get_extent", ExpandExtract, 2},
    {"shape.is_broadcastable", ExpandIsBroadcastable},
    {"shape.num_elements", ExpandElementCount, 1},
    {"shape.shape_eq", ExpandAreEqual},
    {"shape.shape_of", ExpandShapeOf, 1},
    {"stablehlo.set_dimension_size", ExpandSetDimensionSize, 2},
    {"tensor.cast", ExpandCast, 1},
    {"tensor.collapse_shape", ExpandCollapseShape, 1},
    {"tensor.dim", ExpandDim, 2},
    {"tensor.empty", ExpandEmpty},
    {"tensor.expand_shape", ExpandExpandShape},
    {"tensor.extract", ExpandExtract},
    {"tensor.from_elements", ExpandFromElements},
    {"tensor.insert", ExpandInsert},
    {"tensor.rank", ExpandRank, 1},
    {"tensor.splat", ExpandSplat},
};

}  // namespace

absl::Span<const Expansion> ShapeExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
