#include "pjrt/wire.h"

#include "pjrt/failure.h"

namespace jitc::pjrt {
namespace {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

[[noreturn]] void Malformed() {
  Fail(JITC_INVALID_ARGUMENT, "the compile options or the saved executable are malformed");
}

std::string_view TakeBytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) Malformed();
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

uint64_t TakeNumber(std::string_view& rest) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(TakeBytes(rest, 1)[0]);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  Malformed();
}

}  // namespace

MessageReader::MessageReader(std::string_view bytes) {
  while (!bytes.empty()) {
    const uint64_t tag = TakeNumber(bytes);
    switch (tag & 7) {
      case kVarint:
        fields_.push_back({tag >> 3, true, static_cast<int64_t>(TakeNumber(bytes))});
        break;
      case kSized:
        fields_.push_back({tag >> 3, false, 0, TakeBytes(bytes, TakeNumber(bytes))});
        break;
      case kFixed64:
        TakeBytes(bytes, 8);
        break;
      case kFixed32:
        TakeBytes(bytes, 4);
        break;
      default:
        Malformed();
    }
  }
}

int64_t MessageReader::Integer(int field) const {
  const std::vector<int64_t> values = Integers(field);
  return values.empty() ? 0 : values.back();
}

std::vector<int64_t> MessageReader::Integers(int field) const {
  std::vector<int64_t> values;
  for (Field found : fields_) {
    if (found.number != field) continue;
    if (found.is_integer) values.push_back(found.integer);
    while (!found.bytes.empty()) values.push_back(static_cast<int64_t>(TakeNumber(found.bytes)));
  }
  return values;
}

std::string_view MessageReader::String(int field) const {
  const std::vector<std::string_view> values = Strings(field);
  return values.empty() ? "" : values.back();
}

std::vector<std::string_view> MessageReader::Strings(int field) const {
  std::vector<std::string_view> values;
  for (const Field& found : fields_) {
    if (found.number == field && !found.is_integer) values.push_back(found.bytes);
  }
  return values;
}

MessageWriter& MessageWriter::Integer(int field, int64_t value) {
  Append(field << 3 | kVarint);
  Append(value);
  return *this;
}

MessageWriter& MessageWriter::Integers(int field, std::span<const int64_t> values) {
  for (const int64_t value : values) Integer(field, value);
  return *this;
}

MessageWriter& MessageWriter::String(int field, std::string_view value) {
  Append(field << 3 | kSized);
  Append(value.size());
  bytes_ += value;
  return *this;
}

void MessageWriter::Append(uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

}  // namespace jitc::pjrt
