#include "reference/interpreter.h"

#include <algorithm>
#include <cfenv>
#include <new>

#include "absl/cleanup/cleanup.h"

#include "reference/ops.h"

namespace jitc {
namespace reference {
namespace {

absl::StatusOr<Literals> RunGraph(const Graph& graph, LiteralSpan arguments,
                                  const InterpreterHooks& hooks);

absl::StatusOr<Literals> RunWhile(const Node& node, LiteralSpan operands,
                                  const InterpreterHooks& hooks) {
  Literals state(operands.begin(), operands.end());
  while (true) {
    if (hooks.before_iteration) JITC_RETURN_IF_ERROR(hooks.before_iteration());
    JITC_ASSIGN_OR_RETURN(const Literals condition, RunGraph(*node.regions[0], state, hooks));
    if (At(condition[0], 0).bits == 0) return state;
    JITC_ASSIGN_OR_RETURN(state, RunGraph(*node.regions[1], state, hooks));
  }
}

const Graph& ChosenBranch(const Node& node, const Literal& selector) {
  const int64_t index = IndexAt(selector, 0);
  if (node.op == Op::kIf) return *node.regions[index != 0 ? 0 : 1];
  return index >= 0 && index < std::ssize(node.regions) ? *node.regions[index]
                                                        : *node.regions.back();
}

absl::StatusOr<Literals> Dispatch(const Node& node, LiteralSpan x, const InterpreterHooks& hooks) {
  const Attributes& attrs = node.attrs;
  switch (node.op) {
    case Op::kParameter:
      return InvalidArgument("a parameter has no value outside its graph");
    case Op::kConstant:
      return Literals{attrs.literal()};
    case Op::kIota:
      return Literals{Iota(node)};

    case Op::kBroadcastInDim:
      return Literals{BroadcastInDim(node, x[0])};
    case Op::kConcatenate:
      return Literals{Concatenate(node, x)};
    case Op::kDynamicSlice:
      return Literals{DynamicSlice(node, x)};
    case Op::kDynamicUpdateSlice:
      return Literals{DynamicUpdateSlice(x)};
    case Op::kGather:
      return Literals{Gather(node, x[0], x[1])};
    case Op::kPad:
      return Literals{Pad(node, x[0], x[1])};
    case Op::kBitcastConvert:
    case Op::kReshape:
      return Literals{x[0].WithType(node.type())};
    case Op::kReverse:
      return Literals{Reversed(x[0], attrs.Ints(Attr::kDimensions))};
    case Op::kSlice:
      return Literals{Slice(node, x[0])};
    case Op::kTranspose:
      return Literals{Transposed(x[0], attrs.Ints(Attr::kDimensions))};

    case Op::kReduce:
      return Reduce(node, x);
    case Op::kReduceWindow:
      return ReduceWindow(node, x);
    case Op::kScan:
      return Scan(node, x);
    case Op::kScatter:
      return Scatter(node, x);
    case Op::kSelectAndScatter:
      return SelectAndScatter(node, x);
    case Op::kSort:
      return Sort(node, x);
    case Op::kTopK:
      return TopK(node, x[0]);
    case Op::kDotGeneral:
      return Literals{DotGeneral(node, x[0], x[1])};
    case Op::kConvolution:
      return Literals{Convolution(node, x[0], x[1])};

    case Op::kCholesky:
      return Literals{Cholesky(node, x[0])};
    case Op::kEigh:
      return Eigh(node, x[0]);
    case Op::kHouseholderProduct:
      return Literals{HouseholderProduct(node, x[0], x[1])};
    case Op::kLu:
      return Lu(node, x[0]);
    case Op::kQr:
      return Qr(node, x[0]);
    case Op::kSvd:
      return Svd(node, x[0]);
    case Op::kTriangularSolve:
      return Literals{TriangularSolve(node, x[0], x[1])};

    case Op::kFft:
      return Literals{Fft(node, x[0])};
    case Op::kRngBitGenerator:
      return RngBitGenerator(node, x[0]);
    case Op::kCustomCall:
      if (hooks.custom_call) return hooks.custom_call(node, x);
      return Unimplemented("the custom call @{} cannot run here", attrs.Text(Attr::kTarget));

    case Op::kCall:
      return RunGraph(*node.regions[0], x, hooks);
    case Op::kCase:
    case Op::kIf:
      return RunGraph(ChosenBranch(node, x[0]), x.subspan(1), hooks);
    case Op::kMap:
      return Map(node, x);
    case Op::kWhile:
      return RunWhile(node, x, hooks);
    case Op::kOptimizationBarrier:
      return Literals(x.begin(), x.end());

    case Op::kShapeAssertion:
      if (x[0].BitsAt(0) == 0) return absl::InvalidArgumentError(attrs.message());
      return Literals();
    default:
      if (!node.info().Has(kInternal)) return Elementwise(node, x);
      JITC_ASSIGN_OR_RETURN(Literal result, PaddedOp(node, x));
      return Literals{std::move(result)};
  }
}

absl::StatusOr<Literals> RunNode(const Node& node, LiteralSpan operands,
                                 const InterpreterHooks& hooks) {
  const auto is_static = [](const TensorType& type) { return type.is_static(); };
  if ((node.info().Has(kDynamicShape) && node.op != Op::kShapeAssertion) ||
      !std::ranges::all_of(node.types, is_static)) {
    return WithLocation(
        Unimplemented("{} has dynamic shapes: specialise the graph first", Name(node.op)),
        node.location);
  }
  try {
    absl::StatusOr<Literals> results = Dispatch(node, operands, hooks);
    if (!results.ok()) return WithLocation(results.status(), node.location);
    return results;
  } catch (const std::bad_alloc&) {
    return WithLocation(ResourceExhausted("out of memory while interpreting {}", Name(node.op)),
                        node.location);
  }
}

// For each value, the id of the last node that needs it.
std::vector<int> LastUses(const Graph& graph) {
  std::vector<int> last_use(graph.value_count());
  for (const Node& node : graph.nodes()) {
    for (const Value operand : node.operands) last_use[operand.id()] = node.id;
    for (int i = 0; i < node.result_count(); ++i) last_use[node.result(i).id()] = node.id;
  }
  for (const Value result : graph.results()) last_use[result.id()] = std::ssize(graph.nodes());
  return last_use;
}

absl::StatusOr<Literals> RunGraph(const Graph& graph, LiteralSpan arguments,
                                  const InterpreterHooks& hooks) {
  const std::vector<int> last_use = LastUses(graph);
  Literals values(graph.value_count());
  const auto values_of = [&](ValueSpan list) {
    Literals literals;
    literals.reserve(list.size());
    for (const Value value : list) literals.push_back(values[value.id()]);
    return literals;
  };
  for (int i = 0; i < arguments.size(); ++i) values[graph.parameters()[i].id()] = arguments[i];
  for (const Node& node : graph.nodes()) {
    if (node.op == Op::kParameter) continue;
    JITC_ASSIGN_OR_RETURN(Literals results, RunNode(node, values_of(node.operands), hooks));
    for (const Value operand : node.operands) {
      if (last_use[operand.id()] == node.id) values[operand.id()] = {};
    }
    for (int i = 0; i < node.result_count(); ++i) {
      const int id = node.result(i).id();
      if (last_use[id] > node.id) values[id] = std::move(results[i]);
    }
  }
  return values_of(graph.results());
}

absl::Status CheckArguments(ValueSpan expected, LiteralSpan arguments) {
  if (arguments.size() != expected.size()) {
    return InvalidArgument("expected {} arguments, got {}", expected.size(), arguments.size());
  }
  for (int i = 0; i < arguments.size(); ++i) {
    const TensorType& type = expected[i].type();
    if (!type.is_static()) {
      return Unimplemented("argument {} has the dynamic type {}: specialise the graph first", i,
                           ToString(type));
    }
    if (arguments[i].type() != type) {
      return InvalidArgument("argument {} is a {}, expected a {}", i, ToString(arguments[i].type()),
                             ToString(type));
    }
  }
  return absl::OkStatus();
}

// The host may have set another rounding mode, or flush-to-zero.
absl::StatusOr<Literals> InIeeeMode(absl::FunctionRef<absl::StatusOr<Literals>()> run) {
  std::fenv_t host_mode;
  std::fegetenv(&host_mode);
  const absl::Cleanup restore = [&] { std::fesetenv(&host_mode); };
  std::fesetenv(FE_DFL_ENV);
  return run();
}

}  // namespace
}  // namespace reference

absl::StatusOr<std::vector<Literal>> Interpret(const Graph& graph,
                                               absl::Span<const Literal> arguments,
                                               const InterpreterHooks& hooks) {
  JITC_RETURN_IF_ERROR(reference::CheckArguments(graph.parameters(), arguments));
  return reference::InIeeeMode([&] { return reference::RunGraph(graph, arguments, hooks); });
}

absl::StatusOr<std::vector<Literal>> InterpretNode(const Node& node,
                                                   absl::Span<const Literal> operands) {
  JITC_RETURN_IF_ERROR(reference::CheckArguments(node.operands, operands));
  return reference::InIeeeMode([&] { return reference::RunNode(node, operands, {}); });
}

}  // namespace jitc
