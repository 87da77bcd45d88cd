#include "pjrt/interrupts.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <vector>

namespace jitc::pjrt {
namespace {

// A younger launch may have been started by the code that handles this very interrupt.
constexpr auto kLeastAge = std::chrono::milliseconds(100);

struct Running {
  std::mutex mutex;
  std::vector<Interruptible*> launches;
};

Running& AllRunning() {
  static Running& running = *new Running;  // Threads may outlast the statics.
  return running;
}

}  // namespace

bool IsMainThread() {
  thread_local const bool kIsMain = syscall(SYS_gettid) == getpid();
  return kIsMain;
}

Interruptible::Interruptible(const LaunchState& state) : state_(state.get()) {
  const std::lock_guard lock(AllRunning().mutex);
  AllRunning().launches.push_back(this);
}

Interruptible::~Interruptible() {
  const std::lock_guard lock(AllRunning().mutex);
  std::erase(AllRunning().launches, this);
  if (was_interrupted_) jitc_error_release(jitc_launch_state_set_cancelled(state_, false));
}

void Interruptible::InterruptAll() {
  const auto latest_start = std::chrono::steady_clock::now() - kLeastAge;
  const std::lock_guard lock(AllRunning().mutex);
  for (Interruptible* launch : AllRunning().launches) {
    if (launch->start_ > latest_start) continue;
    launch->was_interrupted_ = true;
    jitc_error_release(jitc_launch_state_set_cancelled(launch->state_, true));
  }
}

JITC_API void jitc_pjrt_interrupt() { Interruptible::InterruptAll(); }

}  // namespace jitc::pjrt
