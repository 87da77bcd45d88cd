// A while loop in reverse mode. Going forward it records on tapes, with a row for each step, what
// the way back needs and cannot cheaply compute again.
#pragma once

#include <vector>

#include "passes/transform/differentiate.h"
#include "passes/transform/loop_bound.h"

namespace jitc::transform {

class TapedLoop {
 public:
  TapedLoop(Builder& b, const Node& loop, ValueSpan operands);

  // Adds the loop. `activity` is that of its graph, and `wanted` says which results will get a
  // cotangent.
  Values Forward(const Activity& activity, std::vector<bool> wanted);
  // The cotangents of its operands.
  Values Backward(const Cotangents& cotangents);

 private:
  // What is known of a value of `step_`.
  struct Facts {
    bool is_late = false;  // It depends on a cotangent.
    bool varies = false;   // From one step to the next.
    bool resizes = false;  // Its shape does.
    bool is_needed = false;
    int tape = -1;
  };

  void BuildStep(const Dependences& dependences, std::vector<bool> carries);
  void Classify();
  bool IsTapeOfVaryingLength(Value x) const;
  void ChooseTapes();
  // The values of `step_` that need no cotangent.
  ValueMap Early(Builder& b, const Terms& state, bool with_assertions) const;
  Terms StepBack(const Terms& initial, const Terms& tapes, Term index,
                 const Terms& cotangents) const;

  Facts& facts(Value x) { return facts_[x.id()]; }
  const Facts& facts(Value x) const { return facts_[x.id()]; }

  Builder& b_;
  const Node& loop_;
  const Terms initial_;
  Dims lanes_;  // Those that carry a cotangent.
  // From a state and the cotangents of the next, that next state and the first one's cotangents.
  GraphPtr step_;
  std::vector<Facts> facts_;
  Values taped_;
  LoopBound bound_;
  Terms tapes_;
  Term steps_taken_;
};

}  // namespace jitc::transform
