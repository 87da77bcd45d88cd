// Ops whose results have elements although an operand has none.
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/simplify/rules.h"

namespace jitc {
namespace {

bool IsEmpty(Value value) { return absl::c_linear_search(value.dims(), 0); }

// Each result filled with a scalar, from operand `first` on.
Values FillResults(Builder& b, const Node& node, int first) {
  Values filled;
  for (const TensorType& type : node.types) {
    const Value scalar = b.Convert(node.operand(first + filled.size()), type.dtype);
    filled.push_back(b.BroadcastInDim(scalar, type.dims, {}));
  }
  return filled;
}

// Windows over an empty array hold only padding, each copy of which counts.
Values ReducePadding(Builder& b, const Node& node) {
  const ValueSpan inits = ValueSpan(node.operands).subspan(node.result_count());
  const Dims& window = node.attrs.Ints(Attr::kSizes);
  Values padding;
  for (const Value init : inits) padding.push_back(b.BroadcastInDim(init, window, {}));
  Values results = b.Reduce(padding, inits, OtherDims(node.rank(), {}), node.regions[0]);
  for (Value& result : results) result = b.BroadcastInDim(result, node.dims(), {});
  return results;
}

// An index vector of no elements => the index 0 into a new last dimension of size 1.
// The node is a gather or scatter whose indices follow one array per result.
Values GiveIndexAnElement(Builder& b, const Node& node) {
  const int count = node.result_count();
  const int64_t new_axis = node.operand(0).rank();
  Values operands = node.operands;
  Dims shape = node.operand(0).dims();
  shape.push_back(1);
  for (int i = 0; i < count; ++i) operands[i] = b.Reshape(operands[i], shape);
  TensorType indices = operands[count].type();
  indices.dims[node.attrs.Int(Attr::kIndexVectorDim)] = 1;
  operands[count] = b.SplatInt(indices, 0);

  Attributes attrs = node.attrs;
  const auto append = [&](Attr key, int64_t number) {
    Dims list = attrs.Ints(key);
    list.push_back(number);
    attrs.Set({key, list});
  };
  append(Attr::kIndexMap, new_axis);
  append(Attr::kCollapsedDims, new_axis);
  if (node.op == Op::kGather) append(Attr::kSizes, 1);
  Values results = b.Add(node.op, operands, std::move(attrs), node.regions);
  for (int i = 0; i < count; ++i) results[i] = b.Reshape(results[i], node.types[i].dims);
  return results;
}

// A scatter of no updates => its inputs.
Values UnchangedInputs(Builder& b, const Node& node) {
  Values inputs;
  for (const TensorType& type : node.types) {
    inputs.push_back(b.Convert(node.operand(inputs.size()), type.dtype));
  }
  return inputs;
}

Value ConcatenateTheRest(Builder& b, const Node& node) {
  Values parts;
  for (Value part : node.operands) {
    if (!IsEmpty(part)) parts.push_back(part);
  }
  return b.Concatenate(parts, node.attrs.Int(Attr::kDimension));
}

}  // namespace

Values RemoveEmptyOperands(Builder& b, const Node& node) {
  if (absl::c_none_of(node.operands, IsEmpty)) return {};
  switch (node.op) {
    case Op::kConcatenate:
      return {ConcatenateTheRest(b, node)};
    case Op::kDynamicUpdateSlice:
      return {node.operand(0)};
    case Op::kPad:
      return FillResults(b, node, 1);
    case Op::kReduce:
      return FillResults(b, node, node.result_count());
    case Op::kReduceWindow:
      return ReducePadding(b, node);
    case Op::kConvolution:
    case Op::kDotGeneral:
      return {b.Splat(node.type(), 0)};
    case Op::kGather:
      return IsEmpty(node.operand(0)) ? Values{b.Splat(node.type(), 0)}
                                      : GiveIndexAnElement(b, node);
    case Op::kScatter:
      return IsEmpty(node.operands.back()) ? UnchangedInputs(b, node) : GiveIndexAnElement(b, node);
    default:
      return {};
  }
}

}  // namespace jitc
