// A simulated GPU, and artifacts made by hand from a few kernels over arrays of four i32.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "cudasim/cudasim.h"
#include "runtime/cuda/device.h"
#include "runtime/cuda/gpu.h"
#include "runtime/executable.h"
#include "test/support/testing.h"

namespace jitc::cuda {

using Four = std::array<int32_t, 4>;

enum Kernel : int32_t {
  kAdd,        // (a, b, sum), with vector accesses unless it is given unaligned arrays
  kIsSmall,    // (a, bool): a[0] < 100
  kAddByTable  // (a, 298 unused arguments, b, sum)
};

inline Address Input(int32_t index) { return {Space::kParameter, index}; }
inline constexpr Address kOutput = {Space::kResult};
inline constexpr Address kOnes = {Space::kConstant, 1};
inline constexpr Address kTemporary = {Space::kWorkspace, 0, 64};
inline Step Add(Address a, Address b, Address sum) { return LaunchStep{kAdd, {a, b, sum}}; }

// It has two inputs, one output and 128 bytes of workspace.
Artifact MakeArtifact(Steps steps);

cudasim_totals Totals();

// Starts each test with a fresh simulator, which reads `variable` from the environment.
struct Simulator {
  explicit Simulator(const char* variable = nullptr, const char* value = nullptr);
  ~Simulator();

  const char* variable;
};

struct OnGpu : Simulator {
  using Simulator::Simulator;
  ~OnGpu();

  std::unique_ptr<Executable> Load(Artifact artifact) const;
  std::unique_ptr<Executable> Load(Steps steps) const {
    return Load(MakeArtifact(std::move(steps)));
  }

  // `offset` bytes into an allocation that ends with the array.
  void* Upload(const Four& elements, size_t offset = 0);
  Four Download(const void* data);
  absl::Status Launch(const Executable& executable, const void* a, const void* b, void* sum);
  Four Run(const Executable& executable, const Four& a, const Four& b, size_t offset = 0);

  std::shared_ptr<Device> device = Unwrap(OpenDevice(""));
  const Driver& driver = *Unwrap(SystemDriver());
  LaunchState state;
  std::vector<std::pair<void*, size_t>> allocations;
};

}  // namespace jitc::cuda
