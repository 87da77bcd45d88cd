// The part of NCCL that jitc uses, as of 2.14, the first release whose calls need not block. It is
// declared here so that building needs no toolkit. A test compares it with nccl.h.
#pragma once

#include <climits>
#include <cstddef>

namespace jitc::transports::nccl {

using Result = int;
using DataType = int;
using Communicator = struct OpaqueCommunicator*;
using Stream = void*;

inline constexpr Result kSuccess = 0;
inline constexpr Result kInProgress = 7;
inline constexpr DataType kUint8 = 1;

struct UniqueId {
  char bytes[128];
};

// ncclConfig_t. NCCL gives the members that later releases added their defaults.
struct Config {
  size_t size = sizeof(Config);
  unsigned magic = 0xcafebeef;
  unsigned version = 21400;
  int blocking = 0;
  int cluster_size = INT_MIN;  // Unset. It would be padding otherwise.
};

// X(result, the symbol without "nccl", parameters...)
#define JITC_NCCL_FUNCTIONS(X)                                                     \
  X(const char*, GetErrorString, Result)                                           \
  X(const char*, GetLastError, Communicator)                                       \
  X(Result, GetUniqueId, UniqueId*)                                                \
  X(Result, CommInitRankConfig, Communicator*, int, UniqueId, int, Config*)        \
  X(Result, CommGetAsyncError, Communicator, Result*)                              \
  X(Result, CommFinalize, Communicator)                                            \
  X(Result, CommDestroy, Communicator)                                             \
  X(Result, CommAbort, Communicator)                                               \
  X(Result, GroupStart, void)                                                      \
  X(Result, GroupEnd, void)                                                        \
  X(Result, AllGather, const void*, void*, size_t, DataType, Communicator, Stream) \
  X(Result, Send, const void*, size_t, DataType, int, Communicator, Stream)        \
  X(Result, Recv, void*, size_t, DataType, int, Communicator, Stream)

}  // namespace jitc::transports::nccl
