#include "pjrt/channels.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <memory>

#include "absl/cleanup/cleanup.h"

#include "pjrt/event.h"
#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {

// The caller fills this in chunks, perhaps later and on another thread, and then destroys it.
struct Delivery {
  char* data;
  size_t size;
  size_t received = 0;
  std::promise<bool> ended;  // With whether all has come. After that, `data` is gone.
};

namespace {

template <typename Callback>
const Callback& Find(std::span<const Callback> callbacks, int64_t channel) {
  const auto found = std::ranges::find(callbacks, channel, &Callback::channel_id);
  if (found == callbacks.end()) {
    Fail(JITC_INVALID_ARGUMENT, "the execution has no callback for channel {}", channel);
  }
  return *found;
}

jitc_error* Send(void* channels, int64_t channel, const jitc_type* type, const void* data) {
  return ErrorOf([&] {
    const abi::SendCallbackInfo& callback = Find(static_cast<Channels*>(channels)->sends, channel);
    const size_t size = jitc_type_byte_size(type);
    // The callback may keep its chunk.
    abi::Chunk chunk = {new char[size], size,
                        [](void* copy, void*) { delete[] static_cast<char*>(copy); }};
    std::copy_n(static_cast<const char*>(data), size, static_cast<char*>(chunk.data));
    CheckCallback(callback.send_callback(&chunk, &make_failure, size, true, callback.user_arg));
  });
}

jitc_error* Receive(void* channels, int64_t channel, const jitc_type* type, void* data) {
  return ErrorOf([&] {
    const abi::RecvCallbackInfo& callback =
        Find(static_cast<Channels*>(channels)->receives, channel);
    std::promise<bool> ended;
    std::future<bool> is_whole = ended.get_future();
    const size_t size = jitc_type_byte_size(type);
    if (size == 0) ended.set_value(true);
    callback.recv_callback(new Delivery{static_cast<char*>(data), size, 0, std::move(ended)},
                           callback.user_arg);
    if (!is_whole.get()) Fail(JITC_UNAVAILABLE, "the host gave channel {} too few bytes", channel);
  });
}

void AddChunk(Delivery& delivery, const abi::Chunk& chunk) {
  const absl::Cleanup free_chunk = [&] { chunk.deleter(chunk.data, chunk.deleter_arg); };
  if (chunk.size == 0) return;
  if (chunk.size > delivery.size - delivery.received) {
    Fail(JITC_INVALID_ARGUMENT, "the program asked the host for only {} bytes", delivery.size);
  }
  std::memcpy(delivery.data + delivery.received, chunk.data, chunk.size);
  delivery.received += chunk.size;
  if (delivery.received == delivery.size) delivery.ended.set_value(true);
}

}  // namespace

Channels Channels::Of(const abi::ExecuteOptions* options, size_t index) {
  Channels channels;
  if (options != nullptr && options->num_send_ops != 0) {
    channels.sends = {options->send_callbacks[index], options->num_send_ops};
  }
  if (options != nullptr && options->num_recv_ops != 0) {
    channels.receives = {options->recv_callbacks[index], options->num_recv_ops};
  }
  return channels;
}

void Channels::Attach(LaunchState& state) {
  Check(jitc_launch_state_set_channels(state.get(), Send, Receive, this, nullptr));
}

void ServeDeliveries(Table table) {
  table.Serve([](abi::CopyToDeviceStream_Destroy& call) {
    const std::unique_ptr<Delivery> delivery(call.stream);
    if (delivery && delivery->received < delivery->size) delivery->ended.set_value(false);
  });
  table.Serve([](abi::CopyToDeviceStream_AddChunk& call) {
    AddChunk(*call.stream, *call.chunk);
    call.transfer_complete = Event::Ready();
  });
  table.Serve([](abi::CopyToDeviceStream_TotalBytes& call) {
    call.total_bytes = static_cast<int64_t>(call.stream->size);
  });
  table.Serve([](abi::CopyToDeviceStream_CurrentBytes& call) {
    call.current_bytes = static_cast<int64_t>(call.stream->received);
  });
  table.Serve([](abi::CopyToDeviceStream_GranuleSize& call) { call.granule_size_in_bytes = 1; });
}

}  // namespace jitc::pjrt
