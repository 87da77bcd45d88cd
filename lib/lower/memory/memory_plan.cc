#include "lower/memory/memory_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

constexpr int kUnused = -1;

struct Life {
  int first = kUnused;
  int last = kUnused;
};

// Finds the first and last step that each temporary must survive, counting steps in order.
class Liveness {
 public:
  explicit Liveness(Program& program) : lives_(program.temporary_sizes.size()) {
    Walk(program.steps);
  }
  const std::vector<Life>& lives() const { return lives_; }
  // By index: the first step at which each result's memory may hold its value.
  const std::map<int32_t, int>& result_starts() const { return result_starts_; }

 private:
  struct OpenLoop {
    int start;
    std::vector<int32_t> carried;  // Made before the loop and used in it, so needed on every trip.
  };

  void Touch(const Address& address) {
    if (address.space == Space::kResult) {
      result_starts_.try_emplace(address.index, loops_.empty() ? now_ : loops_.front().start);
    }
    if (address.space != Space::kWorkspace) return;
    Life& life = lives_[address.index];
    if (life.first == kUnused) life.first = now_;
    life.last = now_;
    const auto outermost =
        absl::c_find_if(loops_, [&](const OpenLoop& loop) { return life.first < loop.start; });
    if (outermost != loops_.end()) outermost->carried.push_back(address.index);
  }

  void Walk(Steps& steps) {
    for (Step& step : steps) {
      ++now_;
      auto* loop = std::get_if<WhileStep>(&step);
      if (loop == nullptr) {
        ForEachAddress(step, [&](Address& address) { Touch(address); });
        ForEachNested(step, [&](Steps& nested) { Walk(nested); });
        continue;
      }
      loops_.push_back({now_});
      Walk(loop->condition);
      ForEachAddress(step, [&](Address& predicate) { Touch(predicate); });
      Walk(loop->body);
      for (const int32_t temporary : loops_.back().carried) lives_[temporary].last = now_;
      loops_.pop_back();
    }
  }

  std::vector<Life> lives_;
  std::map<int32_t, int> result_starts_;
  std::vector<OpenLoop> loops_;
  int now_ = 0;
};

// Best fit, with neighbouring gaps merged.
class Arena {
 public:
  int64_t size() const { return size_; }
  bool HasGap(int64_t size) const { return !by_size_.empty() && by_size_.rbegin()->first >= size; }

  int64_t Allocate(int64_t size) {
    if (const auto fit = by_size_.lower_bound({size, 0}); fit != by_size_.end()) {
      const auto [gap, offset] = *fit;
      RemoveGap(offset);
      if (gap > size) AddGap(offset + size, gap - size);
      return offset;
    }
    int64_t offset = size_;
    if (!gaps_.empty() && gaps_.rbegin()->first + gaps_.rbegin()->second == size_) {
      offset = gaps_.rbegin()->first;
      RemoveGap(offset);
    }
    size_ = std::min(offset + size, kLimit);
    return offset;
  }

  void Free(int64_t offset, int64_t size) {
    if (gaps_.contains(offset + size)) size += RemoveGap(offset + size);
    if (auto before = gaps_.lower_bound(offset); before != gaps_.begin()) {
      if (--before; before->first + before->second == offset) {
        offset = before->first;
        size += RemoveGap(offset);
      }
    }
    AddGap(offset, size);
  }

 private:
  // No machine has this much, so a plan that reaches it fails to allocate rather than overflows.
  static constexpr int64_t kLimit = int64_t{1} << 60;

  void AddGap(int64_t offset, int64_t size) {
    gaps_[offset] = size;
    by_size_.insert({size, offset});
  }
  int64_t RemoveGap(int64_t offset) {
    const int64_t size = gaps_.extract(offset).mapped();
    by_size_.erase({size, offset});
    return size;
  }

  std::map<int64_t, int64_t> gaps_;  // From offset to size.
  std::set<std::pair<int64_t, int64_t>> by_size_;
  int64_t size_ = 0;
};

// Memory that temporaries can have until a step: a result's, or for ever the workspace.
struct Lender {
  Address base;
  int until;
  Arena arena;
};

// In the order in which they are needed back, and ending with the workspace.
std::vector<Lender> FindLenders(const Liveness& liveness, const Signature& signature) {
  constexpr int64_t kMinBytes = 1 << 14;
  constexpr size_t kMaxLenders = 32;
  std::vector<Lender> lenders;
  for (const auto& [result, start] : liveness.result_starts()) {
    if (result >= signature.results.size() || lenders.size() == kMaxLenders) break;
    const int64_t size = signature.results[result].byte_size();
    const bool is_donated = absl::c_any_of(
        signature.donations, [&](const Donation& donation) { return donation.result == result; });
    const bool varies = signature.BytesOf(signature.parameters.size() + result) != Amount{size};
    if (is_donated || varies || size < kMinBytes ||
        signature.result_alignments[result] < kBufferAlignment) {
      continue;
    }
    lenders.push_back({{Space::kResult, result}, start});
    lenders.back().arena.Free(0, size);
  }
  absl::c_sort(lenders, [](const Lender& a, const Lender& b) {
    return std::tie(a.until, a.base.index) < std::tie(b.until, b.base.index);
  });
  lenders.push_back({.base = {Space::kWorkspace}});
  return lenders;
}

struct Event {
  int step;
  bool is_end;
  int64_t size;
  int32_t temporary;
};

void SortByTime(std::vector<Event>& events) {
  absl::c_sort(events, [](const Event& a, const Event& b) {
    return std::tie(a.step, a.is_end, b.size, a.temporary) <
           std::tie(b.step, b.is_end, a.size, b.temporary);
  });
}

// Placing the workspace's temporaries from the last to the first leaves other gaps, and may need
// less.
void TryBackwards(Program& program, std::vector<Event> events) {
  std::vector<std::optional<Address>> places = program.temporary_places;
  for (Event& event : events) event = {-event.step, !event.is_end, event.size, event.temporary};
  SortByTime(events);
  Arena arena;
  for (const Event& event : events) {
    Address& place = *places[event.temporary];
    if (place.space != Space::kWorkspace) continue;
    if (event.is_end) {
      arena.Free(place.offset, event.size);
    } else {
      place.offset = arena.Allocate(event.size);
    }
  }
  if (arena.size() >= program.workspace_size) return;
  program.workspace_size = arena.size();
  program.temporary_places = std::move(places);
}

}  // namespace

void PlanMemory(Program& program, const Signature& signature) {
  const Liveness liveness(program);
  std::vector<Event> events;
  for (int32_t i = 0; i < program.temporary_sizes.size(); ++i) {
    const Life life = liveness.lives()[i];
    if (life.first == kUnused) continue;
    const int64_t size =
        llvm::alignTo(std::max<int64_t>(program.temporary_sizes[i], 1), kBufferAlignment);
    events.push_back({life.first, false, size, i});
    events.push_back({life.last, true, size, i});
  }
  SortByTime(events);

  std::vector<Lender> lenders = FindLenders(liveness, signature);
  std::vector<Lender*> lender_of(program.temporary_sizes.size());
  std::vector<std::optional<Address>>& places = program.temporary_places;
  places.resize(program.temporary_sizes.size());
  for (const Event& event : events) {
    Lender*& lender = lender_of[event.temporary];
    if (event.is_end) {
      lender->arena.Free(places[event.temporary]->offset, event.size);
      continue;
    }
    lender = &*std::find_if(lenders.begin(), lenders.end() - 1, [&](const Lender& result) {
      return liveness.lives()[event.temporary].last < result.until &&
             result.arena.HasGap(event.size);
    });
    places[event.temporary] = {lender->base.space, lender->base.index,
                               lender->arena.Allocate(event.size)};
  }
  program.workspace_size = lenders.back().arena.size();
  TryBackwards(program, std::move(events));
  ForEachStep(program.steps, [&](Step& step) {
    ForEachAddress(step, [&](Address& address) {
      if (address.space != Space::kWorkspace) return;
      const Address place = *places[address.index];
      address = {place.space, place.index, place.offset + address.offset};
    });
  });
}

}  // namespace jitc
