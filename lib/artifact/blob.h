#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

#include "support/aligned_memory.h"

namespace jitc {

// The bytes of a constant, which never change. Graphs, artifacts and devices all refer to one copy.
// A CPU's kernels read a large blob where it lies.
class Blob {
 public:
  explicit Blob(Bytes bytes) : owned_(std::move(bytes)), bytes_(owned_) {}
  // Refers to a part of a file: one that `mapping` keeps mapped, or else the program's own.
  explicit Blob(absl::Span<const std::byte> lasting, std::shared_ptr<const void> mapping = nullptr)
      : mapping_(std::move(mapping)), bytes_(lasting) {}

  absl::Span<const std::byte> bytes() const { return bytes_; }
  std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.data()), size()}; }
  size_t size() const { return bytes_.size(); }
  bool is_large() const { return size() >= kLargeArrayBytes; }
  // What kernels may assume. A small blob is copied to aligned memory.
  int64_t alignment() const {
    const auto address =
        static_cast<int64_t>(reinterpret_cast<uintptr_t>(bytes_.data())) | kBufferAlignment;
    return is_large() ? address & -address : kBufferAlignment;
  }

  // What `hash` gave for the bytes when this was first called.
  const std::string& Digest(absl::FunctionRef<std::string(std::string_view)> hash) const {
    const std::lock_guard lock(mutex_);
    if (digest_.empty()) digest_ = hash(text());
    return digest_;
  }

  // Fills `size` bytes with as many copies as that takes.
  void RepeatInto(void* destination, size_t size) const;
  // Lets go of a mapped file's pages, which come back if they are read again.
  void DropPages() const;

 private:
  Bytes owned_;
  std::shared_ptr<const void> mapping_;
  absl::Span<const std::byte> bytes_;
  mutable std::mutex mutex_;
  mutable std::string digest_;
};

using SharedBlob = std::shared_ptr<const Blob>;

SharedBlob CopyToBlob(std::string_view bytes);

}  // namespace jitc
