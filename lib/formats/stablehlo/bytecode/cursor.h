// The primitives of MLIR bytecode, read from bytes that may be anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo::bytecode {

// What all cursors over one file share.
struct Source {
  Source(std::string_view bytes, MlirModule& module);

  std::string_view bytes;
  MlirModule& module;
  absl::Status status;
  // Entries can be referred to any number of times, so a small file could ask for endless copies.
  uint64_t copy_allowance;
};

// Bytecode counts as one line.
inline Position PositionAt(size_t offset) { return {1, static_cast<int32_t>(offset + 1)}; }

struct Flagged {
  uint64_t value;
  bool flag;
};

// Reads a range of the file. The first error sticks, and from then on every cursor over that file
// is at its end and reads zeros.
class Cursor {
 public:
  Cursor(Source& source, size_t begin, size_t end) : source_(&source), offset_(begin), end_(end) {}

  bool ok() const { return source_->status.ok(); }
  size_t offset() const { return offset_; }
  size_t remaining() const { return ok() ? end_ - offset_ : 0; }

  uint8_t Byte();
  uint64_t Unsigned();
  int64_t Signed();
  Flagged WithFlag();
  // The length of a list that follows, whose items take a byte or more each.
  size_t Count() { return CheckCount(Unsigned()); }
  size_t CheckCount(uint64_t count);
  std::string_view Bytes(uint64_t size);
  std::string_view TextUntilNul();
  // Splits off the next `size` bytes.
  Cursor Take(uint64_t size);
  void ExpectEnd(std::string_view what);

  // Null after an error.
  template <typename T>
  T* Pick(std::vector<T>& table, uint64_t index, std::string_view noun) {
    if (index >= table.size()) Fail("there is no {} {}", noun, index);
    return ok() ? &table[index] : nullptr;
  }
  // Accounts for copying `bytes` out of an entry. False after an error.
  bool Charge(uint64_t bytes);

  template <typename... Args>
  void Fail(fmt::format_string<Args...> format, Args&&... args) {
    if (ok()) Fail(InvalidArgument(format, std::forward<Args>(args)...));
  }
  // Adds the offset to `error`.
  void Fail(const absl::Status& error);

 private:
  Source* source_;
  size_t offset_;
  size_t end_;
};

}  // namespace jitc::stablehlo::bytecode
