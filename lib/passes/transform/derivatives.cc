#include "absl/algorithm/container.h"

#include "passes/transform/differentiate.h"
#include "passes/transform/transform.h"

namespace jitc {

using namespace transform;

namespace {

Dependences AllInexact(const Graph& graph) {
  Dependences dependences;
  for (const Value x : graph.parameters()) dependences.push_back(IsInexact(x.dtype()));
  return dependences;
}

// For each inexact one of `values`, a new parameter of its type.
Values DerivativeParameters(Builder& b, ValueSpan values) {
  Values parameters;
  for (const Value x : values) {
    parameters.push_back(IsInexact(x.dtype()) ? b.Parameter(x.type()) : Value());
  }
  return parameters;
}

// Otherwise an unknown size of 1 could be broadcast, and a wrong one go unnoticed.
void RequireShapes(Builder& b, ValueSpan derivatives, ValueSpan values, std::string_view what) {
  for (size_t i = 0; i < values.size() && b.ok(); ++i) {
    for (int axis = 0; derivatives[i] && axis < values[i].rank(); ++axis) {
      if (derivatives[i].dims()[axis] != kUnknownDim) continue;
      const Term given = LengthOf({b, derivatives[i]}, axis).Scalar(b);
      const Term needed = LengthOf({b, values[i]}, axis).Scalar(b);
      b.Add(Op::kShapeAssertion, {given == needed, given, needed},
            {{Attr::kMessage,
              fmt::format("the {} {} has size {{0}} in axis {}, but needs {{1}}", what, i, axis)}});
    }
  }
}

void AppendDerivatives(Builder& b, ValueSpan derivatives, ValueSpan values, Values& results) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (IsInexact(values[i].dtype())) results.push_back(OrZeros(derivatives[i], {b, values[i]}));
  }
}

}  // namespace

absl::StatusOr<GraphPtr> Jvp(const GraphPtr& graph) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr prepared, Prepare(graph));
  Builder b(graph->name());
  const Values arguments = CopyParameters(b, *prepared);
  const Values tangents = DerivativeParameters(b, arguments);
  RequireShapes(b, tangents, arguments, "tangent of parameter");
  const Duals duals = Pushforward(b, *prepared, arguments, tangents, AllInexact(*graph));
  Values results = duals.values;
  AppendDerivatives(b, duals.tangents, duals.values, results);
  return Finish(b, results);
}

absl::StatusOr<GraphPtr> Vjp(const GraphPtr& graph) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr prepared, Prepare(graph));
  Builder b(graph->name());
  const Values arguments = CopyParameters(b, *prepared);
  const Values cotangents = DerivativeParameters(b, graph->results());
  ReverseSweep sweep(b, *prepared, AllInexact(*graph));
  const Values values = sweep.Forward(arguments, std::vector<bool>(cotangents.size(), true));
  RequireShapes(b, cotangents, values, "cotangent of result");
  Values results;
  AppendDerivatives(b, sweep.Backward({cotangents}), arguments, results);
  return Finish(b, results);
}

absl::StatusOr<GraphPtr> ValueAndGrad(const GraphPtr& graph, DimSpan parameters) {
  const Values& outputs = graph->results();
  if (outputs.empty() || outputs[0].rank() > 0 || !IsFloat(outputs[0].dtype())) {
    return InvalidArgument("a gradient needs a scalar float as the first result, not {}",
                           outputs.empty() ? "nothing" : "a " + ToString(outputs[0].type()));
  }
  Dependences dependences(graph->parameters().size());
  for (const int64_t i : parameters) {
    if (i < 0 || i >= std::ssize(dependences)) {
      return InvalidArgument("there is no parameter {}: the graph has {}", i, dependences.size());
    }
    if (!IsInexact(graph->parameters()[i].dtype())) {
      return InvalidArgument("parameter {} is a {}, which has no gradient", i,
                             ToString(graph->parameters()[i].type()));
    }
    dependences[i] = 1;
  }
  JITC_ASSIGN_OR_RETURN(const GraphPtr prepared, Prepare(graph));
  Builder b(graph->name());
  const Values arguments = CopyParameters(b, *prepared);
  ReverseSweep sweep(b, *prepared, dependences);
  Values results = sweep.Forward(arguments, {true});
  const Values gradients = sweep.Backward({{b.Splat(outputs[0].type(), 1)}});
  for (const int64_t i : parameters) results.push_back(OrZeros(gradients[i], {b, arguments[i]}));
  return Finish(b, results);
}

}  // namespace jitc
