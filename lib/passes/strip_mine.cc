#include "passes/strip_mine.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "llvm/Support/MathExtras.h"

#include "passes/analysis/needs.h"
#include "passes/rewriter.h"
#include "passes/strip_chain.h"

namespace jitc {
namespace {

// Whether the value is made from constants and iotas alone in a few steps, as a mask is. Making a
// strip of it anew is cheaper than storing it.
bool IsGenerated(Value value, int depth = 6) {
  const Node& node = *value.node;
  if (node.op == Op::kConstant) return node.attrs.literal().is_splat();
  const bool is_simple =
      node.op == Op::kIota || node.op == Op::kBroadcastInDim || node.info().Has(kElementwise);
  return depth > 0 && is_simple && absl::c_all_of(node.operands, [&](Value operand) {
           return IsGenerated(operand, depth - 1);
         });
}

// `x`, of which only `need` matters.
Value Trimmed(Builder& b, Value x, const Shape& need) {
  for (int axis = 0; axis < need.size(); ++axis) {
    if (!need[axis].is_constant()) x = Prefix(b, x, axis, need[axis]);
  }
  return x;
}

// Builds the body of a chain's loop. Its state is the strip's number, the result so far, and the
// values that the chain takes from outside.
class StripBody {
 public:
  StripBody(const Graph& graph, const StripChain& chain) : graph_(graph), chain_(chain) {}

  const Values& inputs() const { return inputs_; }

  absl::StatusOr<GraphPtr> Build(const Node& product, const Shape& need) {
    const Value number = b_.Parameter(kCounter);
    const Value result = b_.Parameter(product.type());
    // The last strip overlaps the one before, if they do not come out even.
    start_ = b_.Apply(Op::kMinimum, {b_.Apply(Op::kMultiply, {number, Int(chain_.strip)}),
                                     Int(chain_.extent - chain_.strip)});
    for (const auto& [id, cut] : chain_.cuts) {
      const Node& node = graph_.nodes()[id];
      strips_[{node.result(), cut}] = Recompute(node, cut);
    }
    const int64_t cut = chain_.cuts.at(product.id);
    Shape within = need;
    if (!need[cut].is_constant())
      within[cut] = need[cut] - Size({.data = start_, .range = {0, chain_.extent - chain_.strip}});
    Values state = {
        b_.Apply(Op::kAdd, {number, Int(1)}),
        Trimmed(b_,
                b_.DynamicUpdateSlice(result, Trimmed(b_, Strip(product.result(), cut), within),
                                      Starts(result, cut)),
                need)};
    const Values& parameters = b_.graph().parameters();
    state.insert(state.end(), parameters.begin() + 2, parameters.end());
    return b_.Finish(state);
  }

  static inline const TensorType kCounter = {DType::kI64, {}};

 private:
  Value Int(int64_t value) { return b_.SplatInt(kCounter, value); }

  Values Starts(Value value, int64_t cut) {
    Values starts(value.rank(), Int(0));
    starts[cut] = start_;
    return starts;
  }

  TensorType StripType(TensorType type, int64_t cut) const {
    if (cut != kWhole) type.dims[cut] = chain_.strip;
    return type;
  }

  Value Strip(Value value, int64_t cut) {
    if (const auto found = strips_.find({value, cut}); found != strips_.end()) return found->second;
    Value strip;
    // A product can stop at a mask only if it sees that.
    if (IsGenerated(value) || value.DefinedBy(Op::kBroadcastInDim) ||
        (value.DefinedBy(Op::kSplice) && OperandCuts(*value.node, cut))) {
      strip = Recompute(*value.node, cut);
    } else if (cut == kWhole) {
      inputs_.push_back(value);
      strip = b_.Parameter(value.type());
    } else {
      strip = b_.DynamicSlice(Strip(value, kWhole), Starts(value, cut),
                              StripType(value.type(), cut).dims);
    }
    return strips_[{value, cut}] = strip;
  }

  Value Recompute(const Node& node, int64_t cut) {
    const Dims cuts = *OperandCuts(node, cut);
    Values operands;
    for (size_t i = 0; i < cuts.size(); ++i) operands.push_back(Strip(node.operand(i), cuts[i]));
    const TensorType type = StripType(node.type(), cut);
    b_.set_location(node.location);
    if (node.op == Op::kConstant) return b_.Constant(node.attrs.literal().WithType(type));
    if (node.op == Op::kIota && node.attrs.Int(Attr::kDimension) == cut) {
      const Value within = b_.Iota({DType::kI64, type.dims}, cut);
      return b_.Convert(b_.Apply(Op::kAdd, {within, b_.BroadcastInDim(start_, type.dims, {})}),
                        type.dtype);
    }
    Attributes attrs = node.attrs;
    if (attrs.Has(Attr::kShape)) attrs.Set({Attr::kShape, type.dims});
    return b_.Apply(node.op, operands, std::move(attrs), node.regions);
  }

  const Graph& graph_;
  const StripChain& chain_;
  Builder b_;
  Value start_;
  Values inputs_;  // In the outer graph.
  absl::flat_hash_map<std::pair<Value, int64_t>, Value> strips_;
};

absl::StatusOr<Value> BuildLoop(Builder& b, const ValueMap& values, const Graph& graph,
                                const StripChain& chain, const Node& product, const Needs& needs,
                                int64_t strip_bytes) {
  const auto need_of = [&](Value x) {
    Shape need = needs.Of(x);
    for (int axis = 0; axis < need.size(); ++axis) {
      if (need[axis].depends_on_data()) need[axis] = x.dims()[axis];
    }
    return need;
  };
  const Shape need = need_of(product.result());
  StripBody strips(graph, chain);
  JITC_ASSIGN_OR_RETURN(GraphPtr body, strips.Build(product, need));
  // One batch element may be too large still.
  JITC_ASSIGN_OR_RETURN(body, StripMineChains(body, strip_bytes));

  Builder test;
  const Value number = CopyParameters(test, *body)[0];
  const Size& rows = need[chain.cuts.at(product.id)];
  const Value goes_on =
      rows.is_constant()
          ? test.Compare(
                Direction::kLt, number,
                test.SplatInt(number.type(), llvm::divideCeilSigned(chain.extent, chain.strip)))
          : test.Compare(
                Direction::kLt,
                test.Apply(Op::kMultiply, {number, test.SplatInt(number.type(), chain.strip)}),
                test.Apply(Op::kMinimum, {AddWithSizes(test, Op::kSize, {}, {rows}),
                                          test.SplatInt(number.type(), chain.extent)}));
  JITC_ASSIGN_OR_RETURN(GraphPtr condition, test.Finish({goes_on}));

  Values state = {b.SplatInt(StripBody::kCounter, 0), b.Splat(product.type(), 0)};
  // The loop hides how much of each input it reads.
  for (const Value input : strips.inputs())
    state.push_back(Trimmed(b, values[input], need_of(input)));
  return b.While(std::move(condition), std::move(body), state)[1];
}

}  // namespace

absl::StatusOr<GraphPtr> StripMineChains(const GraphPtr& graph, int64_t strip_bytes) {
  const auto has_large_product = [&](const Node& node) {
    return node.op == Op::kDotGeneral && node.type().byte_size() > strip_bytes;
  };
  if (!AnyNode(*graph, has_large_product)) return graph;

  // Later chains choose first, so that none starts at a product that ends another.
  const std::vector<int> uses = CountUses(*graph);
  absl::flat_hash_map<int, StripChain> chains;
  std::vector<bool> is_in_chain(graph->nodes().size());
  for (auto node = graph->nodes().rbegin(); node != graph->nodes().rend(); ++node) {
    if (node->op != Op::kDotGeneral || is_in_chain[node->id]) continue;
    std::optional<StripChain> chain = FindStripChain(*graph, uses, *node, strip_bytes);
    if (!chain) continue;
    for (const auto& [id, cut] : chain->cuts) is_in_chain[id] = true;
    chains[node->id] = *std::move(chain);
  }

  NeedAnalysis needs(*graph);
  Builder b(graph->name());
  ValueMap values(*graph);
  RegionRewriter regions(
      [&](const GraphPtr& region) { return StripMineChains(region, strip_bytes); });
  const Values parameters = CopyParameters(b, *graph);
  for (size_t i = 0; i < parameters.size(); ++i) values[graph->parameters()[i]] = parameters[i];
  for (const Node& node : graph->nodes()) {
    b.set_location(node.location);
    if (const auto chain = chains.find(node.id); chain != chains.end()) {
      JITC_ASSIGN_OR_RETURN(values[node.result()], BuildLoop(b, values, *graph, chain->second, node,
                                                             needs.For(*graph), strip_bytes));
    } else if (node.op != Op::kParameter && !is_in_chain[node.id]) {
      values.SetResults(
          node, b.Clone(node, std::as_const(values)[node.operands], regions.Regions(b, node)));
    }
  }
  return b.Finish(std::as_const(values)[graph->results()]);
}

}  // namespace jitc
