#include "compiler/aot/names.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"

namespace jitc::aot {
namespace {

constexpr size_t kMaxNameLength = 200;

// The keywords of C23 and C++20, and what the compilers and the header's own includes define.
constexpr char kReserved[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
    "using virtual void volatile while xor xor_eq NULL at_quick_exit atexit jitc linux main "
    "offsetof pthread_atfork std unix unreachable";

// The C library's headers that programs, or its other headers, include. NAME.h would hide them.
constexpr char kSystemHeaders[] =
    "alloca assert complex ctype dirent dlfcn endian errno fcntl features fenv inttypes iso646 "
    "libintl limits locale math memory pthread sched semaphore setjmp stdalign stdarg stdatomic "
    "stdbool stddef stdint stdio stdlib string strings termios tgmath threads uchar unistd wchar";

bool IsListed(const char* words, const std::string& name) {
  return absl::c_linear_search(absl::StrSplit(words, ' '), name);
}

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         absl::c_all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

// A search in libm goes on to libc.
bool IsInCLibrary(const std::string& name) {
  void* library = dlopen(LIBM_SO, RTLD_LAZY);
  if (library == nullptr) return false;
  const bool is_found = dlsym(library, name.c_str()) != nullptr;
  dlclose(library);
  return is_found;
}

}  // namespace

absl::Status CheckModelName(const std::string& name) {
  if (name.size() > kMaxNameLength) {
    return InvalidArgument("a model's name may have {} characters, not {}", kMaxNameLength,
                           name.size());
  }
  if (!IsIdentifier(name)) {
    return InvalidArgument(
        "the name '{}' is not a C identifier: use letters, digits and '_', and no digit first",
        absl::Utf8SafeCHexEscape(name));
  }
  if (IsListed(kReserved, name) || name.starts_with('_') || name.starts_with("jitc_") ||
      name.ends_with("_t")) {
    return InvalidArgument("the name '{}' is reserved in C, C++ or jitc; choose another", name);
  }
  if (IsListed(kSystemHeaders, name) || IsInCLibrary(name)) {
    return InvalidArgument("the name '{}' belongs to the C library; choose another", name);
  }
  return absl::OkStatus();
}

}  // namespace jitc::aot
