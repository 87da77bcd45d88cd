#include "passes/analysis/folding.h"

#include "absl/algorithm/container.h"

namespace jitc {
namespace {

bool IsSmall(const TensorType& type) { return type.element_count() <= kMaxFoldedElements; }

// Windows and loops can take any time over arrays of any size.
bool WorkFollowsSize(const Node& node) {
  switch (node.op) {
    case Op::kConstant:
    case Op::kIota:
    case Op::kDotGeneral:
    case Op::kTopK:
      return true;
    case Op::kReduce:
    case Op::kScan:
    case Op::kScatter:
    case Op::kSort:
      return IsSimpleScalarRegion(*node.regions[0]);
    default:
      return node.info().Has(kElementwise) || node.info().Has(kDataMovement);
  }
}

}  // namespace

bool IsCheapToFold(const Node& node) {
  return absl::c_all_of(node.types, IsSmall) &&
         absl::c_all_of(node.operands, [](Value operand) { return IsSmall(operand.type()); }) &&
         WorkFollowsSize(node);
}

bool IsScalarOp(const Node& node) {
  return (node.op == Op::kParameter || node.op == Op::kConstant || node.info().Has(kElementwise)) &&
         node.rank() == 0;
}

bool IsSimpleScalarRegion(const Graph& region) {
  constexpr int64_t kMaxNodes = 256;
  return region.expanded_size() <= kMaxNodes && absl::c_all_of(region.nodes(), IsScalarOp);
}

const Literal* ConstantOf(Value value) {
  const Node* constant = value.DefinedBy(Op::kConstant);
  return constant != nullptr ? &constant->attrs.literal() : nullptr;
}

const Literal* SplatOf(Value value) {
  const Literal* literal = ConstantOf(value);
  return literal != nullptr && literal->is_splat() ? literal : nullptr;
}

}  // namespace jitc
