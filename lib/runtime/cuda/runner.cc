#include "runtime/cuda/runner.h"

#include <algorithm>
#include <variant>

#include "absl/container/inlined_vector.h"

#include "runtime/exchanges.h"
#include "runtime/launch_state.h"

namespace jitc::cuda {
namespace {

class StreamArrays final : public RemoteArrays {
 public:
  StreamArrays(const Driver& driver, StreamHandle stream) : driver_(driver), stream_(stream) {}

  absl::Status Copy(CopyKind kind, void* to, const void* from, size_t size) const override {
    if (kind == CopyKind::kDeviceToDevice)
      return Check(driver_.MemcpyDtoDAsync(OnDevice(to), OnDevice(from), size, stream_));
    JITC_RETURN_IF_ERROR(Check(kind == CopyKind::kHostToDevice
                                   ? driver_.MemcpyHtoDAsync(OnDevice(to), from, size, stream_)
                                   : driver_.MemcpyDtoHAsync(to, OnDevice(from), size, stream_)));
    return Check(driver_.StreamSynchronize(stream_));
  }

  absl::Status Clear(void* to, size_t size) const override {
    return Check(driver_.MemsetD8Async(OnDevice(to), 0, size, stream_));
  }

  absl::Status Store(void* to, int32_t number) const override {
    return Check(driver_.MemsetD32Async(OnDevice(to), number, 1, stream_));
  }

 private:
  static DevicePointer OnDevice(const void* array) {
    return reinterpret_cast<DevicePointer>(array);
  }
  absl::Status Check(Result result) const { return driver_.Check(result, "move an array"); }

  const Driver& driver_;
  StreamHandle stream_;
};

}  // namespace

absl::Status Runner::Follow(const Actions& actions) const {
  for (const Action::variant& action : actions) {
    JITC_RETURN_IF_ERROR(
        std::visit([&](const auto& specific) { return Follow(specific); }, action));
  }
  return absl::OkStatus();
}

absl::Status Runner::Follow(const RunAction& action) const {
  const BoundRun run = {driver, kernels, plan.runs[action.run], bases, stream};
  return replays.empty() ? LaunchDirectly(run) : replays[action.run].Launch(run);
}

absl::Status Runner::Follow(const WhileAction& action) const {
  for (int64_t trips = 0;; ++trips) {
    if (state.cancel_flag().load(std::memory_order_relaxed)) return LaunchCancelled();
    JITC_ASSIGN_OR_RETURN(const bool continues, Continues(action, trips));
    if (!continues) return absl::OkStatus();
    JITC_RETURN_IF_ERROR(Follow(action.body));
  }
}

absl::StatusOr<bool> Runner::Continues(const WhileAction& loop, int64_t trips) const {
  if (loop.trip_count) return trips < bases[loop.trip_count->base] + loop.trip_count->offset;
  JITC_RETURN_IF_ERROR(Follow(loop.condition));
  JITC_ASSIGN_OR_RETURN(const uint32_t predicate, Read(loop.predicate, sizeof(bool)));
  return predicate != 0;
}

absl::Status Runner::Follow(const CaseAction& action) const {
  // Read as unsigned, a negative selector is past the end too.
  JITC_ASSIGN_OR_RETURN(const uint32_t selector, Read(action.selector, sizeof(int32_t)));
  return Follow(action.branches[std::min<size_t>(selector, action.branches.size() - 1)]);
}

absl::Status Runner::Follow(const CallAction& action) const {
  absl::InlinedVector<void*, 16> arrays;
  for (const Operand& operand : action.arguments) {
    arrays.push_back(reinterpret_cast<void*>(bases[operand.base] + operand.offset));
  }
  const StreamArrays remote(driver, stream);
  return calls.Call({action.site, arrays.data(), state, stream, &remote});
}

absl::Status Runner::Follow(const CheckAction& action) const {
  JITC_ASSIGN_OR_RETURN(const uint32_t holds, Read(action.predicate, sizeof(bool)));
  return holds != 0 ? absl::OkStatus() : absl::InvalidArgumentError(action.message);
}

absl::StatusOr<uint32_t> Runner::Read(const Operand& operand, size_t size) const {
  const auto check = [&](Result result) {
    return driver.Check(result, "read a condition from the GPU");
  };
  uint32_t value = 0;
  JITC_RETURN_IF_ERROR(
      check(driver.MemcpyDtoHAsync(&value, bases[operand.base] + operand.offset, size, stream)));
  JITC_RETURN_IF_ERROR(check(driver.StreamSynchronize(stream)));
  return value;
}

}  // namespace jitc::cuda
