#include "runtime/cuda/api.h"

#include <dlfcn.h>

#include <string>

#include "runtime/process.h"

namespace jitc::cuda {
namespace {

template <typename Function>
absl::Status Resolve(void* library, const char* symbol, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, symbol));
  if (function != nullptr) return absl::OkStatus();
  return Unavailable("the NVIDIA driver lacks {}; jitc needs one for CUDA 12.0 or later", symbol);
}

}  // namespace

absl::Status Driver::Error(Result result, std::string_view action) const {
  const char* name = nullptr;
  const char* explanation = nullptr;
  const bool known =
      GetErrorName(result, &name) == kSuccess && GetErrorString(result, &explanation) == kSuccess;
  const std::string cause =
      known ? fmt::format("{} ({})", explanation, name) : fmt::format("CUDA error {}", result);
  const absl::StatusCode code = result == kErrorOutOfMemory  ? absl::StatusCode::kResourceExhausted
                                : result == kErrorInvalidPtx ? absl::StatusCode::kInternal
                                                             : absl::StatusCode::kUnavailable;
  return absl::Status(code, fmt::format("cannot {}: {}", action, cause));
}

absl::Status Driver::CheckNotForked() const {
  if (process == ProcessGeneration()) return absl::OkStatus();
  return Unavailable("CUDA cannot be used in a process that was forked after using it");
}

absl::StatusOr<Driver> LoadDriver(const char* library) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return Unavailable("no NVIDIA driver was found: {}", dlerror());
  Driver driver = {.process = ProcessGeneration()};
#define JITC_RESOLVE(name, symbol, ...) JITC_RETURN_IF_ERROR(Resolve(handle, #symbol, driver.name));
  JITC_CUDA_FUNCTIONS(JITC_RESOLVE)
#undef JITC_RESOLVE
  return driver;
}

absl::StatusOr<const Driver*> SystemDriver() {
  static const absl::StatusOr<Driver> driver = LoadDriver("libcuda.so.1");
  JITC_RETURN_IF_ERROR(driver.status());
  JITC_RETURN_IF_ERROR(driver->CheckNotForked());
  return &*driver;
}

}  // namespace jitc::cuda
