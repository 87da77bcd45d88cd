#include "runtime/shared_constants.h"

#include <utility>

namespace jitc {

absl::StatusOr<SharedConstants::Held> SharedConstants::FindOrMake(
    std::string recipe, std::vector<SharedBlob> sources,
    absl::FunctionRef<absl::StatusOr<Held>()> make) {
  std::vector<const Blob*> addresses;
  addresses.reserve(sources.size());
  for (const SharedBlob& source : sources) addresses.push_back(source.get());
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= next_sweep_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_ = 2 * entries_.size() + 16;
  }
  std::weak_ptr<Entry>& known = entries_[{std::move(recipe), std::move(addresses)}];
  std::shared_ptr<Entry> entry = known.lock();
  if (entry == nullptr) {
    JITC_ASSIGN_OR_RETURN(Held memory, make());
    known = entry = std::make_shared<Entry>(Entry{std::move(memory), std::move(sources)});
  }
  return Held(entry, entry->memory.get());
}

}  // namespace jitc
