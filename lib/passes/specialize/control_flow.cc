// Specializer: loops and branches. Sizes from data pass into their regions as further arguments.
#include <cstddef>
#include <memory>

#include "absl/algorithm/container.h"

#include "passes/analysis/trip_count.h"
#include "passes/specialize/specializer.h"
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

const Graph& BranchFor(const Node& node, int64_t selector) {
  const uint64_t index = node.op == Op::kIf ? selector == 0 : selector;
  return *node.regions[std::min<uint64_t>(index, node.regions.size() - 1)];
}

}  // namespace

// One that has its ops, but not yet its results.
struct Specializer::Region {
  std::unique_ptr<Specializer> inner;
  Values parameters;
  std::vector<Size::Symbol> data;  // What stands here for that of the inputs.
  Values results;
};

Values Specializer::ControlFlow(const Node& node, ValueSpan operands) {
  const bool is_loop = node.op == Op::kWhile;
  const ValueSpan arguments = operands.subspan(is_loop ? 0 : 1);
  // The other branches need not suit these shapes.
  if (const auto selector = is_loop ? std::nullopt : p_.literals().Evaluate(operands[0])) {
    return Inline(BranchFor(node, selector->IntAt(0)), arguments);
  }
  Inputs inputs = {{arguments.begin(), arguments.end()}};
  Outputs outputs;
  for (int i = 0; i < arguments.size(); ++i) {
    Value& argument = inputs.arguments[i];
    for (const GraphPtr& region : node.regions) {
      argument = AsDeclared("a parameter", region->parameters()[i].type(), argument);
    }
    inputs.is_invariant.push_back(!is_loop || IsLoopInvariant(node, i));
    for (const Size& size : outputs.shapes.emplace_back(p_.ShapeOf(argument))) {
      for (const auto& [symbol, factor] : size.terms()) {
        if (symbol.data && !absl::c_linear_search(inputs.data, symbol))
          inputs.data.push_back(symbol);
      }
    }
  }
  Values all(operands.begin(), operands.end() - arguments.size());
  for (const Value argument : inputs.arguments) all.push_back(p_.Trimmed(argument));
  for (const Size::Symbol& symbol : inputs.data) all.push_back(symbol.data);
  if (absl::c_none_of(node.regions,
                      [](const GraphPtr& region) { return NeedsSpecializing(*region); })) {
    return b_.Clone(node, all);
  }

  // Nor need the body of a loop that never runs: it may take a row of an empty array.
  if (is_loop && IsFalseAtFirst(*node.regions[0], inputs)) return inputs.arguments;

  std::deque<Region> open;

  for (const GraphPtr& region : node.regions) {
    if (b_.ok()) Open(*region, inputs, open.emplace_back());
  }
  if (!b_.ok()) return {};
  if (!is_loop) outputs = OutputsOfBranches(open, inputs);
  std::vector<GraphPtr> regions;
  for (Region& region : open) {
    const bool is_condition = is_loop && regions.empty();
    regions.push_back(Close(region, inputs, is_condition ? Outputs{{Shape()}} : outputs,
                            is_loop && !is_condition));
  }
  Values results = b_.Clone(node, all, std::move(regions));
  for (size_t i = 0; i < outputs.decided.size() && b_.ok(); ++i) {
    Size& size = outputs.shapes[outputs.decided[i].first][outputs.decided[i].second];
    size = p_.FromData(results[node.result_count() + i], {0, size.max()}, size);
  }
  for (int i = 0; i < node.result_count() && b_.ok(); ++i) {
    // A size that a loop passes through is still known after it.
    results[i] = is_loop && inputs.is_invariant[i] ? inputs.arguments[i]
                                                   : p_.Label(results[i], outputs.shapes[i]);
  }
  return results;
}

bool Specializer::IsFalseAtFirst(const Graph& condition, Inputs inputs) {
  inputs.is_invariant.assign(inputs.arguments.size(), true);
  Region region;
  Open(condition, inputs, region);
  const auto first =
      b_.ok() ? region.inner->p_.literals().Evaluate(region.results[0]) : std::nullopt;
  return first && first->IntAt(0) == 0;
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

void Specializer::Open(const Graph& graph, const Inputs& inputs, Region& region) {
  region.inner = std::make_unique<Specializer>(graph, p_.algebra());
  Specializer& inner = *region.inner;
  for (const Value argument : inputs.arguments) {
    region.parameters.push_back(
        inner.AddParameter(graph, region.parameters.size(), argument.type()));
  }
  region.data = inputs.data;
  for (Size::Symbol& symbol : region.data) {
    const Size bound = p_.BoundOf(Size(symbol));
    symbol.data = inner.b_.Parameter({DType::kI64});
    inner.p_.FromData(symbol.data, symbol.range, bound);
  }
  Values arguments = region.parameters;
  for (size_t i = 0; i < arguments.size(); ++i) {
    inner.p_.Label(arguments[i],
                   *Translated(p_.ShapeOf(inputs.arguments[i]), inputs.data, region.data));
    if (inputs.is_invariant[i])
      arguments[i] = KnownInside(inputs.arguments[i], arguments[i], inner);
  }
  region.results = inner.Inline(graph, arguments);
  if (!inner.b_.ok()) b_.Fail(inner.b_.status());
}

// Sizes that no data decide are those of the first branch, and the others must agree.
Specializer::Outputs Specializer::OutputsOfBranches(const std::deque<Region>& regions,
                                                    const Inputs& inputs) {
  Outputs outputs;
  for (size_t i = 0; i < regions[0].results.size(); ++i) {
    Shape& shape = outputs.shapes.emplace_back();
    for (int axis = 0; axis < regions[0].results[i].rank(); ++axis) {
      std::vector<std::optional<Shape>> outside;
      Size bound = 0;
      bool has_data = false;
      for (const Region& region : regions) {
        const Size size = region.inner->p_.SizeOf(region.results[i], axis);
        outside.push_back(Translated({size}, region.data, inputs.data));
        bound = p_.Maximum(bound, region.inner->p_.BoundOf(size));
        has_data |= size.depends_on_data();
      }
      const bool is_shared =
          outside[0] && (!has_data || absl::c_count(outside, outside[0]) == std::ssize(outside));
      shape.push_back(is_shared ? outside[0]->front() : bound);
      if (!is_shared) outputs.decided.emplace_back(i, axis);
    }
  }
  return outputs;
}

GraphPtr Specializer::Close(Region& region, const Inputs& inputs, const Outputs& outputs,
                            bool is_body) {
  PaddedBuilder& p = region.inner->p_;
  p.set_subject(is_body ? "while" : "case");
  p.builder().set_location(b_.location());
  Values results, sizes;
  for (size_t i = 0; i < region.results.size() && p.builder().ok(); ++i) {
    if (is_body && inputs.is_invariant[i]) {
      results.push_back(region.parameters[i]);
      continue;
    }
    const Shape own = p.ShapeOf(region.results[i]);
    Shape shape = *Translated(outputs.shapes[i], inputs.data, region.data);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (absl::c_linear_search(outputs.decided, std::pair(i, axis))) {
        shape[axis] = shape[axis].max();
        sizes.push_back(p.ValueOf(own[axis]));
      } else if (own[axis].is_constant() && shape[axis].is_constant()) {
        shape[axis] = own[axis];  // The shape rule says more if they differ.
      } else {
        p.RequireEqual(shape[axis], own[axis], "a result must have one size every time");
      }
    }
    results.push_back(p.Trimmed(p.Resized(p.Trimmed(region.results[i]), shape)));
  }
  results.insert(results.end(), sizes.begin(), sizes.end());
  for (size_t i = 0; is_body && i < region.data.size(); ++i) results.push_back(region.data[i].data);
  absl::StatusOr<GraphPtr> graph = p.builder().Finish(results);
  if (!graph.ok()) b_.Fail(graph.status());
  return std::move(graph).value_or(nullptr);
}

}  // namespace jitc
