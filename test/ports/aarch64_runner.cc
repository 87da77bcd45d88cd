// An AArch64 program that holds the library's precompiled routines, and runs kernels for a test.
// Usage: aarch64_runner MEMORY-DESCRIPTOR SOCKET-DESCRIPTOR

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <tuple>

#include "runtime/cpu/abi.h"
#include "runtime/ieee_mode.h"
#include "test/ports/aarch64_protocol.h"

namespace jitc::aarch64 {
namespace {

void RunKernel(cpu::KernelFunction kernel, void** arguments, int64_t start, int64_t limit,
               void* scratch) {
  static bool is_cancelled = false;
  static cpu::Workers alone;
  // The test's own are not in shared memory.
  arguments[-1] = &is_cancelled;
  arguments[-2] = &alone;
  // An endless kernel ends the process, and so the test that waits for it.
  const itimerval processor_time = {.it_value = {.tv_sec = 120}};
  setitimer(ITIMER_PROF, &processor_time, nullptr);
  const ScopedIeeeMode ieee_mode;
  kernel(arguments, start, limit, scratch);
}

// Flushes subnormals and rounds towards zero, so that results are right only in ScopedIeeeMode.
void LeaveIeeeMode() { asm volatile("msr fpcr, %0" : : "r"(uint64_t{7} << 22)); }

// qemu computes with the host's floats, many times faster, once the inexact flag is up.
void RaiseInexact() { asm volatile("msr fpsr, %0" : : "r"(uint64_t{1} << 4)); }

bool Map(int memory, uint64_t start, uint64_t limit, int protection) {
  void* const wanted = reinterpret_cast<void*>(start);
  return mmap(wanted, limit - start, protection, MAP_SHARED, memory,
              static_cast<off_t>(start - kCodeStart)) == wanted;
}

void Serve(int socket) {
  const auto answer = [&](auto word) { send(socket, &word, sizeof(uint64_t), 0); };
  answer(&RunKernel);
  answer(&mprotect);
  for (const auto& [name, address] : cpu::RuntimeSymbols()) answer(address);

  using Function = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  for (Call call; recv(socket, &call, sizeof(call), 0) == sizeof(call);) {
    answer(std::apply(reinterpret_cast<Function>(call.function), call.arguments));
  }
}

}  // namespace
}  // namespace jitc::aarch64

int main(int, char** argv) {
  using namespace jitc::aarch64;
  const int memory = std::stoi(argv[1]);
  if (!Map(memory, kCodeStart, kDataStart, PROT_READ | PROT_EXEC) ||
      !Map(memory, kDataStart, kDataLimit, PROT_READ | PROT_WRITE)) {
    std::fputs("aarch64_runner: cannot map the shared memory at its address\n", stderr);
    return 1;
  }
  std::signal(SIGINT, SIG_IGN);  // The test may want to finish. This ends when it does.
  LeaveIeeeMode();
  RaiseInexact();
  Serve(std::stoi(argv[2]));
}
