#include "graph/channels.h"

#include <memory>
#include <utility>

#include "capi/editor.h"
#include "capi/error.h"
#include "runtime/exchanges.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

class HostChannels final : public Channels {
 public:
  HostChannels(jitc_send_callback send, jitc_recv_callback recv, std::shared_ptr<void> user_data)
      : send_(send), recv_(recv), user_data_(std::move(user_data)) {}

  absl::Status Send(int64_t channel, const TensorType& type, const void* data) override {
    if (send_ == nullptr) return InvalidArgument("the launch state has no callback for it");
    return TakeStatus(send_(user_data_.get(), channel, TypeHandle(type), data));
  }

  absl::Status Recv(int64_t channel, const TensorType& type, void* data) override {
    if (recv_ == nullptr) return InvalidArgument("the launch state has no callback for it");
    return TakeStatus(recv_(user_data_.get(), channel, TypeHandle(type), data));
  }

 private:
  jitc_send_callback send_;
  jitc_recv_callback recv_;
  std::shared_ptr<void> user_data_;
};

}  // namespace

jitc_value* jitc_op_create_token(jitc_graph* graph) {
  return AddValue(graph, __func__, [](Editor& e) { return CreateToken(e.builder()); });
}

jitc_value* jitc_op_send(jitc_graph* graph, jitc_value* x, jitc_value* token, int64_t channel) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    return Send(e.builder(), array, e.Operand(token), channel);
  });
}

jitc_value* jitc_op_recv(jitc_graph* graph, jitc_value* token, int64_t channel, jitc_dtype dtype,
                         const int64_t* dims, size_t rank, jitc_value** out_token) {
  jitc_value* array = nullptr;
  AddEach(graph, __func__, {&array, out_token}, [&](Editor& e) {
    const TensorType type = e.Type(dtype, dims, rank);
    const Received received = Recv(e.builder(), type, e.Operand(token), channel);
    return Values{received.array, received.token};
  });
  return array;
}

jitc_error* jitc_launch_state_set_channels(jitc_launch_state* state, jitc_send_callback send,
                                           jitc_recv_callback recv, void* user_data,
                                           jitc_release_callback release) {
  return Guard([&] {
    std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(state);
    state->state.set_channels(std::make_shared<HostChannels>(send, recv, std::move(owned)));
    return absl::OkStatus();
  });
}
