#include "formats/stablehlo/flatbuffer.h"

namespace jitc::stablehlo {

bool Flatbuffer::Holds(Offset begin, uint64_t size) {
  if (begin > bytes_.size() || size > bytes_.size() - begin) {
    status_.Update(InvalidArgument("it refers to {} bytes at offset {}, but has only {}", size,
                                   begin, bytes_.size()));
  }
  return status_.ok();
}

// A table starts with the distance back to its layout: that one's size, the table's, and then the
// place of each field within the table.
Flatbuffer::Offset Flatbuffer::Field(Offset table, int number) {
  if (table == 0) return 0;
  const Offset layout = table - Load<int32_t>(table);
  const int entry = 4 + 2 * number;
  if (entry + 2 > Load<uint16_t>(layout)) return 0;
  const uint16_t place = Load<uint16_t>(layout + entry);
  return place == 0 ? 0 : table + place;
}

Flatbuffer::Vector Flatbuffer::Items(Offset place, size_t item_bytes) {
  if (place == 0) return {};
  const Offset start = Table(place);
  const Vector items = {start + sizeof(uint32_t), Load<uint32_t>(start), item_bytes};
  return Holds(items.first, items.size * item_bytes) ? items : Vector();
}

std::string_view Flatbuffer::Bytes(Offset place) {
  const Vector items = Items(place, 1);
  return bytes_.substr(items.first, items.size);
}

}  // namespace jitc::stablehlo
