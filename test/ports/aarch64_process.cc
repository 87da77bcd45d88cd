#include "test/ports/aarch64_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>

#include "fmt/core.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Program.h"

#include "runtime/cpu/abi.h"

namespace jitc::aarch64 {
namespace {

// Generated code calls in here, so nothing can be thrown. Catch2 names the test that aborts.
void Require(bool condition, std::string_view problem) {
  if (condition) return;
  fmt::print(stderr, "aarch64_runner: {}\n", problem);
  std::abort();
}

}  // namespace

Process& Process::Get() {
  static auto* const process = new Process;  // Never destroyed: static devices free their memory.
  return *process;
}

Process::Process() {
  constexpr uint64_t kSize = kDataLimit - kCodeStart;
  void* const start = reinterpret_cast<void*>(kCodeStart);
  const int memory = memfd_create("aarch64", 0);
  Require(ftruncate(memory, kSize) == 0 &&
              mmap(start, kSize, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0) == start,
          "cannot make the shared memory");

  // The runner inherits only its own end, so each sees when the other has gone.
  int ends[2];
  Require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "cannot make a socket");
  socket_ = ends[0];
  fcntl(socket_, F_SETFD, FD_CLOEXEC);
  // By default the oldest processor, which has no optional instructions to speak of.
  setenv("QEMU_CPU", "cortex-a53", /*replace=*/0);
  llvm::sys::ExecuteNoWait(
      JITC_QEMU_AARCH64,
      {JITC_QEMU_AARCH64, JITC_AARCH64_RUNNER, std::to_string(memory), std::to_string(ends[1])},
      std::nullopt);
  close(ends[1]);
  close(memory);

  run_kernel_ = Receive();
  mprotect_ = Receive();
  for (const auto& [name, host_address] : cpu::RuntimeSymbols()) {
    const bool is_for_x86 = name.find("_avx") != name.npos;
    if (!is_for_x86) symbols_[name] = Receive();
  }
}

void* Process::AllocateData(size_t size) {
  const std::lock_guard lock(mutex_);
  const uint64_t rounded = llvm::alignTo(size, getpagesize());
  uint64_t start = kDataStart;
  for (const auto& [taken, limit] : data_limits_) {
    if (rounded <= taken - start) break;
    start = limit;
  }
  if (rounded > kDataLimit - start) return nullptr;
  data_limits_[start] = start + rounded;
  return reinterpret_cast<void*>(start);
}

void Process::FreeData(void* data) {
  const std::lock_guard lock(mutex_);
  data_limits_.erase(reinterpret_cast<uint64_t>(data));
}

char* Process::AllocateCode(size_t size, size_t alignment) {
  const std::lock_guard lock(mutex_);
  const uint64_t start = llvm::alignTo(code_end_, alignment);
  code_end_ = start + size;
  Require(code_end_ <= kDataStart, "no room for more code");
  return reinterpret_cast<char*>(start);
}

uint64_t Process::AddressOf(std::string_view symbol) const {
  const auto found = symbols_.find(symbol);
  return found == symbols_.end() ? 0 : found->second;
}

void Process::RunKernel(uint64_t kernel, uint64_t arguments, uint64_t start, uint64_t limit,
                        uint64_t scratch) {
  Process& process = Get();
  if (static_cast<int64_t>(start) != cpu::kCountTasks) {
    process.Run({process.run_kernel_, {kernel, arguments, start, limit, scratch}});
    return;
  }
  // The count is wanted on the caller's stack, which the runner cannot see.
  void* count = process.AllocateData(sizeof(int64_t));
  process.Run(
      {process.run_kernel_, {kernel, arguments, start, limit, reinterpret_cast<uint64_t>(count)}});
  std::memcpy(reinterpret_cast<void*>(scratch), count, sizeof(int64_t));
  process.FreeData(count);
}

int Process::Protect(uint64_t address, uint64_t size, int protection) {
  return static_cast<int>(Run({mprotect_, {address, size, static_cast<uint64_t>(protection)}}));
}

uint64_t Process::Receive() const {
  uint64_t word = 0;
  Require(recv(socket_, &word, sizeof(word), 0) == sizeof(word), "the process has died");
  return word;
}

uint64_t Process::Run(const Call& call) {
  const std::lock_guard lock(mutex_);
  send(socket_, &call, sizeof(call), MSG_NOSIGNAL);
  return Receive();
}

}  // namespace jitc::aarch64

// Stands in for the C library's, so that the tests' guard pages stop the runner's kernels too.
extern "C" int mprotect(void* address, size_t size, int protection) noexcept {
  using namespace jitc::aarch64;
  const auto start = reinterpret_cast<uint64_t>(address);
  const bool is_shared = start >= kDataStart && start < kDataLimit;
  if (is_shared && Process::Get().Protect(start, size, protection) != 0) return -1;
  return static_cast<int>(syscall(SYS_mprotect, address, size, protection));
}
