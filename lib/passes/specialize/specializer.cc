#include "passes/specialize/specializer.h"

#include <cstddef>

#include "absl/algorithm/container.h"

#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"
#include "passes/specialize/padded_forms.h"
#include "passes/specialize/static_forms.h"
#include "support/status.h"

namespace jitc {
namespace {

using Symbols = absl::Span<const Size::Symbol>;

// `shape` with each of `from` replaced by its counterpart. Nothing if it has other data.
std::optional<Shape> Translated(const Shape& shape, Symbols from, Symbols to) {
  Shape translated;
  for (const Size& size : shape) {
    Size& sum = translated.emplace_back(size.constant());
    for (const auto& [symbol, factor] : size.terms()) {
      const size_t position = absl::c_find(from, symbol) - from.begin();
      if (symbol.data && position == from.size()) return std::nullopt;
      sum = sum + Size(symbol.data ? to[position] : symbol) * factor;
    }
  }
  return translated;
}

}  // namespace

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

Values Specializer::ControlFlow(const Node& node, ValueSpan operands) {
  const bool is_loop = node.op == Op::kWhile;
  const ValueSpan arguments = operands.subspan(is_loop ? 0 : 1);
  Inputs inputs = {{arguments.begin(), arguments.end()}};
  std::vector<Shape> shapes;
  for (int i = 0; i < arguments.size(); ++i) {
    Value& argument = inputs.arguments[i];
    for (const GraphPtr& region : node.regions) {
      argument = AsDeclared("a parameter", region->parameters()[i].type(), argument);
    }
    inputs.is_invariant.push_back(!is_loop || IsLoopInvariant(node, i));
    for (const Size& size : shapes.emplace_back(p_.ShapeOf(argument))) {
      for (const auto& [symbol, factor] : size.terms()) {
        if (symbol.data && !absl::c_linear_search(inputs.data, symbol))
          inputs.data.push_back(symbol);
      }
    }
  }
  if (!b_.ok()) return {};

  std::vector<GraphPtr> regions;
  for (const GraphPtr& original : node.regions) {
    Region region = ControlRegion(original, inputs, regions.empty() ? nullptr : &shapes,
                                  /*is_body=*/is_loop && !regions.empty());
    if (!is_loop && regions.empty()) shapes = std::move(region.shapes);
    regions.push_back(std::move(region.graph));
    if (!b_.ok()) return {};
  }
  Values all(operands.begin(), operands.end() - arguments.size());
  for (const Value argument : inputs.arguments) all.push_back(p_.Trimmed(argument));
  for (const Size::Symbol& symbol : inputs.data) all.push_back(symbol.data);
  Values results = b_.Clone(node, all, std::move(regions));
  for (int i = 0; i < node.result_count() && b_.ok(); ++i) {
    // A size that a loop passes through is still known after it.
    results[i] =
        is_loop && inputs.is_invariant[i] ? inputs.arguments[i] : p_.Label(results[i], shapes[i]);
  }
  return results;
}

// What stands for `argument` in a region where it does not change: it may well be a size.
Value Specializer::KnownInside(Value argument, Value parameter, Specializer& inner) {
  constexpr int64_t kMaxSizes = 2 * kMaxRank;
  if (argument.rank() > 2 || !IsInteger(argument.dtype()) || p_.Varies(argument)) return parameter;
  if (const std::optional<Literal> literal = p_.literals().Evaluate(argument)) {
    inner.p_.literals().Assume(parameter, *literal);
    return parameter;
  }
  if (argument.type().element_count() > kMaxSizes || !sizes_.IsArithmeticOnScalars(argument)) {
    return parameter;
  }
  Values parts;
  for (const Size& size : sizes_.Of(argument)) {
    parts.push_back(inner.p_.ValueOf(size, argument.dtype()));
  }
  if (argument.rank() == 0) return parts[0];
  for (Value& part : parts) part = inner.b_.Reshape(part, {1});
  return inner.b_.Reshape(inner.b_.Concatenate(parts, 0), argument.dims());
}

Specializer::Region Specializer::ControlRegion(const GraphPtr& region, const Inputs& inputs,
                                               const std::vector<Shape>* shapes, bool is_body) {
  const auto own_shapes = [](const Specializer& owner, ValueSpan values) {
    std::vector<Shape> all;
    for (const Value value : values) all.push_back(owner.p_.ShapeOf(value));
    return all;
  };
  if (inputs.data.empty() && !NeedsSpecializing(*region) &&
      (shapes == nullptr || absl::c_all_of(*shapes, IsFixed))) {
    return {region, own_shapes(*this, region->results())};
  }
  Specializer inner(*region, p_.algebra());
  Values parameters;
  for (const Value argument : inputs.arguments) {
    parameters.push_back(inner.AddParameter(*region, parameters.size(), argument.type()));
  }
  std::vector<Size::Symbol> data = inputs.data;
  for (Size::Symbol& symbol : data) {
    const Size bound = p_.BoundOf(Size(symbol));
    symbol.data = inner.b_.Parameter({DType::kI64});
    inner.p_.FromData(symbol.data, symbol.range, bound);
  }
  const auto inside = [&](const Shape& shape) { return *Translated(shape, inputs.data, data); };
  Values arguments = parameters;
  for (size_t i = 0; i < arguments.size(); ++i) {
    inner.p_.Label(parameters[i], inside(p_.ShapeOf(inputs.arguments[i])));
    if (inputs.is_invariant[i])
      arguments[i] = KnownInside(inputs.arguments[i], parameters[i], inner);
  }

  Values results = inner.Inline(*region, arguments);
  inner.p_.set_subject(is_body ? "while" : "case");
  Region built;
  for (size_t i = 0; i < results.size() && inner.b_.ok(); ++i) {
    if (is_body && inputs.is_invariant[i]) {
      results[i] = parameters[i];
      continue;
    }
    Shape shape = inner.p_.ShapeOf(results[i]);
    // Shapes that are fixed are left to the shape rule, which says more.
    if (shapes != nullptr && !(IsFixed(shape) && IsFixed((*shapes)[i]))) {
      const Shape own = std::exchange(shape, inside((*shapes)[i]));
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        inner.p_.RequireEqual(shape[axis], own[axis], "a result must have one size every time");
      }
    }
    results[i] = inner.p_.Trimmed(inner.p_.Resized(results[i], shape));
    const std::optional<Shape> outside = Translated(shape, data, inputs.data);
    if (!outside) inner.b_.Fail(Unimplemented("a size that depends on data cannot leave a branch"));
    built.shapes.push_back(outside.value_or(Shape()));
  }
  for (size_t i = 0; is_body && i < data.size(); ++i) results.push_back(data[i].data);
  absl::StatusOr<GraphPtr> graph = inner.b_.Finish(results);
  if (!graph.ok()) b_.Fail(graph.status());
  built.graph = std::move(graph).value_or(region);
  return built;
}

}  // namespace jitc
