#include "pjrt/client.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"

#include "pjrt/failure.h"
#include "pjrt/table.h"
#include "pjrt/wire.h"

namespace jitc::pjrt {
namespace {

constexpr int kKindField = 1;  // A process publishes one for each of its devices.

std::string DevicesKey(int process) { return fmt::format("devices/{}", process); }

Context NewContext(const Settings& settings) {
  ContextOptions options;
  if (settings.cache_dir) options.SetCacheDir(*settings.cache_dir);
  return Context(options);
}

std::vector<std::unique_ptr<Processor>> OpenProcessors(const Context& context,
                                                       const Settings& settings) {
  std::vector<std::unique_ptr<Processor>> processors;
  if (settings.device == "cuda") {
    const size_t count = settings.device_count.value_or(context.CountDevices("cuda"));
    for (int i = 0; i < std::max<size_t>(count, 1); ++i) {
      processors.push_back(
          std::make_unique<Processor>(cpp::Device(context, fmt::format("cuda:{}", i)), i));
    }
    return processors;
  }
  const cpp::Device handle(context, settings.device);
  if (handle.uses_host_memory()) {
    for (int i = 0; i < settings.device_count.value_or(1); ++i) {
      processors.push_back(std::make_unique<Processor>(handle, i));
    }
    return processors;
  }
  if (settings.device_count.value_or(1) > 1) {
    Fail(JITC_INVALID_ARGUMENT, "{} is one GPU. For several, the device is \"cuda\"",
         settings.device);
  }
  int ordinal = 0;  // Unless the name is "cuda:N".
  std::ignore = absl::SimpleAtoi(settings.device.substr(settings.device.find(':') + 1), &ordinal);
  processors.push_back(std::make_unique<Processor>(handle, ordinal));
  return processors;
}

}  // namespace

Client::Client(const abi::Client_Create& call)
    : settings_(Settings::From({call.create_options, call.num_options})),
      context_(NewContext(settings_)),
      store_(settings_.process_count > 1 ? Store::OfCaller(call) : Store::InProcess()) {
  std::vector<std::unique_ptr<Processor>> processors = OpenProcessors(context_, settings_);
  MessageWriter published;
  for (const auto& processor : processors) {
    published.String(kKindField, processor->handle().description());
  }
  store_->Put(DevicesKey(process()), published.bytes());

  for (int other = 0; other < process(); ++other) AddDevicesOf(other);
  for (auto& processor : processors) {
    const std::string kind = processor->handle().description();
    AddDevice(process(), kind, std::move(processor));
  }
  for (int other = process() + 1; other < settings_.process_count; ++other) AddDevicesOf(other);
  network_.emplace(settings_, *store_, devices_.size());
}

void Client::AddDevice(int process, const std::string& kind, std::unique_ptr<Processor> processor) {
  Device& device =
      owned_devices_.emplace_back(devices_.size(), process, kind, std::move(processor));
  devices_.push_back(&device);
  if (!device.is_local()) return;
  local_devices_.push_back(&device);
  local_memories_.push_back(device.memory());
}

void Client::AddDevicesOf(int process) {
  std::string published;
  try {
    published = store_->Get(DevicesKey(process), settings_.timeout);
  } catch (const Error& error) {
    Fail(JITC_UNAVAILABLE, "process {} did not start jitc: {}", process, error.what());
  }
  for (const std::string_view kind : MessageReader(published).Strings(kKindField)) {
    AddDevice(process, std::string(kind), nullptr);
  }
}

Device& Client::FindDevice(int64_t id) const {
  if (id < 0 || id >= devices_.size()) {
    Fail(JITC_INVALID_ARGUMENT, "there is no device {}: jitc has {}", id, devices_.size());
  }
  return *devices_[id];
}

std::unique_ptr<Exchange> Client::NewExchange(std::span<Device* const> devices) {
  const bool share_memory = std::ranges::all_of(devices, [](const Device* device) {
    return device->is_local() && device->processor().handle().uses_host_memory();
  });
  return share_memory ? Exchange::InMemory(static_cast<int>(devices.size()))
                      : network_->NewExchange(devices);
}

void ServeClients(Table table) {
  table.Serve([](abi::Client_Create& call) { call.client = new Client(call); });
  table.Serve([](abi::Client_Destroy& call) { delete call.client; });
  table.Serve([](abi::Client_PlatformName& call) {
    Lend(std::string_view("jitc"), call.platform_name, call.platform_name_size);
  });
  table.Serve([](abi::Client_PlatformVersion& call) {
    Lend(std::string_view(Version()), call.platform_version, call.platform_version_size);
  });
  table.Serve([](abi::Client_ProcessIndex& call) { call.process_index = call.client->process(); });
  table.Serve([](abi::Client_UpdateGlobalProcessInfo&) {});  // Transports notice a lost peer.
  table.Serve([](abi::Client_Devices& call) {
    Lend(call.client->devices(), call.devices, call.num_devices);
  });
  table.Serve([](abi::Client_AddressableDevices& call) {
    Lend(call.client->local_devices(), call.addressable_devices, call.num_addressable_devices);
  });
  table.Serve([](abi::Client_AddressableMemories& call) {
    Lend(call.client->local_memories(), call.addressable_memories, call.num_addressable_memories);
  });
  table.Serve(
      [](abi::Client_LookupDevice& call) { call.device = &call.client->FindDevice(call.id); });
  table.Serve([](abi::Client_LookupAddressableDevice& call) {
    const std::vector<Device*>& devices = call.client->local_devices();
    const auto found = std::ranges::find(devices, call.local_hardware_id, [](const Device* device) {
      return device->processor().ordinal();
    });
    if (found == devices.end()) {
      Fail(JITC_INVALID_ARGUMENT, "this process has no device {}", call.local_hardware_id);
    }
    call.addressable_device = *found;
  });
  table.Serve([](abi::Client_DefaultDeviceAssignment& call) {
    const int64_t count = int64_t{call.num_replicas} * call.num_partitions;
    call.client->FindDevice(count - 1);
    if (count > call.default_assignment_size) {
      Fail(JITC_INVALID_ARGUMENT, "the assignment has no room for {} devices", count);
    }
    std::iota(call.default_assignment, call.default_assignment + count, 0);
  });
}

}  // namespace jitc::pjrt
