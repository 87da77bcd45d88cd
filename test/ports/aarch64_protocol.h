// What a test and aarch64_runner agree on. They share memory, at the same address in both, so that
// pointers need no translation.
//
// The runner starts by sending the addresses of its RunKernel, of mprotect, and of each of
// cpu::RuntimeSymbols(). It then answers each Call with one word, when the function has returned.
#pragma once

#include <array>
#include <cstdint>

namespace jitc::aarch64 {

inline constexpr uint64_t kCodeStart = uint64_t{1} << 37;
inline constexpr uint64_t kDataStart = kCodeStart + (uint64_t{1} << 30);
inline constexpr uint64_t kDataLimit = kDataStart + (uint64_t{8} << 30);

struct Call {
  uint64_t function;
  std::array<uint64_t, 5> arguments;
};

}  // namespace jitc::aarch64
