#include "codegen/cpu/jit/code_visibility.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Errno.h"

// gdb's interface for generated code: it breaks in the function, and then reads the list. Our own
// copy of LLVM defines both, apart from any other in the process.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" jit_descriptor __jit_debug_descriptor;
extern "C" void __jit_debug_register_code();
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace jitc::cpu {
namespace {

std::mutex gdb_mutex;

// Holds an object file in gdb's list.
class GdbEntry {
 public:
  explicit GdbEntry(std::string object) : object_(std::move(object)) {
    const std::lock_guard lock(gdb_mutex);
    entry_ = {__jit_debug_descriptor.first_entry, nullptr, object_.data(), object_.size()};
    if (entry_.next_entry != nullptr) entry_.next_entry->prev_entry = &entry_;
    __jit_debug_descriptor.first_entry = &entry_;
    Notify(JIT_REGISTER_FN);
  }
  GdbEntry(const GdbEntry&) = delete;

  ~GdbEntry() {
    const std::lock_guard lock(gdb_mutex);
    if (entry_.next_entry != nullptr) entry_.next_entry->prev_entry = entry_.prev_entry;
    (entry_.prev_entry ? entry_.prev_entry->next_entry : __jit_debug_descriptor.first_entry) =
        entry_.next_entry;
    Notify(JIT_UNREGISTER_FN);
  }

 private:
  void Notify(jit_actions_t action) {
    __jit_debug_descriptor.relevant_entry = &entry_;
    __jit_debug_descriptor.action_flag = action;
    __jit_debug_register_code();
  }

  const std::string object_;
  jit_code_entry entry_ = {};
};

// Records in `object` that the function `name` was loaded at `address`, and returns its size.
absl::StatusOr<uint64_t> PlaceFunction(std::string& object, const std::string& name,
                                       uint64_t address) {
  using llvm::object::ELF64LE;
  const auto file = llvm::expectedToOptional(
      llvm::object::ELF64LEObjectFile::create(llvm::MemoryBufferRef(object, name)));
  if (!file) return Internal("the code of {} is not an ELF object", name);
  for (const llvm::object::ELFSymbolRef symbol : file->symbols()) {
    if (llvm::expectedToOptional(symbol.getName()) != llvm::StringRef(name)) continue;
    const auto section = llvm::expectedToOptional(symbol.getSection());
    const auto offset = llvm::expectedToOptional(symbol.getValue());
    if (!section || !offset || *section == file->section_end()) continue;  // The file's name.
    const ELF64LE::Shdr* header = file->getSection((*section)->getRawDataRefImpl());
    const_cast<ELF64LE::Shdr*>(header)->sh_addr = address - *offset;
    return symbol.getSize();
  }
  return Internal("no object defines {}", name);
}

// One write, so that other compilers in the process can share the file. Anyone can create a link
// in that folder, so none is followed.
absl::Status AppendToPerfMap(const std::string& lines) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  const absl::Cleanup close_file = [file] {
    if (file >= 0) close(file);
  };
  if (file >= 0 && write(file, lines.data(), lines.size()) == std::ssize(lines)) {
    return absl::OkStatus();
  }
  return Unavailable("cannot write {}: {}", path, llvm::sys::StrError(errno));
}

}  // namespace

absl::Status VisibleCode::Show(const Artifact& artifact, absl::Span<void* const> functions,
                               CodeVisibility visibility) {
  if (!visibility.perf && !visibility.gdb) return absl::OkStatus();
  std::string lines;
  for (size_t i = 0; i < functions.size(); ++i) {
    const CompiledKernel& kernel = artifact.kernels[i];
    const auto address = reinterpret_cast<uintptr_t>(functions[i]);
    std::string object = artifact.code[kernel.code];
    JITC_ASSIGN_OR_RETURN(const uint64_t size, PlaceFunction(object, kernel.symbol, address));
    lines += fmt::format("{:x} {:x} jitc:{} {}\n", address, size, kernel.symbol,
                         kernel.work.description);
    if (visibility.gdb) gdb_entries_.push_back(std::make_shared<GdbEntry>(std::move(object)));
  }
  return visibility.perf ? AppendToPerfMap(lines) : absl::OkStatus();
}

}  // namespace jitc::cpu
