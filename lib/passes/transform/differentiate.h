// The two modes of differentiation, as they copy a prepared graph into a builder. A null value is a
// derivative of zero.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "passes/rewriter.h"
#include "passes/transform/activity.h"
#include "passes/transform/site.h"

namespace jitc::transform {

// prepare.cc
// Inlines plain calls and maps, and makes ops give what their derivatives need.
absl::StatusOr<GraphPtr> Prepare(const GraphPtr& graph);

// linearity.cc
// Fails unless `rule` is linear in the parameters that `dependences` has.
void RequireLinear(Builder& b, const Graph& rule, const Dependences& dependences);

// forward.cc
struct Duals {
  Values values;
  Values tangents;
};
// `dependences` has every parameter that has a tangent.
Duals Pushforward(Builder& b, const Graph& graph, ValueSpan arguments, ValueSpan tangents,
                  const Dependences& dependences);

// A derivative that does not exist. It is an error only if a result turns out to need it.
Term Missing(Term like, std::string_view why);
std::string WhyNoDerivative(const Node& node);
// Removes dead code, and fails if a Missing derivative is left.
absl::StatusOr<GraphPtr> Finish(Builder& b, ValueSpan results);

// reverse.cc
struct Cotangents {
  Values values;
  // They are zero where a select chose something else, and must stay so whatever they meet there.
  bool are_masked = false;
};

class TapedLoop;

class ReverseSweep {
 public:
  ReverseSweep(Builder& b, const Graph& graph, const Dependences& dependences);
  ~ReverseSweep();

  // Adds the graph itself. `wanted` says which results will get a cotangent.
  Values Forward(ValueSpan arguments, const std::vector<bool>& wanted);
  // From the cotangents of its results, those of its parameters.
  Values Backward(const Cotangents& seeds);

 private:
  struct Sum {
    Value value;
    bool is_masked = true;
  };

  void Add(Value x, Value cotangent, bool is_masked);
  void Visit(const Site& s, const Cotangents& cotangents);
  void VisitScaling(const Site& s, Term cotangent, bool is_masked);
  void VisitLinear(const Site& s, Term cotangent, bool is_masked);
  Values OfOperands(const Site& s, const Cotangents& cotangents);

  Builder& b_;
  const Graph& graph_;
  const Activity activity_;
  ValueMap copies_;
  std::vector<Sum> sums_;  // By value id.
  absl::flat_hash_map<const Node*, std::unique_ptr<TapedLoop>> loops_;
};

// Both sweeps, for a graph whose results are not needed.
Values Pullback(Builder& b, const Graph& graph, ValueSpan arguments, const Dependences& dependences,
                const Cotangents& seeds);

}  // namespace jitc::transform
