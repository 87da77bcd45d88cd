#include "passes/routine_calls.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

#include "graph/custom_call.h"
#include "graph/size.h"
#include "graph/term.h"
#include "passes/rewriter.h"
#include "passes/simplify/dead_code.h"

namespace jitc {
namespace {

using namespace terms;

constexpr std::string_view kTargetPrefix = "jitc.routine.";

bool HasRoutine(Op op) { return op >= Op::kCholesky && op <= Op::kTriangularSolve; }

int64_t MatrixCount(Value a) { return Product(DimSpan(a.dims()).first(a.rank() - 2)); }

// A routine takes one matrix at a time. Decomposed, a batch has one in each lane, and the smallest
// fuse with the ops around them.
bool PrefersRoutine(const Node& node) {
  constexpr int64_t kMaxFusedSide = 4, kMinLanes = 16;
  const auto is_empty = [](Value x) { return x.type().element_count() == 0; };
  if (!HasRoutine(node.op) || absl::c_any_of(node.operands, is_empty)) return false;
  const Value a = node.operand(0);
  const int64_t side = std::max(a.dims()[a.rank() - 2], a.dims().back());
  // Lanes find a spectrum by Jacobi's rotations, which take more work.
  const int64_t max_side_in_lanes = node.op == Op::kEigh || node.op == Op::kSvd ? 12 : 16;
  return side > (MatrixCount(a) >= kMinLanes ? max_side_in_lanes : kMaxFusedSide);
}

// Null if all the matrices do.
Value CountThatMatters(Builder& b, Value a) {
  const Node* prefix = a.DefinedBy(Op::kPrefix);
  if (prefix == nullptr || a.rank() == 2 || prefix->attrs.Int(Attr::kDimension) != 0) return {};
  return AddWithSizes(b, Op::kSize, {}, {SizesOf(*prefix)[0] * (MatrixCount(a) / a.dims()[0])});
}

Values AddCall(Builder& b, const Node& node, ValueSpan operands) {
  Values arguments;
  if (const Value count = CountThatMatters(b, operands[0])) arguments.push_back(count);
  for (const Value operand : operands) arguments.push_back(WidenHalf({b, operand}));
  std::vector<TensorType> types(node.types.begin(), node.types.end());
  for (TensorType& type : types) {
    if (IsHalf(type.dtype)) type.dtype = DType::kF32;
  }
  std::string config;
  for (const Attribute& entry : node.attrs.entries()) {
    config += fmt::format("{}{}={}", config.empty() ? "" : " ", Name(entry.key),
                          node.attrs.Int(entry.key));
  }
  Values results = b.Add(Op::kCustomCall, arguments,
                         {{Attr::kTarget, fmt::format("{}{}", kTargetPrefix, Name(node.op))},
                          {Attr::kConfig, std::move(config)},
                          ResultTypesAttribute(types)});
  for (size_t i = 0; i < results.size() && b.ok(); ++i)
    results[i] = Convert({b, results[i]}, node.types[i].dtype);
  return results;
}

std::optional<RoutineOp> RoutineOpOf(const Node& node) {
  if (node.op != Op::kCustomCall || node.operands.empty()) return std::nullopt;
  return jitc::RoutineOpOf(node.attrs.Text(Attr::kTarget), node.attrs.Text(Attr::kConfig));
}

Values AddOp(Builder& b, const Node& call, ValueSpan arguments, RoutineOp routine) {
  const CallSite site = CallSiteOf(call);
  Values operands;
  for (size_t i = arguments[0].rank() == 0 ? 1 : 0; i < arguments.size(); ++i) {
    const Term x(b, arguments[i]);
    const int last = x.rank() - 1;
    operands.push_back(
        x.type() == site.inputs[i] ? x : Apply(Op::kComplex, Take(x, last, 0), Take(x, last, 1)));
  }
  Values results = b.Add(routine.op, operands, std::move(routine.attrs));
  if (!b.ok()) return {};
  if (results.size() != call.types.size())
    return {b.Fail(InvalidArgument("@{} has the wrong number of results", site.target))};
  for (size_t i = 0; i < results.size() && b.ok(); ++i) {
    const Term z(b, results[i]);
    if (z.type() != call.types[i])
      results[i] = Stack({Apply(Op::kReal, z), Apply(Op::kImag, z)}, z.rank());
  }
  return results;
}

absl::Status RefuseReservedNames(const Graph& graph) {
  absl::Status status;
  AnyNode(graph, [&](const Node& node) {
    if (node.op != Op::kCustomCall) return false;
    const std::string& target = node.attrs.Text(Attr::kTarget);
    if (!target.starts_with(kTargetPrefix)) return false;
    status =
        WithLocation(InvalidArgument("the custom call @{} has a name that is jitc's own", target),
                     node.location);
    return true;
  });
  return status;
}

}  // namespace

std::optional<RoutineOp> RoutineOpOf(std::string_view target, std::string_view config) {
  if (!target.starts_with(kTargetPrefix)) return std::nullopt;
  const std::optional<Op> op = OpNamed(target.substr(kTargetPrefix.size()));
  if (!op || !HasRoutine(*op)) return std::nullopt;
  RoutineOp routine = {*op};
  for (const std::string& entry :
       std::vector<std::string>(absl::StrSplit(std::string(config), ' ', absl::SkipEmpty()))) {
    const std::pair<std::string, std::string> sides = absl::StrSplit(entry, '=');
    const std::optional<Attr> key = AttrNamed(sides.first);
    int64_t number = 0;
    if (!key || KindOf(*key) != AttrKind::kInt || !absl::SimpleAtoi(sides.second, &number))
      return std::nullopt;
    routine.attrs.Set({*key, number});
  }
  return routine;
}

bool IsRoutineCall(const Node& node) { return RoutineOpOf(node).has_value(); }

absl::StatusOr<GraphPtr> CallRoutines(const GraphPtr& graph) {
  JITC_RETURN_IF_ERROR(RefuseReservedNames(*graph));
  if (!AnyNode(*graph, PrefersRoutine)) return graph;
  // A call computes all its results, so unused vectors must go first.
  JITC_ASSIGN_OR_RETURN(const GraphPtr needed, RemoveDeadCode(graph));
  return Rewrite(
      needed, [](Builder& b, const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
        return PrefersRoutine(node) ? AddCall(b, node, operands)
                                    : b.Clone(node, operands, std::move(regions));
      });
}

absl::StatusOr<GraphPtr> RestoreRoutineOps(const GraphPtr& graph) {
  if (!AnyNode(*graph, IsRoutineCall)) return graph;
  return Rewrite(
      graph, [](Builder& b, const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
        std::optional<RoutineOp> routine = RoutineOpOf(node);
        return routine ? AddOp(b, node, operands, *std::move(routine))
                       : b.Clone(node, operands, std::move(regions));
      });
}

}  // namespace jitc
