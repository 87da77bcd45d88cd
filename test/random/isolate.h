// Running code that may crash or hang in a child process.
#pragma once

#include <sys/mman.h>

#include <new>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace jitc::random {

// A plain object that a process shares with its children.
template <typename T>
class Shared {
 public:
  Shared()
      : memory_(
            mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
    new (memory_) T();
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { munmap(memory_, sizeof(T)); }

  T* operator->() const { return static_cast<T*>(memory_); }

 private:
  void* memory_;
};

// What `run` returns in a child process; kAborted if that dies, and kUnknown if `run` throws.
absl::Status Isolated(absl::FunctionRef<absl::Status()> run);

// From now on, the process dies once it has used so much more processor time.
void LimitProcessorTime(int seconds);

}  // namespace jitc::random
