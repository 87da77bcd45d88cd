#include "passes/analysis/trip_count.h"

#include "absl/algorithm/container.h"

#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"

namespace jitc {
namespace {

std::optional<int> ParameterIndex(const Graph& region, Value value) {
  const auto* found = absl::c_find(region.parameters(), value);
  if (found == region.parameters().end()) return std::nullopt;
  return found - region.parameters().begin();
}

std::optional<WideInt> IntegerConstant(Value value) {
  const Literal* literal = SplatOf(value);
  if (literal == nullptr || !IsInteger(value.dtype())) return std::nullopt;
  return WideIntAt(*literal, 0);
}

// A constant of the region, or one that the loop passes through.
std::optional<WideInt> ConstantInLoop(const Node& loop, const Graph& region, Value value) {
  const std::optional<int> index = ParameterIndex(region, value);
  return IntegerConstant(index && IsLoopInvariant(loop, *index) ? loop.operand(*index) : value);
}

std::optional<WideInt> StepOf(const Node& loop, int index) {
  const Graph& body = *loop.regions[1];
  const Node& next = *body.results()[index].node;
  if (next.op != Op::kAdd && next.op != Op::kSubtract) return std::nullopt;
  for (int side = 0; side < (next.op == Op::kAdd ? 2 : 1); ++side) {
    if (next.operand(side) != body.parameters()[index]) continue;
    const std::optional<WideInt> step = ConstantInLoop(loop, body, next.operand(1 - side));
    if (step) return next.op == Op::kAdd ? *step : -*step;
  }
  return std::nullopt;
}

// a OP b is b Mirrored(OP) a, and also -a Mirrored(OP) -b.
Direction Mirrored(Direction direction) {
  using enum Direction;
  constexpr Direction kMirrors[] = {kEq, kNe, kLe, kLt, kGe, kGt};
  return kMirrors[static_cast<int>(direction)];
}

// Counts the steps for which `counter direction limit` holds, if the counter could not wrap.
std::optional<WideInt> CountSteps(WideInt start, WideInt step, Direction direction, WideInt limit) {
  if (step < 0) return CountSteps(-start, -step, Mirrored(direction), -limit);
  if (step == 0) return std::nullopt;
  const WideInt distance = limit - start + (direction == Direction::kLe ? 1 : 0);
  if (direction == Direction::kLt || direction == Direction::kLe) {
    return distance <= 0 ? 0 : (distance + step - 1) / step;
  }
  if (direction == Direction::kNe && distance >= 0 && distance % step == 0) return distance / step;
  return std::nullopt;
}

std::optional<int64_t> CountTrips(const Node& loop, Value counter, Direction direction,
                                  Value bound) {
  const Graph& condition = *loop.regions[0];
  const std::optional<int> index = ParameterIndex(condition, counter);
  if (!index) return std::nullopt;
  const std::optional<WideInt> start = IntegerConstant(loop.operand(*index));
  const std::optional<WideInt> step = StepOf(loop, *index);
  const std::optional<WideInt> limit = ConstantInLoop(loop, condition, bound);
  if (!start || !step || !limit) return std::nullopt;
  const std::optional<WideInt> trips = CountSteps(*start, *step, direction, *limit);
  if (!trips || *trips > INT64_MAX) return std::nullopt;
  const WideInt end = *start + *trips * *step;
  if (!RangeOf(counter.dtype()).Contains({end, end})) return std::nullopt;
  return static_cast<int64_t>(*trips);
}

}  // namespace

bool IsLoopInvariant(const Node& while_node, int index) {
  const Graph& body = *while_node.regions[1];
  return body.results()[index] == body.parameters()[index];
}

std::optional<int64_t> TripCount(const Node& while_node) {
  const Value proceed = while_node.regions[0]->results()[0];
  if (const Literal* fixed = SplatOf(proceed); fixed != nullptr && fixed->BitsAt(0) == 0) return 0;
  const Node* compare = proceed.DefinedBy(Op::kCompare);
  if (compare == nullptr) return std::nullopt;
  const auto direction = compare->attrs.Enum<Direction>(Attr::kDirection);
  const std::optional<int64_t> trips =
      CountTrips(while_node, compare->operand(0), direction, compare->operand(1));
  if (trips) return trips;
  return CountTrips(while_node, compare->operand(1), Mirrored(direction), compare->operand(0));
}

std::optional<Size> TripsAtLaunch(const Node& while_node) {
  const Graph& condition = *while_node.regions[0];
  const Node* compare = condition.results()[0].DefinedBy(Op::kCompare);
  if (compare == nullptr || compare->attrs.Enum<Direction>(Attr::kDirection) != Direction::kLt) {
    return std::nullopt;
  }
  const Value bound = compare->operand(1);
  const Node* size =
      (bound.DefinedBy(Op::kConvert) ? bound.node->operand(0) : bound).DefinedBy(Op::kSize);
  const std::optional<int> index = ParameterIndex(condition, compare->operand(0));
  if (size == nullptr || !size->operands.empty() || !index || StepOf(while_node, *index) != 1) {
    return std::nullopt;
  }
  const Size limit = SizesOf(*size)[0];
  const std::optional<WideInt> start = IntegerConstant(while_node.operand(*index));
  if (!start || *start < -kMaxElements || *start > kMaxElements ||
      !RangeOf(bound.dtype()).Contains({limit.min(), limit.max()})) {
    return std::nullopt;
  }
  return limit - static_cast<int64_t>(*start);
}

}  // namespace jitc
