// Shape rules of control flow.
#include <utility>

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

Types TypesOf(ValueSpan values) {
  Types types;
  types.reserve(values.size());
  for (Value value : values) types.push_back(value.type());
  return types;
}

// `first`, then those of `more` that have derivatives.
Types AndInexact(Types first, const Types& more) {
  for (const TensorType& type : more) {
    if (IsInexact(type.dtype)) first.push_back(type);
  }
  return first;
}

absl::Status YieldBranchResults(ShapeRuleContext& c) {
  JITC_REQUIRE(!c.regions.empty(), "the op needs a branch");
  const Types arguments = TypesOf(c.operands.subspan(1));
  c.results = TypesOf(c.regions[0]->results());
  for (size_t i = 0; i < c.regions.size(); ++i) {
    JITC_RETURN_IF_ERROR(RequireSignature(c, i, fmt::format("branch {}", i), arguments, c.results));
    for (size_t j = 0; j < c.results.size(); ++j) {
      c.results[j].dims = Refine(c.results[j].dims, c.regions[i]->results()[j].dims());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status InferCall(ShapeRuleContext& c) {
  const auto derivative = c.attrs.Enum<Derivative>(Attr::kDerivative);
  const bool has_rule = derivative == Derivative::kVjpRule || derivative == Derivative::kJvpRule;
  JITC_REQUIRE(c.regions.size() == 1 + has_rule, "the op needs {} regions", 1 + has_rule);
  const Types arguments = TypesOf(c.operands);
  c.results = TypesOf(c.regions[0]->results());
  JITC_RETURN_IF_ERROR(RequireSignature(c, 0, "callee", arguments, c.results));
  if (!has_rule) return absl::OkStatus();
  if (derivative == Derivative::kVjpRule) {
    return RequireSignature(c, 1, "rule", AndInexact(arguments, c.results),
                            AndInexact({}, arguments));
  }
  return RequireSignature(c, 1, "rule", AndInexact(arguments, arguments),
                          AndInexact(c.results, c.results));
}

absl::Status InferCase(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireScalar(0, DType::kI32, "index"));
  return YieldBranchResults(c);
}

absl::Status InferIf(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireScalar(0, DType::kBool, "predicate"));
  return YieldBranchResults(c);
}

absl::Status InferMap(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(Dims dims, c.CommonShape(c.operands));
  const Values& results = c.regions[0]->results();
  JITC_REQUIRE(results.size() == 1, "the computation must return one scalar");
  Types scalars;
  for (Value operand : c.operands) scalars.push_back({operand.dtype()});
  const TensorType result{results[0].dtype()};
  JITC_RETURN_IF_ERROR(RequireSignature(c, 0, "computation", scalars, {result}));
  return c.Yield(result.dtype, std::move(dims));
}

absl::Status InferOptimizationBarrier(ShapeRuleContext& c) {
  c.results = TypesOf(c.operands);
  return absl::OkStatus();
}

absl::Status InferWhile(ShapeRuleContext& c) {
  c.results = TypesOf(c.operands);
  JITC_RETURN_IF_ERROR(RequireSignature(c, 0, "condition", c.results, {TensorType{DType::kBool}}));
  return RequireSignature(c, 1, "body", c.results, c.results);
}

}  // namespace jitc
