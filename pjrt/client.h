// A jitc context, and the devices of every process that takes part.
#ifndef JITC_PJRT_CLIENT_H_
#define JITC_PJRT_CLIENT_H_

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jitc/jitc.hpp"
#include "pjrt/device.h"
#include "pjrt/exchange.h"
#include "pjrt/network.h"
#include "pjrt/settings.h"
#include "pjrt/store.h"

namespace jitc::pjrt {

class Client {
 public:
  // Waits for the other processes, to learn their devices.
  explicit Client(const abi::Client_Create& call);

  int process() const { return settings_.process; }
  // A device's id is its index.
  const std::vector<Device*>& devices() const { return devices_; }
  const std::vector<Device*>& local_devices() const { return local_devices_; }
  const std::vector<MemorySpace*>& local_memories() const { return local_memories_; }
  Device& FindDevice(int64_t id) const;

  // For one execution, in which rank i runs on `devices[i]`.
  std::unique_ptr<Exchange> NewExchange(std::span<Device* const> devices);

 private:
  void AddDevice(int process, const std::string& kind, std::unique_ptr<Processor> processor);
  void AddDevicesOf(int process);

  const Settings settings_;
  const Context context_;
  const std::unique_ptr<Store> store_;
  std::deque<Device> owned_devices_;
  std::vector<Device*> devices_;
  std::vector<Device*> local_devices_;
  std::vector<MemorySpace*> local_memories_;
  std::optional<Network> network_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_CLIENT_H_
