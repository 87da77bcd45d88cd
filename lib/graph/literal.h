#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"

#include "artifact/blob.h"
#include "artifact/types.h"

namespace jitc {

// An immutable array of static type, dense and row-major. Copies share their bytes.
// Bools are 0 or 1, and unused bits 0. A splat stores its one element once, whatever its shape.
// Every array of equal elements is kept as a splat, and an empty one as a splat of zero.
class Literal {
 public:
  // The f32 scalar 0.
  Literal();
  // `bytes` holds every element or, for a splat, exactly one.
  Literal(TensorType type, Bytes bytes);
  static Literal Copy(TensorType type, const void* elements);
  // As files hold them: elements of fewer than 8 bits share bytes, the first in the low bits.
  static Literal Unpack(TensorType type, const void* packed);
  static int64_t PackedSize(const TensorType& type);
  // Refers to `elements`, a part of the file that `mapping` keeps mapped, unless they cannot be
  // used as they are.
  static Literal Refer(TensorType type, const void* elements, std::shared_ptr<const void> mapping);

  template <typename T>
  static Literal Of(TensorType type, const std::vector<T>& elements) {
    return Copy(std::move(type), elements.data());
  }
  // Every element is `value`, converted to the type by the numeric rules.
  static Literal SplatFloat(TensorType type, double value);
  static Literal SplatInt(TensorType type, int64_t value);

  const TensorType& type() const { return type_; }
  // True if one stored element stands for all; so it is for every scalar.
  bool is_splat() const { return blob_->size() == SizeOf(type_.dtype); }
  // The stored bytes: one element if is_splat().
  absl::Span<const std::byte> bytes() const { return blob_->bytes(); }
  const SharedBlob& blob() const { return blob_; }
  const std::byte* element(int64_t index) const {
    return bytes().data() + (is_splat() ? 0 : index * SizeOf(type_.dtype));
  }

  // Element `index` of a real type: its bits, zero-extended, or its value.
  uint64_t BitsAt(int64_t index) const;
  int64_t IntAt(int64_t index) const;
  double FloatAt(int64_t index) const;

  // Writes all type().byte_size() bytes, repeating a splat.
  void CopyTo(void* destination) const;
  // The same stored bytes under another type: one of equal size, or any shape for a splat.
  Literal WithType(TensorType type) const;

  // Compares types and bits.
  bool operator==(const Literal& other) const;
  // Agrees with operator==, and reads a bounded number of elements.
  size_t Hash() const;

 private:
  TensorType type_;
  SharedBlob blob_;
};

}  // namespace jitc
