#include "formats/stablehlo/bytecode/cursor.h"

#include <algorithm>
#include <bit>

namespace jitc::stablehlo::bytecode {
namespace {

constexpr uint64_t kFreeCopyBytes = 1 << 26;
constexpr uint64_t kCopyBytesPerByte = 256;

}  // namespace

Source::Source(std::string_view bytes, MlirModule& module)
    : bytes(bytes),
      module(module),
      copy_allowance(kFreeCopyBytes + kCopyBytesPerByte * bytes.size()) {}

uint8_t Cursor::Byte() {
  const std::string_view byte = Bytes(1);
  return byte.empty() ? 0 : byte[0];
}

// The first byte's trailing zeros count the bytes that follow it.
uint64_t Cursor::Unsigned() {
  const uint8_t first = Byte();
  const int more = std::countr_zero(first);
  uint64_t high = 0;
  int shift = 0;
  for (const uint8_t byte : Bytes(more)) high |= uint64_t{byte} << std::exchange(shift, shift + 8);
  if (!ok()) return 0;
  return first == 0 ? high : high << (7 - more) | first >> (more + 1);
}

int64_t Cursor::Signed() {
  const auto [magnitude, is_negative] = WithFlag();
  return static_cast<int64_t>(is_negative ? ~magnitude : magnitude);
}

Flagged Cursor::WithFlag() {
  const uint64_t bits = Unsigned();
  return {bits >> 1, (bits & 1) != 0};
}

size_t Cursor::CheckCount(uint64_t count) {
  if (count > remaining()) Fail("{} items cannot fit in the {} bytes left", count, remaining());
  return ok() ? count : 0;
}

std::string_view Cursor::Bytes(uint64_t size) {
  if (size > remaining()) {
    Fail("the {} ends {} bytes too early", end_ == source_->bytes.size() ? "file" : "section",
         size - remaining());
  }
  if (!ok()) return {};
  return source_->bytes.substr(std::exchange(offset_, offset_ + size), size);
}

std::string_view Cursor::TextUntilNul() {
  const size_t length = source_->bytes.substr(offset_, remaining()).find('\0');
  const std::string_view text = Bytes(std::min(length, remaining()));
  Byte();
  return text;
}

Cursor Cursor::Take(uint64_t size) {
  const size_t begin = offset_;
  Bytes(size);
  return {*source_, begin, offset_};
}

void Cursor::ExpectEnd(std::string_view what) {
  if (remaining() > 0) Fail("{} bytes are left over after {}", remaining(), what);
}

bool Cursor::Charge(uint64_t bytes) {
  if (bytes > source_->copy_allowance) {
    Fail(ResourceExhausted("it expands to more than {} times its size", kCopyBytesPerByte));
  }
  if (ok()) source_->copy_allowance -= bytes;
  return ok();
}

void Cursor::Fail(const absl::Status& error) {
  if (!ok() || error.ok()) return;
  const std::string message = fmt::format("cannot read the bytecode at offset {}: {}", offset_,
                                          std::string(error.message()));
  source_->status =
      WithLocation({error.code(), message}, source_->module.Locate(PositionAt(offset_)));
}

}  // namespace jitc::stablehlo::bytecode
