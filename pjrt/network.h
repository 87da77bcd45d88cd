// Collectives through a transport: Gloo between processes' CPUs, and NCCL between GPUs.
#ifndef JITC_PJRT_NETWORK_H_
#define JITC_PJRT_NETWORK_H_

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "pjrt/device.h"
#include "pjrt/exchange.h"
#include "pjrt/settings.h"
#include "pjrt/store.h"
#include "pjrt/transports/transport.h"

namespace jitc::pjrt {

// A transport is loaded by the first collective that needs it. Its ranks are device ids.
class Network {
 public:
  Network(const Settings& settings, Store& store, int device_count);
  Network(const Network&) = delete;
  ~Network();

  // `devices` has each rank's, and outlives the exchange. One exchange lasts at a time.
  std::unique_ptr<Exchange> NewExchange(std::span<Device* const> devices);

 private:
  class NetworkExchange;

  const jitc_connection& Connection(const Device& device);
  void Disconnect(const Device& device) noexcept;
  void Close() noexcept;

  const Settings& settings_;
  Store& store_;
  const int device_count_;
  std::timed_mutex turn_;
  std::mutex mutex_;
  std::map<int, jitc_connection> connections_;
  bool is_closed_ = false;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_NETWORK_H_
