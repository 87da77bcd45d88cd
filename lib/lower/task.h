// What fusion makes of a graph: kernels and control flow that refer to values, not yet to memory.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "kernel/kernel.h"

namespace jitc {

struct ValueSlice {
  Value value;
  int64_t offset = 0;   // In elements.
  int32_t scalar = -1;  // With no value: one of the launch's.
};

struct FusedKernel {
  Kernel kernel;
  std::vector<ValueSlice> arguments;
};

// A result that starts out as `initial` and is then changed where it lies.
struct Update {
  Value result;
  Value initial;
};

// Why a kernel stores a value, rather than each user computing what it needs of it.
enum class KeepReason : uint8_t {
  kResult,        // Of the program, or of a region.
  kNeededWhole,   // By a loop, a case, a custom call or an update in place.
  kWrittenWhole,  // By a scatter, a sort, an update or a concatenation of many parts.
  kReduction,     // A user does not go through the same rows, or would not gain by doing so.
  kCostlyToRepeat,
  kSourceOverwritten,  // It is a part of an array that is updated in place before a user runs.
  kKernelTooLarge,
  kTooManyCopies,  // One kernel needs it at too many different indices.
};

// Every value here is its own StorageOf.
struct Task {
  std::optional<FusedKernel> fused;
  const Node* control_flow = nullptr;  // Otherwise: a while, a case, a custom call or an assertion.

  std::vector<Update> updates;
  Values reads;   // Apart from the updates' initial values, unless those are also read as such.
  Values writes;  // Apart from the updates' results. Several tasks may each write a part.
  std::vector<std::pair<Value, KeepReason>> reasons;  // For all that a kernel stores.
};

}  // namespace jitc
