// Ops that take indices as data, where those are known or there is only one.
#include <algorithm>

#include "absl/algorithm/container.h"

#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"
#include "passes/simplify/rules.h"

namespace jitc {
namespace {

bool HasOneIndexVector(const Node& node, Value indices) {
  return indices.type().element_count() == node.attrs.Ints(Attr::kIndexMap).size();
}

// One scalar per operand dimension, from a single index vector.
Values StartsOf(Builder& b, const Node& node, Value indices) {
  const Dims& index_map = node.attrs.Ints(Attr::kIndexMap);
  const int64_t count = index_map.size();
  const Value vector = b.Reshape(indices, {count});
  Values starts(node.operand(0).rank(), b.SplatInt({indices.dtype()}, 0));
  for (int64_t i = 0; i < count; ++i) {
    starts[index_map[i]] = b.Reshape(b.Slice(vector, {i}, {i + 1}), {});
  }
  return starts;
}

// The size of a scatter's window along each operand dimension.
Dims WindowSizes(const Node& scatter) {
  Dims sizes(scatter.operand(0).rank(), 1);
  const auto* window_dim = scatter.attrs.Ints(Attr::kWindowDims).begin();
  for (int64_t axis = 0; axis < sizes.size(); ++axis) {
    if (!absl::c_linear_search(scatter.attrs.Ints(Attr::kCollapsedDims), axis) &&
        !absl::c_linear_search(scatter.attrs.Ints(Attr::kOperandBatchingDims), axis)) {
      sizes[axis] = scatter.operands.back().dims()[*window_dim++];
    }
  }
  return sizes;
}

// The range of element `i` of a single index vector.
IntegerRange RangeOfIndex(Value indices, size_t i) {
  if (const Literal* literal = ConstantOf(indices)) {
    return {WideIntAt(*literal, i), WideIntAt(*literal, i)};
  }
  const Node* parts = indices.DefinedBy(Op::kConcatenate);
  const bool has_own_part =
      parts != nullptr && parts->operands.size() == indices.type().element_count();
  return RangeOf(has_own_part ? parts->operand(i) : indices);
}

}  // namespace

// A dynamic slice whose starts are known, or leave no choice => a slice.
Value SimplifyDynamicSlice(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  const Dims& sizes = node.dims();
  Dims starts(x.rank());
  Dims limits = sizes;
  for (int i = 0; i < x.rank(); ++i) {
    const int64_t last_start = x.dims()[i] - sizes[i];
    if (last_start == 0) continue;
    const Literal* start = ConstantOf(node.operand(1 + i));
    if (start == nullptr) return {};
    starts[i] = std::clamp<WideInt>(WideIntAt(*start, 0), 0, last_start);
    limits[i] += starts[i];
  }
  return b.Slice(x, starts, limits);
}

// An update of everything => the update.
Value SimplifyDynamicUpdateSlice(Builder& /*b*/, const Node& node) {
  return node.operand(1).type() == node.type() ? node.operand(1) : Value();
}

// A gather of one window => a dynamic slice. Both clamp their starts.
Value SimplifyGather(Builder& b, const Node& node) {
  if (!HasOneIndexVector(node, node.operand(1))) return {};
  const Values starts = StartsOf(b, node, node.operand(1));
  return b.Reshape(b.DynamicSlice(node.operand(0), starts, node.attrs.Ints(Attr::kSizes)),
                   node.dims());
}

// A scatter of one window => a dynamic update. One drops what the other clamps, so the window must
// be known to lie within the operand.
Values SimplifyScatter(Builder& b, const Node& node) {
  const int count = node.result_count();
  const Value indices = node.operand(count);
  if (!HasOneIndexVector(node, indices) || !HasPlainCombiner(node)) return {};
  const Dims sizes = WindowSizes(node);
  const Dims& index_map = node.attrs.Ints(Attr::kIndexMap);
  for (size_t i = 0; i < index_map.size(); ++i) {
    const IntegerRange valid = {0, node.dims()[index_map[i]] - sizes[index_map[i]]};
    if (!valid.Contains(RangeOfIndex(indices, i))) return {};
  }
  const Values starts = StartsOf(b, node, indices);
  Values windows(2 * count);
  for (int i = 0; i < count; ++i) {
    windows[i] = b.DynamicSlice(node.operand(i), starts, sizes);
    windows[count + i] = b.Reshape(node.operand(count + 1 + i), sizes);
  }
  Values results = ApplyToElements(b, *node.regions[0], windows);
  for (int i = 0; i < count; ++i)
    results[i] = b.DynamicUpdateSlice(node.operand(i), results[i], starts);
  return results;
}

}  // namespace jitc
