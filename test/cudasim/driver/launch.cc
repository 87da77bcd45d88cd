// Checks a launch when it is queued, and records its counters when it has run.

#include "cudasim/machine/launch.h"

#include <algorithm>
#include <cstring>

#include "fmt/ranges.h"

#include "cudasim/driver/state.h"

namespace cudasim {
namespace {

constexpr size_t kLaunchesKept = 1 << 16;

void CheckSize(std::string_view what, const Dim3& size, const Dim3& limit) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] >= 1 && size[axis] <= limit[axis]) continue;
    Fail(kInvalidValue, "a {} of ({}) is outside the limits ({})", what, fmt::join(size, ","),
         fmt::join(limit, ","));
  }
}

void CheckShape(const Function& function, const Launch& launch) {
  const Kernel& kernel = function.kernel;
  CheckSize("grid", launch.grid, kMaxGrid);
  CheckSize("block", launch.block, kMaxBlock);
  Check(Volume(launch.block) <= kMaxBlockThreads, "a block has at most 1024 threads");
  Check(!kernel.required_threads || launch.block == kernel.required_threads,
        "the block differs from the kernel's .reqntid");
  Check(!kernel.max_threads || Volume(launch.block) <= Volume(*kernel.max_threads),
        "the block exceeds the kernel's .maxntid");
  if (launch.dynamic_shared_bytes > function.max_dynamic_shared_bytes) {
    Fail(kInvalidValue, "{} bytes of dynamic shared memory exceed the function's limit of {}",
         launch.dynamic_shared_bytes, function.max_dynamic_shared_bytes);
  }
}

// `extra` pairs the keys 1 (a buffer) and 2 (a pointer to its size) with values, and ends in 0.
std::vector<std::byte> ReadParameterBuffer(void** extra, size_t expected_bytes) {
  const std::byte* buffer = nullptr;
  size_t bytes = 0;
  for (; extra[0] != nullptr; extra += 2) {
    const auto key = reinterpret_cast<uintptr_t>(extra[0]);
    Check(key <= 2, "unknown key in a launch's extra options");
    if (key == 1) buffer = static_cast<const std::byte*>(extra[1]);
    if (key == 2) bytes = Required(static_cast<size_t*>(extra[1]));
  }
  Check(buffer != nullptr && bytes == expected_bytes, "the parameter buffer has the wrong size");
  return {buffer, buffer + bytes};
}

std::vector<std::byte> PackParameters(const Kernel& kernel, const KernelParameters& parameters) {
  Check(!parameters.arguments || !parameters.extra, "parameters are given in two ways");
  if (parameters.extra) return ReadParameterBuffer(parameters.extra, kernel.parameter_bytes);
  std::vector<std::byte> packed(kernel.parameter_bytes);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    Check(parameters.arguments && parameters.arguments[i], "a kernel parameter is missing");
    std::memcpy(&packed[kernel.parameters[i].offset], parameters.arguments[i],
                kernel.parameters[i].bytes);
  }
  return packed;
}

void Record(const Launch& launch, const Counters& counters) {
  cudasim_launch record = {.load_sectors = counters.load_sectors,
                           .store_sectors = counters.store_sectors,
                           .distinct_sectors = counters.distinct_sectors,
                           .bank_conflicts = counters.bank_conflicts};
  launch.kernel->name.copy(record.kernel, sizeof(record.kernel) - 1);
  std::ranges::copy(launch.grid, record.grid);
  std::ranges::copy(launch.block, record.block);
  ++driver().totals.kernel_launches;
  driver().launches.push_back(record);
  if (driver().launches.size() > kLaunchesKept) driver().launches.pop_front();
  if (!driver().configuration.trace) return;
  fmt::print(stderr,
             "cudasim: {} grid={} block={} load_sectors={} store_sectors={} distinct_sectors={} "
             "bank_conflicts={}\n",
             launch.kernel->name, fmt::join(launch.grid, ","), fmt::join(launch.block, ","),
             record.load_sectors, record.store_sectors, record.distinct_sectors,
             record.bank_conflicts);
}

}  // namespace

Operation KernelOperation(const KernelParameters& parameters) {
  const Function& function = driver().functions[parameters.function];
  Launch launch = {&function.kernel,
                   std::to_array(parameters.grid),
                   std::to_array(parameters.block),
                   parameters.shared_bytes,
                   OrdinalOf(driver().modules[function.module].context),
                   PackParameters(function.kernel, parameters)};
  CheckShape(function, launch);
  return {Operation::kKernel,
          [launch = std::move(launch), handle = parameters.function, name = function.kernel.name] {
            if (driver().functions.Find(handle) == nullptr) {
              Fail(kLaunchFailed, "kernel {}: its module was unloaded before it ran", name);
            }
            Record(launch, RunKernel(launch, driver().memory));
          }};
}

Result cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Handle stream, void** arguments, void** extra) {
  return CallInContext([&] {
    const Handle context = driver().modules[driver().functions[function].module].context;
    if (context != CurrentContext() || context != StreamOf(stream).context) {
      Fail(kInvalidHandle, "the function, the stream and the current context do not match");
    }
    Enqueue(stream, KernelOperation({function,
                                     {grid_x, grid_y, grid_z},
                                     {block_x, block_y, block_z},
                                     shared_bytes,
                                     arguments,
                                     extra}));
  });
}

}  // namespace cudasim
