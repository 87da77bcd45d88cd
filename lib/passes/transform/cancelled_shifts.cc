#include "passes/transform/cancelled_shifts.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "graph/dims.h"
#include "passes/analysis/folding.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"

namespace jitc::transform {
namespace {

// What adding an array d to the shift does to a value: it adds `power * d`, or multiplies by the
// exponential of that.
struct Effect {
  int power = 0;
  bool is_factor = false;
  Dims axes;  // Where the value has each axis of d that is longer than 1.
};

Dims LongAxes(DimSpan dims) {
  Dims axes;
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    if (dims[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

bool IsBroadcast(const Node& node) {
  return node.op == Op::kBroadcastInDim || node.op == Op::kDynamicBroadcastInDim;
}

bool OnlyChangesOnes(const Node& node) {
  if (node.op != Op::kReshape && node.op != Op::kDynamicReshape) return false;
  Dims sizes[] = {node.operand(0).dims(), node.dims()};
  for (Dims& own : sizes) own.erase(std::remove(own.begin(), own.end(), 1), own.end());
  return sizes[0] == sizes[1] && absl::c_count(sizes[0], kUnknownDim) <= 1;
}

// Axis from[i] becomes to[i]. Nothing if the effect varies along another.
std::optional<Effect> Moved(Effect effect, DimSpan from, DimSpan to) {
  for (int64_t& axis : effect.axes) {
    const size_t position = absl::c_find(from, axis) - from.begin();
    if (position == from.size()) return std::nullopt;
    axis = to[position];
  }
  return effect;
}

std::optional<Effect> Combined(Effect left, const Effect& right, bool are_factors, int sign) {
  if (left.power == 0) left = {0, right.is_factor, right.axes};
  const bool agree =
      right.power == 0 || (right.is_factor == are_factors && left.axes == right.axes);
  left.power += sign * right.power;
  constexpr int kMaxPower = 8;
  if (!agree || left.is_factor != are_factors || std::abs(left.power) > kMaxPower)
    return std::nullopt;
  return left;
}

// Nothing if it is of neither kind. An operand past the second has none.
std::optional<Effect> EffectOn(const Node& node, Effect first, const Effect& second) {
  switch (node.op) {
    case Op::kAdd:
    case Op::kSubtract:
      return Combined(first, second, false, node.op == Op::kAdd ? 1 : -1);
    case Op::kDivide:
    case Op::kMultiply:
      return Combined(first, second, true, node.op == Op::kMultiply ? 1 : -1);
    case Op::kExponential:
    case Op::kLog:
      if (first.is_factor != (node.op == Op::kLog)) return std::nullopt;
      first.is_factor = !first.is_factor;
      return first;
    case Op::kAbs:
      return first.is_factor ? std::optional(first) : std::nullopt;
    case Op::kConvert:
      return IsFloat(node.type().dtype) ? std::optional(first) : std::nullopt;
    case Op::kGetDimensionSize:
      return Effect();
    case Op::kReduce: {
      const Literal* init = SplatOf(node.operands.back());
      if (!first.is_factor || decompose::SoleOp(*node.regions[0]) != Op::kAdd || init == nullptr ||
          init->FloatAt(0) != 0) {
        return std::nullopt;
      }
      return Moved(first, OtherDims(node.operand(0).rank(), node.attrs.Ints(Attr::kDimensions)),
                   OtherDims(node.rank(), {}));
    }
    default:
      const Dims& dims = node.operand(0).dims();
      if (IsBroadcast(node)) {
        return Moved(first, OtherDims(dims.size(), {}), node.attrs.Ints(Attr::kDimensions));
      }
      return OnlyChangesOnes(node) ? Moved(first, LongAxes(dims), LongAxes(node.dims()))
                                   : std::nullopt;
  }
}

bool CancelsOut(const Graph& graph, const std::vector<int>& uses, Value shift) {
  absl::flat_hash_map<Value, Effect> effects = {{shift, {1, false, LongAxes(shift.dims())}}};
  const auto effect_on = [&](const Node& node, size_t i) {
    const auto found = i < node.operands.size() ? effects.find(node.operand(i)) : effects.end();
    return found != effects.end() ? found->second : Effect();
  };
  int unseen_uses = uses[shift.id()];
  for (size_t id = shift.node->id + 1; id < graph.nodes().size() && unseen_uses > 0; ++id) {
    const Node& node = graph.nodes()[id];
    const int seen = absl::c_count_if(node.operands, [&](Value x) { return effects.contains(x); });
    if (seen == 0) continue;
    const std::optional<Effect> effect = EffectOn(node, effect_on(node, 0), effect_on(node, 1));
    if (!effect) return false;
    unseen_uses -= seen;
    if (effect->power == 0) continue;
    effects[node.result()] = *effect;
    unseen_uses += uses[node.result().id()];
  }
  return unseen_uses == 0;
}

}  // namespace

absl::flat_hash_set<Value> FindCancelledShifts(const Graph& graph) {
  absl::flat_hash_set<Value> shifts;
  std::vector<int> uses;
  for (const Node& node : graph.nodes()) {
    if (node.op != Op::kExponential || !IsFloat(node.type().dtype)) continue;
    const Node* difference = node.operand(0).DefinedBy(Op::kSubtract);
    if (difference == nullptr) continue;
    Value shift = difference->operand(1);
    while (IsBroadcast(*shift.node) || OnlyChangesOnes(*shift.node)) shift = shift.node->operand(0);
    if (uses.empty()) uses = CountUses(graph);
    if (CancelsOut(graph, uses, shift)) shifts.insert(shift);
  }
  return shifts;
}

}  // namespace jitc::transform
