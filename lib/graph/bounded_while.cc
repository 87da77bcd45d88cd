#include "graph/bounded_while.h"

#include <vector>

#include "graph/shape_rules/shape_rules.h"
#include "graph/term.h"

namespace jitc {
namespace {

using terms::Term;
using terms::Terms;

// `region` with a counter before its parameters. `finish` changes its results.
GraphPtr WithCounter(Builder& outer, const Graph& region,
                     absl::FunctionRef<void(Term counter, Terms& results)> finish) {
  std::vector<TensorType> types = region.parameter_types();
  types.insert(types.begin(), {DType::kI64});
  return terms::Region(outer, types, [&](const Terms& parameters) {
    Builder& b = parameters[0].builder();
    const Values state(parameters.begin() + 1, parameters.end());
    Terms results = terms::ToTerms(b, b.Inline(region, state));
    finish(parameters[0], results);
    return results;
  });
}

}  // namespace

Values BoundedWhile(Builder& b, const GraphPtr& condition, const GraphPtr& body, int64_t limit,
                    ValueSpan state) {
  if (limit < 0) b.Fail(InvalidArgument("bounded_while: the limit {} is negative", limit));
  if (b.ok()) {
    // Errors should show the signatures that the caller wrote.
    Attributes none;
    const auto types = InferResultTypes(Op::kWhile, state, none, {condition, body});
    if (!types.ok()) b.Fail(types.status());
  }
  if (!b.ok()) return Values(state.size());

  const GraphPtr proceeds = WithCounter(b, *condition, [&](Term counter, Terms& results) {
    results[0] =
        (counter < counter.With(counter.builder().SplatInt({DType::kI64}, limit))) & results[0];
  });
  const GraphPtr step = WithCounter(
      b, *body, [](Term counter, Terms& results) { results.insert(results.begin(), counter + 1); });
  Values results = {b.SplatInt({DType::kI64}, 0)};
  results.insert(results.end(), state.begin(), state.end());
  results = b.While(proceeds, step, results);
  if (!b.ok()) return Values(state.size());
  results.erase(results.begin());
  b.Add(Op::kShapeAssertion, {b.Apply(Op::kNot, {b.Call(condition, results)[0]})},
        {{Attr::kMessage, fmt::format("a loop needs more steps than its limit of {}", limit)}});
  return results;
}

}  // namespace jitc
