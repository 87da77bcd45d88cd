// An op that has no batched form runs once for each member.
#include <functional>
#include <utility>

#include "absl/algorithm/container.h"

#include "passes/transform/batch_rules.h"

namespace jitc::transform {

Terms ApplyToEachMember(const BatchSite& s) {
  const size_t count = s.x.size();
  const size_t result_count = s.node.result_count();
  const bool is_static = absl::c_all_of(s.node.types, std::mem_fn(&TensorType::is_static));
  if (!is_static && s.HasBatchedSizes() && s.node.op != Op::kRealDynamicSlice) {
    s.b.Fail(Unimplemented(
        "{} cannot be mapped: its size would differ between the members of the batch. If that is "
        "the length of a differentiated loop, give it one limit with bounded_while",
        Name(s.node.op)));
    return Terms(result_count, {s.b, {}});
  }
  const auto on_member = [&](const Terms& all, Term index) {
    Terms operands = Part(all, 0, count);
    for (size_t i = 0; i < count; ++i) {
      if (s.is_batched[i]) operands[i] = RowAt(operands[i], index);
    }
    return ToTerms(index.builder(), index.builder().Clone(s.node, ToValues(operands)));
  };
  const Term zero = Quantity(0).Scalar(s.b);
  // A spare member lets the body be compiled for an empty batch.
  const Quantity spare = s.size.is_known() && !s.size.Is(0) ? 0 : 1;
  Terms state = s.x;
  for (size_t i = 0; i < count; ++i) {
    if (s.is_batched[i]) state[i] = PadAlong(state[i], 0, 0, spare);
  }
  for (const Term sample : on_member(state, zero)) {
    state.push_back(Zeros(s.b, sample.dtype(), Joined({s.size + spare}, ShapeOf(sample))));
  }
  state = Joined(state, {s.size.Scalar(s.b), zero});
  GraphPtr condition =
      Region(s.b, TypesOf(state), [](const Terms& p) { return Terms{p.back() < p[p.size() - 2]}; });
  GraphPtr body = Region(s.b, TypesOf(state), [&](Terms p) {
    const Terms rows = on_member(p, p.back());
    for (size_t i = 0; i < result_count; ++i)
      p[count + i] = WithRowAt(p[count + i], p.back(), rows[i]);
    p.back() = p.back() + 1;
    return p;
  });
  Terms results =
      Part(AddOp(s.b, Op::kWhile, state, {}, {std::move(condition), std::move(body)}, state.size()),
           count, result_count);
  for (Term& result : results) result = PadAlong(result, 0, 0, 0 - spare);
  return results;
}

}  // namespace jitc::transform
