#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"

#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"
#include "passes/transform/taped_loop.h"

namespace jitc::transform {
namespace {

std::vector<bool> AreGiven(ValueSpan values) {
  std::vector<bool> given;
  for (const Value value : values) given.push_back(static_cast<bool>(value));
  return given;
}

// Each branch is run again, by the branch that holds its derivative.
Values OfBranches(const Site& s, const Dependences& operands, const Cotangents& cotangents) {
  const size_t count = s.x.size() - 1;
  const Dependences dependences = Part(operands, 1, count);
  Dims active;
  for (size_t i = 0; i < count; ++i) {
    if (dependences[i] != 0 && IsInexact(s.x[i + 1].dtype())) active.push_back(i);
  }
  Terms all = s.x;
  for (const Value cotangent : cotangents.values) {
    if (cotangent) all.emplace_back(s.b, cotangent);
  }
  std::vector<GraphPtr> regions;
  regions.reserve(s.node.regions.size());
  for (const GraphPtr& branch : s.node.regions) {
    regions.push_back(Region(s.b, TypesOf(Part(all, 1, all.size() - 1)), [&](const Terms& p) {
      Cotangents seeds = cotangents;
      size_t next = count;
      for (Value& seed : seeds.values) {
        if (seed) seed = p[next++];
      }
      const Values found =
          Pullback(p[0].builder(), *branch, ToValues(Part(p, 0, count)), dependences, seeds);
      Terms results;
      for (const int64_t i : active) results.push_back(OrZeros(found[i], p[i]));
      return results;
    }));
  }
  const Terms found = AddOp(s.b, s.node.op, all, {}, std::move(regions), active.size());
  Values results(s.x.size());
  for (size_t i = 0; i < active.size(); ++i) results[active[i] + 1] = found[i];
  return results;
}

// The barrier keeps the second run from being merged with the first, or from starting early.
Values OfRecomputed(const Site& s, const Dependences& dependences, Cotangents cotangents) {
  Values held = ToValues(s.x);
  for (const Value cotangent : cotangents.values) {
    if (cotangent) held.push_back(cotangent);
  }
  held = s.b.Add(Op::kOptimizationBarrier, held);
  size_t next = s.x.size();
  for (Value& cotangent : cotangents.values) {
    if (cotangent) cotangent = held[next++];
  }
  held.resize(s.x.size());
  return Pullback(s.b, *s.node.regions[0], held, dependences, cotangents);
}

Values OfCallWithRule(const Site& s, const Dependences& dependences, const Cotangents& cotangents) {
  const Graph& rule = *s.node.regions[1];
  Values arguments = ToValues(s.x);
  Values found;
  if (s.node.attrs.Enum<Derivative>(Attr::kDerivative) == Derivative::kVjpRule) {
    for (size_t i = 0; i < s.y.size(); ++i) {
      if (IsInexact(s.y[i].dtype())) arguments.push_back(OrZeros(cotangents.values[i], s.y[i]));
    }
    found = s.b.Inline(rule, arguments);
  } else {
    Dependences linear(s.x.size());
    for (size_t i = 0; i < s.x.size(); ++i) {
      if (!IsInexact(s.x[i].dtype())) continue;
      arguments.push_back(s.x[i].Filled(0));
      linear.push_back(dependences[i]);
    }
    Cotangents seeds = {Values(s.y.size()), cotangents.are_masked};
    for (size_t i = 0; i < s.y.size(); ++i) {
      if (IsInexact(s.y[i].dtype())) seeds.values.push_back(cotangents.values[i]);
    }
    RequireLinear(s.b, rule, linear);
    found = Pullback(s.b, rule, arguments, linear, seeds);
  }
  Values results(s.x.size());
  for (size_t i = s.x.size(); i-- > 0;) {
    if (!IsInexact(s.x[i].dtype())) continue;
    results[i] = found.back();
    found.pop_back();
  }
  return results;
}

// Builds the tangents as a graph of their own, and transposes that.
std::optional<Values> TransposeTangents(const Site& s, const Dependences& dependences,
                                        const Cotangents& cotangents) {
  Builder b;
  b.set_location(s.b.location());
  Site inner = {b, s.node};
  for (const Term x : s.x) inner.x.emplace_back(b, b.Parameter(x.type()));
  for (const Term y : s.y) inner.y.emplace_back(b, b.Parameter(y.type()));
  Values arguments = ToValues(Joined(s.x, s.y));
  Dependences linear(arguments.size());
  Values tangents(s.x.size());
  for (size_t i = 0; i < s.x.size(); ++i) {
    if (dependences[i] == 0 || !IsInexact(s.x[i].dtype())) continue;
    tangents[i] = b.Parameter(s.x[i].type());
    arguments.push_back(s.x[i].Filled(0));
    linear.push_back(1);
  }
  const std::optional<Values> pushed = Linearize(inner, tangents);
  if (!pushed) return std::nullopt;
  Values results;
  Cotangents seeds = {{}, cotangents.are_masked};
  for (size_t i = 0; i < pushed->size(); ++i) {
    if (!(*pushed)[i] || !cotangents.values[i]) continue;
    results.push_back((*pushed)[i]);
    seeds.values.push_back(cotangents.values[i]);
  }
  const absl::StatusOr<GraphPtr> graph = Finish(b, results);
  if (!graph.ok()) return Values(s.x.size(), s.b.Fail(graph.status()));
  const Values found = Pullback(s.b, **graph, arguments, linear, seeds);
  size_t next = s.x.size() + s.y.size();
  for (Value& tangent : tangents) {
    if (tangent) tangent = found[next++];
  }
  return tangents;
}

std::optional<Values> OfWindows(const Site& s, const Dependences& dependences,
                                const Cotangents& cotangents) {
  if (const GraphPtr selector = PoolingSelector(s)) {
    return Values{ScatterToSelected(s, selector, {s.b, cotangents.values[0]})};
  }
  const GraphPtr plain = WithoutWindows(s);
  if (plain == nullptr) return std::nullopt;
  const size_t count = plain->parameters().size();
  return Pullback(s.b, *plain, ToValues(Part(s.x, 0, count)), Part(dependences, 0, count),
                  cotangents);
}

bool IsWindow(const Node& node) {
  return node.op == Op::kReduceWindow || node.op == Op::kDynamicReduceWindow;
}

}  // namespace

ReverseSweep::ReverseSweep(Builder& b, const Graph& graph, const Dependences& dependences)
    : b_(b), graph_(graph), activity_(graph, dependences), copies_(graph) {}

ReverseSweep::~ReverseSweep() = default;

Values ReverseSweep::Forward(ValueSpan arguments, const std::vector<bool>& wanted) {
  std::vector<bool> is_wanted(graph_.value_count());
  const auto want = [&](Value x) { is_wanted[x.id()] = activity_.IsActive(x); };
  const auto wanted_results = [&](const Node& node) {
    return Part(is_wanted, node.first_value_id, node.result_count());
  };
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) want(graph_.results()[i]);
  }
  for (const Node& node : llvm::reverse(graph_.nodes())) {
    if (absl::c_linear_search(wanted_results(node), true)) absl::c_for_each(node.operands, want);
  }
  for (size_t i = 0; i < arguments.size(); ++i) copies_[graph_.parameters()[i]] = arguments[i];
  return Replay(b_, graph_, arguments, [&](const Node& node, ValueSpan operands) {
    Values results;
    if (node.op == Op::kWhile && absl::c_linear_search(wanted_results(node), true)) {
      auto& loop = loops_[&node] = std::make_unique<TapedLoop>(b_, node, operands);
      results = loop->Forward(activity_, wanted_results(node));
    } else {
      results = b_.Clone(node, operands);
    }
    copies_.SetResults(node, results);
    return results;
  });
}

Values ReverseSweep::Backward(const Cotangents& seeds) {
  sums_.assign(graph_.value_count(), {});
  for (size_t i = 0; i < seeds.values.size(); ++i) {
    Add(graph_.results()[i], seeds.values[i], seeds.are_masked);
  }
  const Location outer = b_.location();
  for (const Node& node : llvm::reverse(graph_.nodes())) {
    Cotangents cotangents = {{}, true};
    for (int i = 0; i < node.result_count(); ++i) {
      const Sum& sum = sums_[node.result(i).id()];
      cotangents.values.push_back(sum.value);
      cotangents.are_masked &= sum.is_masked;
    }
    if (!b_.ok() || node.op == Op::kParameter ||
        !absl::c_linear_search(AreGiven(cotangents.values), true)) {
      continue;
    }
    b_.set_location(node.location.known() ? node.location : outer);
    Site site = {b_, node, ToTerms(b_, copies_[node.operands])};
    for (int i = 0; i < node.result_count(); ++i) site.y.emplace_back(b_, copies_[node.result(i)]);
    Visit(site, cotangents);
  }
  b_.set_location(outer);
  Values results;
  for (const Value parameter : graph_.parameters()) results.push_back(sums_[parameter.id()].value);
  return results;
}

void ReverseSweep::Add(Value x, Value cotangent, bool is_masked) {
  if (!cotangent || !activity_.IsActive(x) || !b_.ok()) return;
  Sum& sum = sums_[x.id()];
  const Term own = ShapedLike({b_, cotangent}, {b_, copies_[x]});
  sum = {sum.value ? own.With(sum.value) + own : own, sum.is_masked && is_masked};
}

void ReverseSweep::Visit(const Site& s, const Cotangents& cotangents) {
  const Node& node = s.node;
  const Term first(b_, cotangents.values[0]);
  if (IsScaling(node)) return VisitScaling(s, first, cotangents.are_masked);
  const bool is_linear =
      IsProduct(node) ||
      (IsLinear(s) && !(IsWindow(node) && activity_.IsActive(node.operand(1)))) ||
      (node.op == Op::kTriangularSolve && !activity_.IsActive(node.operand(0)));
  if (is_linear) return VisitLinear(s, first, cotangents.are_masked || node.op == Op::kSelect);
  const Values found = OfOperands(s, cotangents);
  for (size_t i = 0; i < found.size(); ++i) Add(node.operand(i), found[i], cotangents.are_masked);
}

void ReverseSweep::VisitScaling(const Site& s, Term cotangent, bool is_masked) {
  for (int i = 0; i < std::ssize(s.x); ++i) {
    if (!activity_.IsActive(s.node.operand(i))) continue;
    std::optional<Term> scaled = Scale(s, i, cotangent);
    if (!scaled) scaled = Missing(cotangent, WhyNoDerivative(s.node));
    if (is_masked && MayBeSingular(s.node, i)) scaled = KeepZeros(cotangent, *scaled);
    Add(s.node.operand(i), *scaled, is_masked);
  }
}

void ReverseSweep::VisitLinear(const Site& s, Term cotangent, bool is_masked) {
  // From the last, so that an update's cotangent is read before its place is cleared in place.
  const int first = s.node.op == Op::kSelectAndScatter ? 1 : 0;
  for (int i = std::ssize(s.x) - 1; i >= first && b_.ok(); --i) {
    if (!activity_.IsActive(s.node.operand(i))) continue;
    Sum& sum = sums_[s.node.operand(i).id()];
    sum = {ShapedLike(AddTransposed(s, i, cotangent, sum.value), s.x[i]),
           sum.is_masked && is_masked};
  }
}

Values ReverseSweep::OfOperands(const Site& s, const Cotangents& cotangents) {
  const Node& node = s.node;
  const Dependences dependences = activity_.Of(node.operands);
  switch (node.op) {
    case Op::kCall:
      return node.regions.size() == 1 ? OfRecomputed(s, dependences, cotangents)
                                      : OfCallWithRule(s, dependences, cotangents);
    case Op::kCase:
    case Op::kIf:
      return OfBranches(s, dependences, cotangents);
    case Op::kOptimizationBarrier:
      return cotangents.values;
    case Op::kWhile:
      return loops_.at(&node)->Backward(cotangents);
    default:
      break;
  }
  std::optional<Values> found = IsWindow(node) ? OfWindows(s, dependences, cotangents)
                                               : TransposeTangents(s, dependences, cotangents);
  if (found) return *std::move(found);
  if (node.op == Op::kReduce || node.op == Op::kScan) {
    return CotangentsThroughCombiner(s, cotangents.values);
  }
  b_.Fail(Unimplemented("{}", WhyNoDerivative(node)));
  return {};
}

Values Pullback(Builder& b, const Graph& graph, ValueSpan arguments, const Dependences& dependences,
                const Cotangents& seeds) {
  ReverseSweep sweep(b, graph, dependences);
  sweep.Forward(arguments, AreGiven(seeds.values));
  return sweep.Backward(seeds);
}

}  // namespace jitc::transform
