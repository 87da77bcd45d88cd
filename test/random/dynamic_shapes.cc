#include <algorithm>

#include "passes/rewriter.h"
#include "test/random/generator.h"
#include "test/support/literals.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

using enum Attr;

Value Vector(Builder& b, DimSpan numbers) {
  return b.Constant(Ints(I64({std::ssize(numbers)}), {numbers.begin(), numbers.end()}));
}

Value PaddingPairs(Builder& b, const Attributes& attrs) {
  const Values sides = {Vector(b, attrs.Ints(kPaddingLow)), Vector(b, attrs.Ints(kPaddingHigh))};
  return b.Transpose(b.Reshape(b.Concatenate(sides, 0), {2, sides[0].dims()[0]}), {1, 0});
}

// The number k, worked out from the last dimension of x, which is asserted to be no smaller.
Value CheckedCount(Builder& b, Value x, int64_t k) {
  const Value length = b.Apply(Op::kGetDimensionSize, {x}, {{kDimension, x.rank() - 1}});
  const Value count = b.Apply(Op::kSubtract, {length, b.SplatInt(I32(), x.dims().back() - k)});
  b.Add(Op::kShapeAssertion, {b.Compare(Direction::kLe, count, length), count},
        {{kMessage, std::string("k is {0}")}});
  return count;
}

// The dynamic op, and the operands that it takes after those of the static one.
std::pair<Op, Values> DynamicForm(Builder& b, const Node& node, ValueSpan operands) {
  const auto list = [&](Attr key) { return Vector(b, node.attrs.Ints(key)); };
  switch (node.op) {
    case Op::kBroadcastInDim:
      return {Op::kDynamicBroadcastInDim, {list(kShape)}};
    case Op::kConvolution:
      return {Op::kDynamicConv, {PaddingPairs(b, node.attrs)}};
    case Op::kGather:
      return {Op::kDynamicGather, {list(kSizes)}};
    case Op::kIota:
      return {Op::kDynamicIota, {list(kShape)}};
    case Op::kPad:
      return {Op::kDynamicPad, {list(kPaddingLow), list(kPaddingHigh), list(kPaddingInterior)}};
    case Op::kReduceWindow:
      return {Op::kDynamicReduceWindow,
              {list(kSizes), list(kStrides), list(kBaseDilations), list(kWindowDilations),
               PaddingPairs(b, node.attrs)}};
    case Op::kReshape:
      return {Op::kDynamicReshape, {list(kShape)}};
    case Op::kRngBitGenerator:
      return {Op::kDynamicRngBitGenerator, {list(kShape)}};
    case Op::kSlice:
      return {Op::kRealDynamicSlice, {list(kStarts), list(kLimits), list(kStrides)}};
    case Op::kTopK:
      return {Op::kDynamicTopK, {CheckedCount(b, operands[0], node.attrs.Int(kK))}};
    default:
      return {node.op, {}};
  }
}

Values AddDynamicForm(Builder& b, const Node& node, ValueSpan operands,
                      std::vector<GraphPtr> regions) {
  auto [op, all] = DynamicForm(b, node, operands);
  if (op == node.op) return b.Clone(node, operands, std::move(regions));
  all.insert(all.begin(), operands.begin(), operands.end());
  Attributes attrs = {{kShape, node.types.back().dims}};
  for (const Attribute& entry : node.attrs.entries()) {
    if (std::ranges::count(Info(op).attributes, entry.key) > 0) attrs.Set(entry);
  }
  return b.Add(op, all, std::move(attrs), std::move(regions));
}

}  // namespace

GraphPtr WithDynamicShapes(const GraphPtr& graph) { return Unwrap(Rewrite(graph, AddDynamicForm)); }

}  // namespace jitc::random
