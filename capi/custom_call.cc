#include "graph/custom_call.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "capi/editor.h"
#include "capi/error.h"
#include "runtime/custom_calls.h"

using namespace jitc;
using namespace jitc::capi;

struct jitc_call : CallFrame {};

namespace {

absl::StatusOr<DeviceKind> ToPlatform(std::string_view kind) {
  if (kind == "cpu") return DeviceKind::kCpu;
  if (kind == "cuda") return DeviceKind::kCuda;
  return InvalidArgument("a custom call is registered for cpu or cuda, not '{}'", kind);
}

}  // namespace

jitc_error* jitc_context_register_custom_call(const jitc_context* context, const char* name,
                                              const char* kind, jitc_custom_call_callback callback,
                                              void* user_data, jitc_release_callback release) {
  return Guard([&]() -> absl::Status {
    const std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(context);
    JITC_REQUIRE(name);
    JITC_REQUIRE(kind);
    JITC_REQUIRE(callback);
    JITC_ASSIGN_OR_RETURN(const DeviceKind platform, ToPlatform(kind));
    return context->context.custom_calls().Add(name, platform, [=](const CallFrame& frame) {
      const jitc_call call = {frame};
      return TakeStatus(callback(owned.get(), &call));
    });
  });
}

void jitc_op_custom_call(jitc_graph* graph, const char* name, jitc_value* const* operands,
                         size_t operand_count, const void* config, size_t config_size,
                         const jitc_dtype* result_dtypes, const size_t* result_ranks,
                         const int64_t* result_dims, jitc_value** out_results,
                         size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    if (!e.Require(name, 1, "`name`") || !e.Require(config, config_size, "`config`") ||
        !e.Require(result_dtypes, result_count, "`result_dtypes`") ||
        !e.Require(result_ranks, result_count, "`result_ranks`")) {
      return Values();
    }
    std::vector<TensorType> types;
    for (size_t i = 0; i < result_count && e.ok(); ++i) {
      types.push_back(e.Type(result_dtypes[i], result_dims, result_ranks[i]));
      result_dims += types.back().rank();
    }
    const std::string_view bytes(static_cast<const char*>(config), config_size);
    return e.Add(Op::kCustomCall, e.Operands(operands, operand_count),
                 {{Attr::kTarget, std::string(name)},
                  {Attr::kConfig, std::string(bytes)},
                  ResultTypesAttribute(types)});
  });
}

size_t jitc_call_input_count(const jitc_call* call) { return call ? call->site.inputs.size() : 0; }

const jitc_type* jitc_call_input_type(const jitc_call* call, size_t index) {
  return call ? TypeAt(call->site.inputs, index) : nullptr;
}

const void* jitc_call_input(const jitc_call* call, size_t index) {
  return index < jitc_call_input_count(call) ? call->arrays[index] : nullptr;
}

size_t jitc_call_output_count(const jitc_call* call) {
  return call ? call->site.outputs.size() : 0;
}

const jitc_type* jitc_call_output_type(const jitc_call* call, size_t index) {
  return call ? TypeAt(call->site.outputs, index) : nullptr;
}

void* jitc_call_output(const jitc_call* call, size_t index) {
  if (index >= jitc_call_output_count(call)) return nullptr;
  return call->arrays[call->site.inputs.size() + index];
}

const char* jitc_call_config(const jitc_call* call) {
  return call ? call->site.config.c_str() : nullptr;
}

size_t jitc_call_config_size(const jitc_call* call) { return call ? call->site.config.size() : 0; }

void* jitc_call_stream(const jitc_call* call) { return call ? call->stream : nullptr; }
