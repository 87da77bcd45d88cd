#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "passes/analysis/folding.h"
#include "passes/simplify/rules.h"
#include "reference/interpreter.h"

namespace jitc {
namespace {

// Iotas and broadcasts are cheaper as they are than as data, so they are folded only into users.
bool IsFoldable(Value value) {
  const Node* broadcast = value.DefinedBy(Op::kBroadcastInDim);
  return value.node->op == Op::kIota ||
         ConstantOf(broadcast != nullptr ? broadcast->operand(0) : value) != nullptr;
}

absl::StatusOr<std::vector<Literal>> Evaluate(const Node& node) {
  if (node.op == Op::kConstant) return std::vector{node.attrs.literal()};
  std::vector<Literal> operands;
  for (Value operand : node.operands) {
    JITC_ASSIGN_OR_RETURN(std::vector<Literal> literals, Evaluate(*operand.node));
    operands.push_back(std::move(literals[0]));
  }
  return InterpretNode(node, operands);
}

// The operands whose elements a data-movement op copies, as opposed to its indices.
ValueSpan DataOperands(const Node& node) {
  const ValueSpan operands = node.operands;
  if (node.op == Op::kConcatenate || node.op == Op::kPad) return operands;
  return operands.first(node.op == Op::kDynamicUpdateSlice ? 2 : 1);
}

}  // namespace

// A function that is not correctly rounded may fold to a neighbour of what compiled code gives.
Values FoldConstants(Builder& b, const Node& node) {
  if (node.op == Op::kIota || node.op == Op::kBroadcastInDim ||
      !absl::c_all_of(node.operands, IsFoldable) || !IsCheapToFold(node)) {
    return {};
  }
  const absl::StatusOr<std::vector<Literal>> literals = Evaluate(node);
  if (!literals.ok()) return {};
  Values constants;
  for (const Literal& literal : *literals) constants.push_back(b.Constant(literal));
  return constants;
}

// move(splat c, ...) => splat c, at any size.
Value MoveSplat(Builder& b, const Node& node) {
  if (!node.info().Has(kDataMovement)) return {};
  const Literal* splat = SplatOf(node.operand(0));
  if (splat == nullptr) return {};
  for (Value operand : DataOperands(node)) {
    const Literal* other = SplatOf(operand);
    if (other == nullptr || other->bytes() != splat->bytes()) return {};
  }
  return b.Constant(splat->WithType(node.type()));
}

}  // namespace jitc
