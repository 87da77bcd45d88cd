#include "runtime/exchanges.h"

#include <cstring>
#include <vector>

#include "absl/algorithm/container.h"

#include "runtime/launch_state.h"

namespace jitc {
namespace {

absl::Status StoreRank(const CallFrame& frame) {
  const int32_t rank = frame.state.rank();
  if (frame.remote != nullptr) return frame.remote->Store(frame.arrays[0], rank);
  std::memcpy(frame.arrays[0], &rank, sizeof rank);
  return absl::OkStatus();
}

absl::Status UseChannel(const Exchange& exchange, const CallFrame& frame) {
  Channels* channels = frame.state.channels();
  if (channels == nullptr) return InvalidArgument("the launch state has no channels");
  const bool sends = exchange.kind == ExchangeKind::kSend;
  TensorType type = sends ? frame.site.inputs[0] : frame.site.outputs[0];
  type.dtype = exchange.narrow_type.value_or(type.dtype);
  void* array = frame.arrays[sends ? 0 : 1];
  const auto call = [&](void* data) {
    return sends ? channels->Send(exchange.channel, type, data)
                 : channels->Recv(exchange.channel, type, data);
  };
  const size_t size = type.byte_size();
  if (frame.remote == nullptr || size == 0) return call(size == 0 ? nullptr : array);
  std::vector<std::byte> staged(size);
  if (sends)
    JITC_RETURN_IF_ERROR(frame.remote->Copy(CopyKind::kDeviceToHost, staged.data(), array, size));
  JITC_RETURN_IF_ERROR(call(staged.data()));
  if (sends) return absl::OkStatus();
  return frame.remote->Copy(CopyKind::kHostToDevice, array, staged.data(), size);
}

Collectives::Transfer TransferOf(const CallFrame& frame, size_t parts = 1) {
  return {frame.arrays[0], frame.arrays[2], frame.site.inputs[0].byte_size() / parts, frame.stream};
}

absl::Status NoCollectives() { return InvalidArgument("the launch state has no collectives"); }

absl::Status ExchangeInGroup(const Exchange& exchange, const CallFrame& frame) {
  Collectives* table = frame.state.collectives();
  if (table == nullptr) return NoCollectives();
  for (const std::vector<int32_t>& ranks : exchange.groups) {
    const size_t position = absl::c_find(ranks, frame.state.rank()) - ranks.begin();
    if (position == ranks.size()) continue;
    return exchange.kind == ExchangeKind::kAllGather
               ? table->AllGather({ranks, position}, TransferOf(frame))
               : table->AllToAll({ranks, position}, TransferOf(frame, ranks.size()));
  }
  return InvalidArgument("the launch's rank, {}, is in none of the groups", frame.state.rank());
}

absl::Status Permute(const Exchange& exchange, const CallFrame& frame) {
  const int32_t rank = frame.state.rank();
  int32_t source = Collectives::kNoRank, target = Collectives::kNoRank;
  for (const std::vector<int32_t>& pair : exchange.groups) {
    if (pair[0] == rank) target = pair[1];
    if (pair[1] == rank) source = pair[0];
  }
  const Collectives::Transfer transfer = TransferOf(frame);
  const auto [from, to, size, stream] = transfer;
  if (source == rank) {
    if (frame.remote) return frame.remote->Copy(CopyKind::kDeviceToDevice, to, from, size);
    std::memcpy(to, from, size);
    return absl::OkStatus();
  }
  if (source == Collectives::kNoRank) {
    if (frame.remote) {
      JITC_RETURN_IF_ERROR(frame.remote->Clear(to, size));
    } else {
      std::memset(to, 0, size);
    }
    if (target == Collectives::kNoRank) return absl::OkStatus();
  }
  Collectives* table = frame.state.collectives();
  return table != nullptr ? table->Permute(source, target, transfer) : NoCollectives();
}

absl::Status Dispatch(const Exchange& exchange, const CallFrame& frame) {
  if (exchange.kind == ExchangeKind::kRank) return StoreRank(frame);
  if (IsChannel(exchange.kind)) return UseChannel(exchange, frame);
  if (!IsCollective(exchange.kind) || frame.site.inputs[0].element_count() == 0)
    return absl::OkStatus();
  return exchange.kind == ExchangeKind::kPermute ? Permute(exchange, frame)
                                                 : ExchangeInGroup(exchange, frame);
}

}  // namespace

absl::Status Serve(const Exchange& exchange, const CallFrame& frame) {
  absl::Status status = Dispatch(exchange, frame);
  if (status.ok()) return status;
  const std::string_view target = TargetOf(exchange.kind);
  return {
      status.code(),
      fmt::format("{}{} failed: {}", target.substr(target.find('.') + 1),
                  IsChannel(exchange.kind) ? fmt::format(" on channel {}", exchange.channel) : "",
                  std::string(status.message()))};
}

}  // namespace jitc
