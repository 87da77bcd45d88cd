#include "compiler/reference_device.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "compiler/source.h"
#include "graph/custom_call.h"
#include "reference/interpreter.h"
#include "runtime/host_device.h"

namespace jitc {
namespace {

class InterpretedProgram final : public LoadedProgram {
 public:
  InterpretedProgram(const Graph& graph, BoundCalls calls)
      : graph_(graph), calls_(std::move(calls)) {}

  absl::Status Run(const Arguments& given, LaunchState& state) const override {
    std::vector<Literal> arguments;
    for (const Value parameter : graph_.parameters()) {
      arguments.push_back(Literal::Copy(parameter.type(), given.inputs[arguments.size()]));
    }
    const InterpreterHooks hooks = {
        .custom_call = std::bind_front(&InterpretedProgram::Call, this, std::cref(state)),
        .before_iteration = [&] {
          return state.cancel_flag() ? LaunchCancelled() : absl::OkStatus();
        }};
    JITC_ASSIGN_OR_RETURN(const std::vector<Literal> values, Interpret(graph_, arguments, hooks));
    for (size_t i = 0; i < values.size(); ++i) {
      if (given.output_sizes[i] > 0)
        values[i].blob()->RepeatInto(given.outputs[i], given.output_sizes[i]);
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::vector<Literal>> Call(const LaunchState& state, const Node& node,
                                            absl::Span<const Literal> operands) const {
    const CallSite site = CallSiteOf(node);
    std::vector<std::vector<std::byte>> memory;
    std::vector<void*> arrays;
    const auto add = [&](const TensorType& type) {
      return arrays.emplace_back(memory.emplace_back(std::max<size_t>(type.byte_size(), 1)).data());
    };
    for (const Literal& operand : operands) operand.CopyTo(add(operand.type()));
    for (const TensorType& type : node.types) add(type);
    JITC_RETURN_IF_ERROR(calls_.Call({site, arrays.data(), state}));
    std::vector<Literal> results;
    for (const TensorType& type : node.types) {
      results.push_back(Literal::Copy(type, arrays[operands.size() + results.size()]));
    }
    return results;
  }

  const Graph& graph_;
  const BoundCalls calls_;
};

class ReferenceDevice final : public HostDevice {
 public:
  explicit ReferenceDevice(const DeviceEnvironment& environment)
      : HostDevice("reference", "the reference interpreter", environment.allocator),
        custom_calls_(environment.custom_calls) {}

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) override {
    BoundCalls calls(*custom_calls_, DeviceKind::kCpu);
    JITC_RETURN_IF_ERROR(BindCallsOf(*artifact.source->specialized, calls));
    return std::make_unique<InterpretedProgram>(*artifact.source->specialized, std::move(calls));
  }

 private:
  std::shared_ptr<const CustomCallRegistry> custom_calls_;
};

}  // namespace

std::shared_ptr<Device> MakeReferenceDevice(const DeviceEnvironment& environment) {
  return std::make_shared<ReferenceDevice>(environment);
}

}  // namespace jitc
