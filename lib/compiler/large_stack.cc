#include "compiler/large_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <new>
#include <stdexcept>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "llvm/Support/Compiler.h"

#include "runtime/ieee_mode.h"
#include "runtime/thread.h"
#include "support/memory_reserve.h"

namespace jitc {
namespace {

// Small enough for the C library to keep it mapped for the next thread.
constexpr size_t kStackSize = size_t{32} << 20;
constexpr size_t kGuardSize = size_t{1} << 20;

using Task = absl::FunctionRef<void()>;

struct Stack {
  const void* bottom = nullptr;
  size_t size = 0;
};

// A thread's stay on a stack of jitc's.
struct Excursion {
  ucontext_t caller;
  ucontext_t callee;
  Stack callers_stack;
  const Task* errand = nullptr;  // What the callee has gone back for, if it has not ended.
};
thread_local Excursion* current_excursion = nullptr;

// ASan has to be told of each switch. A null `frames` says that the old stack is finished with.
// That frees the frames that ASan keeps, so this function must have none.
[[gnu::no_sanitize_address]] void BeginSwitch([[maybe_unused]] void** frames,
                                              [[maybe_unused]] Stack to) {
#if LLVM_ADDRESS_SANITIZER_BUILD
  __sanitizer_start_switch_fiber(frames, to.bottom, to.size);
#endif
}

Stack EndSwitch([[maybe_unused]] void* frames) {
  Stack from;
#if LLVM_ADDRESS_SANITIZER_BUILD
  __sanitizer_finish_switch_fiber(frames, &from.bottom, &from.size);
#endif
  return from;
}

// makecontext passes only ints. ASan would keep this frame past the last switch, which frees it.
[[gnu::no_sanitize_address]] void RunTask(uint32_t high, uint32_t low) {
  const Stack caller = EndSwitch(nullptr);
  current_excursion->callers_stack = caller;
  {
    const ScopedIeeeMode ieee_mode;
    (*reinterpret_cast<const Task*>(uintptr_t{high} << 32 | low))();
  }
  BeginSwitch(nullptr, caller);
}

// As swapcontext, about which ASan prints a warning in any host that is built with it.
bool Switch(ucontext_t& from, const ucontext_t& to) {
  volatile bool is_back = false;
  if (getcontext(&from) != 0) return false;
  if (is_back) return true;
  is_back = true;  // getcontext returns again when the other side switches back, or ends.
  return setcontext(&to) == 0;
}

bool Visit(ucontext_t& from, const ucontext_t& to, Stack stack) {
  void* frames = nullptr;
  BeginSwitch(&frames, stack);
  const bool switched = Switch(from, to);
  EndSwitch(frames);
  return switched;
}

// False if there is no memory for the stack. `task` must not throw.
bool RunOnNewStack(Task task) {
  void* stack = mmap(nullptr, kStackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return false;
  const absl::Cleanup unmap = [stack] { munmap(stack, kStackSize); };
  madvise(stack, kStackSize, MADV_NOHUGEPAGE);  // Most work touches only a few pages.
  Excursion excursion;
  auto& [caller, callee, callers_stack, errand] = excursion;
  if (mprotect(stack, kGuardSize, PROT_NONE) != 0 || getcontext(&callee) != 0) return false;
  callee.uc_stack = {.ss_sp = stack, .ss_size = kStackSize};
  callee.uc_link = &caller;
  const auto address = reinterpret_cast<uintptr_t>(&task);
  makecontext(&callee, reinterpret_cast<void (*)()>(RunTask), 2,
              static_cast<uint32_t>(address >> 32), static_cast<uint32_t>(address));
  for (;;) {
    Excursion* const outer = std::exchange(current_excursion, &excursion);
    const bool switched = Visit(caller, callee, {stack, kStackSize});
    current_excursion = outer;
    if (errand == nullptr) return switched;
    RunOnOwnStack(*std::exchange(errand, nullptr));
  }
}

}  // namespace

void RunOnOwnStack(Task task) {
  if (current_excursion == nullptr) return task();
  auto& [caller, callee, callers_stack, errand] = *current_excursion;
  errand = &task;
  Visit(callee, caller, callers_stack);
}

absl::Status RunOnLargeStack(absl::FunctionRef<absl::Status()> work, StackOf owner) {
  JITC_RETURN_IF_ERROR(CheckMemory());
  absl::Status status;
  const auto run = [&] {
    try {
      status = work();
    } catch (...) {
      status = CurrentExceptionStatus();
    }
  };
  // The temporary's destructor waits for the thread.
  const bool ran = owner == StackOf::kNewThread && Thread::Start(kStackSize, run) != nullptr;
  if (!ran && !RunOnNewStack(run)) return ResourceExhausted("out of memory: cannot map a stack");
  return status;
}

absl::Status CurrentExceptionStatus() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::length_error&) {
    return OutOfMemory();
  } catch (const std::exception& exception) {
    return Internal("unexpected exception: {}", exception.what());
  } catch (...) {
    return Internal("unexpected exception");
  }
}

}  // namespace jitc
