// Factorisations that give each matrix a lane.
#include "passes/specialize/specialize.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"
#include "test/support/factorizations.h"

namespace jitc {
namespace {

TEST_CASE("factorisations of small matrices", "[numeric]") {
  const auto [op, type] = GENERATE(table<Op, TensorType>({
      {Op::kLu, F32({19, 4, 4})},
      {Op::kLu, C128({17, 5, 7})},
      {Op::kQr, F64({9, 3, 2})},
      {Op::kQr, F32({16, 9, 7})},
      {Op::kEigh, F64({19, 3, 3})},
      {Op::kEigh, C64({2, 4, 4})},
      {Op::kSvd, F32({19, 2, 3})},
      {Op::kSvd, F64({16, 7, 5})},
  }));
  CAPTURE(Name(op), ToString(type));
  Trial t;
  t.Expect(Factorized(t, op, t.Random(type)),
           {.absolute = RealType(type.dtype) == DType::kF32 ? 2e-5 : 1e-13});
  t.Check();
}

TEST_CASE("a batch of matrices may have any size", "[sizes]") {
  const GraphPtr graph = MakeGraph({F32({kUnknownDim, 2, 2})}, [](Builder& b, const Values& x) {
    Values results;
    for (const Op op : {Op::kLu, Op::kQr, Op::kEigh}) {
      for (const Value result : Factorized(b, op, x[0])) results.push_back(result);
    }
    return results;
  });
  const std::vector<Literal> inputs = {RandomLiteral(F32({37, 2, 2}), 1)};
  const std::vector<Literal> expected =
      Unwrap(Interpret(*Unwrap(Specialize(graph, {inputs[0].type()})).graph, inputs));
  for (const TestTarget& target : TestDevices()) {
    const auto function =
        Unwrap(Function::Create(TestContext(), graph, target.devices.front().device, {}));
    CHECK_THAT(Run(*function, inputs, Placement::kAtPageEnd),
               AllClose(expected, {.absolute = 1e-5}));
  }
}

}  // namespace
}  // namespace jitc
