#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

#include "test/ports/aarch64_protocol.h"

namespace jitc::aarch64 {

// aarch64_runner under qemu, and the memory that it shares with this process. May be used from many
// threads at once. If the runner dies, as it does when a kernel faults, this process aborts.
class Process {
 public:
  static Process& Get();

  // Whole pages, or null if there is no room.
  void* AllocateData(size_t size);
  void FreeData(void* data);
  // Never reused: qemu would not notice that code which it has translated has changed.
  char* AllocateCode(size_t size, size_t alignment);

  // Where the runner has one of cpu::RuntimeSymbols(), or 0.
  uint64_t AddressOf(std::string_view symbol) const;

  // Has the arguments of a cpu::KernelFunction, after its address.
  static void RunKernel(uint64_t kernel, uint64_t arguments, uint64_t start, uint64_t limit,
                        uint64_t scratch);
  int Protect(uint64_t address, uint64_t size, int protection);

 private:
  Process();

  uint64_t Receive() const;
  uint64_t Run(const Call& call);

  int socket_;
  uint64_t run_kernel_;
  uint64_t mprotect_;
  std::map<std::string_view, uint64_t> symbols_;

  std::mutex mutex_;
  uint64_t code_end_ = kCodeStart;
  std::map<uint64_t, uint64_t> data_limits_;  // Of the live allocations, by their starts.
};

}  // namespace jitc::aarch64
