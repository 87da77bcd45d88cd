// The transformations on random graphs. JITC_TEST_SEEDS, as "FIRST,COUNT", asks for others.
#include "passes/transform/transform.h"

#include <cmath>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "formats/stablehlo/printer.h"
#include "passes/rewriter.h"
#include "passes/specialize/specialize.h"
#include "reference/array.h"
#include "test/random/checker.h"
#include "test/random/generator.h"
#include "test/random/unknown_sizes.h"
#include "test/support/testing.h"
#include "test/support/transforms.h"

namespace jitc::random {
namespace {

DType Doubled(DType dtype) {
  return IsComplex(dtype) ? DType::kC128 : IsFloat(dtype) ? DType::kF64 : dtype;
}

// Finite differences need numbers near 1. A scalar may be an initial value, and so infinite.
Literal Tamed(const Literal& x) {
  if (!IsInexact(x.type().dtype)) return x;
  reference::Array array({Doubled(x.type().dtype), x.type().dims});
  for (int64_t i = 0; i < x.type().element_count(); ++i) {
    const auto number = reference::ToComplex(x.type().dtype, reference::At(x, i));
    const auto size = std::abs(number);
    const bool stays = size == 0 || (size > 0.01 && size < 100) ||
                       (std::isinf(size) && x.type().rank() == 0 && IsFloat(x.type().dtype));
    array.Set(i, reference::FromComplex(array.type().dtype, stays ? number : 0.75L));
  }
  return std::move(array).Finish();
}

// With `shows_all`, every inexact value is a result.
absl::StatusOr<GraphPtr> InDoubles(const Graph& graph, bool shows_all) {
  Builder b;
  Values parameters, all;
  for (const Value x : graph.parameters()) {
    parameters.push_back(b.Parameter({Doubled(x.dtype()), x.dims()}));
  }
  Values results = Replay(b, graph, parameters, [&](const Node& node, ValueSpan x) -> Values {
    Attributes attrs = node.attrs;
    if (attrs.Has(Attr::kDType))
      attrs.Set({Attr::kDType, Doubled(attrs.Enum<DType>(Attr::kDType))});
    if (attrs.Has(Attr::kValue)) attrs.Set({Attr::kValue, Tamed(attrs.literal())});
    // Its derivative is that of the identity, which differences do not show.
    if (node.op == Op::kReducePrecision) return {x[0]};
    if ((node.op == Op::kEigh || node.op == Op::kSvd) && IsComplex(x[0].dtype())) {
      return {b.Fail(Unimplemented("the phases of the vectors are arbitrary"))};
    }
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      const absl::StatusOr<GraphPtr> doubled = InDoubles(*region, false);
      if (!doubled.ok()) return {b.Fail(doubled.status())};
      regions.push_back(*doubled);
    }
    const Values own = b.Add(node.op, x, attrs, regions);
    all.insert(all.end(), own.begin(), own.end());
    return own;
  });
  for (const Value x : all) {
    if (shows_all && IsInexact(x.dtype())) results.push_back(x);
  }
  return b.Finish(results);
}

std::vector<Literal> SmoothInputs(const Case& subject, uint64_t seed) {
  std::vector<Literal> inputs = subject.inputs;
  for (Literal& x : inputs) {
    const TensorType type = {Doubled(x.type().dtype), x.type().dims};
    if (IsInexact(type.dtype)) x = RandomLiteral(type, ++seed * 31);
  }
  return inputs;
}

bool IsSmall(const Graph& graph) {
  return !AnyNode(graph, [](const Node& node) {
    return std::ranges::any_of(node.types, [](auto& type) { return type.element_count() > 600; });
  });
}

// Calls `check` with the small graphs in double precision, some of them with unknown sizes.
int ForEachCase(absl::FunctionRef<absl::Status(const GraphPtr&, const Case&, uint64_t)> check) {
  const char* asked = std::getenv("JITC_TEST_SEEDS");
  const std::pair<std::string, std::string> range = absl::StrSplit(asked ? asked : "1,1500", ',');
  const uint64_t first = std::stoull(range.first);
  int checked = 0;
  for (uint64_t seed = first; seed < first + std::stoull(range.second); ++seed) {
    const Case subject = Generate(seed);
    if (subject.inputs.empty() || !IsSmall(*subject.graph)) continue;
    // Bit casts do not survive the change of types.
    absl::StatusOr<GraphPtr> graph = InDoubles(*subject.graph, true);
    if (graph.ok() && subject.dynamic_shapes) graph = WithDynamicShapes(*graph);
    if (graph.ok() && !subject.variety.unknown_sizes.empty()) {
      graph = WithUnknownSizes(**graph, subject.variety.unknown_sizes);
    }
    if (!graph.ok() || !RunUnspecialized(*graph, SmoothInputs(subject, seed)).ok()) continue;
    const absl::Status status = check(*graph, subject, seed);
    checked += status.ok();
    // Some ops have no rule, and only a function can run a tape whose length is data.
    const bool is_refused = absl::StrContains(status.message(), "derivative") ||
                            absl::StrContains(status.message(), "has no bound");
    if (!status.ok() && !is_refused) {
      FAIL_CHECK("seed " << seed << ": " << status << "\n" << PrintStableHlo(**graph));
    }
  }
  return checked;
}

TEST_CASE("the derivatives of random graphs agree with finite differences", "[transform]") {
  Coverage total;
  ForEachCase([&](const GraphPtr& graph, const Case& subject, uint64_t seed) -> absl::Status {
    JITC_ASSIGN_OR_RETURN(const Coverage coverage,
                          CheckDerivatives(graph, SmoothInputs(subject, seed), seed));
    total.compared += coverage.compared;
    total.skipped += coverage.skipped;
    return absl::OkStatus();
  });
  CHECK(total.compared > total.skipped);
}

TEST_CASE("the gradients of random graphs compile rightly", "[transform]") {
  Checker checker({});
  ForEachCase([&](const GraphPtr& graph, const Case& subject, uint64_t seed) -> absl::Status {
    if (seed % 8 != 0) return absl::OkStatus();
    Case gradient = {.inputs = SmoothInputs(subject, seed)};
    for (const Literal& y : Unwrap(RunUnspecialized(graph, gradient.inputs))) {
      if (IsInexact(y.type().dtype)) gradient.inputs.push_back(RandomLiteral(y.type(), ++seed));
    }
    std::vector<TensorType> types;
    types.reserve(gradient.inputs.size());
    for (const Literal& input : gradient.inputs) types.push_back(input.type());
    JITC_ASSIGN_OR_RETURN(const GraphPtr vjp, Vjp(graph));
    JITC_ASSIGN_OR_RETURN(const Specialized specialized, Specialize(vjp, types));
    gradient.graph = specialized.graph;
    // The checker knows only ops that have results.
    const bool asserts =
        AnyNode(*gradient.graph, [](const Node& node) { return node.types.empty(); });
    return asserts || gradient.graph->results().empty() ? absl::OkStatus()
                                                        : checker.Check(gradient, seed);
  });
  CHECK(checker.sharpness().bounded > 0);
}

TEST_CASE("a mapped random graph gives what its members give", "[transform]") {
  const int checked = ForEachCase([](const GraphPtr& graph, const Case& subject, uint64_t seed) {
    std::vector<std::vector<Literal>> members;
    for (uint64_t member = 0; member <= seed % 3; ++member) {
      members.push_back(SmoothInputs(subject, seed + 1000 * member));
      for (Literal& x : members.back()) {
        if (member == 1) x = reference::Reversed(x, Dims(x.type().rank() > 0 ? 1 : 0, 0));
      }
    }
    return CheckVmap(graph, members, seed);
  });
  CHECK(checked > 0);
}

}  // namespace
}  // namespace jitc::random
