// A stand-in for libnccl.so.2, between threads, over the CUDA simulator. It refuses what NCCL's
// manual forbids, with ncclInvalidUsage, and is stricter than NCCL about waiting: nothing happens
// until ncclCommGetAsyncError() is called, and a send lasts until it is received.
#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cudasim/driver/api.h"
#include "pjrt/transports/nccl_api.h"

namespace jitc::transports::nccl {
namespace {

constexpr Result kInvalidUsage = 5;
constexpr Result kRemoteError = 6;

struct Transfer {
  bool is_collective;
  int peer;
  const void* from;  // Null for a receive.
  void* to;
  size_t size;
  Stream stream;
};

struct Message {
  bool is_collective;
  std::vector<char> bytes;
};

// What the communicators of one unique id share.
struct World {
  int size = 0;
  std::map<int, int> devices;  // By rank, of those that have arrived.
  std::set<int> departed;
  std::map<std::pair<int, int>, std::deque<Message>> messages;  // By sender and receiver.
};

struct Refusal {
  Result result;
  std::string reason;
};

}  // namespace

struct OpaqueCommunicator {
  std::shared_ptr<World> world;
  int rank;
  int device;
  Result state = kInProgress;
  bool is_finalized = false;
  std::vector<Transfer> transfers;
};

namespace {

std::mutex mutex;
std::vector<std::shared_ptr<World>> worlds;
std::set<Communicator> communicators;
int misuses = 0;

thread_local std::string last_error;
thread_local bool is_in_group = false;
thread_local Communicator grouped = nullptr;

void Require(bool condition, const char* reason) {
  if (!condition) throw Refusal{kInvalidUsage, reason};
}

template <typename Function>
Result Call(const Function& function) {
  const std::lock_guard lock(mutex);
  try {
    return function();
  } catch (const Refusal& refusal) {
    misuses += refusal.result == kInvalidUsage;
    last_error = refusal.reason;
    return refusal.result;
  }
}

int CurrentDevice() {
  int device = -1;
  Require(cudasim::cuCtxGetDevice(&device) == 0, "no context is current");
  return device;
}

void RequireIdle(Communicator self) {
  Require(communicators.contains(self), "the communicator does not exist");
  Require(self->state == kSuccess, "the communicator is busy or has failed");
}

void Add(Communicator self, DataType type, const Transfer& transfer) {
  RequireIdle(self);
  Require(!self->is_finalized, "the communicator is finalized");
  Require(CurrentDevice() == self->device, "another device is current");
  Require(type == kUint8, "only bytes are simulated");
  Require(transfer.peer >= 0 && transfer.peer < self->world->size, "there is no such peer");
  Require(transfer.from != nullptr || transfer.to != nullptr, "a buffer is null");
  if (is_in_group) {
    Require(grouped == nullptr || grouped == self, "two communicators on one stream can deadlock");
    grouped = self;
  }
  self->transfers.push_back(transfer);
}

Result Submit(Communicator self) { return is_in_group ? kSuccess : self->state = kInProgress; }

uint64_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// Returns whether it is done.
bool Advance(Communicator self, const Transfer& transfer) {
  const uint64_t stream = Address(transfer.stream);
  if (transfer.from != nullptr) {
    Message message = {transfer.is_collective, std::vector<char>(transfer.size)};
    Require(cudasim::cuMemcpyDtoHAsync_v2(message.bytes.data(), Address(transfer.from),
                                          transfer.size, stream) == 0 &&
                cudasim::cuStreamSynchronize(stream) == 0,
            "the source is not device memory");
    self->world->messages[{self->rank, transfer.peer}].push_back(std::move(message));
    return true;
  }
  std::deque<Message>& messages = self->world->messages[{transfer.peer, self->rank}];
  if (messages.empty()) return false;
  const Message& message = messages.front();
  Require(message.is_collective == transfer.is_collective && message.bytes.size() == transfer.size,
          "the ranks' calls do not match");
  Require(cudasim::cuMemcpyHtoDAsync_v2(Address(transfer.to), message.bytes.data(), transfer.size,
                                        stream) == 0,
          "the destination is not device memory");
  messages.pop_front();
  return true;
}

Result Advance(Communicator self) {
  World& world = *self->world;
  if (world.devices.size() < world.size) return kInProgress;
  // Sends first, since one may be to itself.
  std::erase_if(self->transfers, [&](const Transfer& t) { return t.from && Advance(self, t); });
  std::erase_if(self->transfers, [&](const Transfer& t) { return Advance(self, t); });
  std::set<int> awaited;
  for (const Transfer& transfer : self->transfers) awaited.insert(transfer.peer);
  for (int peer = 0; peer < world.size; ++peer) {
    if (!world.messages[{self->rank, peer}].empty()) awaited.insert(peer);
  }
  for (int peer : awaited) {
    if (world.departed.contains(peer)) throw Refusal{kRemoteError, "a peer has gone"};
  }
  return awaited.empty() ? kSuccess : kInProgress;
}

Result Remove(Communicator self) {
  Require(communicators.erase(self) == 1, "the communicator does not exist");
  self->world->departed.insert(self->rank);
  delete self;
  return kSuccess;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Communicators that still exist, and calls that broke a rule.
int stand_in_faults() {
  return Call([] { return static_cast<int>(communicators.size()) + misuses; });
}

const char* ncclGetErrorString(Result result) {
  return result == kRemoteError ? "remote process exited" : "invalid usage";
}

const char* ncclGetLastError(Communicator) { return last_error.c_str(); }

// Its number is at the end, where a copy that is cut short loses it.
Result ncclGetUniqueId(UniqueId* id) {
  return Call([&] {
    worlds.push_back(std::make_shared<World>());
    const size_t number = worlds.size();
    *id = {};
    std::memcpy(std::end(id->bytes) - sizeof number, &number, sizeof number);
    return kSuccess;
  });
}

Result ncclCommInitRankConfig(Communicator* out, int size, UniqueId id, int rank, Config* config) {
  return Call([&] {
    Require(config->magic == 0xcafebeef && config->version >= 21400 && config->size >= 20,
            "the configuration is not initialised");
    Require(config->blocking == 0, "a blocking communicator has no time limit");
    size_t number;
    std::memcpy(&number, std::end(id.bytes) - sizeof number, sizeof number);
    Require(number >= 1 && number <= worlds.size(), "the id is not from ncclGetUniqueId");
    const std::shared_ptr<World>& world = worlds[number - 1];
    Require(world->size == 0 || world->size == size, "the ranks disagree on their number");
    Require(rank >= 0 && rank < size && !world->devices.contains(rank), "the rank is wrong");
    const int device = CurrentDevice();
    for (const auto& other : world->devices) Require(other.second != device, "duplicate GPU");
    world->size = size;
    world->devices[rank] = device;
    communicators.insert(*out = new OpaqueCommunicator{world, rank, device});
    return kInProgress;
  });
}

Result ncclCommGetAsyncError(Communicator self, Result* state) {
  const Result result = Call([&] {
    Require(communicators.contains(self), "the communicator does not exist");
    return kSuccess;
  });
  if (result != kSuccess) return result;
  if (self->state == kInProgress) self->state = Call([&] { return Advance(self); });
  *state = self->state;
  return kSuccess;
}

Result ncclCommFinalize(Communicator self) {
  return Call([&] {
    RequireIdle(self);
    self->is_finalized = true;
    return Submit(self);
  });
}

Result ncclCommDestroy(Communicator self) {
  return Call([&] {
    RequireIdle(self);
    Require(self->is_finalized, "destroying without finalizing may block");
    return Remove(self);
  });
}

Result ncclCommAbort(Communicator self) {
  return Call([&] { return Remove(self); });
}

Result ncclGroupStart() {
  return Call([] {
    Require(!std::exchange(is_in_group, true), "the last group has not ended");
    return kSuccess;
  });
}

Result ncclGroupEnd() {
  return Call([] {
    Require(std::exchange(is_in_group, false), "no group has started");
    return grouped ? Submit(std::exchange(grouped, nullptr)) : kSuccess;
  });
}

Result ncclAllGather(const void* from, void* to, size_t count, DataType type, Communicator self,
                     Stream stream) {
  return Call([&] {
    RequireIdle(self);
    for (int peer = 0; peer < self->world->size; ++peer) {
      Add(self, type, {true, peer, from, nullptr, count, stream});
      Add(self, type, {true, peer, nullptr, static_cast<char*>(to) + peer * count, count, stream});
    }
    return Submit(self);
  });
}

Result ncclSend(const void* from, size_t count, DataType type, int peer, Communicator self,
                Stream stream) {
  return Call([&] {
    Add(self, type, {false, peer, from, nullptr, count, stream});
    return Submit(self);
  });
}

Result ncclRecv(void* to, size_t count, DataType type, int peer, Communicator self, Stream stream) {
  return Call([&] {
    Add(self, type, {false, peer, nullptr, to, count, stream});
    return Submit(self);
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace jitc::transports::nccl
