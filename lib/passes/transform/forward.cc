#include <utility>

#include "absl/algorithm/container.h"

#include "graph/custom_call.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/simplify/dead_code.h"
#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

// No host can register a name with a space in front by accident.
constexpr std::string_view kMissing = " missing derivative";

bool Any(ValueSpan values) {
  return absl::c_any_of(values, [](Value x) { return static_cast<bool>(x); });
}

class ForwardSweep {
 public:
  ForwardSweep(Builder& b, const Graph& graph, const Dependences& dependences)
      : b_(b), graph_(graph), activity_(graph, dependences), tangents_(graph) {}

  Duals Run(ValueSpan arguments, ValueSpan tangents) {
    for (size_t i = 0; i < tangents.size(); ++i) {
      if (activity_.IsActive(graph_.parameters()[i]))
        tangents_[graph_.parameters()[i]] = tangents[i];
    }
    Values values = Replay(b_, graph_, arguments,
                           [&](const Node& node, ValueSpan x) { return Visit(node, x); });
    return {std::move(values), tangents_[graph_.results()]};
  }

 private:
  Values Visit(const Node& node, ValueSpan operands) {
    Dims active;
    for (int i = 0; i < node.result_count(); ++i) {
      if (activity_.IsActive(node.result(i))) active.push_back(i);
    }
    if (active.empty()) return b_.Clone(node, operands);
    const Values t = tangents_[node.operands];
    Duals duals;
    if (node.op == Op::kWhile || node.op == Op::kCase || node.op == Op::kIf) {
      duals = ThroughRegions(node, ToTerms(b_, operands), t, active);
    } else {
      duals.values = b_.Clone(node, operands);
      if (!b_.ok()) return {};
      duals.tangents = Tangents({b_, node, ToTerms(b_, operands), ToTerms(b_, duals.values)}, t);
    }
    for (const int64_t i : active) {
      if (!b_.ok() || !duals.tangents[i]) continue;
      tangents_[node.result(i)] = ShapedLike({b_, duals.tangents[i]}, {b_, duals.values[i]});
    }
    return duals.values;
  }

  Values Tangents(const Site& s, const Values& t) {
    const Node& node = s.node;
    if (node.op == Op::kOptimizationBarrier) return t;
    if (node.op == Op::kCall) return OfCall(s, t);
    if (!Any(t)) {
      const bool rebuilds = IsInteger(node.operand(0).dtype());
      return rebuilds ? AllMissing(s) : Values(s.y.size());
    }
    if (IsScaling(node) || IsProduct(node)) return {SumOfParts(s, t)};
    if (IsLinear(s)) {
      Terms operands = s.x;
      for (size_t i = node.op == Op::kSelectAndScatter; i < t.size(); ++i) {
        if (IsInexact(operands[i].dtype())) operands[i] = OrZeros(t[i], operands[i]);
      }
      return ToValues(s.On(operands));
    }
    if (std::optional<Values> linear = Linearize(s, t)) return *std::move(linear);
    if (node.op == Op::kReduceWindow || node.op == Op::kDynamicReduceWindow) {
      if (const GraphPtr selector = PoolingSelector(s)) {
        return {SelectedElements(s, selector, {b_, t[0]})};
      }
    }
    if (decompose::HasScalarRegions(node) && node.op != Op::kSelectAndScatter) {
      return TangentsThroughCombiner(s, t);
    }
    return AllMissing(s);
  }

  static Values AllMissing(const Site& s) {
    Values missing;
    for (const Term y : s.y) {
      missing.push_back(IsInexact(y.dtype()) ? Missing(y, WhyNoDerivative(s.node)) : Value());
    }
    return missing;
  }

  Value SumOfParts(const Site& s, const Values& t) {
    Term sum;
    for (int i = 0; i < std::ssize(t); ++i) {
      if (!t[i]) continue;
      Terms factors = s.x;
      factors[i] = {b_, t[i]};
      const std::optional<Term> part =
          IsProduct(s.node) ? s.On(factors)[0] : Scale(s, i, factors[i]);
      if (!part) return AllMissing(s)[0];
      sum = sum.is_number() ? *part : sum + *part;
    }
    return sum;
  }

  Values OfCall(const Site& s, const Values& t) {
    const Values arguments = ToValues(s.x);
    if (s.node.regions.size() == 1) {
      return Pushforward(b_, *s.node.regions[0], arguments, t, activity_.Of(s.node.operands))
          .tangents;
    }
    const Graph& rule = *s.node.regions[1];
    Values given;
    for (size_t i = 0; i < t.size(); ++i) {
      if (IsInexact(s.x[i].dtype())) given.push_back(t[i]);
    }
    Values found;
    if (s.node.attrs.Enum<Derivative>(Attr::kDerivative) == Derivative::kJvpRule) {
      Values all = arguments;
      for (size_t i = 0; i < t.size(); ++i) {
        if (IsInexact(s.x[i].dtype())) all.push_back(OrZeros(t[i], s.x[i]));
      }
      found = b_.Inline(rule, all);
    } else {
      // The rule is linear in its cotangents, and its transpose maps tangents to tangents.
      Values all = arguments;
      for (const Term y : s.y) {
        if (IsInexact(y.dtype())) all.push_back(y.Filled(0));
      }
      Dependences linear(arguments.size());
      linear.resize(all.size(), 1);
      RequireLinear(b_, rule, linear);
      found = Pullback(b_, rule, all, linear, {given});
    }
    Values tangents(s.y.size());
    for (size_t i = s.y.size(); i-- > 0;) {
      if (!IsInexact(s.y[i].dtype())) continue;
      tangents[i] = found.back();
      found.pop_back();
    }
    return tangents;
  }

  // The tangents join the arguments and the results of a loop or of branches.
  Duals ThroughRegions(const Node& node, const Terms& x, const Values& t, const Dims& active) {
    const bool is_loop = node.op == Op::kWhile;
    const size_t first = is_loop ? 0 : 1;
    const size_t count = x.size() - first;
    Dependences dependences = Part(activity_.Of(node.operands), first, count);
    Dims carried;
    Terms operands = x;
    for (size_t i = 0; i < count; ++i) {
      if (is_loop) dependences[i] = activity_.Of({node.result(i)})[0];
      if (!IsInexact(x[first + i].dtype()) || dependences[i] == 0) continue;
      carried.push_back(i);
      operands.push_back(OrZeros(t[first + i], x[first + i]));
    }
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      const auto types = TypesOf(Part(operands, first, operands.size() - first));
      regions.push_back(Region(b_, types, [&](const Terms& p) {
        Builder& b = p[0].builder();
        const Values arguments = ToValues(Part(p, 0, count));
        if (is_loop && regions.empty()) return ToTerms(b, b.Inline(*region, arguments));
        Values tangents(count);
        for (size_t i = 0; i < carried.size(); ++i) tangents[carried[i]] = p[count + i];
        const Duals duals = Pushforward(b, *region, arguments, tangents, dependences);
        Terms results = ToTerms(b, duals.values);
        for (const int64_t i : active) results.push_back(OrZeros(duals.tangents[i], results[i]));
        return results;
      }));
    }
    const size_t results = node.result_count();
    const Terms all = AddOp(b_, node.op, operands, {}, std::move(regions), results + active.size());
    Duals duals = {ToValues(Part(all, 0, results)), Values(results)};
    for (size_t i = 0; i < active.size(); ++i) duals.tangents[active[i]] = all[results + i];
    return duals;
  }

  Builder& b_;
  const Graph& graph_;
  const Activity activity_;
  ValueMap tangents_;
};

}  // namespace

Duals Pushforward(Builder& b, const Graph& graph, ValueSpan arguments, ValueSpan tangents,
                  const Dependences& dependences) {
  return ForwardSweep(b, graph, dependences).Run(arguments, tangents);
}

Term Missing(Term like, std::string_view why) {
  const Value marker = like.builder().Apply(Op::kCustomCall, {},
                                            {{Attr::kTarget, std::string(kMissing)},
                                             {Attr::kConfig, std::string(why)},
                                             ResultTypesAttribute({TensorType{like.dtype()}})});
  return Expand(like.With(marker), ShapeOf(like));
}

std::string WhyNoDerivative(const Node& node) {
  if (node.op == Op::kCustomCall) {
    return fmt::format("the custom call @{} has no derivative: call it with a rule",
                       node.attrs.Text(Attr::kTarget));
  }
  if (IsInteger(node.operand(0).dtype())) {
    return fmt::format(
        "{} has no derivative: it rebuilds a float from the mantissa bits of a differentiated "
        "value",
        Name(node.op));
  }
  if (node.op == Op::kPolygamma || node.op == Op::kZeta) {
    return fmt::format("{} has no derivative with respect to its first operand", Name(node.op));
  }
  if (node.op == Op::kScatter) {
    return "scatter has no reverse derivative with this combiner, unless it has one input and its "
           "indices are marked unique";
  }
  return fmt::format("{} of {} has no derivative", Name(node.op), ToString(node.operand(0).type()));
}

absl::StatusOr<GraphPtr> Finish(Builder& b, ValueSpan results) {
  JITC_ASSIGN_OR_RETURN(GraphPtr graph, b.Finish(results));
  JITC_ASSIGN_OR_RETURN(graph, RemoveDeadCode(graph));
  absl::Status status;
  AnyNode(*graph, [&](const Node& node) {
    if (node.attrs.Text(Attr::kTarget) != kMissing) return false;
    status = WithLocation(Unimplemented("{}", node.attrs.Text(Attr::kConfig)), node.location);
    return true;
  });
  JITC_RETURN_IF_ERROR(status);
  return graph;
}

}  // namespace jitc::transform
