#include "artifact/blob.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace jitc {

void Blob::RepeatInto(void* destination, size_t size) const {
  if (size == 0 || bytes_.empty()) return;
  auto* out = static_cast<std::byte*>(destination);
  std::memcpy(out, bytes_.data(), std::min(bytes_.size(), size));
  for (size_t done = bytes_.size(); done < size; done *= 2) {
    std::memcpy(out + done, out, std::min(done, size - done));
  }
}

void Blob::DropPages() const {
  if (mapping_ == nullptr) return;
  const size_t before = reinterpret_cast<uintptr_t>(bytes_.data()) % getpagesize();
  madvise(const_cast<std::byte*>(bytes_.data()) - before, before + size(), MADV_DONTNEED);
}

SharedBlob CopyToBlob(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
  return std::make_shared<const Blob>(Bytes(first, first + bytes.size()));
}

}  // namespace jitc
