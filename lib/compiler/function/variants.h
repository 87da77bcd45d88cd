// The executables of one graph: one for each class of sizes, pattern of strides and static value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/SmallString.h"

#include "compiler/context.h"
#include "compiler/function/size_class.h"
#include "compiler/function/views.h"
#include "compiler/options.h"
#include "runtime/executable.h"

namespace jitc {

// Shorter arrays gain nothing from alignment, so where they are does not cause a compile.
inline constexpr size_t kLongArrayBytes = 1024;

// What selects a variant. It has an entry for each parameter, of that parameter's rank.
struct CallInputs {
  DimSpan dims;  // Of one input after another.
  // Read only for static parameters.
  const void* const* data = nullptr;
  const size_t* sizes = nullptr;
  const Striding* striding = nullptr;  // Null if all arrays are dense.
};

// Every method may be called from many threads at once.
class Variants {
 public:
  Variants(Context context, GraphPtr graph, std::shared_ptr<Device> device, CompileOptions options);
  Variants(const Variants&) = delete;
  ~Variants();

  const Graph& graph() const { return *graph_; }
  Device& device() const { return *device_; }
  const CompileOptions& options() const { return options_; }
  bool interprets() const { return interprets_; }

  // These find or make the variant, and call `use` with the launch's scalars. `is_aligned` tells
  // whether the long arrays are aligned as the workspace is.
  absl::Status WithExecutable(
      const CallInputs& inputs, absl::FunctionRef<bool()> is_aligned,
      absl::FunctionRef<absl::Status(const Executable&, const int64_t*)> use) const;
  // Compiles nothing.
  absl::Status WithShapes(
      const CallInputs& inputs,
      absl::FunctionRef<absl::Status(const ShapeProgram&, const int64_t*)> use) const;

  // For exactly these shapes. It needs no more alignment than the options promise.
  absl::StatusOr<std::shared_ptr<const Executable>> Exact(const CallInputs& inputs) const;

 private:
  using Grains = absl::InlinedVector<Grain, 32>;  // For each of the inputs' dimensions.
  // The number of these variants, the classes, the patterns, the static values, and last a byte for
  // whether the arrays are aligned.
  using Key = llvm::SmallString<4096>;

  struct Variant {
    Grains refinement;  // If not empty, the variant is the one for these grains instead.
    ShapeProgram shapes;
    std::shared_ptr<const Executable> executable;
  };

  absl::Status With(const CallInputs& inputs, const Grains& grains, bool compiles,
                    absl::FunctionRef<bool()> is_aligned,
                    absl::FunctionRef<absl::Status(const Variant&, const int64_t*)> use) const;
  absl::StatusOr<MemoryCache::Item> Make(const Key& key, const CallInputs& inputs,
                                         const Grains& grains, bool compiles) const;
  absl::StatusOr<CompileOptions> OptionsFor(const CallInputs& inputs, const Grains& grains) const;
  absl::StatusOr<Variant> Plan(const CallInputs& inputs, const Grains& grains, bool is_aligned,
                               CompileOptions& options) const;

  const Context context_;
  const GraphPtr graph_;
  const std::shared_ptr<Device> device_;
  const CompileOptions options_;
  const uint64_t number_;
  const bool interprets_;
  Grains grains_;  // The coarsest.
  Dims bounds_;
};

}  // namespace jitc
