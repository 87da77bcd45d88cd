#include "passes/specialize/shape_values.h"

#include <vector>

#include "passes/analysis/folding.h"
#include "reference/interpreter.h"

namespace jitc {

std::optional<Literal> ShapeValues::Evaluate(Value value) {
  std::vector<Value> pending = {value};
  while (!pending.empty()) {
    const Value next = pending.back();
    const size_t waiting = pending.size();
    if (!known_.contains(next) && IsCheapToFold(*next.node)) {
      for (Value operand : next.node->operands) {
        if (!known_.contains(operand)) pending.push_back(operand);
      }
    }
    if (pending.size() > waiting) continue;
    pending.pop_back();
    if (!known_.contains(next)) EvaluateNode(*next.node);
  }
  return known_.at(value);
}

void ShapeValues::EvaluateNode(const Node& node) {
  for (int i = 0; i < node.result_count(); ++i) known_[node.result(i)] = std::nullopt;
  if (!IsCheapToFold(node)) return;
  std::vector<Literal> operands;
  for (Value operand : node.operands) {
    const std::optional<Literal>& literal = known_.at(operand);
    if (!literal) return;
    operands.push_back(*literal);
  }
  const absl::StatusOr<std::vector<Literal>> results = InterpretNode(node, operands);
  if (!results.ok()) return;
  for (int i = 0; i < node.result_count(); ++i) known_[node.result(i)] = (*results)[i];
}

std::optional<Dims> ShapeValues::EvaluateInts(Value value) {
  const std::optional<Literal> literal = Evaluate(value);
  if (!literal) return std::nullopt;
  Dims numbers(value.type().element_count());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = literal->IntAt(i);
  return numbers;
}

}  // namespace jitc
