#include "compiler/function/function.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "llvm/ADT/SmallVector.h"

#include "compiler/function/general_call.h"
#include "compiler/large_stack.h"
#include "passes/specialize/stages.h"
#include "support/status.h"

namespace jitc {
namespace {

size_t DimCount(ValueSpan arrays) {
  size_t count = 0;
  for (const Value array : arrays) count += array.rank();
  return count;
}

absl::Status CheckRoom(const Graph& graph, size_t room) {
  if (room == DimCount(graph.results())) return absl::OkStatus();
  return InvalidArgument("the results have {} dimensions in all, but room was given for {}",
                         DimCount(graph.results()), room);
}

[[gnu::cold]] absl::Status SizeFromData() {
  return InvalidArgument(
      "the size of a result depends on data, so the call needs jitc_function_run");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Function>> Function::Create(const Context& context,
                                                           const GraphPtr& graph,
                                                           const std::shared_ptr<Device>& device,
                                                           const CompileOptions& options) {
  JITC_RETURN_IF_ERROR(CheckStaticIndices(*graph, options));
  JITC_RETURN_IF_ERROR(CheckDimIndices(*graph, options));
  std::unique_ptr<Function> function(new Function(context, graph, device, options));
  if (!MayNeedStages(*graph)) return function;
  std::vector<bool> is_static(graph->parameters().size());
  for (const auto& [index, value] : options.static_values) is_static[index] = true;
  JITC_ASSIGN_OR_RETURN(const Stages stages,
                        ComputeOnLargeStack([&] { return SplitIntoStages(*graph, is_static); }));
  if (stages.first == nullptr) return function;
  CompileOptions early = options;
  early.donations.clear();
  early.result_alignments.clear();
  // What passes between the stages is aligned as a device's memory is, and no more.
  CompileOptions late = options;
  for (size_t i = 0; i < stages.first->results().size(); ++i)
    early.result_alignments[i] = kBufferAlignment;
  for (size_t i = graph->parameters().size(); i < stages.second->parameters().size(); ++i) {
    late.parameter_alignments[i] = kBufferAlignment;
  }
  JITC_ASSIGN_OR_RETURN(function->first_stage_, Create(context, stages.first, device, early));
  JITC_ASSIGN_OR_RETURN(function->second_stage_, Create(context, stages.second, device, late));
  return function;
}

absl::Status Function::Call(DimSpan dims, Arguments arguments, LaunchState* state) const {
  if (first_stage_ != nullptr) [[unlikely]] {
    return CallInStages(dims, arguments, state);
  }
  const CallInputs inputs = {dims, arguments.inputs, arguments.input_sizes};
  llvm::SmallVector<size_t, 256> sizes;
  if (const auto& static_values = variants_.options().static_values; !static_values.empty()) {
    sizes.assign(inputs.sizes, inputs.sizes + arguments.input_count);
    for (const auto& [index, value] : static_values) sizes[index] = 0;
    arguments.input_sizes = sizes.data();
  }
  return variants_.WithExecutable(
      inputs, [&] { return LongArraysAreAligned(arguments); },
      [&](const Executable& executable, const int64_t* scalars) {
        if (!executable.artifact()->signature.shapes.decided_dims.empty()) return SizeFromData();
        arguments.scalars = scalars;
        return Launch(executable, arguments, state);
      });
}

absl::Status Function::CallInStages(DimSpan dims, const Arguments& arguments,
                                    LaunchState* state) const {
  const Values& results = graph().results();
  if (!absl::c_all_of(results, [](Value result) { return result.type().is_static(); }))
    return SizeFromData();
  std::vector<View> inputs, outputs;
  for (const Value parameter : graph().parameters()) {
    const size_t i = inputs.size();
    inputs.push_back({.data = const_cast<void*>(arguments.inputs[i]),
                      .dims = dims.first(parameter.rank()),
                      .size = arguments.input_sizes[i]});
    dims.remove_prefix(parameter.rank());
  }
  for (size_t i = 0; i < arguments.output_count; ++i) {
    outputs.push_back({.data = arguments.outputs[i], .size = arguments.output_sizes[i]});
  }
  Dims result_dims(DimCount(results));
  const auto no_memory = [](size_t, DimSpan, size_t) -> absl::StatusOr<void*> { return nullptr; };
  return Run(inputs, outputs, no_memory, absl::MakeSpan(result_dims), state);
}

absl::Status Function::Run(absl::Span<const View> inputs, absl::Span<const View> outputs,
                           ResultAllocator allocate, absl::Span<int64_t> result_dims,
                           LaunchState* state) const {
  if (outputs.size() != graph().results().size()) {
    return InvalidArgument("the function has {} results, but was given {} outputs",
                           graph().results().size(), outputs.size());
  }
  JITC_RETURN_IF_ERROR(CheckRoom(graph(), result_dims.size()));
  if (first_stage_ != nullptr) return RunInStages(inputs, outputs, allocate, result_dims, state);
  return CallWithViews(variants_, inputs, outputs, allocate, result_dims, state);
}

absl::Status Function::RunInStages(absl::Span<const View> inputs, absl::Span<const View> outputs,
                                   ResultAllocator allocate, absl::Span<int64_t> result_dims,
                                   LaunchState* state) const {
  const Values& passed = first_stage_->graph().results();
  DeviceMemory memory(device());
  std::vector<View> made(passed.size());
  Dims made_dims(DimCount(passed));
  const auto keep = [&](size_t result, DimSpan, size_t size) -> absl::StatusOr<void*> {
    made[result].size = size;
    JITC_ASSIGN_OR_RETURN(made[result].data, memory.Allocate(size));
    return made[result].data;
  };
  JITC_RETURN_IF_ERROR(first_stage_->Run(inputs, std::vector<View>(passed.size()), keep,
                                         absl::MakeSpan(made_dims), state));
  Dims numbers(made[0].size / sizeof(int64_t));
  JITC_RETURN_IF_ERROR(ReadNumbers(device(), made[0].data, absl::MakeSpan(numbers), state));

  std::vector<View> all(inputs.begin(), inputs.end());
  std::vector<Dims> carriers;
  carriers.reserve(numbers.size());
  for (const int64_t number : numbers) {
    JITC_ASSIGN_OR_RETURN(carriers.emplace_back(), CarrierDims(number));
    all.push_back({.dims = carriers.back()});
  }
  DimSpan dims = DimSpan(made_dims).subspan(1);
  for (size_t i = 1; i < made.size(); ++i) {
    all.emplace_back(made[i]).dims = dims.first(passed[i].rank());
    dims.remove_prefix(passed[i].rank());
  }
  return second_stage_->Run(all, outputs, allocate, result_dims, state);
}

absl::Status Function::ResultDims(const CallInputs& inputs, bool gives_bounds,
                                  absl::Span<int64_t> dims) const {
  JITC_RETURN_IF_ERROR(CheckRoom(graph(), dims.size()));
  if (first_stage_ != nullptr) {
    int64_t* next = dims.data();
    for (const Value result : graph().results()) next = absl::c_copy(result.dims(), next);
    return absl::OkStatus();
  }
  return variants_.WithShapes(inputs, [&](const ShapeProgram& shapes, const int64_t* scalars) {
    for (size_t d = 0; d < dims.size(); ++d) dims[d] = shapes.result_dims[d].At(scalars);
    for (const int32_t d : shapes.decided_dims) dims[d] = gives_bounds ? dims[d] : kUnknownDim;
    return absl::OkStatus();
  });
}

absl::StatusOr<std::shared_ptr<const Executable>> Function::Specialize(
    const CallInputs& inputs) const {
  JITC_ASSIGN_OR_RETURN(std::shared_ptr<const Executable> exact, variants_.Exact(inputs));
  if (absl::c_all_of(graph().parameters(), [](Value x) { return x.type().is_static(); }))
    return exact;
  JITC_RETURN_IF_ERROR(variants_.WithExecutable(
      inputs, [] { return false; },
      [](const Executable&, const int64_t*) { return absl::OkStatus(); }));
  return exact;
}

}  // namespace jitc
