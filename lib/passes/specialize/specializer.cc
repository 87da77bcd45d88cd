#include "passes/specialize/specializer.h"

#include <cstddef>

#include "absl/algorithm/container.h"

#include "passes/rewriter.h"
#include "passes/specialize/padded_forms.h"
#include "passes/specialize/static_forms.h"
#include "support/status.h"

namespace jitc {

bool NeedsSpecializing(const Graph& graph) {
  return AnyNode(graph, [](const Node& node) {
    return node.op == Op::kCall || node.info().Has(kDynamicShape) ||
           !std::ranges::all_of(node.types, &TensorType::is_static);
  });
}

Value Specializer::AddParameter(const Graph& graph, size_t index, const TensorType& type) {
  b_.set_location(graph.parameters()[index].node->location);
  const Value parameter = b_.Parameter(type, graph.parameter_name(index));
  b_.set_location({});
  return parameter;
}

Values Specializer::Inline(const Graph& graph, ValueSpan arguments) {
  Values declared;
  for (const Value parameter : graph.parameters()) {
    declared.push_back(AsDeclared("a parameter", parameter.type(), arguments[declared.size()]));
  }
  return Replay(b_, graph, declared,
                [this](const Node& node, ValueSpan operands) { return Visit(node, operands); });
}

Value Specializer::AsDeclared(std::string_view what, const TensorType& declared, Value actual) {
  if (!b_.ok()) return {};
  if (p_.Varies(actual) && declared.rank() == actual.rank()) {
    p_.set_subject(what);
    Shape shape = p_.ShapeOf(actual);
    for (int axis = 0; axis < declared.rank(); ++axis) {
      if (declared.dims[axis] == kUnknownDim) continue;
      shape[axis] = p_.RequireEqual(declared.dims[axis], shape[axis], "a size must be as declared");
    }
    actual = p_.Resized(actual, shape);
  }
  if (!b_.ok() || Compatible(declared, actual.type())) return actual;
  return b_.Fail(InvalidArgument("{} is declared as a {}, but these arguments make it a {}", what,
                                 ToString(declared), ToString(actual.type())));
}

bool Specializer::HasStaticForm(const Node& node, ValueSpan operands) {
  const bool has_dynamic_shape = node.info().Has(kDynamicShape);
  if (node.op == Op::kCompress ||
      absl::c_any_of(operands, [&](Value operand) { return p_.Varies(operand); })) {
    return false;
  }
  return !has_dynamic_shape || absl::c_all_of(SizeOperands(node, operands), [&](Value operand) {
    return p_.literals().Evaluate(operand).has_value();
  });
}

Values Specializer::Visit(const Node& node, ValueSpan operands) {
  if (node.op == Op::kCall) return Inline(*node.regions[0], operands);
  if (node.op == Op::kWhile || node.op == Op::kCase || node.op == Op::kIf) {
    return ControlFlow(node, operands);
  }
  std::vector<GraphPtr> regions;
  regions.reserve(node.regions.size());
  for (const GraphPtr& region : node.regions) regions.push_back(ScalarRegion(region));
  if (!b_.ok()) return {};
  p_.set_subject(node.op == Op::kShapeAssertion ? "a shape assertion failed" : Name(node.op));
  Values results;
  if (!HasStaticForm(node, operands)) {
    results = PaddedForm(p_, sizes_, node, operands, std::move(regions)).Add();
  } else if (node.info().Has(kDynamicShape)) {
    results = AddStaticForm(b_, p_.literals(), node, operands, std::move(regions));
  } else {
    return b_.Clone(node, operands, std::move(regions));
  }
  for (int i = 0; b_.ok() && i < node.result_count(); ++i) {
    results[i] = AsDeclared(Name(node.op), node.types[i], results[i]);
  }
  return results;
}

GraphPtr Specializer::ScalarRegion(const GraphPtr& region) {
  if (!NeedsSpecializing(*region)) return region;
  Specializer inner(*region, p_.algebra());
  absl::StatusOr<GraphPtr> graph =
      inner.b_.Finish(inner.Inline(*region, CopyParameters(inner.b_, *region)));
  if (!graph.ok()) b_.Fail(graph.status());
  return std::move(graph).value_or(region);
}

}  // namespace jitc
