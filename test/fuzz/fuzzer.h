// What every fuzz target uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "fmt/format.h"

// Returns 0. A fault ends the process.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace jitc::fuzz {

inline std::string_view AsText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void Require(bool holds, std::string_view promise, std::string_view detail = {}) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n{}\n", promise, detail);
  std::abort();
}

// An input read as a series of decisions. Past its end, each is the first alternative.
class Choices {
 public:
  explicit Choices(std::string_view input) : rest_(input) {}

  bool done() const { return rest_.empty(); }

  // At most `size` bytes.
  std::string_view Bytes(size_t size) {
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  uint64_t Bits(size_t byte_count) {
    uint64_t bits = 0;
    for (const char byte : Bytes(byte_count)) bits = bits << 8 | static_cast<uint8_t>(byte);
    return bits;
  }

  size_t Below(size_t limit) { return Bits(limit <= 256 ? 1 : 2) % limit; }
  bool Flag() { return Below(2) == 1; }
  bool Rarely() { return Below(32) == 31; }

  template <typename List>
  auto& Among(List& list) {
    return list[Below(std::size(list))];
  }

 private:
  std::string_view rest_;
};

}  // namespace jitc::fuzz
