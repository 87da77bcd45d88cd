// How the launches of one execution, one on each device, pass bytes to each other.
#ifndef JITC_PJRT_EXCHANGE_H_
#define JITC_PJRT_EXCHANGE_H_

#include <memory>

#include "jitc/jitc.hpp"

namespace jitc::pjrt {

class Exchange {
 public:
  // For ranks that all use this process's memory.
  static std::unique_ptr<Exchange> InMemory(int rank_count);

  virtual ~Exchange() = default;
  // Gives the state its rank and its collectives.
  virtual void Join(int rank, LaunchState& state) = 0;
  // The rank's launch has ended or will not start, so none should wait for it.
  virtual void Leave(int rank, bool has_failed) noexcept = 0;
  // Every local launch has ended, with no error.
  virtual void Complete() noexcept {}
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_EXCHANGE_H_
