// The few functions that Debian's static LLVM and C++ library call, and glibc 2.28 lacks. They are
// private to whatever links them.
#include <dlfcn.h>
#include <link.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace jitc::old_glibc {

char is_single_threaded asm("__libc_single_threaded") = 0;

// LLVM's timers would report these.
struct HeapStatistics {
  size_t counts[10];
};
HeapStatistics MallocInfo() asm("mallinfo2");
HeapStatistics MallocInfo() { return {}; }

pid_t ThreadId() asm("gettid");
pid_t ThreadId() { return static_cast<pid_t>(syscall(SYS_gettid)); }

uint32_t RandomWord() asm("arc4random");
uint32_t RandomWord() {
  uint32_t word = 0;
  TEMP_FAILURE_RETRY(getrandom(&word, sizeof word, 0));
  return word;
}

#ifdef DLFO_EH_SEGMENT_TYPE
// For the unwinder, which reads only where the tables are.
int FindObject(void* address, dl_find_object* result) asm("_dl_find_object");
int FindObject(void* address, dl_find_object* result) {
  const auto visit = [](dl_phdr_info* file, size_t, void* data) {
    auto& found = *static_cast<dl_find_object*>(data);
    const uintptr_t offset = reinterpret_cast<uintptr_t>(found.dlfo_map_start) - file->dlpi_addr;
    bool is_here = false;
    found.dlfo_eh_frame = nullptr;
    for (int i = 0; i < file->dlpi_phnum; ++i) {
      const ElfW(Phdr) & segment = file->dlpi_phdr[i];
      is_here |= segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
      if (segment.p_type != PT_GNU_EH_FRAME) continue;
      found.dlfo_eh_frame = reinterpret_cast<void*>(file->dlpi_addr + segment.p_vaddr);
    }
    return is_here ? 1 : 0;
  };
  *result = {};
  result->dlfo_map_start = address;
  return dl_iterate_phdr(visit, result) == 1 ? 0 : -1;
}
#endif

}  // namespace jitc::old_glibc
