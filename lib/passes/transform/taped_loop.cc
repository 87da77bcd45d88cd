#include "passes/transform/taped_loop.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"

#include "passes/analysis/trip_count.h"
#include "passes/simplify/dead_code.h"
#include "passes/specialize/static_forms.h"

namespace jitc::transform {
namespace {

// An op that costs more is stored: see OpInfo::cost.
constexpr int kMaxRepeatedCost = 10;

double RoughSize(Value x) {
  constexpr double kUnknownSize = 1024;
  double size = 1;
  for (const int64_t length : x.dims()) size *= length == kUnknownDim ? kUnknownSize : length;
  return size;
}

bool IsCheap(const Node& node) {
  if (node.op == Op::kDynamicConv || node.op == Op::kDynamicReduceWindow ||
      node.op == Op::kDynamicTopK) {
    return false;
  }
  const OpInfo& info = node.info();
  return info.Has(kDataMovement) || info.Has(kDynamicShape) ||
         (info.Has(kElementwise) && info.cost <= kMaxRepeatedCost);
}

Term Counter(Builder& b, int64_t number) { return Quantity(number).Scalar(b); }

}  // namespace

TapedLoop::TapedLoop(Builder& b, const Node& loop, ValueSpan operands)
    : b_(b), loop_(loop), initial_(ToTerms(b, operands)) {}

// A lane carries a cotangent if its result gets one, or if a step gives it one.
void TapedLoop::BuildStep(const Dependences& dependences, std::vector<bool> carries) {
  const size_t count = initial_.size();
  for (bool has_grown = true; has_grown && b_.ok();) {
    has_grown = false;
    lanes_.clear();
    std::vector<TensorType> types = TypesOf(initial_);
    for (size_t i = 0; i < count; ++i) {
      if (!carries[i]) continue;
      lanes_.push_back(i);
      types.push_back(initial_[i].type());
    }
    step_ = Region(b_, types, [&](const Terms& p) {
      Builder& b = p[0].builder();
      ReverseSweep sweep(b, *loop_.regions[1], dependences);
      Terms results = ToTerms(b, sweep.Forward(ToValues(Part(p, 0, count)), carries));
      // A select after the loop may have masked them.
      Cotangents seeds = {Values(count), /*are_masked=*/true};
      for (size_t i = 0; i < lanes_.size(); ++i) seeds.values[lanes_[i]] = p[count + i];
      const Values found = sweep.Backward(seeds);
      for (const int64_t lane : lanes_) results.push_back(OrZeros(found[lane], p[lane]));
      for (size_t i = 0; i < count; ++i) {
        if (found[i] && !carries[i]) has_grown = carries[i] = true;
      }
      return results;
    });
  }
  if (!b_.ok()) return;
  absl::StatusOr<GraphPtr> live = RemoveDeadCode(step_);
  if (!live.ok()) b_.Fail(live.status());
  step_ = std::move(live).value_or(nullptr);
}

void TapedLoop::Classify() {
  facts_.assign(step_->value_count(), {});
  for (int i = 0; i < std::ssize(step_->parameters()); ++i) {
    Facts& parameter = facts(step_->parameters()[i]);
    parameter.is_late = i >= std::ssize(initial_);
    parameter.varies = parameter.is_late || !IsLoopInvariant(loop_, i);
  }
  const auto any = [&](ValueSpan values, bool Facts::* fact) {
    return absl::c_any_of(values, [&](Value x) { return facts(x).*fact; });
  };
  for (const Node& node : step_->nodes()) {
    if (node.op == Op::kParameter) continue;
    Facts own = {any(node.operands, &Facts::is_late), any(node.operands, &Facts::varies),
                 any(node.operands, &Facts::resizes)};
    if (node.op == Op::kGetDimensionSize) {
      own.varies = own.resizes;
    } else if (node.op == Op::kCompress) {
      own.resizes |= facts(node.operand(1)).varies;
    } else if (node.info().Has(kDynamicShape)) {
      own.resizes |= any(SizeOperands(node, node.operands), &Facts::varies);
    } else if (node.op == Op::kCall || node.op == Op::kCase || node.op == Op::kIf) {
      own.resizes |= own.varies;
    }
    for (int i = 0; i < node.result_count(); ++i) {
      facts(node.result(i)) = own;
      facts(node.result(i)).resizes &= !node.types[i].is_static();
    }
  }
}

bool TapedLoop::IsTapeOfVaryingLength(Value x) const {
  const Node* zeros = x.DefinedBy(Op::kDynamicBroadcastInDim);
  if (zeros == nullptr || zeros->operand(0).rank() > 0) return false;
  const Value shape = zeros->operand(1);
  return facts(shape.DefinedBy(Op::kConcatenate) ? shape.node->operand(0) : shape).varies;
}

void TapedLoop::ChooseTapes() {
  for (size_t i = initial_.size(); i < step_->results().size(); ++i) {
    facts(step_->results()[i]).is_needed = true;
  }
  for (const Node& node : llvm::reverse(step_->nodes())) {
    bool is_repeated = node.op == Op::kShapeAssertion && facts(node.operand(0)).is_late;
    for (int i = 0; i < node.result_count(); ++i) {
      Facts& own = facts(node.result(i));
      if (!own.is_needed) continue;
      if (node.op == Op::kWhile && own.resizes && IsTapeOfVaryingLength(node.operand(i))) {
        b_.Fail(WithLocation(
            Unimplemented("while has no reverse derivative if its number of steps changes within "
                          "an outer loop: give it one limit with bounded_while"),
            node.location));
      }
      const bool shrinks = absl::c_any_of(node.operands, [&](Value x) {
        return facts(x).varies && RoughSize(x) > RoughSize(node.result(i)) &&
               RoughSize(x) > kMaxRank;
      });
      if (own.varies && !own.is_late && !own.resizes && (shrinks || !IsCheap(node))) {
        own.tape = std::ssize(taped_);
        taped_.push_back(node.result(i));
      } else {
        // Such a size is taken from the first step.
        is_repeated |= node.op != Op::kGetDimensionSize || own.varies || own.is_late;
      }
    }
    for (const Value operand : node.operands) facts(operand).is_needed |= is_repeated;
  }
}

ValueMap TapedLoop::Early(Builder& b, const Terms& state, bool with_assertions) const {
  return CopyWhatFollows(b, *step_, ToValues(Part(state, 0, initial_.size())), with_assertions);
}

Values TapedLoop::Forward(const Activity& activity, std::vector<bool> wanted) {
  const size_t count = initial_.size();
  const std::optional<LoopBound> bound = FindLoopBound(b_, loop_, ToValues(initial_));
  if (!bound) {
    b_.Fail(Unimplemented(
        "while has no reverse derivative unless its steps can be counted before it starts: compare "
        "an integer counter with a limit, or use bounded_while"));
    return {};
  }
  bound_ = *bound;
  Dependences dependences;
  for (size_t i = 0; i < count; ++i) dependences.push_back(activity.Of({loop_.result(i)})[0]);
  BuildStep(dependences, std::move(wanted));
  if (!b_.ok()) return {};
  Classify();
  ChooseTapes();

  const ValueMap samples = Early(b_, initial_, /*with_assertions=*/false);
  Terms state = Joined(initial_, {Counter(b_, 0)});
  for (const Value x : taped_) {
    const Quantities shape = Joined({Larger(bound_.steps, 1)}, ShapeOf({b_, samples[x]}));
    state.push_back(Zeros(b_, x.dtype(), shape));
  }
  GraphPtr condition = Region(b_, TypesOf(state), [&](const Terms& p) {
    Builder& b = p[0].builder();
    return ToTerms(b, b.Inline(*loop_.regions[0], ToValues(Part(p, 0, count))));
  });
  GraphPtr body = Region(b_, TypesOf(state), [&](Terms p) {
    const ValueMap early = Early(p[0].builder(), p, /*with_assertions=*/true);
    for (size_t i = 0; i < count; ++i) p[i] = p[i].With(early[step_->results()[i]]);
    for (size_t i = 0; i < taped_.size(); ++i) {
      Term& tape = p[count + 1 + i];
      tape = WithRowAt(tape, p[count], tape.With(early[taped_[i]]));
    }
    p[count] = p[count] + 1;
    return p;
  });
  const Terms last =
      AddOp(b_, Op::kWhile, state, {}, {std::move(condition), std::move(body)}, state.size());
  steps_taken_ = bound_.is_exact ? bound_.steps.Scalar(b_) : last[count];
  tapes_ = Part(last, count + 1, taped_.size());
  if (bound_.needs_check) {
    b_.Add(Op::kShapeAssertion, {steps_taken_ <= bound_.steps.Scalar(b_)},
           {{Attr::kMessage, std::string("the counter of a differentiated loop wrapped around")}});
  }
  return ToValues(Part(last, 0, count));
}

Terms TapedLoop::StepBack(const Terms& initial, const Terms& tapes, Term index,
                          const Terms& cotangents) const {
  Builder& b = index.builder();
  const ValueMap first = Early(b, initial, /*with_assertions=*/false);
  ValueMap copies(*step_);
  for (size_t i = 0; i < cotangents.size(); ++i) {
    copies[step_->parameters()[initial.size() + i]] = cotangents[i];
  }
  for (const Node& node : step_->nodes()) {
    bool is_repeated = node.op == Op::kShapeAssertion && facts(node.operand(0)).is_late;
    for (int i = 0; i < node.result_count(); ++i) {
      const Facts& own = facts(node.result(i));
      is_repeated |= own.is_needed && own.tape < 0 && (own.varies || own.is_late);
    }
    if (is_repeated && node.op != Op::kParameter) {
      copies.SetResults(node, b.Clone(node, copies[node.operands]));
    }
    for (int i = 0; i < node.result_count(); ++i) {
      const Value x = node.result(i);
      if (facts(x).tape >= 0) copies[x] = RowAt(tapes[facts(x).tape], index);
      if (!facts(x).varies && !facts(x).is_late) copies[x] = first[x];
    }
  }
  return ToTerms(b, copies[ValueSpan(step_->results()).last(cotangents.size())]);
}

Values TapedLoop::Backward(const Cotangents& cotangents) {
  const size_t count = initial_.size();
  const Terms counting = {Counter(b_, 0), steps_taken_, bound_.steps.Scalar(b_)};
  Terms state = Joined(Joined(counting, initial_), tapes_);
  const size_t first_cotangent = state.size();
  for (const int64_t lane : lanes_) {
    state.push_back(ShapedLike(OrZeros(cotangents.values[lane], initial_[lane]), initial_[lane]));
  }
  // With the bound in its condition, this loop can be differentiated in turn.
  GraphPtr condition = Region(b_, TypesOf(state), [&](const Terms& p) {
    return Terms{bound_.is_exact ? p[0] < p[1] : (p[0] < p[2]) & (p[0] < p[1])};
  });
  GraphPtr body = Region(b_, TypesOf(state), [&](Terms p) {
    const Terms earlier = StepBack(Part(p, 3, count), Part(p, 3 + count, tapes_.size()),
                                   p[1] - 1 - p[0], Part(p, first_cotangent, lanes_.size()));
    absl::c_copy(earlier, p.begin() + first_cotangent);
    p[0] = p[0] + 1;
    return p;
  });
  const Terms last =
      AddOp(b_, Op::kWhile, state, {}, {std::move(condition), std::move(body)}, state.size());
  Values results(count);
  for (size_t i = 0; i < lanes_.size(); ++i) results[lanes_[i]] = last[first_cotangent + i];
  return results;
}

}  // namespace jitc::transform
