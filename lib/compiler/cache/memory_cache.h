// A map from keys to things that are costly to make, with a limit in bytes.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

#include "compiler/cache/statistics.h"
#include "support/status.h"

namespace jitc {

// Evicts what was used least recently. Every method may be called from many threads at once.
class MemoryCache {
  struct Entry;
  struct Reader;

 public:
  using Value = std::shared_ptr<const void>;
  struct Item {
    Value value;
    uint64_t bytes = 0;
  };

  // What becomes of an item that alone is past a limit other than 0.
  enum class Oversized : uint8_t { kDrop, kKeepAlone };

  // Finds a value with no lock and no allocation, and keeps it alive until the end of the scope.
  // May miss while the cache is changing, or with very many readers: fall back on GetOrMake.
  class Pin {
   public:
    Pin(MemoryCache& cache, std::string_view key);
    Pin(const Pin&) = delete;
    ~Pin();

    // Null after a miss.
    template <typename T>
    const T* get() const {
      return entry_ != nullptr ? static_cast<const T*>(entry_->value.get()) : nullptr;
    }

   private:
    MemoryCache& cache_;
    Reader* reader_ = nullptr;
    Entry* entry_ = nullptr;
  };

  explicit MemoryCache(uint64_t limit, Oversized oversized = Oversized::kDrop);

  // Threads that ask for one key at once share one call of `make`, which runs with no lock held.
  // They all get its error, which is then forgotten.
  template <typename T>
  absl::StatusOr<std::shared_ptr<const T>> GetOrMake(
      std::string_view key, absl::FunctionRef<absl::StatusOr<Item>()> make) {
    JITC_ASSIGN_OR_RETURN(const Value value, GetOrMakeValue(key, make));
    return std::static_pointer_cast<const T>(value);
  }

  // Null if it is absent. Counts as neither a hit nor a use.
  Value Peek(std::string_view key);
  void EraseKeysWithPrefix(std::string_view prefix);

  bool enabled() const { return limit_ > 0; }
  CacheStatistics statistics();

 private:
  static constexpr size_t kReaderCount = 128;

  struct Entry {
    std::string key;
    size_t hash;
    Value value;
    uint64_t bytes;
    std::atomic<uint64_t> last_use;
    std::atomic<bool> is_retired = false;
  };
  // Entries move between queues in their nodes, so that removing one allocates nothing.
  using Queue = std::multimap<uint64_t, std::unique_ptr<Entry>>;

  // A hazard pointer: an entry that a reader names here is not freed.
  struct alignas(64) Reader {
    std::atomic<const Entry*> entry = nullptr;
    std::atomic<uint64_t> hits = 0;
  };

  // Open addressing with linear probing, at most half full.
  struct Slot {
    std::atomic<size_t> hash;
    std::atomic<Entry*> entry;
  };
  using Table = std::vector<Slot>;

  // Not a std::promise: it works inside pthread_once, which our own unwinder cannot pass.
  struct Pending {
    uint32_t process;  // A forked child must not wait for its parent's threads.
    std::optional<absl::StatusOr<Value>> result;
    std::condition_variable has_result;
  };

  absl::StatusOr<Value> GetOrMakeValue(std::string_view key,
                                       absl::FunctionRef<absl::StatusOr<Item>()> make);
  Reader* ClaimReader(const Entry* entry);
  void Touch(Entry& entry) const;
  // Takes the lock, and runs the destructors, which may wait for a device, after releasing it.
  void FreeRetired();

  // These need the lock.
  Entry* Lookup(std::string_view key) const;
  void Insert(std::string_view key, const Item& item);
  void EvictOne();
  void Retire(Queue::node_type node);
  void GrowTable();
  void RemoveFromTable(const Entry& entry);
  static void AddToTable(Table& table, Entry& entry);

  const uint64_t limit_;
  const Oversized oversized_;
  std::atomic<Table*> table_;
  // Advances only under the lock, so that a hit seldom writes to memory that threads share.
  std::atomic<uint64_t> clock_ = 0;
  std::array<Reader, kReaderCount> readers_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Table>> tables_;  // Readers may still be in those before the last.
  Queue queue_;                                 // By last use, as it was when queued.
  Queue retired_;  // Out of the table, and freed once no reader names them.
  std::map<std::string, std::shared_ptr<Pending>, std::less<>> pending_;
  CacheStatistics statistics_;
};

}  // namespace jitc
