// Each rank offers the addresses of its parts, copies what it is offered, and waits until its own
// parts have been copied.
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"

#include "pjrt/exchange.h"
#include "pjrt/failure.h"

namespace jitc::pjrt {
namespace {

class MemoryExchange final : public Exchange {
 public:
  explicit MemoryExchange(int rank_count) : ranks_(rank_count) {
    for (int rank = 0; rank < rank_count; ++rank) {
      ranks_[rank].exchange = this;
      ranks_[rank].number = rank;
      ranks_[rank].offers.resize(rank_count);
    }
  }

  void Join(int rank, LaunchState& state) override {
    static constexpr jitc_collectives kTable = {sizeof(kTable), ShareParts<false>, ShareParts<true>,
                                                Permute};
    Check(jitc_launch_state_set_collectives(state.get(), rank, &kTable, &ranks_[rank], nullptr));
  }

  void Leave(int rank, bool /*has_failed*/) noexcept override {
    const std::lock_guard lock(mutex_);
    ranks_[rank].has_left = true;
    for (Rank& other : ranks_) other.changed.notify_one();
  }

 private:
  struct Rank {
    MemoryExchange* exchange = nullptr;
    int number = 0;
    std::vector<const void*> offers;  // To each rank, until that has copied it.
    bool has_left = false;
    std::condition_variable changed;
  };
  template <typename Void>
  struct Part {
    int peer;
    Void* data;
  };

  template <bool kPartForEach>
  static jitc_error* ShareParts(void* self, const jitc_group* group, const void* from, void* to,
                                size_t size, void* /*stream*/) {
    return ErrorOf([&] {
      absl::InlinedVector<Part<const void>, 8> outgoing;
      absl::InlinedVector<Part<void>, 8> incoming;
      for (size_t i = 0; i < group->size; ++i) {
        outgoing.push_back(
            {group->ranks[i], static_cast<const char*>(from) + (kPartForEach ? i * size : 0)});
        incoming.push_back({group->ranks[i], static_cast<char*>(to) + i * size});
      }
      Rank& rank = *static_cast<Rank*>(self);
      rank.exchange->Pass(rank, outgoing, incoming, size);
    });
  }

  static jitc_error* Permute(void* self, int32_t source, int32_t target, const void* from, void* to,
                             size_t size, void* /*stream*/) {
    return ErrorOf([&] {
      const Part<const void> outgoing = {target, from};
      const Part<void> incoming = {source, to};
      Rank& rank = *static_cast<Rank*>(self);
      rank.exchange->Pass(rank, {&outgoing, target < 0 ? 0U : 1U},
                          {&incoming, source < 0 ? 0U : 1U}, size);
    });
  }

  // Even after a peer has failed, this stays until no other peer can be reading its parts.
  void Pass(Rank& self, std::span<const Part<const void>> outgoing,
            std::span<const Part<void>> incoming, size_t size) {
    int missing = -1;
    std::unique_lock lock(mutex_);
    for (const auto& [peer, data] : outgoing) {
      self.offers[peer] = data;
      ranks_[peer].changed.notify_one();
    }
    for (const auto& [peer, data] : incoming) {
      Rank& other = ranks_[peer];
      const void*& offer = other.offers[self.number];
      self.changed.wait(lock, [&] { return offer != nullptr || other.has_left; });
      if (other.has_left) {
        missing = peer;
        continue;
      }
      const void* source = offer;
      lock.unlock();
      std::memcpy(data, source, size);
      lock.lock();
      offer = nullptr;
      other.changed.notify_one();
    }
    for (const Part<const void>& part : outgoing) {
      const void*& offer = self.offers[part.peer];
      self.changed.wait(lock, [&] { return offer == nullptr || ranks_[part.peer].has_left; });
      if (offer != nullptr) missing = part.peer;
    }
    if (missing >= 0) Fail(JITC_CANCELLED, "rank {} ended before a collective", missing);
  }

  std::mutex mutex_;
  std::vector<Rank> ranks_;
};

}  // namespace

std::unique_ptr<Exchange> Exchange::InMemory(int rank_count) {
  return std::make_unique<MemoryExchange>(rank_count);
}

}  // namespace jitc::pjrt
