// One device's part in an execution.
#ifndef JITC_PJRT_LAUNCH_H_
#define JITC_PJRT_LAUNCH_H_

#include <memory>
#include <span>

#include "absl/container/inlined_vector.h"

#include "pjrt/buffer.h"
#include "pjrt/channels.h"
#include "pjrt/exchange.h"
#include "pjrt/interrupts.h"
#include "pjrt/program.h"

namespace jitc::pjrt {

class Launch {
 public:
  // Checks and holds the arguments. `executable` is the program's, on `device`.
  Launch(const Compiled& compiled, const Executable& executable, Device& device,
         std::span<Buffer* const> arguments, Channels channels);

  bool calls_host() const { return !channels_.sends.empty(); }

  // Finds memory for the results. Donated arguments are deleted, unless they are listed in `kept`.
  void Allocate(std::span<const int64_t> kept);
  // `exchange` is null for a program of one rank.
  void Run(Exchange* exchange, int rank);
  void GiveResults(Buffer** results);

 private:
  template <typename T>
  using Few = absl::InlinedVector<T, 8>;

  const Compiled& compiled_;
  const Executable& executable_;
  Device& device_;
  std::span<Buffer* const> arguments_;
  Channels channels_;
  const bool is_for_main_thread_ = IsMainThread();
  Few<std::shared_ptr<Storage>> holds_;
  Few<const void*> inputs_;
  Few<void*> outputs_;
  Few<std::unique_ptr<Buffer>> results_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_LAUNCH_H_
