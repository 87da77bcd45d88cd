// Parsers, passes and LLVM recurse deeper than a host's thread may allow.
#pragma once

#include <cstdint>
#include <type_traits>

#include "absl/functional/function_ref.h"

#include "support/status.h"

namespace jitc {

// Compiling has a new thread, unless the host forbids that.
enum class StackOf : uint8_t { kThisThread, kNewThread };

// Runs `work` in IEEE mode on a large stack, and waits. If no thread can be started, this one
// switches stacks. An exception becomes an error.
absl::Status RunOnLargeStack(absl::FunctionRef<absl::Status()> work,
                             StackOf owner = StackOf::kThisThread);

// The same, for work that returns a StatusOr.
template <typename Work>
std::invoke_result_t<Work> ComputeOnLargeStack(const Work& work,
                                               StackOf owner = StackOf::kThisThread) {
  std::invoke_result_t<Work> result;
  JITC_RETURN_IF_ERROR(RunOnLargeStack([&] { return (result = work()).status(); }, owner));
  return result;
}

// Runs `task`, which must not throw, on the stack that this thread began with. Some language
// runtimes, such as Go's, cannot be called back on any other.
void RunOnOwnStack(absl::FunctionRef<void()> task);

// Describes the exception that is being handled, even when memory has run out.
absl::Status CurrentExceptionStatus() noexcept;

}  // namespace jitc
