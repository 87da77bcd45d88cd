// libjitc_nccl.so. Each group has a communicator, in which a member's number is its position. An
// exchange waits for its stream, since only the host can notice a lost peer and stop the kernel.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <thread>
#include <tuple>

#include "fmt/ranges.h"

#include "pjrt/transports/connection.h"
#include "pjrt/transports/nccl_api.h"

namespace jitc::transports {
namespace {

using nccl::Communicator;
using nccl::Config;
using nccl::DataType;
using nccl::Result;
using nccl::Stream;
using nccl::UniqueId;

constexpr int kCudaNotReady = 600;

// It stays loaded.
class Library {
 public:
  Library(const char* name, const char* needed)
      : name_(name), needed_(needed), handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
      throw Failure(JITC_UNAVAILABLE, "cannot load {} ({}); install {}", name, dlerror(), needed);
    }
  }

  template <typename Function>
  void Resolve(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
    if (function == nullptr) {
      throw Failure(JITC_UNAVAILABLE, "{} lacks {}; install {}", name_, symbol, needed_);
    }
  }

 private:
  const char* name_;
  const char* needed_;
  void* handle_;
};

struct Api {
  Api() {
    const Library nccl("libnccl.so.2", "NCCL 2.14 or later where the loader finds it");
#define JITC_RESOLVE(result, name, ...) nccl.Resolve("nccl" #name, name);
    JITC_NCCL_FUNCTIONS(JITC_RESOLVE)
#undef JITC_RESOLVE
    const Library cuda("libcuda.so.1", "an NVIDIA driver");
    cuda.Resolve("cuCtxGetDevice", CurrentDevice);
    cuda.Resolve("cuStreamQuery", QueryStream);
  }

#define JITC_DECLARE(result, name, ...) result (*name)(__VA_ARGS__) = nullptr;
  JITC_NCCL_FUNCTIONS(JITC_DECLARE)
#undef JITC_DECLARE
  int (*CurrentDevice)(int*) = nullptr;
  int (*QueryStream)(Stream) = nullptr;
};

// The communicator of one group.
class Clique {
 public:
  Clique(const Api& api, std::span<const Rank> ranks)
      : api_(api), members_(fmt::format("ranks {}", fmt::join(ranks, ", "))) {}
  Clique(const Clique&) = delete;

  ~Clique() {
    if (communicator_ != nullptr) api_.CommAbort(communicator_);
  }

  void Join(const Meeting& meeting, const Group& group, Clock::time_point deadline) {
    const std::string key = fmt::format("jitc/nccl/{}", fmt::join(group.ranks, "-"));
    UniqueId id = {};
    if (group.position == 0) {
      Check(api_.GetUniqueId(&id));
      meeting.Put(key, id.bytes);
    } else {
      const std::vector<char> value = meeting.Get(key, group.ranks[0], deadline);
      if (value.size() != sizeof id) {
        throw Failure(JITC_UNAVAILABLE, "{} in the store is not a unique id", key);
      }
      std::memcpy(&id, value.data(), sizeof id);
    }
    Config config;
    Check(api_.CommInitRankConfig(&communicator_, group.ranks.size(), id, group.position, &config));
    Await("arrive", deadline, [] { return true; });
  }

  void AllGather(const Exchange& exchange) const {
    Check(api_.AllGather(exchange.from, exchange.to, exchange.size, nccl::kUint8, communicator_,
                         exchange.stream));
    Complete(exchange);
  }

  // Sends part i to, and receives part i from, the member `first + i`, for `count` members.
  void Swap(size_t first, size_t count, bool sends, bool receives, const Exchange& exchange) const {
    Check(api_.GroupStart());
    try {
      for (size_t i = 0; i < count; ++i) {
        if (sends) {
          Check(api_.Send(exchange.from + i * exchange.size, exchange.size, nccl::kUint8, first + i,
                          communicator_, exchange.stream));
        }
        if (receives) {
          Check(api_.Recv(exchange.to + i * exchange.size, exchange.size, nccl::kUint8, first + i,
                          communicator_, exchange.stream));
        }
      }
    } catch (...) {
      api_.GroupEnd();
      throw;
    }
    Check(api_.GroupEnd());
    Complete(exchange);
  }

  void StartLeaving() const { Check(api_.CommFinalize(communicator_)); }

  void Leave(Clock::time_point deadline) {
    Await("leave", deadline, [] { return true; });
    Check(api_.CommDestroy(std::exchange(communicator_, nullptr)));
  }

 private:
  void Check(Result result) const {
    if (result == nccl::kSuccess || result == nccl::kInProgress) return;
    throw Failure(JITC_UNAVAILABLE, "the exchange among {} failed: {}: {}", members_,
                  api_.GetErrorString(result), api_.GetLastError(communicator_));
  }

  void Complete(const Exchange& exchange) const {
    Await("finish an exchange", exchange.deadline, [&] {
      const int status = api_.QueryStream(exchange.stream);
      if (status != 0 && status != kCudaNotReady) {
        throw Failure(JITC_UNAVAILABLE, "the exchange among {} failed: CUDA error {}", members_,
                      status);
      }
      return status == 0;
    });
  }

  // Until the last call has taken effect, and then until `is_done()`.
  template <typename Predicate>
  void Await(std::string_view action, Clock::time_point deadline, const Predicate& is_done) const {
    using namespace std::chrono_literals;
    const Clock::time_point start = Clock::now();
    while (IsInProgress() || !is_done()) {
      const Clock::time_point now = Clock::now();
      if (now > deadline) {
        throw Failure(JITC_UNAVAILABLE, "{} did not all {} within the time limit", members_,
                      action);
      }
      // Most exchanges are shorter than the shortest sleep.
      if (now - start < 1ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 32, 1ms));
      }
    }
    IsInProgress();  // A kernel may have ended because of an error.
  }

  bool IsInProgress() const {
    Result state = nccl::kSuccess;
    Check(api_.CommGetAsyncError(communicator_, &state));
    Check(state);
    return state == nccl::kInProgress;
  }

  const Api& api_;
  const std::string members_;
  Communicator communicator_ = nullptr;
};

class NcclTransport final : public Transport {
 public:
  explicit NcclTransport(const Meeting& meeting) : meeting_(meeting) {}

  void AllGather(const Group& group, const Exchange& exchange) override {
    CliqueOf(group, exchange).AllGather(exchange);
  }

  void AllToAll(const Group& group, const Exchange& exchange) override {
    CliqueOf(group, exchange).Swap(0, group.ranks.size(), true, true, exchange);
  }

  // A rank knows only its two neighbours, so each pair has a communicator. Their kernels would wait
  // for each other on one stream, so all ranks take the pairs in one order. Even ones come first,
  // which lets a ring turn in two or three rounds.
  void Permute(Rank source, Rank target, const Exchange& exchange) override {
    const Rank self = meeting_.rank();
    std::vector<Rank> peers = {source};
    if (target != source) peers.push_back(target);
    std::erase(peers, kNobody);
    std::ranges::sort(peers, {}, [&](Rank peer) {
      return std::tuple(std::min(self, peer) % 2, std::min(self, peer), std::max(self, peer));
    });
    for (Rank peer : peers) {
      const Rank pair[] = {std::min(self, peer), std::max(self, peer)};
      const size_t position = self < peer ? 0 : 1;
      CliqueOf({pair, position}, exchange)
          .Swap(1 - position, 1, peer == target, peer == source, exchange);
    }
  }

  // Aborting could drop bytes that are still on their way to a peer.
  void Finish() override {
    const Clock::time_point deadline = Clock::now() + meeting_.timeout();
    for (const auto& [ranks, clique] : cliques_) clique.StartLeaving();
    for (auto& [ranks, clique] : cliques_) clique.Leave(deadline);
  }

 private:
  const Clique& CliqueOf(const Group& group, const Exchange& exchange) {
    int device = -1;
    if (api_.CurrentDevice(&device) != 0 || device != meeting_.device()) {
      throw Failure(JITC_INVALID_ARGUMENT,
                    "the connection is for CUDA device {}, whose context is not current",
                    meeting_.device());
    }
    const auto [entry, is_new] =
        cliques_.try_emplace({group.ranks.begin(), group.ranks.end()}, api_, group.ranks);
    if (is_new) entry->second.Join(meeting_, group, exchange.deadline);
    return entry->second;
  }

  const Meeting& meeting_;
  const Api api_;
  std::map<std::vector<Rank>, Clique> cliques_;
};

}  // namespace

const char kTransportName[] = "NCCL";

std::unique_ptr<Transport> MakeTransport(const Meeting& meeting) {
  return std::make_unique<NcclTransport>(meeting);
}

}  // namespace jitc::transports
