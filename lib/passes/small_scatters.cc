#include "passes/small_scatters.h"

#include <limits>
#include <optional>

#include "absl/algorithm/container.h"

#include "graph/size.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

constexpr int64_t kMinUpdates = 128;
constexpr int64_t kMaxReductions = 64;

// What changes nothing, for a combiner whose order does not matter.
std::optional<Literal> NeutralOf(const Node& scatter) {
  const TensorType scalar = {scatter.type().dtype};
  const std::optional<Op> op = decompose::SoleOp(*scatter.regions[0]);
  if (op == Op::kAdd) return Literal::SplatFloat(scalar, -0.0);
  if (op != Op::kMinimum && op != Op::kMaximum) return std::nullopt;
  // An integer type saturates.
  return Literal::SplatFloat(
      scalar, (op == Op::kMinimum ? 1 : -1) * std::numeric_limits<double>::infinity());
}

// A vector of indices picks rows of the target. A row is one element, or columns that were just
// put side by side.
bool IsSmall(const Node& node, int64_t max_bytes) {
  if (node.op != Op::kScatter || node.result_count() != 1 || node.rank() == 0 || node.rank() > 2)
    return false;
  const Value indices = node.operand(1);
  const Value updates = node.operand(2);
  const auto is = [&](Attr key, const Dims& value) { return node.attrs.Ints(key) == value; };
  const int size = SizeOf(node.type().dtype);
  if (!is(Attr::kIndexMap, {0}) || !is(Attr::kCollapsedDims, {0}) ||
      !is(Attr::kOperandBatchingDims, {}) ||
      !is(Attr::kWindowDims, node.rank() == 2 ? Dims{1} : Dims()) ||
      updates.rank() != node.rank() || node.attrs.Int(Attr::kIndexVectorDim) != 1 ||
      updates.dtype() != node.type().dtype) {
    return false;
  }
  if (node.rank() == 2) {
    Value columns = updates;
    while (const Node* prefix = columns.DefinedBy(Op::kPrefix)) columns = prefix->operand(0);
    const Node* joined = columns.DefinedBy(Op::kConcatenate);
    if (joined == nullptr || joined->attrs.Int(Attr::kDimension) != 1 ||
        std::ssize(joined->operands) != node.dims()[1])
      return false;
  }
  return size >= 4 && node.dims()[0] * size <= max_bytes &&
         node.type().element_count() <= kMaxReductions && indices.dims()[0] >= kMinUpdates &&
         NeutralOf(node);
}

Value AsReductions(Builder& b, const Node& node, ValueSpan operands, const GraphPtr& combiner) {
  Value indices = operands[1];
  Value updates = operands[2];
  const int64_t count = indices.dims()[0];
  const int64_t rows = node.dims()[0];
  // Specialising sends the updates past the end outside. A reduction must see that mask itself.
  std::optional<Size> size;
  if (const Node* mask = indices.DefinedBy(Op::kSplice);
      mask != nullptr && mask->attrs.Int(Attr::kDimension) == 0) {
    const Literal* rest = SplatOf(mask->operand(1));
    if (rest != nullptr && WideIntAt(*rest, 0) >= rows)
      std::tie(indices, size) = std::pair(mask->operand(0), SizesOf(*mask)[0]);
  }
  indices = b.Reshape(indices, {count});
  while (const Node* prefix = updates.DefinedBy(Op::kPrefix)) updates = prefix->operand(0);
  Values columns = node.rank() == 2 ? updates.node->operands : Values{updates};
  for (Value& column : columns) column = b.Reshape(column, {count});

  const Literal neutral = *NeutralOf(node);
  const Value init = b.Constant(neutral);
  const Value nothing = b.Constant(neutral.WithType(columns[0].type()));
  Values totals;
  for (int64_t row = 0; row < rows; ++row) {
    const Value is_own = b.Compare(Direction::kEq, indices, b.SplatInt(indices.type(), row));
    for (const Value column : columns) {
      Value terms = b.Select(is_own, column, nothing);
      if (size) terms = Splice(b, terms, 0, *size, nothing);
      totals.push_back(b.Reshape(b.Reduce({terms}, {init}, {0}, combiner)[0], {1}));
    }
  }
  return b.Apply(*decompose::SoleOp(*combiner),
                 {operands[0], b.Reshape(b.Concatenate(totals, 0), node.dims())});
}

}  // namespace

absl::StatusOr<GraphPtr> ReduceSmallScatters(const GraphPtr& graph, int64_t max_bytes) {
  const auto is_small = [&](const Node& node) { return IsSmall(node, max_bytes); };
  if (!AnyNode(*graph, is_small)) return graph;
  return Rewrite(
      graph, [&](Builder& b, const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
        return is_small(node) ? Values{AsReductions(b, node, operands, regions[0])}
                              : b.Clone(node, operands, std::move(regions));
      });
}

}  // namespace jitc
