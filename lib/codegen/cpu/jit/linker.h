// Makes object files callable, through LLVM's ORC.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/types/span.h"

#include "support/status.h"

namespace llvm::orc {
class JITDylib;
}

namespace jitc::cpu {

// May be used from many threads at once.
class Linker {
  struct Session;

 public:
  // Code that stays in memory for as long as this lives. The linker must outlive it.
  class Library {
   public:
    Library(Session& session, llvm::orc::JITDylib& dylib) : session_(session), dylib_(dylib) {}
    Library(const Library&) = delete;
    ~Library();

    absl::StatusOr<std::vector<void*>> Find(absl::Span<const std::string> symbols) const;

   private:
    Session& session_;
    llvm::orc::JITDylib& dylib_;
  };

  static absl::StatusOr<std::unique_ptr<Linker>> Create();
  ~Linker();

  // `objects` must outlive the library.
  absl::StatusOr<std::unique_ptr<Library>> Link(absl::Span<const std::string> objects);

 private:
  explicit Linker(std::unique_ptr<Session> session);

  std::unique_ptr<Session> session_;
};

}  // namespace jitc::cpu
