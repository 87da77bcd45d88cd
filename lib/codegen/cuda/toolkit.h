// The optional parts of a CUDA toolkit that the compiler can use.
#pragma once

#include <string>
#include <string_view>

#include "codegen/backend.h"
#include "codegen/cuda/target.h"
#include "support/status.h"

namespace jitc::cuda {

// As `cuda_data_dir`, this makes the compiler ignore any toolkit.
inline constexpr std::string_view kNoToolkit = "none";

// Paths of files, or empty for those that are not to be used.
struct Toolkit {
  std::string libdevice;
  std::string ptxas;
};

// Only what the options name and is missing is an error.
absl::StatusOr<Toolkit> FindToolkit(const BackendOptions& options);

// Assembles `ptx` and logs each kernel's registers, spills and shared memory.
absl::Status LogResources(const Toolkit& toolkit, const Target& target, std::string_view ptx,
                          const Logger& log);

}  // namespace jitc::cuda
