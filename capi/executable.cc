#include <memory>
#include <utility>
#include <vector>

#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

absl::Status capi::CheckLaunch(const Arguments& arguments, const jitc_launch_state* state,
                               const Device& device) {
  const auto& [inputs, input_sizes, input_count, outputs, output_sizes, output_count, scalars,
               are_apart] = arguments;
  if (input_count > 0) {
    JITC_REQUIRE(inputs);
    JITC_REQUIRE(input_sizes);
  }
  if (output_count > 0) {
    JITC_REQUIRE(outputs);
    JITC_REQUIRE(output_sizes);
  }
  if (state != nullptr && state->device.get() != &device) {
    return InvalidArgument("the launch state belongs to another device handle");
  }
  return absl::OkStatus();
}

absl::Status capi::CheckLaunch(const jitc_executable* executable, const jitc_launch_state* state,
                               const Arguments& arguments) {
  JITC_REQUIRE(executable);
  if (executable->loaded == nullptr) {
    return InvalidArgument("the executable was compiled without a device, so it cannot launch");
  }
  return CheckLaunch(arguments, state, executable->loaded->device());
}

jitc_error* jitc_graph_compile(const jitc_graph* graph, const jitc_device* device,
                               const jitc_options* options, jitc_executable** out_executable) {
  return Create(out_executable, [&]() -> absl::StatusOr<jitc_executable*> {
    JITC_REQUIRE(device);
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    JITC_ASSIGN_OR_RETURN(
        std::unique_ptr<Executable> loaded,
        device->context.CompileAndLoad(source, device->device, OptionsFor(*graph, options)));
    return new jitc_executable{loaded->artifact(), std::move(loaded)};
  });
}

jitc_error* jitc_graph_compile_for_target(const jitc_graph* graph, const jitc_context* context,
                                          const char* target, const jitc_options* options,
                                          jitc_executable** out_executable) {
  return Create(out_executable, [&]() -> absl::StatusOr<jitc_executable*> {
    JITC_REQUIRE(context);
    JITC_REQUIRE(target);
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    JITC_ASSIGN_OR_RETURN(std::shared_ptr<const Artifact> artifact,
                          context->context.Compile(source, target, OptionsFor(*graph, options)));
    return new jitc_executable{std::move(artifact)};
  });
}

void jitc_executable_release(jitc_executable* executable) { delete executable; }

jitc_error* jitc_executable_launch(const jitc_executable* executable, jitc_launch_state* state,
                                   const void* const* inputs, const size_t* input_sizes,
                                   size_t input_count, void* const* outputs,
                                   const size_t* output_sizes, size_t output_count) {
  return Guard([&] {
    const Arguments arguments = {inputs,  input_sizes,  input_count,
                                 outputs, output_sizes, output_count};
    JITC_RETURN_IF_ERROR(CheckLaunch(executable, state, arguments));
    const Executable& loaded = *executable->loaded;
    return state ? loaded.Launch(arguments, state->state) : loaded.Launch(arguments);
  });
}

size_t jitc_executable_parameter_count(const jitc_executable* executable) {
  return executable ? executable->artifact->signature.parameters.size() : 0;
}

const jitc_type* jitc_executable_parameter_type(const jitc_executable* executable, size_t index) {
  return executable ? TypeAt(executable->artifact->signature.parameters, index) : nullptr;
}

size_t jitc_executable_result_count(const jitc_executable* executable) {
  return executable ? executable->artifact->signature.results.size() : 0;
}

const jitc_type* jitc_executable_result_type(const jitc_executable* executable, size_t index) {
  return executable ? TypeAt(executable->artifact->signature.results, index) : nullptr;
}

int64_t jitc_executable_donor(const jitc_executable* executable, size_t result) {
  if (executable == nullptr) return -1;
  for (const Donation& donation : executable->artifact->signature.donations) {
    if (donation.result == result) return donation.parameter;
  }
  return -1;
}

const char* jitc_executable_target(const jitc_executable* executable) {
  return executable ? executable->artifact->target.c_str() : nullptr;
}

size_t jitc_executable_kernel_count(const jitc_executable* executable) {
  return executable ? executable->artifact->kernels.size() : 0;
}

size_t jitc_executable_workspace_size(const jitc_executable* executable) {
  if (executable == nullptr) return 0;
  return executable->loaded ? executable->loaded->workspace_size()
                            : executable->artifact->workspace_size;
}

const char* jitc_executable_embedded_ir(const jitc_executable* executable) {
  if (executable == nullptr || executable->artifact->llvm_ir.empty()) return nullptr;
  return executable->artifact->llvm_ir.c_str();
}

jitc_error* jitc_launch_state_create(const jitc_device* device, jitc_launch_state** out_state) {
  return Create(out_state, [&]() -> absl::StatusOr<jitc_launch_state*> {
    JITC_REQUIRE(device);
    return new jitc_launch_state{device->device};
  });
}

void jitc_launch_state_release(jitc_launch_state* state) { delete state; }

jitc_error* jitc_launch_state_set_stream(jitc_launch_state* state, const jitc_stream* stream) {
  return Guard([&] {
    JITC_REQUIRE(state);
    JITC_RETURN_IF_ERROR(CheckSameDevice(stream, *state->device));
    state->state.set_stream(stream ? stream->stream : nullptr);
    return absl::OkStatus();
  });
}

jitc_error* jitc_launch_state_set_cancelled(jitc_launch_state* state, bool cancelled) {
  return Guard([&] {
    JITC_REQUIRE(state);
    state->state.set_cancelled(cancelled);
    return absl::OkStatus();
  });
}
