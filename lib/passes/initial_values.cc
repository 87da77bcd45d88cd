#include "passes/initial_values.h"

#include <optional>
#include <utility>
#include <vector>

#include "passes/analysis/folding.h"
#include "passes/analysis/reduction_order.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"
#include "reference/interpreter.h"

namespace jitc {
namespace {

// Whether combining the node's initial values with themselves is known to leave them as they are.
bool HasRepeatableInits(const Node& node) {
  const Graph& combiner = *node.regions[0];
  const std::optional<Op> op = decompose::SoleOp(combiner);
  if (op == Op::kMaximum || op == Op::kMinimum || op == Op::kAnd || op == Op::kOr) return true;
  std::vector<Literal> inits;
  for (const Value init : ValueSpan(node.operands).subspan(node.result_count())) {
    if (ConstantOf(init) == nullptr) return false;
    inits.push_back(*ConstantOf(init));
  }
  std::vector<Literal> twice = inits;
  twice.insert(twice.end(), inits.begin(), inits.end());
  const absl::StatusOr<std::vector<Literal>> combined = Interpret(combiner, twice);
  return combined.ok() && *combined == inits;
}

bool NeedsRewrite(const Node& node) {
  const bool reduces =
      node.op == Op::kReduce || node.op == Op::kReduceWindow || node.op == Op::kScan;
  return reduces && !MayRepeatInits(node);
}

// A window's padding holds the initial values, each copy of which does count.
void PadExplicitly(Builder& b, Values& inputs, ValueSpan inits, Attributes& attrs) {
  Dims interior = attrs.Ints(Attr::kBaseDilations);
  for (int64_t& gap : interior) --gap;
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = b.Pad(inputs[i], inits[i], attrs.Ints(Attr::kPaddingLow),
                      attrs.Ints(Attr::kPaddingHigh), interior);
  }
  attrs.Set({Attr::kPaddingLow, Dims(interior.size(), 0)});
  attrs.Set({Attr::kPaddingHigh, Dims(interior.size(), 0)});
  attrs.Set({Attr::kBaseDilations, Dims(interior.size(), 1)});
}

absl::StatusOr<Values> StartFromNeutral(Builder& b, const Node& node, ValueSpan old_operands) {
  const int count = node.result_count();
  const ValueSpan inits = old_operands.subspan(count);
  Values operands(old_operands.begin(), old_operands.begin() + count);
  Attributes attrs = node.attrs;
  if (node.op == Op::kReduceWindow) PadExplicitly(b, operands, inits, attrs);

  GraphPtr combiner = node.regions[0];
  const std::optional<Op> op = decompose::SoleOp(*combiner);
  if (op == Op::kAdd || op == Op::kXor || op == Op::kMultiply) {
    operands.push_back(b.Splat(inits[0].type(), op == Op::kMultiply ? 1 : -0.0));
  } else {
    JITC_ASSIGN_OR_RETURN(combiner, WithPresenceFlags(*combiner));
    operands.push_back(b.SplatInt({DType::kBool, operands[0].dims()}, 1));
    operands.insert(operands.end(), inits.begin(), inits.end());
    operands.push_back(b.SplatInt({DType::kBool, {}}, 0));
  }
  const Values partial = b.Add(node.op, operands, std::move(attrs), {combiner});

  const Dims& shape = node.dims();
  Values arguments;
  for (const Value init : inits) arguments.push_back(b.BroadcastInDim(init, shape, {}));
  arguments.insert(arguments.end(), partial.begin(), partial.begin() + count);
  JITC_ASSIGN_OR_RETURN(const GraphPtr finish, decompose::ToElementwise(node.regions[0], shape));
  return b.Inline(*finish, arguments);
}

}  // namespace

// Where order matters, a repeated value may also show by where it stands.
bool MayRepeatInits(const Node& node) { return HasRepeatableInits(node) && !DependsOnOrder(node); }

absl::StatusOr<GraphPtr> WithPresenceFlags(const Graph& combiner) {
  const size_t count = combiner.results().size();
  Builder b;
  Values arguments;
  Value is_present[2];
  for (Value& flag : is_present) {
    for (const Value result : combiner.results()) arguments.push_back(b.Parameter(result.type()));
    flag = b.Parameter({DType::kBool, {}});
  }
  Values results = b.Inline(combiner, arguments);
  for (size_t i = 0; i < count; ++i) {
    results[i] = b.Select(is_present[0], b.Select(is_present[1], results[i], arguments[i]),
                          arguments[count + i]);
  }
  results.push_back(b.Apply(Op::kOr, is_present));
  return b.Finish(results);
}

absl::StatusOr<GraphPtr> ApplyInitialValuesOnce(const GraphPtr& graph) {
  if (!AnyNode(*graph, NeedsRewrite)) return graph;
  return Rewrite(graph,
                 [](Builder& b, const Node& node, ValueSpan operands,
                    std::vector<GraphPtr> regions) -> Values {
                   if (!NeedsRewrite(node)) return b.Clone(node, operands, std::move(regions));
                   const absl::StatusOr<Values> results = StartFromNeutral(b, node, operands);
                   return results.ok() ? *results : Values{b.Fail(results.status())};
                 });
}

}  // namespace jitc
