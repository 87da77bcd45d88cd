#include "compiler/function/function.h"

#include <memory>
#include <utility>
#include <vector>

#include "capi/constants.h"
#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

struct jitc_function {
  std::unique_ptr<Function> function;
  // What every call must agree with.
  std::vector<std::pair<jitc_dtype, size_t>> dtypes_and_ranks;
  size_t dim_count = 0;
  size_t result_dim_count = 0;
};

namespace {

[[gnu::cold]] absl::Status InputError(const jitc_function& function, size_t index, jitc_dtype dtype,
                                      size_t rank) {
  JITC_ASSIGN_OR_RETURN(const DType element, ToDType(dtype));
  return InvalidArgument("{}, but was given an array of {} with rank {}",
                         DescribeParameter(function.function->graph(), index), Name(element), rank);
}

absl::Status CheckInputCount(const jitc_function& function, size_t count) {
  if (count == function.dtypes_and_ranks.size()) return absl::OkStatus();
  return InvalidArgument("the function takes {} inputs, but was given {}",
                         function.dtypes_and_ranks.size(), count);
}

absl::Status CheckOutput(const jitc_view& output, size_t index, Value result) {
  if (output.dtype == 0) return InvalidArgument("the view of output {} has no dtype", index);
  JITC_ASSIGN_OR_RETURN(const DType dtype, ToDType(output.dtype));
  if (dtype == result.dtype() && output.rank == result.rank()) return absl::OkStatus();
  return InvalidArgument("result {} is {}, but was given an array of {} with rank {}", index,
                         ToString(result.type()), Name(dtype), output.rank);
}

View ToView(const jitc_view& view) {
  return {view.data,
          {view.dims, view.dims != nullptr ? view.rank : 0},
          view.strides,
          view.memory,
          view.size};
}

absl::Status CheckInputs(const jitc_function* function, const jitc_dtype* dtypes,
                         const size_t* ranks, const int64_t* dims, size_t count) {
  JITC_REQUIRE(function);
  JITC_RETURN_IF_ERROR(CheckInputCount(*function, count));
  if (count > 0) {
    JITC_REQUIRE(dtypes);
    JITC_REQUIRE(ranks);
  }
  for (size_t i = 0; i < count; ++i) {
    if (function->dtypes_and_ranks[i] != std::pair(dtypes[i], ranks[i])) {
      return InputError(*function, i, dtypes[i], ranks[i]);
    }
  }
  if (function->dim_count > 0) JITC_REQUIRE(dims);
  return absl::OkStatus();
}

}  // namespace

jitc_error* jitc_function_create(const jitc_graph* graph, const jitc_device* device,
                                 const jitc_options* options, jitc_function** out_function) {
  return Create(out_function, [&]() -> absl::StatusOr<jitc_function*> {
    JITC_REQUIRE(device);
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    auto handle = std::make_unique<jitc_function>();
    JITC_ASSIGN_OR_RETURN(
        handle->function,
        Function::Create(device->context, source, device->device, OptionsFor(*graph, options)));
    for (const Value parameter : source->parameters()) {
      handle->dtypes_and_ranks.emplace_back(FromDType(parameter.dtype()), parameter.rank());
      handle->dim_count += parameter.rank();
    }
    for (const Value result : source->results()) handle->result_dim_count += result.rank();
    return handle.release();
  });
}

void jitc_function_release(jitc_function* function) { delete function; }

jitc_error* jitc_function_call(const jitc_function* function, jitc_launch_state* state,
                               const void* const* inputs, const size_t* input_sizes,
                               const jitc_dtype* dtypes, const size_t* ranks, const int64_t* dims,
                               size_t input_count, void* const* outputs, const size_t* output_sizes,
                               size_t output_count) {
  return Guard([&] {
    JITC_RETURN_IF_ERROR(CheckInputs(function, dtypes, ranks, dims, input_count));
    const Arguments arguments = {inputs,  input_sizes,  input_count,
                                 outputs, output_sizes, output_count};
    JITC_RETURN_IF_ERROR(CheckLaunch(arguments, state, function->function->device()));
    return function->function->Call({dims, function->dim_count}, arguments,
                                    state ? &state->state : nullptr);
  });
}

jitc_error* jitc_function_run(const jitc_function* function, jitc_launch_state* state,
                              const jitc_view* inputs, size_t input_count, const jitc_view* outputs,
                              size_t output_count, jitc_result_allocator allocate, void* user_data,
                              int64_t* result_dims, size_t result_dim_count) {
  return Guard([&]() -> absl::Status {
    JITC_REQUIRE(function);
    JITC_RETURN_IF_ERROR(CheckInputCount(*function, input_count));
    if (input_count > 0) JITC_REQUIRE(inputs);
    JITC_RETURN_IF_ERROR(CheckLaunch({}, state, function->function->device()));
    const Values& results = function->function->graph().results();
    absl::InlinedVector<View, 16> views;
    for (const jitc_view& input : absl::MakeSpan(inputs, input_count)) {
      if (function->dtypes_and_ranks[views.size()] != std::pair(input.dtype, input.rank)) {
        return InputError(*function, views.size(), input.dtype, input.rank);
      }
      if (input.rank > 0) JITC_REQUIRE(input.dims);
      views.push_back(ToView(input));
    }
    for (size_t i = 0; i < (outputs != nullptr ? output_count : results.size()); ++i) {
      const bool is_given = outputs != nullptr && outputs[i].data != nullptr;
      if (is_given && i < results.size())
        JITC_RETURN_IF_ERROR(CheckOutput(outputs[i], i, results[i]));
      views.push_back(is_given ? ToView(outputs[i]) : View());
    }
    const auto from_host = [&](size_t result, DimSpan dims, size_t size) -> absl::StatusOr<void*> {
      if (allocate != nullptr) return allocate(user_data, result, dims.data(), dims.size(), size);
      if (size == 0) return nullptr;
      return InvalidArgument("output {} is a null pointer, and there is no allocator", result);
    };
    Dims unwanted(result_dims == nullptr ? function->result_dim_count : 0);
    return function->function->Run(absl::MakeSpan(views).first(input_count),
                                   absl::MakeSpan(views).subspan(input_count), from_host,
                                   result_dims != nullptr
                                       ? absl::MakeSpan(result_dims, result_dim_count)
                                       : absl::MakeSpan(unwanted),
                                   state ? &state->state : nullptr);
  });
}

jitc_error* jitc_function_result_dims(const jitc_function* function, const void* const* inputs,
                                      const size_t* input_sizes, const jitc_dtype* dtypes,
                                      const size_t* ranks, const int64_t* dims, size_t input_count,
                                      int64_t* result_dims, size_t result_dim_count) {
  return Guard([&] {
    JITC_RETURN_IF_ERROR(CheckInputs(function, dtypes, ranks, dims, input_count));
    if (result_dim_count > 0) JITC_REQUIRE(result_dims);
    return function->function->ResultDims({{dims, function->dim_count}, inputs, input_sizes},
                                          /*gives_bounds=*/false, {result_dims, result_dim_count});
  });
}

jitc_error* jitc_function_result_bounds(const jitc_function* function, const void* const* inputs,
                                        const size_t* input_sizes, const jitc_dtype* dtypes,
                                        const size_t* ranks, const int64_t* dims,
                                        size_t input_count, int64_t* result_dims,
                                        size_t result_dim_count) {
  return Guard([&] {
    JITC_RETURN_IF_ERROR(CheckInputs(function, dtypes, ranks, dims, input_count));
    if (result_dim_count > 0) JITC_REQUIRE(result_dims);
    return function->function->ResultDims({{dims, function->dim_count}, inputs, input_sizes},
                                          /*gives_bounds=*/true, {result_dims, result_dim_count});
  });
}

jitc_error* jitc_function_specialize(const jitc_function* function, const void* const* inputs,
                                     const size_t* input_sizes, const jitc_dtype* dtypes,
                                     const size_t* ranks, const int64_t* dims, size_t input_count,
                                     jitc_executable** out_executable) {
  return Create(out_executable, [&]() -> absl::StatusOr<jitc_executable*> {
    JITC_RETURN_IF_ERROR(CheckInputs(function, dtypes, ranks, dims, input_count));
    JITC_ASSIGN_OR_RETURN(
        std::shared_ptr<const Executable> loaded,
        function->function->Specialize({{dims, function->dim_count}, inputs, input_sizes}));
    return new jitc_executable{loaded->artifact(), std::move(loaded)};
  });
}
