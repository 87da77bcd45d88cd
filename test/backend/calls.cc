#include "test/backend/calls.h"

#include "passes/specialize/specialize.h"
#include "test/backend/devices.h"

namespace jitc {

void CheckCalls(const GraphPtr& graph, const Literals& inputs, const Literals& expected,
                Tolerance tolerance, const std::vector<Dims>& strides) {
  for (const TestTarget& target : TestDevices()) {
    for (const auto& [name, device] : target.devices) {
      CAPTURE(name);
      const auto function = Unwrap(Function::Create(TestContext(), graph, device, {}));
      CHECK_THAT(Run(*function, inputs, Placement::kAtPageEnd, strides),
                 AllClose(expected, tolerance));
    }
  }
}

void CheckRefused(const GraphPtr& graph, const Literals& inputs, const std::string& cause) {
  for (const TestTarget& target : TestDevices()) {
    const auto& [name, device] = target.devices.front();
    CAPTURE(name);
    const auto function = Unwrap(Function::Create(TestContext(), graph, device, {}));
    CHECK_THROWS_WITH(Run(*function, inputs, Placement::kAtPageEnd, {}), Catch::Contains(cause));
  }
}

Literals Exact(const GraphPtr& graph, const Literals& inputs) {
  std::vector<TensorType> types;
  for (const Literal& input : inputs) types.push_back(input.type());
  return Unwrap(Interpret(*Unwrap(Specialize(graph, types)).graph, inputs));
}

}  // namespace jitc
