#include "runtime/launch_state.h"

namespace jitc {

LaunchStatePool::~LaunchStatePool() {
  for (Entry* entry = first_; entry != nullptr;) delete std::exchange(entry, entry->next.load());
}

void LaunchStatePool::ForEachIdle(absl::FunctionRef<void(LaunchState&)> visit) {
  for (Entry* entry = first_; entry != nullptr; entry = entry->next) {
    if (entry->taken.exchange(true, std::memory_order_acquire)) continue;
    visit(entry->state);
    entry->taken.store(false, std::memory_order_release);
  }
}

LaunchStatePool::Entry* LaunchStatePool::Acquire() {
  std::atomic<Entry*>* link = &first_;
  while (Entry* entry = link->load(std::memory_order_acquire)) {
    if (!entry->taken.load(std::memory_order_relaxed) &&
        !entry->taken.exchange(true, std::memory_order_acquire)) {
      return entry;
    }
    link = &entry->next;
  }
  auto* added = new Entry;
  for (Entry* rival = nullptr; !link->compare_exchange_strong(rival, added); rival = nullptr) {
    link = &rival->next;
  }
  return added;
}

}  // namespace jitc
