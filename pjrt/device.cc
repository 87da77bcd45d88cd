#include "pjrt/device.h"

#include <span>
#include <utility>

#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {

Processor::Processor(const cpp::Device& handle, int ordinal)
    : handle_(handle), ordinal_(ordinal), pool_(handle) {
  if (!handle.uses_host_memory()) queued_ = std::make_unique<QueuedWork>(handle);
}

std::shared_ptr<Storage> Processor::Allocate(size_t size) {
  try {
    return pool_.Allocate(size);
  } catch (const Error& error) {
    if (error.code != JITC_RESOURCE_EXHAUSTED) throw;
    pool_.DropSpares();
    DropIdleStates();
    return pool_.Allocate(size);
  }
}

void Processor::DropIdleStates() {
  const std::lock_guard lock(mutex_);
  idle_states_.clear();
}

LaunchState Processor::TakeState() {
  const std::lock_guard lock(mutex_);
  if (idle_states_.empty()) return LaunchState(handle_);
  LaunchState state = std::move(idle_states_.back());
  idle_states_.pop_back();
  return state;
}

void Processor::KeepState(LaunchState state) {
  const std::lock_guard lock(mutex_);
  idle_states_.push_back(std::move(state));
}

Device::Device(int id, int process, std::string kind, std::unique_ptr<Processor> processor)
    : id_(id),
      process_(process),
      kind_(std::move(kind)),
      name_(fmt::format("jitc:{}", id)),
      description_(fmt::format("JitcDevice(id={})", id)),
      processor_(std::move(processor)) {}

Processor& Device::processor() const {
  if (!is_local()) Fail(JITC_INVALID_ARGUMENT, "{} belongs to process {}", name_, process_);
  return *processor_;
}

namespace {

void ServeDescriptions(Table table) {
  table.Serve([](abi::DeviceDescription_Id& call) { call.id = call.device_description->id(); });
  table.Serve([](abi::DeviceDescription_ProcessIndex& call) {
    call.process_index = call.device_description->process();
  });
  table.Serve([](abi::DeviceDescription_Attributes& call) { ZeroFrom(call, call.num_attributes); });
  table.Serve([](abi::DeviceDescription_Kind& call) {
    Lend(call.device_description->kind(), call.device_kind, call.device_kind_size);
  });
  table.Serve([](abi::DeviceDescription_DebugString& call) {
    Lend(call.device_description->name(), call.debug_string, call.debug_string_size);
  });
  table.Serve([](abi::DeviceDescription_ToString& call) {
    Lend(call.device_description->description(), call.to_string, call.to_string_size);
  });
}

void ServeMemorySpaces(Table table) {
  table.Serve([](abi::Memory_Id& call) { call.id = call.memory->device->id(); });
  table.Serve([](abi::Memory_Kind& call) { Lend(kMemoryKind, call.kind, call.kind_size); });
  table.Serve([](abi::Memory_Kind_Id& call) { call.kind_id = 0; });
  table.Serve([](abi::Memory_DebugString& call) {
    Lend(call.memory->device->name(), call.debug_string, call.debug_string_size);
  });
  table.Serve([](abi::Memory_ToString& call) {
    Lend(call.memory->device->name(), call.to_string, call.to_string_size);
  });
  table.Serve([](abi::Memory_AddressableByDevices& call) {
    Lend(std::span(&call.memory->device, 1), call.devices, call.num_devices);
  });
}

}  // namespace

void ServeDevices(Table table) {
  ServeDescriptions(table);
  ServeMemorySpaces(table);
  table.Serve([](abi::Device_GetDescription& call) { call.device_description = call.device; });
  table.Serve([](abi::Device_GetAttributes& call) {
    ZeroFrom(call, call.attributes);
    call.attributes_deleter = [](void*) {};
  });
  table.Serve(
      [](abi::Device_IsAddressable& call) { call.is_addressable = call.device->is_local(); });
  table.Serve([](abi::Device_LocalHardwareId& call) {
    call.local_hardware_id = call.device->is_local() ? call.device->processor().ordinal() : -1;
  });
  table.Serve([](abi::Device_AddressableMemories& call) {
    Lend(std::span(&call.device->memory(), call.device->is_local() ? 1 : 0), call.memories,
         call.num_memories);
  });
  table.Serve([](abi::Device_DefaultMemory& call) { call.memory = call.device->memory(); });
  table.Serve([](abi::Device_MemoryStats& call) {
    const StoragePool::Statistics statistics = call.device->processor().statistics();
    ZeroFrom(call, call.bytes_in_use);
    call.bytes_in_use = statistics.bytes_in_use;
    call.peak_bytes_in_use = statistics.peak_bytes_in_use;
    call.num_allocs = statistics.allocations;
    call.peak_bytes_in_use_is_set = call.num_allocs_is_set = true;
  });
}

}  // namespace jitc::pjrt
