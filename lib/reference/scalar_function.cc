#include "reference/scalar_function.h"

#include "reference/array.h"
#include "reference/interpreter.h"

namespace jitc::reference {

ScalarFunction::ScalarFunction(const Graph& region)
    : region_(region),
      values_(region.value_count()),
      results_(region.results().size()),
      has_steps_(PrepareSteps()) {}

bool ScalarFunction::PrepareSteps() {
  for (const Node& node : region_.nodes()) {
    if (node.result_count() != 1 || node.rank() != 0) return false;
    if (node.op == Op::kParameter) continue;
    if (node.op == Op::kConstant) {
      values_[node.result().id()] = At(node.attrs.literal(), 0);
      continue;
    }
    if (!node.info().Has(kElementwise)) return false;
    const absl::StatusOr<ElementOp> op = ElementOp::Of(node);
    if (!op.ok()) return false;
    Step step = {*op, {}, node.result().id()};
    for (int i = 0; i < node.operands.size(); ++i) step.operands[i] = node.operand(i).id();
    steps_.push_back(step);
  }
  return true;
}

void ScalarFunction::Call() {
  if (!has_steps_) return CallInterpreter();
  for (const auto& [op, operands, result] : steps_) {
    values_[result] = op(values_[operands[0]], values_[operands[1]], values_[operands[2]]);
  }
  for (int i = 0; i < results_.size(); ++i) results_[i] = values_[region_.results()[i].id()];
}

void ScalarFunction::CallInterpreter() {
  if (!status_.ok()) return;
  Literals arguments;
  for (const Value parameter : region_.parameters()) {
    arguments.push_back(Splat(parameter.type(), values_[parameter.id()]));
  }
  const absl::StatusOr<Literals> results = Interpret(region_, arguments);
  status_ = results.status();
  if (!results.ok()) return;
  for (int i = 0; i < results_.size(); ++i) results_[i] = At((*results)[i], 0);
}

}  // namespace jitc::reference
