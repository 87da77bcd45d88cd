#include "passes/transform/loop_bound.h"

#include "absl/algorithm/container.h"

#include "passes/analysis/trip_count.h"
#include "passes/transform/arrays.h"

namespace jitc::transform {
namespace {

// Copies what is the same at every step, and leaves the rest null.
ValueMap Invariants(Builder& b, const Node& loop, const Graph& region, ValueSpan state) {
  Values fixed(state.size());
  for (int i = 0; i < loop.result_count(); ++i) {
    if (IsLoopInvariant(loop, i)) fixed[i] = state[i];
  }
  return CopyWhatFollows(b, region, fixed, /*with_assertions=*/false);
}

void AddConjuncts(Value condition, Values& conjuncts) {
  constexpr size_t kMaxConjuncts = 16;
  const Node* both = condition.DefinedBy(Op::kAnd);
  conjuncts.push_back(condition);
  if (both == nullptr || conjuncts.size() > kMaxConjuncts) return;
  for (const Value operand : both->operands) AddConjuncts(operand, conjuncts);
}

class BoundFinder {
 public:
  BoundFinder(Builder& b, const Node& loop, ValueSpan state)
      : b_(b),
        loop_(loop),
        state_(state),
        in_condition_(Invariants(b, loop, *loop.regions[0], state)),
        in_body_(Invariants(b, loop, *loop.regions[1], state)) {}

  // `counter` goes up to `limit` if `sign` is 1, and down to it if that is -1.
  std::optional<LoopBound> Count(Value counter, Value limit, int sign, bool is_inclusive) {
    // A wider type holds the same number.
    if (const Node* convert = counter.DefinedBy(Op::kConvert);
        convert != nullptr && IsSigned(counter.dtype()) &&
        BitWidth(convert->operand(0).dtype()) < BitWidth(counter.dtype())) {
      std::optional<LoopBound> bound = Count(convert->operand(0), limit, sign, is_inclusive);
      return bound ? std::optional(LoopBound{bound->steps, false, true}) : std::nullopt;
    }
    const Values& parameters = loop_.regions[0]->parameters();
    const size_t lane = absl::c_find(parameters, counter) - parameters.begin();
    if (lane == parameters.size() || !state_[lane] || !in_condition_[limit] ||
        !IsInteger(counter.dtype())) {
      return std::nullopt;
    }
    const int64_t step = sign * StepOf(lane);
    if (step <= 0) return std::nullopt;
    const Quantity start = Clamped(state_[lane]);
    const Quantity end = Clamped(in_condition_[limit]);
    const Quantity distance = (sign > 0 ? end - start : start - end) + (is_inclusive ? 1 : 0);
    const bool may_wrap = step > 1 || is_inclusive;
    return LoopBound{Larger(distance + (step - 1), 0) / step, !may_wrap, may_wrap};
  }

 private:
  Quantity Clamped(Value number) {
    const Quantity quantity = Quantity::In({b_, number});
    constexpr int64_t kLimit = INT64_MAX / 4;
    return quantity.is_known() ? Larger(Smaller(quantity, kLimit), -kLimit) : quantity;
  }

  // 0 if it is not a constant.
  int64_t StepOf(size_t lane) {
    const Graph& body = *loop_.regions[1];
    const Node& next = *body.results()[lane].node;
    const int sides = next.op == Op::kAdd ? 2 : next.op == Op::kSubtract ? 1 : 0;
    for (int side = 0; side < sides; ++side) {
      const Value other = in_body_[next.operand(1 - side)];
      if (next.operand(side) != body.parameters()[lane] || !other) continue;
      const Quantity step = Clamped(other);
      if (step.is_known()) return next.op == Op::kAdd ? step.known() : -step.known();
    }
    return 0;
  }

  Builder& b_;
  const Node& loop_;
  const ValueSpan state_;
  const ValueMap in_condition_;
  const ValueMap in_body_;
};

}  // namespace

std::optional<LoopBound> FindLoopBound(Builder& b, const Node& loop, ValueSpan state) {
  if (const std::optional<int64_t> trips = TripCount(loop)) return LoopBound{*trips, true};
  Values conjuncts;
  AddConjuncts(loop.regions[0]->results()[0], conjuncts);
  BoundFinder finder(b, loop, state);
  std::optional<LoopBound> best;
  for (const Value conjunct : conjuncts) {
    const Node* compare = conjunct.DefinedBy(Op::kCompare);
    if (compare == nullptr || !b.ok()) continue;
    using enum Direction;
    const auto direction = compare->attrs.Enum<Direction>(Attr::kDirection);
    if (direction == kEq || direction == kNe) continue;
    const int sign = direction == kLt || direction == kLe ? 1 : -1;
    for (int side = 0; side < 2; ++side) {
      std::optional<LoopBound> bound =
          finder.Count(compare->operand(side), compare->operand(1 - side), side == 0 ? sign : -sign,
                       direction == kLe || direction == kGe);
      const bool is_better =
          bound &&
          (!best || (bound->steps.is_known() &&
                     (!best->steps.is_known() || bound->steps.known() < best->steps.known())));
      if (is_better) best = bound;
    }
  }
  if (best && conjuncts.size() > 1) best->is_exact = false;
  return best;
}

}  // namespace jitc::transform
