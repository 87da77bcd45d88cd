// Serves a program's exchanges (artifact/exchanges.h) from what the host gave its launch state.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "artifact/exchanges.h"
#include "runtime/custom_calls.h"

namespace jitc {

// `data` is host memory.
class Channels {
 public:
  virtual ~Channels() = default;
  virtual absl::Status Send(int64_t channel, const TensorType& type, const void* data) = 0;
  virtual absl::Status Recv(int64_t channel, const TensorType& type, void* data) = 0;
};

// include/jitc/collectives.h says what these do.
class Collectives {
 public:
  struct Group {
    absl::Span<const int32_t> ranks;
    size_t position;
  };
  struct Transfer {
    const void* from;
    void* to;
    size_t size;
    void* stream;
  };
  static constexpr int32_t kNoRank = -1;

  virtual ~Collectives() = default;
  virtual absl::Status AllGather(const Group& group, const Transfer& transfer) = 0;
  virtual absl::Status AllToAll(const Group& group, const Transfer& transfer) = 0;
  virtual absl::Status Permute(int32_t source, int32_t target, const Transfer& transfer) = 0;
};

// The arrays of a launch, where the host cannot touch them. Each call follows the launch's earlier
// work, and is done with host memory when it returns. No size is 0.
class RemoteArrays {
 public:
  virtual ~RemoteArrays() = default;
  virtual absl::Status Copy(CopyKind kind, void* to, const void* from, size_t size) const = 0;
  virtual absl::Status Clear(void* to, size_t size) const = 0;
  virtual absl::Status Store(void* to, int32_t number) const = 0;
};

absl::Status Serve(const Exchange& exchange, const CallFrame& frame);

}  // namespace jitc
