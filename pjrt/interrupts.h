// A launch on the CPU blocks its caller, so the caller's own handling of Ctrl-C cannot end it. The
// caller's language may instead call jitc_pjrt_interrupt() from another thread.
#ifndef JITC_PJRT_INTERRUPTS_H_
#define JITC_PJRT_INTERRUPTS_H_

#include <chrono>

#include "jitc/jitc.hpp"

namespace jitc::pjrt {

bool IsMainThread();

// While this lasts, an interrupt cancels the state's launch.
class Interruptible {
 public:
  explicit Interruptible(const LaunchState& state);
  Interruptible(const Interruptible&) = delete;
  ~Interruptible();

  static void InterruptAll();

 private:
  jitc_launch_state* const state_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool was_interrupted_ = false;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_INTERRUPTS_H_
