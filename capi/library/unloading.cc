// The library's static objects, LLVM's among them, are destroyed when it is unloaded, but not at
// exit, when other threads may still be using them. The linker's --wrap sends their destructors
// here instead of to the C library, which would run them in both cases.

#include <dlfcn.h>
#include <unwind.h>

#include <atomic>
#include <new>
#include <string_view>

#include "llvm/Support/ManagedStatic.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
namespace __gnu_cxx {
void __freeres() noexcept;  // Frees the memory that libstdc++ keeps for exceptions.
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace jitc::capi {
namespace {

struct Destructor {
  void (*destroy)(void*);
  void* object;
  Destructor* earlier;
};

std::atomic<Destructor*> latest = nullptr;

// Only the stack tells: for a library that was loaded at the program's start, exit calls the same
// hooks in the same order as dlclose.
bool IsInsideDlclose() {
  const auto visit = [](_Unwind_Context* frame, void* found) {
    Dl_info caller = {};
    dladdr(reinterpret_cast<void*>(_Unwind_GetIP(frame) - 1), &caller);
    if (caller.dli_sname != nullptr && caller.dli_sname == std::string_view("dlclose")) {
      *static_cast<bool*>(found) = true;
      return _URC_END_OF_STACK;
    }
    return _URC_NO_REASON;
  };
  bool found = false;
  _Unwind_Backtrace(visit, &found);
  return found;
}

[[gnu::destructor]] void FreeAllIfUnloading() {
  if (!IsInsideDlclose()) return;
  while (const Destructor* destructor = latest) {
    latest = destructor->earlier;
    destructor->destroy(destructor->object);
    delete destructor;
  }
  llvm::llvm_shutdown();
#ifdef JITC_OWNS_CXX_RUNTIME
  __gnu_cxx::__freeres();
#endif
}

}  // namespace
}  // namespace jitc::capi

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*destroy)(void*), void* object, void* /*library*/) {
  using namespace jitc::capi;
  auto* added = new (std::nothrow) Destructor{destroy, object, latest};
  if (added == nullptr) return -1;
  while (!latest.compare_exchange_weak(added->earlier, added)) continue;
  return 0;
}
