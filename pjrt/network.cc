#include "pjrt/network.h"

#include <dlfcn.h>

#include <vector>

#include "absl/container/inlined_vector.h"

#include "pjrt/failure.h"

namespace jitc::pjrt {
namespace {

// The plugin's run path leads to its own folder. A transport is never unloaded.
auto LoadTransport(const char* name) {
  void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  void* connect = library == nullptr ? nullptr : dlsym(library, "jitc_transport_connect");
  if (connect == nullptr) {
    Fail(JITC_UNAVAILABLE, "collectives between these devices need {} beside jitc's plugin: {}",
         name, dlerror());
  }
  return reinterpret_cast<decltype(&jitc_transport_connect)>(connect);
}

jitc_error* Put(void* store, const char* key, const void* value, size_t size) {
  return ErrorOf(
      [&] { static_cast<Store*>(store)->Put(key, {static_cast<const char*>(value), size}); });
}

jitc_error* Get(void* store, const char* key, int64_t timeout_ms,
                void (*take)(void*, const void*, size_t), void* taker) {
  return ErrorOf([&] {
    const std::string value =
        static_cast<Store*>(store)->Get(key, std::chrono::milliseconds(timeout_ms));
    take(taker, value.data(), value.size());
  });
}

}  // namespace

// Turns a program's ranks into the transport's.
class Network::NetworkExchange final : public Exchange {
 public:
  NetworkExchange(Network& network, std::span<Device* const> devices)
      : network_(network),
        devices_(devices),
        turn_(network.turn_, DeadlineAfter(network.settings_.timeout)) {
    if (!turn_) {
      Fail(JITC_UNAVAILABLE,
           "another program on several devices did not end within the time limit");
    }
    for (const Device* device : devices) ranks_.push_back({this, device});
  }

  // Peers may be waiting in a collective that never came, and must not pair it with the next one.
  ~NetworkExchange() override {
    if (!is_complete_) network_.Close();
  }

  void Join(int rank, LaunchState& state) override {
    static constexpr jitc_collectives kTable = {sizeof(kTable),
                                                InGroup<&jitc_collectives::all_gather>,
                                                InGroup<&jitc_collectives::all_to_all>, Permute};
    Check(jitc_launch_state_set_collectives(state.get(), rank, &kTable, &ranks_[rank], nullptr));
  }

  // Those who have met it see its connection close. Others reach their time limit.
  void Leave(int rank, bool has_failed) noexcept override {
    if (has_failed) network_.Disconnect(*devices_[rank]);
  }
  void Complete() noexcept override { is_complete_ = true; }

 private:
  struct Rank {
    const jitc_connection& connection() const { return exchange->network_.Connection(*device); }
    int32_t IdOf(int32_t rank) const { return rank < 0 ? rank : exchange->devices_[rank]->id(); }

    NetworkExchange* exchange;
    const Device* device;
  };

  template <auto kFunction>
  static jitc_error* InGroup(void* self, const jitc_group* group, const void* from, void* to,
                             size_t size, void* stream) {
    return ErrorOf([&] {
      const Rank& rank = *static_cast<Rank*>(self);
      absl::InlinedVector<int32_t, 16> ids(group->size);
      for (size_t i = 0; i < ids.size(); ++i) ids[i] = rank.IdOf(group->ranks[i]);
      const jitc_group devices = {ids.data(), ids.size(), group->position};
      const jitc_connection& link = rank.connection();
      Check((link.table->*kFunction)(link.user_data, &devices, from, to, size, stream));
    });
  }

  static jitc_error* Permute(void* self, int32_t source, int32_t target, const void* from, void* to,
                             size_t size, void* stream) {
    return ErrorOf([&] {
      const Rank& rank = *static_cast<Rank*>(self);
      const jitc_connection& link = rank.connection();
      Check(link.table->permute(link.user_data, rank.IdOf(source), rank.IdOf(target), from, to,
                                size, stream));
    });
  }

  Network& network_;
  std::span<Device* const> devices_;
  std::unique_lock<std::timed_mutex> turn_;
  std::vector<Rank> ranks_;
  bool is_complete_ = false;
};

Network::Network(const Settings& settings, Store& store, int device_count)
    : settings_(settings), store_(store), device_count_(device_count) {}

Network::~Network() { Close(); }

void Network::Disconnect(const Device& device) noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto link = connections_.extract(device.id())) {
    link.mapped().release(link.mapped().user_data);
  }
}

void Network::Close() noexcept {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, connection] : connections_) connection.release(connection.user_data);
  connections_.clear();
  is_closed_ = true;
}

std::unique_ptr<Exchange> Network::NewExchange(std::span<Device* const> devices) {
  return std::make_unique<NetworkExchange>(*this, devices);
}

const jitc_connection& Network::Connection(const Device& device) {
  const std::lock_guard lock(mutex_);
  if (const auto found = connections_.find(device.id()); found != connections_.end()) {
    return found->second;
  }
  if (is_closed_) {
    Fail(JITC_UNAVAILABLE,
         "an earlier program on several devices failed, so their collectives are out of step: "
         "restart the processes");
  }
  const bool on_host = device.processor().handle().uses_host_memory();
  if (on_host && settings_.host.empty()) {
    Fail(JITC_INVALID_ARGUMENT,
         "set JITC_COLLECTIVES_HOST to the address at which other processes reach this one");
  }
  const jitc_meeting meeting = {.struct_size = sizeof(meeting),
                                .rank = device.id(),
                                .rank_count = device_count_,
                                .device = device.processor().ordinal(),
                                .host = settings_.host.c_str(),
                                .timeout_ms = settings_.timeout.count(),
                                .store = &store_,
                                .put = Put,
                                .get = Get};
  jitc_connection connection = {};
  Check(LoadTransport(on_host ? "libjitc_gloo.so" : "libjitc_nccl.so")(&meeting, &connection));
  return connections_[device.id()] = connection;
}

}  // namespace jitc::pjrt
