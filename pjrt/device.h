// A device of any process that takes part.
#ifndef JITC_PJRT_DEVICE_H_
#define JITC_PJRT_DEVICE_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "jitc/jitc.hpp"
#include "pjrt/abi.h"
#include "pjrt/event.h"
#include "pjrt/storage.h"

namespace jitc::pjrt {

// The one kind of memory that a device has.
constexpr std::string_view kMemoryKind = "device";

struct MemorySpace {
  const void* functions = nullptr;  // PJRT's, and optional.
  Device* device = nullptr;
};

// What this process runs a device's programs with. CPU devices share one `handle`.
class Processor {
 public:
  Processor(const cpp::Device& handle, int ordinal);

  const cpp::Device& handle() const { return handle_; }
  int ordinal() const { return ordinal_; }
  StoragePool::Statistics statistics() const { return pool_.statistics(); }
  // Happens when the work that has been started so far is complete.
  Event* done() const { return queued_ ? queued_.get() : Event::Ready(); }

  std::shared_ptr<Storage> Allocate(size_t size);

  // States are reused for their workspaces.
  LaunchState TakeState();
  void KeepState(LaunchState state);
  void DropIdleStates();

 private:
  const cpp::Device handle_;
  const int ordinal_;
  StoragePool pool_;
  std::unique_ptr<QueuedWork> queued_;
  std::mutex mutex_;
  std::vector<LaunchState> idle_states_;
};

class Device {
 public:
  // `processor` is null for another process's device.
  Device(int id, int process, std::string kind, std::unique_ptr<Processor> processor);
  Device(const Device&) = delete;

  int id() const { return id_; }
  int process() const { return process_; }
  const std::string& kind() const { return kind_; }
  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  MemorySpace* const& memory() const { return memory_address_; }

  bool is_local() const { return processor_ != nullptr; }
  // Throws unless the device is local.
  Processor& processor() const;

 private:
  const int id_;
  const int process_;
  const std::string kind_;
  const std::string name_;
  const std::string description_;
  const std::unique_ptr<Processor> processor_;
  MemorySpace memory_ = {.device = this};
  MemorySpace* const memory_address_ = &memory_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_DEVICE_H_
