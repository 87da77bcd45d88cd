#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

// x and up to two other values, which may be the same.
Values AnyArguments(Scope& s, Value x) {
  Values arguments = {s.Sharp(x)};
  for (int64_t more = s.dice.Below(3); more > 0; --more) {
    Value other = s.dice.From(s.pool());
    if (s.dice.OneIn(2)) other = s.Operand(s.dice.OneIn(2) ? x.type() : TensorType{s.AnyDType()});
    if (other.type().element_count() > 2 * s.style.room) continue;
    arguments.insert(arguments.begin(), s.Sharp(other));
  }
  return arguments;
}

// Values like the parameters from `first` on: each is kept, swapped for another or computed.
Values NextState(Scope& region, size_t first) {
  const Values parameters = region.graph().parameters();
  Grow(region, region.dice.Between(1, 3));
  Values state;
  for (size_t i = first; i < parameters.size(); ++i) {
    Value x = region.pool().back();
    if (i + 1 < parameters.size() || region.dice.OneIn(8)) {
      x = region.dice.OneIn(3) ? parameters[i] : region.dice.From(region.pool());
    }
    state.push_back(region.Sharp(region.Fit(x, parameters[i].type())));
  }
  return state;
}

GraphPtr AnyRegion(Scope& s, const Values& arguments) {
  Scope region(s, arguments);
  return Unwrap(region.Finish(s.dice.OneIn(5) ? Values(region.pool()) : NextState(region, 0)));
}

// Offers the results from `first` on to later steps, but for a few, which thus are dead.
Value KeepResults(Scope& s, const Values& results, size_t first) {
  RequireOk(s.status());
  for (size_t i = first; i + 1 < results.size(); ++i) {
    if (!s.dice.OneIn(3)) s.Keep(results[i]);
  }
  return results.back();
}

// The state starts with a counter and its limit. The last value may end the loop sooner.
GraphPtr AnyCondition(Scope& s, const Values& state, int64_t step) {
  Scope region(s, state);
  const Values& v = region.pool();
  const bool inclusive = s.dice.OneIn(4);
  const Direction direction = step > 0 ? (inclusive ? Direction::kLe : Direction::kLt)
                                       : (inclusive ? Direction::kGe : Direction::kGt);
  Value goes_on = region.Compare(direction, v[0], v[1]);
  if (s.dice.OneIn(5)) {
    const Value low_bits =
        region.Apply(Op::kAnd, {region.Fit(v.back(), I32()), region.SplatInt(I32(), 3)});
    goes_on = region.Apply(
        Op::kAnd, {goes_on, region.Compare(Direction::kNe, low_bits, region.SplatInt(I32(), 1))});
  }
  return Unwrap(region.Finish({goes_on}));
}

// The same loop with its state in another order, so that the counter need not come first.
Values ShuffledWhile(Scope& s, const Graph& condition, const Graph& body, const Values& state) {
  const Dims order = s.dice.Permutation(std::ssize(state));
  std::vector<TensorType> types;
  for (const int64_t i : order) types.push_back(state[i].type());
  const GraphPtr new_condition = MakeGraph(
      types, [&](Builder& b, const Values& v) { return b.Inline(condition, Restored(v, order)); });
  const GraphPtr new_body = MakeGraph(types, [&](Builder& b, const Values& v) {
    return Permuted(b.Inline(body, Restored(v, order)), order);
  });
  return Restored(s.While(new_condition, new_body, Permuted(state, order)), order);
}

}  // namespace

Value Loop(Scope& s, Value x) {
  const TensorType counter = {s.dice.OneIn(4) ? s.dice.OneOf({DType::kI8, DType::kI64})
                                              : DType::kI32};
  const int64_t start = s.dice.OneIn(3) ? s.dice.Between(-2, 5) : 0;
  const int64_t step = s.dice.OneIn(4) ? s.dice.OneOf({-1, 2, -3}) : 1;
  const int64_t trips = s.dice.Below(s.style.room <= 512 && s.depth == 0 ? 10 : 4);
  const Literal limit = Literal::SplatInt(counter, start + step * trips);
  Values state = AnyArguments(s, x);
  state.insert(state.begin(),
               {s.SplatInt(counter, start), s.dice.OneIn(3) ? s.Leaf(limit) : s.Constant(limit)});

  Scope body(s, state);
  Values next = NextState(body, 2);
  const Value count = body.Apply(Op::kAdd, {body.pool()[0], body.SplatInt(counter, step)});
  next.insert(next.begin(), {count, body.pool()[1]});
  const GraphPtr condition = AnyCondition(s, state, step);
  const GraphPtr trip = Unwrap(body.Finish(next));
  const Values results = s.dice.OneIn(2) ? ShuffledWhile(s, *condition, *trip, state)
                                         : s.While(condition, trip, state);
  return KeepResults(s, results, s.dice.OneIn(4) ? 0 : 2);
}

Value Branch(Scope& s, Value x) {
  Values operands = AnyArguments(s, x);
  const bool is_if = s.dice.OneIn(2);
  std::vector<GraphPtr> branches(is_if ? 2 : s.dice.Between(1, 3));
  for (GraphPtr& branch : branches) branch = AnyRegion(s, operands);
  const Value index = s.Indices(I32(), std::ssize(branches) - 1);
  operands.insert(operands.begin(),
                  is_if ? s.Compare(Direction::kGt, index, s.SplatInt(I32(), 0)) : index);
  return KeepResults(s, s.Add(is_if ? Op::kIf : Op::kCase, operands, {}, branches), 0);
}

// Calls one function once or twice, or else puts up a barrier.
Value Call(Scope& s, Value x) {
  const Values arguments = AnyArguments(s, x);
  if (s.dice.OneIn(2)) return KeepResults(s, s.Add(Op::kOptimizationBarrier, arguments), 0);
  const GraphPtr callee = AnyRegion(s, arguments);
  const Values results = s.Call(callee, arguments);
  return KeepResults(s, s.dice.OneIn(2) ? s.Call(callee, results) : results, 0);
}

}  // namespace jitc::random
