// Limits on how much code one CPU function gets, which decides how long it takes to compile.

#include <vector>

#include "codegen/cpu/loop/schedule.h"
#include "codegen/cpu/native_loops.h"
#include "codegen/cpu/policy.h"
#include "passes/pipeline.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

struct Lowered {
  cpu::Target target;
  Signature signature;
  Program program;
};

// For a graph whose results have the types of its parameters.
Lowered LowerForAvx2(const std::vector<TensorType>& types, const GraphPtr& graph) {
  const std::vector<int64_t> alignments(types.size(), 4);
  const Signature signature{types, types, alignments, alignments};
  const cpu::Target target = Unwrap(cpu::FindTarget("x86-64-v3"));
  return {target, signature, Unwrap(cpu::LowerFor(target, Unwrap(Optimize(graph)), signature))};
}

size_t CountNativeLoops(int carried_arrays) {
  std::vector<TensorType> types(carried_arrays, I32({4}));
  types.push_back(I32());
  const GraphPtr condition = MakeGraph(types, [](Builder& b, const Values& state) {
    return Values{b.Compare(Direction::kGt, state.back(), b.SplatInt(I32(), 0))};
  });
  const GraphPtr body = MakeGraph(types, [](Builder& b, const Values& state) {
    Values next;
    for (const Value x : state) next.push_back(b.Apply(Op::kAdd, {x, x}));
    return next;
  });
  const GraphPtr graph =
      MakeGraph(types, [&](Builder& b, const Values& x) { return b.While(condition, body, x); });
  Lowered lowered = LowerForAvx2(types, graph);
  return cpu::ExtractNativeLoops(lowered.program, lowered.signature).size();
}

TEST_CASE("a loop is compiled whole unless it carries hundreds of arrays", "[size]") {
  CHECK(CountNativeLoops(20) == 1);
  CHECK(CountNativeLoops(600) == 0);
}

TEST_CASE("many short dimensions are not all unrolled", "[size]") {
  const TensorType type = F32(Dims(10, 3));
  const GraphPtr graph = MakeGraph({type}, [](Builder& b, const Values& x) {
    return Values{b.Pad(x[0], b.Splat(F32(), 7), Dims(10, 1), Dims(10, -1))};
  });
  Lowered lowered = LowerForAvx2({type}, graph);
  Kernel& kernel = lowered.program.kernels.at(0);
  cpu::ScheduleLoop(kernel, lowered.target);
  CHECK(std::get<Loop>(kernel.form).sweeps.at(0).stores.size() < 200);
}

}  // namespace
}  // namespace jitc
