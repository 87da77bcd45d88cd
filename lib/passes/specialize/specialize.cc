#include "passes/specialize/specialize.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"
#include "passes/specialize/shape_values.h"
#include "passes/specialize/static_forms.h"

namespace jitc {
namespace {

bool IsDynamic(const Node& node) {
  return node.info().Has(kDynamicShape) ||
         !absl::c_all_of(node.types, [](const TensorType& type) { return type.is_static(); });
}

bool NeedsSpecializing(const Node& node) { return node.op == Op::kCall || IsDynamic(node); }

// What is known of an argument while compiling.
struct Argument {
  TensorType type;
  std::optional<Literal> value;
};

absl::Status CheckArguments(const Graph& graph, absl::Span<const TensorType> types) {
  const Values& parameters = graph.parameters();
  if (types.size() != parameters.size()) {
    return InvalidArgument("the number of arguments must be {}, but is {}", parameters.size(),
                           types.size());
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].is_static() && Compatible(types[i], parameters[i].type())) continue;
    const std::string& name = graph.parameter_name(i);
    return InvalidArgument("argument {}{} is a {}, but must be a {}{}", i,
                           name.empty() ? "" : fmt::format(" ({})", name), ToString(types[i]),
                           ToString(parameters[i].type()),
                           types[i].is_static() ? "" : " with every dimension known");
  }
  return absl::OkStatus();
}

// Builds one specialised graph, into which callees are inlined.
class Specializer {
 public:
  static absl::StatusOr<GraphPtr> Run(const GraphPtr& graph, absl::Span<const Argument> arguments) {
    if (!AnyNode(*graph, NeedsSpecializing)) return graph;
    Specializer specializer(*graph);
    Builder& b = specializer.b_;
    Values inputs;
    for (const auto& [type, value] : arguments) {
      b.set_location(graph->parameters()[inputs.size()].node->location);
      inputs.push_back(b.Parameter(type, graph->parameter_name(inputs.size())));
      if (value) specializer.shapes_.Assume(inputs.back(), *value);
    }
    b.set_location({});
    return b.Finish(specializer.Inline(*graph, inputs));
  }

 private:
  explicit Specializer(const Graph& graph) : b_(graph.name()) {}

  Values Inline(const Graph& graph, ValueSpan arguments) {
    CheckDeclared("a parameter", graph.parameters(), arguments);
    return Replay(b_, graph, arguments,
                  [this](const Node& node, ValueSpan operands) { return Visit(node, operands); });
  }

  Values Visit(const Node& node, ValueSpan operands) {
    if (node.op == Op::kCall) return Inline(*node.regions[0], operands);
    std::vector<GraphPtr> regions = SpecializeRegions(node, operands);
    if (!b_.ok()) return {};
    Values results = node.info().Has(kDynamicShape)
                         ? AddStaticForm(b_, shapes_, node, operands, std::move(regions))
                         : b_.Clone(node, operands, std::move(regions));
    for (int i = 0; node.info().Has(kDynamicShape) && b_.ok() && i < node.result_count(); ++i) {
      CheckDeclared(Name(node.op), {node.result(i)}, {results[i]});
    }
    // A size that a loop passes through is still known after it.
    for (int i = 0; node.op == Op::kWhile && i < node.result_count(); ++i) {
      if (IsLoopInvariant(node, i)) results[i] = operands[i];
    }
    return results;
  }

  void CheckDeclared(std::string_view what, ValueSpan declared, ValueSpan actual) {
    for (size_t i = 0; i < declared.size() && b_.ok(); ++i) {
      if (Compatible(declared[i].type(), actual[i].type())) continue;
      b_.Fail(InvalidArgument("{} is declared as a {}, but these arguments make it a {}", what,
                              ToString(declared[i].type()), ToString(actual[i].type())));
    }
  }

  std::vector<Argument> RegionArguments(const Node& node, const Graph& region, ValueSpan operands) {
    std::vector<Argument> arguments;
    const bool is_loop = node.op == Op::kWhile;
    if (!is_loop && node.op != Op::kCase && node.op != Op::kIf) {
      for (Value parameter : region.parameters()) arguments.push_back({parameter.type()});
      return arguments;
    }
    for (Value operand : operands.last(region.parameters().size())) {
      const bool may_be_size = operand.rank() <= 2 && IsInteger(operand.dtype()) &&
                               (!is_loop || IsLoopInvariant(node, arguments.size()));
      arguments.push_back({operand.type(), may_be_size ? shapes_.Evaluate(operand) : std::nullopt});
    }
    return arguments;
  }

  std::vector<GraphPtr> SpecializeRegions(const Node& node, ValueSpan operands) {
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      absl::StatusOr<GraphPtr> result = Run(region, RegionArguments(node, *region, operands));
      if (!result.ok()) {
        b_.Fail(result.status());
        break;
      }
      regions.push_back(*std::move(result));
    }
    return regions;
  }

  Builder b_;
  ShapeValues shapes_;
};

}  // namespace

absl::StatusOr<GraphPtr> Specialize(const GraphPtr& graph,
                                    absl::Span<const TensorType> parameters) {
  JITC_RETURN_IF_ERROR(CheckArguments(*graph, parameters));
  if (graph->expanded_size() > kMaxInlinedSize) {
    return ResourceExhausted("with its calls inlined, the graph is past the limit of {} ops",
                             kMaxInlinedSize);
  }
  std::vector<Argument> arguments;
  arguments.reserve(parameters.size());
  for (const TensorType& type : parameters) arguments.push_back({type});
  return Specializer::Run(graph, arguments);
}

}  // namespace jitc
