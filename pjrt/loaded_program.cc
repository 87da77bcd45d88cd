// A program on its devices. An execution returns when every CPU launch has ended, or every GPU
// launch is queued.
#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>
#include <utility>

#include "pjrt/client.h"
#include "pjrt/failure.h"
#include "pjrt/launch.h"
#include "pjrt/program.h"
#include "pjrt/table.h"

namespace jitc::pjrt {

class LoadedProgram {
 public:
  LoadedProgram(Client& client, Compiled compiled);
  ~LoadedProgram();

  void Execute(const abi::LoadedExecutable_Execute& call);

  const std::shared_ptr<const Compiled> compiled;
  Placement placement;
  std::vector<Device*> local_devices;
  std::vector<abi::LogicalDeviceIds> local_ids;
  std::atomic<bool> is_deleted = false;

 private:
  int LocalRank(size_t index) const {
    return static_cast<int>(local_ids[index].replica * placement.partitions +
                            local_ids[index].partition);
  }
  const Executable& ExecutableOn(const Device& device);
  void RunTogether(std::deque<Launch>& launches, Exchange& exchange);

  Client& client_;
  std::vector<Device*> devices_;  // Of each rank.
  std::mutex mutex_;
  std::map<const jitc_device*, Executable> copies_;  // On GPUs other than the one that compiled it.
};

LoadedProgram::LoadedProgram(Client& client, Compiled program)
    : compiled(std::make_shared<Compiled>(std::move(program))),
      placement(compiled->placement),
      client_(client) {
  if (placement.is_portable) {
    if (placement.rank_count() == 1) return;
    Fail(JITC_INVALID_ARGUMENT, "a portable executable must be for one device");
  }
  std::vector<int64_t>& ids = placement.device_ids;
  if (ids.empty()) {
    ids.resize(placement.rank_count());
    std::iota(ids.begin(), ids.end(), ids.size() == 1 ? client.local_devices().front()->id() : 0);
  }
  if (std::set(ids.begin(), ids.end()).size() != ids.size()) {
    Fail(JITC_INVALID_ARGUMENT, "the device assignment names a device twice");
  }
  const auto partitions = static_cast<int>(placement.partitions);
  for (int rank = 0; rank < ids.size(); ++rank) {
    Device* device = devices_.emplace_back(&client.FindDevice(ids[rank]));
    if (!device->is_local()) continue;
    local_devices.push_back(device);
    local_ids.push_back({rank / partitions, rank % partitions});
  }
}

// The workspaces that it made large would otherwise stay so.
LoadedProgram::~LoadedProgram() {
  constexpr size_t kLargeWorkspace = size_t{16} << 20;
  if (compiled->executable.workspace_size() < kLargeWorkspace) return;
  for (Device* device : client_.local_devices()) device->processor().DropIdleStates();
}

const Executable& LoadedProgram::ExecutableOn(const Device& device) {
  const cpp::Device& handle = device.processor().handle();
  if (handle.get() == compiled->device.get()) return compiled->executable;
  const std::lock_guard lock(mutex_);
  if (!copies_.contains(handle.get())) {
    copies_.emplace(handle.get(),
                    Executable::Deserialize(compiled->executable.Serialize(), handle));
  }
  return copies_.at(handle.get());
}

// Launches wait for each other, so each needs a thread.
void LoadedProgram::RunTogether(std::deque<Launch>& launches, Exchange& exchange) {
  std::exception_ptr first_error;
  const auto attempt = [&](size_t index, const auto& action) noexcept {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!first_error) first_error = std::current_exception();
      exchange.Leave(LocalRank(index), /*has_failed=*/true);
    }
  };
  const auto run = [&](size_t index) {
    attempt(index, [&] {
      launches[index].Run(&exchange, LocalRank(index));
      exchange.Leave(LocalRank(index), /*has_failed=*/false);
    });
  };
  // On the caller's thread, JAX 0.10.2 would run a callback under the caller's mesh.
  const bool helps = !launches.empty() && !launches[0].calls_host();
  std::vector<std::jthread> threads;
  for (size_t i = helps ? 1 : 0; i < launches.size(); ++i)
    attempt(i, [&] { threads.emplace_back(run, i); });
  if (helps) run(0);
  threads.clear();
  if (first_error) std::rethrow_exception(first_error);
}

void LoadedProgram::Execute(const abi::LoadedExecutable_Execute& call) {
  if (is_deleted) Fail(JITC_INVALID_ARGUMENT, "the executable has been deleted");
  std::span<Device* const> devices = local_devices;
  if (call.execute_device != nullptr) {
    devices = {&call.execute_device, 1};
    if (!placement.is_portable && !std::ranges::equal(devices, local_devices)) {
      Fail(JITC_UNSUPPORTED, "the program runs on all its devices at once, not on {} alone",
           call.execute_device->name());
    }
  }
  if (call.num_devices != devices.size()) {
    Fail(JITC_INVALID_ARGUMENT, "the program runs on {} devices here, but got arguments for {}",
         devices.size(), call.num_devices);
  }
  std::span<const int64_t> kept;
  if (call.options != nullptr) {
    kept = {call.options->non_donatable_input_indices,
            call.options->num_non_donatable_input_indices};
  }
  const auto prepare = [&](size_t i) {
    return Launch(*compiled, ExecutableOn(*devices[i]), *devices[i],
                  {call.argument_lists[i], call.num_args}, Channels::Of(call.options, i));
  };
  if (placement.rank_count() == 1 && devices.size() == 1) {
    Launch launch = prepare(0);
    launch.Allocate(kept);
    launch.Run(nullptr, 0);
    launch.GiveResults(call.output_lists[0]);
  } else {
    const std::unique_ptr<Exchange> exchange = client_.NewExchange(devices_);
    std::deque<Launch> launches;
    for (size_t i = 0; i < devices.size(); ++i) launches.push_back(prepare(i));
    for (Launch& launch : launches) launch.Allocate(kept);
    RunTogether(launches, *exchange);
    exchange->Complete();
    for (size_t i = 0; i < devices.size(); ++i) launches[i].GiveResults(call.output_lists[i]);
  }
  for (size_t i = 0; call.device_complete_events != nullptr && i < devices.size(); ++i) {
    call.device_complete_events[i] = devices[i]->processor().done();
  }
}

namespace {

const cpp::Device& FirstHandle(const Client& client) {
  return client.local_devices().front()->processor().handle();
}

void Compile(abi::Client_Compile& call) {
  const abi::Program& module = *call.program;
  if (const std::string_view format(module.format, module.format_size); format != "mlir") {
    Fail(JITC_UNSUPPORTED, "jitc compiles StableHLO, which is the format \"mlir\", not \"{}\"",
         format);
  }
  call.executable = new LoadedProgram(
      *call.client, Compiled::FromModule({module.code, module.code_size},
                                         {call.compile_options, call.compile_options_size},
                                         FirstHandle(*call.client)));
}

void Load(abi::Executable_DeserializeAndLoad& call) {
  std::string_view options;
  if (Has(call, call.overridden_serialized_compile_options) &&
      call.overridden_serialized_compile_options != nullptr) {
    options = {call.overridden_serialized_compile_options,
               call.overridden_serialized_compile_options_size};
  }
  call.loaded_executable = new LoadedProgram(
      *call.client,
      Compiled::FromSaved({call.serialized_executable, call.serialized_executable_size}, options,
                          FirstHandle(*call.client)));
}

}  // namespace

void ServeLoadedPrograms(Table table) {
  table.Serve([](abi::Client_Compile& call) { Compile(call); });
  table.Serve([](abi::Executable_DeserializeAndLoad& call) { Load(call); });
  table.Serve([](abi::LoadedExecutable_Execute& call) { call.executable->Execute(call); });
  table.Serve([](abi::LoadedExecutable_Destroy& call) { delete call.executable; });
  table.Serve([](abi::LoadedExecutable_Delete& call) { call.executable->is_deleted = true; });
  table.Serve(
      [](abi::LoadedExecutable_IsDeleted& call) { call.is_deleted = call.executable->is_deleted; });
  table.Serve([](abi::LoadedExecutable_GetExecutable& call) {
    call.executable = new Program{call.loaded_executable->compiled};
  });
  table.Serve([](abi::LoadedExecutable_AddressableDevices& call) {
    Lend(call.executable->local_devices, call.addressable_devices, call.num_addressable_devices);
  });
  table.Serve([](abi::LoadedExecutable_AddressableDeviceLogicalIds& call) {
    Lend(call.executable->local_ids, call.addressable_device_logical_ids,
         call.num_addressable_device_logical_ids);
  });
  table.Serve([](abi::LoadedExecutable_GetDeviceAssignment& call) {
    Give(call.executable->placement.WriteAssignment(), call.serialized_bytes,
         call.serialized_bytes_size, call.serialized_device_assignment,
         call.serialized_device_assignment_deleter);
  });
}

}  // namespace jitc::pjrt
