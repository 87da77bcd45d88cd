// The tables and vectors of a flatbuffer, read from bytes that may be anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "llvm/Support/Endian.h"

#include "support/status.h"

namespace jitc::stablehlo {

// Every object is named by its offset in the file, and 0 stands for an absent one, which reads as
// zero or empty. The first error sticks, and from then on everything is absent.
class Flatbuffer {
 public:
  using Offset = uint64_t;

  struct Vector {
    Offset first = 0;
    size_t size = 0;
    size_t item_bytes = 0;

    Offset operator[](size_t index) const { return first + index * item_bytes; }
  };

  explicit Flatbuffer(std::string_view bytes) : bytes_(bytes) {}

  const absl::Status& status() const { return status_; }

  Offset Root() { return Load<uint32_t>(0); }
  // Where a table holds the field with this number.
  Offset Field(Offset table, int number);

  // These take the place of a field, or of a vector's item.
  template <typename T>
  T Number(Offset place) {
    return place == 0 ? 0 : Load<T>(place);
  }
  Offset Table(Offset place) { return place + Number<uint32_t>(place); }
  // Tables and strings take four bytes as items.
  Vector Items(Offset place, size_t item_bytes = 4);
  std::string_view Bytes(Offset place);

 private:
  bool Holds(Offset begin, uint64_t size);

  template <typename T>
  T Load(Offset place) {
    if (!Holds(place, sizeof(T))) return 0;
    return llvm::support::endian::read<T>(bytes_.data() + place, llvm::endianness::little);
  }

  std::string_view bytes_;
  absl::Status status_;
};

}  // namespace jitc::stablehlo
