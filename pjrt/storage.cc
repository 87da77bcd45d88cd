#include "pjrt/storage.h"

#include <algorithm>
#include <new>
#include <utility>

namespace jitc::pjrt {
namespace {

constexpr size_t kMostSpareOnHost = size_t{256} << 20;
constexpr size_t kMostSpareOnGpu = size_t{2} << 30;

}  // namespace

Storage::Storage(StoragePool& pool, cpp::Buffer block, size_t size)
    : data_(block.data()), size_(size), pool_(&pool), block_(std::move(block)) {}

Storage::Storage(void* data, size_t size, std::function<void()> give_back)
    : data_(data), size_(size), give_back_(std::move(give_back)) {}

Storage::~Storage() { block_ ? pool_->Keep(std::move(*block_)) : give_back_(); }

StoragePool::StoragePool(const cpp::Device& device)
    : device_(device),
      most_spare_bytes_(device.uses_host_memory() ? kMostSpareOnHost : kMostSpareOnGpu) {}

std::shared_ptr<Storage> StoragePool::Allocate(size_t size) {
  const std::lock_guard lock(mutex_);
  cpp::Buffer block = Take(std::max(size, kAlignment));
  const auto taken = static_cast<int64_t>(block.size());
  auto storage = std::make_shared<Storage>(*this, std::move(block), size);
  statistics_.bytes_in_use += taken;
  statistics_.peak_bytes_in_use = std::max(statistics_.peak_bytes_in_use, statistics_.bytes_in_use);
  ++statistics_.allocations;
  return storage;
}

void StoragePool::DropSpares() {
  const std::lock_guard lock(mutex_);
  ClearSpares();
}

StoragePool::Statistics StoragePool::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

cpp::Buffer StoragePool::Take(size_t size) {
  if (const auto found = spares_.find(size); found != spares_.end() && !found->second.empty()) {
    cpp::Buffer block = std::move(found->second.back());
    found->second.pop_back();
    spare_bytes_ -= size;
    return block;
  }
  return {device_, size};
}

void StoragePool::Keep(cpp::Buffer block) noexcept {
  const size_t size = block.size();
  const std::lock_guard lock(mutex_);
  statistics_.bytes_in_use -= static_cast<int64_t>(size);
  if (size > most_spare_bytes_) return;
  if (spare_bytes_ + size > most_spare_bytes_) ClearSpares();
  try {
    spares_[size].push_back(std::move(block));
    spare_bytes_ += size;
  } catch (const std::bad_alloc&) {
    ClearSpares();
  }
}

void StoragePool::ClearSpares() {
  spares_.clear();
  spare_bytes_ = 0;
}

}  // namespace jitc::pjrt
