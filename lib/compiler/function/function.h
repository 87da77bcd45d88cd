// A graph that is compiled for the arrays that it is called with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "compiler/function/variants.h"
#include "compiler/function/views.h"

namespace jitc {

// Gives the memory for a dense result.
using ResultAllocator =
    absl::FunctionRef<absl::StatusOr<void*>(size_t result, DimSpan dims, size_t size)>;

// Every method may be called from many threads at once. With a null `state`, a call borrows one
// from the device.
class Function {
 public:
  static absl::StatusOr<std::unique_ptr<Function>> Create(const Context& context,
                                                          const GraphPtr& graph,
                                                          const std::shared_ptr<Device>& device,
                                                          const CompileOptions& options);

  const Graph& graph() const { return variants_.graph(); }
  Device& device() const { return variants_.device(); }
  const CompileOptions& options() const { return variants_.options(); }

  // For dense arrays, and results whose sizes do not depend on data.
  absl::Status Call(DimSpan dims, Arguments arguments, LaunchState* state) const;

  // For any. There is a view for each result, but one with no data is left to `allocate`; its dims
  // may be left out if it is dense. Sets `result_dims` as ResultDims does, to what they came to.
  absl::Status Run(absl::Span<const View> inputs, absl::Span<const View> outputs,
                   ResultAllocator allocate, absl::Span<int64_t> result_dims,
                   LaunchState* state) const;

  // Writes the dimensions of one result after another. One that depends on data is its bound if
  // there is one and `gives_bounds`, and otherwise unknown.
  absl::Status ResultDims(const CallInputs& inputs, bool gives_bounds,
                          absl::Span<int64_t> dims) const;

  // An executable for exactly these shapes. Also compiles what calls with them will use.
  absl::StatusOr<std::shared_ptr<const Executable>> Specialize(const CallInputs& inputs) const;

 private:
  Function(const Context& context, const GraphPtr& graph, const std::shared_ptr<Device>& device,
           const CompileOptions& options)
      : variants_(context, graph, device, options) {}

  absl::Status CallInStages(DimSpan dims, const Arguments& arguments, LaunchState* state) const;
  absl::Status RunInStages(absl::Span<const View> inputs, absl::Span<const View> outputs,
                           ResultAllocator allocate, absl::Span<int64_t> result_dims,
                           LaunchState* state) const;

  Variants variants_;
  // If a size has no bound, these two run instead. See passes/specialize/stages.h.
  std::unique_ptr<Function> first_stage_;
  std::unique_ptr<Function> second_stage_;
};

}  // namespace jitc
