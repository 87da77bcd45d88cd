// The memory behind buffers.
#ifndef JITC_PJRT_STORAGE_H_
#define JITC_PJRT_STORAGE_H_

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "jitc/jitc.hpp"

namespace jitc::pjrt {

// Every program is promised this of every array. It is also what XLA asks before it shares numpy's
// memory, so a program that changes an array after handing it over is no worse off here.
constexpr size_t kAlignment = 64;

class StoragePool;

// A block from a pool, or host memory that the caller has lent.
class Storage {
 public:
  Storage(StoragePool& pool, cpp::Buffer block, size_t size);
  Storage(void* data, size_t size, std::function<void()> give_back);
  Storage(const Storage&) = delete;
  ~Storage();

  void* data() const { return data_; }
  size_t size() const { return size_; }
  bool is_lent() const { return !block_; }
  const cpp::Buffer& block() const { return *block_; }

 private:
  void* data_;
  size_t size_;
  StoragePool* pool_ = nullptr;
  std::optional<cpp::Buffer> block_;
  std::function<void()> give_back_;
};

// Keeps freed blocks for the next array of their size. Fresh memory costs a CPU a fault for each
// page, and freeing makes the host wait for a GPU. Reuse needs no wait, as a GPU has one stream.
class StoragePool {
 public:
  struct Statistics {
    int64_t bytes_in_use = 0;
    int64_t peak_bytes_in_use = 0;
    int64_t allocations = 0;
  };

  explicit StoragePool(const cpp::Device& device);

  std::shared_ptr<Storage> Allocate(size_t size);
  void DropSpares();
  Statistics statistics() const;

 private:
  friend class Storage;

  cpp::Buffer Take(size_t size);
  void Keep(cpp::Buffer block) noexcept;
  void ClearSpares();

  const cpp::Device device_;
  const size_t most_spare_bytes_;
  mutable std::mutex mutex_;
  absl::flat_hash_map<size_t, std::vector<cpp::Buffer>> spares_;
  size_t spare_bytes_ = 0;
  Statistics statistics_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_STORAGE_H_
