#include "compiler/cache/memory_cache.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"

#include "compiler/large_stack.h"
#include "runtime/process.h"

namespace jitc {
namespace {

constexpr size_t kFirstTableSize = 16;
constexpr uint64_t kBookkeepingBytes = 256;  // An entry, its node in the queue and its slots.
constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

MemoryCache::Pin::Pin(MemoryCache& cache, std::string_view key) : cache_(cache) {
  const size_t hash = absl::HashOf(key);
  const Table& table = *cache.table_.load(std::memory_order_acquire);
  const size_t mask = table.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    Entry* entry = table[i].entry.load(std::memory_order_acquire);
    if (entry == nullptr) return;
    if (table[i].hash.load(kRelaxed) != hash) continue;
    reader_ = cache.ClaimReader(entry);
    // If it is still in the table, whoever removes it will see the claim.
    if (reader_ == nullptr || table[i].entry.load() != entry || entry->key != key) return;
    entry_ = entry;
    cache.Touch(*entry);
    reader_->hits.store(reader_->hits.load(kRelaxed) + 1, kRelaxed);
    return;
  }
}

MemoryCache::Pin::~Pin() {
  if (reader_ == nullptr) return;
  const bool was_retired = entry_ != nullptr && entry_->is_retired.load(kRelaxed);
  reader_->entry.store(nullptr, std::memory_order_release);
  if (was_retired) [[unlikely]] {
    cache_.FreeRetired();
  }
}

MemoryCache::MemoryCache(uint64_t limit, Oversized oversized)
    : limit_(limit), oversized_(oversized) {
  table_ = tables_.emplace_back(std::make_unique<Table>(kFirstTableSize)).get();
}

MemoryCache::Reader* MemoryCache::ClaimReader(const Entry* entry) {
  const size_t first = absl::HashOf(pthread_self());
  for (size_t i = 0; i < kReaderCount; ++i) {
    Reader& reader = readers_[(first + i) % kReaderCount];
    const Entry* none = nullptr;
    if (reader.entry.load(kRelaxed) == none && reader.entry.compare_exchange_strong(none, entry)) {
      return &reader;
    }
  }
  return nullptr;
}

void MemoryCache::Touch(Entry& entry) const {
  const uint64_t now = clock_.load(kRelaxed);
  if (entry.last_use.load(kRelaxed) != now) entry.last_use.store(now, kRelaxed);
}

absl::StatusOr<MemoryCache::Value> MemoryCache::GetOrMakeValue(
    std::string_view key, absl::FunctionRef<absl::StatusOr<Item>()> make) {
  std::unique_lock lock(mutex_);
  if (Entry* entry = Lookup(key)) {
    ++statistics_.hits;
    entry->last_use = ++clock_;
    ++clock_;
    return entry->value;
  }
  if (const auto found = pending_.find(key);
      found != pending_.end() && found->second->process == ProcessGeneration()) {
    ++statistics_.hits;
    const std::shared_ptr<Pending> pending = found->second;
    pending->has_result.wait(lock, [&] { return pending->result.has_value(); });
    return *pending->result;
  }
  ++statistics_.misses;
  const auto pending = std::make_shared<Pending>();
  pending->process = ProcessGeneration();
  const auto place = pending_.insert_or_assign(std::string(key), pending).first;
  lock.unlock();

  // From here on nothing may throw, or the key's other callers would wait for ever.
  absl::StatusOr<Value> result;
  try {
    const absl::StatusOr<Item> item = make();
    result = item.ok() ? absl::StatusOr<Value>(item->value) : item.status();
    const std::lock_guard relock(mutex_);
    if (item.ok()) Insert(key, *item);
  } catch (...) {
    result = CurrentExceptionStatus();
  }
  lock.lock();
  pending->result = result;
  pending_.erase(place);
  lock.unlock();
  pending->has_result.notify_all();
  FreeRetired();
  return result;
}

MemoryCache::Value MemoryCache::Peek(std::string_view key) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = Lookup(key);
  return entry != nullptr ? entry->value : nullptr;
}

void MemoryCache::EraseKeysWithPrefix(std::string_view prefix) {
  {
    const std::lock_guard lock(mutex_);
    for (auto next = queue_.begin(); next != queue_.end();) {
      const auto place = next++;
      if (place->second->key.starts_with(prefix)) Retire(queue_.extract(place));
    }
  }
  FreeRetired();
}

CacheStatistics MemoryCache::statistics() {
  const std::lock_guard lock(mutex_);
  CacheStatistics statistics = statistics_;
  statistics.entries = queue_.size();
  for (const Reader& reader : readers_) statistics.hits += reader.hits.load(kRelaxed);
  return statistics;
}

void MemoryCache::FreeRetired() {
  Queue unread;
  const std::lock_guard lock(mutex_);
  for (auto next = retired_.begin(); next != retired_.end();) {
    const auto place = next++;
    const auto reads = [&](const Reader& reader) { return reader.entry == place->second.get(); };
    if (std::ranges::none_of(readers_, reads)) unread.insert(retired_.extract(place));
  }
}

MemoryCache::Entry* MemoryCache::Lookup(std::string_view key) const {
  const size_t hash = absl::HashOf(key);
  const Table& table = *table_;
  const size_t mask = table.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    Entry* entry = table[i].entry;
    if (entry == nullptr || (entry->hash == hash && entry->key == key)) return entry;
  }
}

void MemoryCache::Insert(std::string_view key, const Item& item) {
  const uint64_t bytes = item.bytes + key.size() + kBookkeepingBytes;
  if (!enabled() || (bytes > limit_ && oversized_ == Oversized::kDrop)) return;
  while (!queue_.empty() && statistics_.bytes + bytes > limit_) EvictOne();
  if (2 * (queue_.size() + 1) > table_.load()->size()) GrowTable();
  const uint64_t now = ++clock_;
  ++clock_;  // Later hits rank above this entry.
  auto entry = std::unique_ptr<Entry>(
      new Entry{std::string(key), absl::HashOf(key), item.value, bytes, now});
  AddToTable(*table_, *queue_.emplace(now, std::move(entry))->second);
  statistics_.bytes += bytes;
}

// A hit does not reorder the queue, so an entry that was used since it was queued moves back here.
void MemoryCache::EvictOne() {
  auto oldest = queue_.extract(queue_.begin());
  while (oldest.mapped()->last_use > oldest.key()) {
    oldest.key() = oldest.mapped()->last_use;
    queue_.insert(std::move(oldest));
    oldest = queue_.extract(queue_.begin());
  }
  ++statistics_.evictions;
  Retire(std::move(oldest));
}

void MemoryCache::Retire(Queue::node_type node) {
  Entry& entry = *node.mapped();
  RemoveFromTable(entry);
  statistics_.bytes -= entry.bytes;
  entry.is_retired = true;
  retired_.insert(std::move(node));
}

void MemoryCache::GrowTable() {
  Table& old = *table_;
  Table& table = *tables_.emplace_back(std::make_unique<Table>(2 * old.size()));
  for (const auto& [time, entry] : queue_) AddToTable(table, *entry);
  table_ = &table;
  for (Slot& slot : old) slot.entry = nullptr;
}

void MemoryCache::AddToTable(Table& table, Entry& entry) {
  const size_t mask = table.size() - 1;
  size_t i = entry.hash & mask;
  while (table[i].entry != nullptr) i = (i + 1) & mask;
  table[i].hash = entry.hash;
  table[i].entry = &entry;
}

// The entries that follow are placed anew, so that no gap hides them.
void MemoryCache::RemoveFromTable(const Entry& entry) {
  Table& table = *table_;
  const size_t mask = table.size() - 1;
  size_t i = entry.hash & mask;
  while (table[i].entry != &entry) i = (i + 1) & mask;
  table[i].entry = nullptr;
  for (i = (i + 1) & mask; table[i].entry != nullptr; i = (i + 1) & mask) {
    AddToTable(table, *table[i].entry.exchange(nullptr));
  }
}

}  // namespace jitc
