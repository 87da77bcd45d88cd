// Protocol buffers, as far as PJRT's few small messages need them.
#ifndef JITC_PJRT_WIRE_H_
#define JITC_PJRT_WIRE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitc::pjrt {

// Refers to its bytes. A missing field is 0 or empty, and malformed bytes throw.
class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes);

  int64_t Integer(int field) const;
  std::vector<int64_t> Integers(int field) const;
  std::string_view String(int field) const;
  std::vector<std::string_view> Strings(int field) const;

 private:
  struct Field {
    uint64_t number;
    bool is_integer;
    int64_t integer;
    std::string_view bytes;
  };
  std::vector<Field> fields_;
};

class MessageWriter {
 public:
  MessageWriter& Integer(int field, int64_t value);
  MessageWriter& Integers(int field, std::span<const int64_t> values);
  MessageWriter& String(int field, std::string_view value);

  const std::string& bytes() const { return bytes_; }

 private:
  void Append(uint64_t number);

  std::string bytes_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_WIRE_H_
