// Reading literals and writing new ones, element by element or through strided views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

#include "graph/literal.h"
#include "reference/element.h"

namespace jitc::reference {

using Literals = std::vector<Literal>;
using LiteralSpan = absl::Span<const Literal>;

Element LoadElement(DType dtype, const std::byte* address);
void StoreElement(DType dtype, Element x, std::byte* address);

inline Element At(const Literal& x, int64_t offset) {
  return LoadElement(x.type().dtype, x.element(offset));
}
// An element of integer type, limited to a range in which adding coordinates cannot overflow.
int64_t IndexAt(const Literal& x, int64_t offset);

Literal Splat(TensorType type, Element x);

// Places the element with coordinates `index` at `offset + Dot(index, strides)`.
struct View {
  int64_t offset = 0;
  Dims strides;
};

// The row-major layout of `dims`, seen from the element at `origin`.
View DenseView(DimSpan dims, DimSpan origin = {});

// A literal that is still being written. Throws std::bad_alloc.
class Array {
 public:
  // All zero.
  explicit Array(TensorType type);
  explicit Array(const Literal& contents);

  const TensorType& type() const { return type_; }
  Element Get(int64_t offset) const {
    return LoadElement(type_.dtype, &bytes_[offset * SizeOf(type_.dtype)]);
  }
  void Set(int64_t offset, Element x) {
    StoreElement(type_.dtype, x, &bytes_[offset * SizeOf(type_.dtype)]);
  }
  // Copies a block of shape `dims` from one view of `source` to one of this array.
  void Copy(DimSpan dims, const Literal& source, const View& from, const View& to);

  Literal Finish() && { return {std::move(type_), std::move(bytes_)}; }

 private:
  TensorType type_;
  Bytes bytes_;
};

std::vector<Array> MakeArrays(absl::Span<const TensorType> types);
Literals FinishAll(std::vector<Array> arrays);

// The block of shape `dims` that `view` shows of `x`.
Literal Read(const Literal& x, DimSpan dims, const View& view);
Literal Transposed(const Literal& x, DimSpan permutation);
Literal Reversed(const Literal& x, DimSpan dimensions);
Literal Converted(const Literal& x, DType dtype);

// Visits coordinates in row-major order, each with its position in that order.
void ForEachIndex(DimSpan dims, absl::FunctionRef<void(DimSpan index, int64_t offset)> visit);

// The elements of an array that differ only in one coordinate.
struct Line {
  int64_t start;
  int64_t stride;
  int64_t length;

  int64_t operator[](int64_t i) const { return start + i * stride; }
};
void ForEachLine(DimSpan dims, int64_t dimension, absl::FunctionRef<void(Line)> visit);

// The entries of `list` at `positions`.
Dims Pick(DimSpan list, DimSpan positions);
Dims Joined(DimSpan first, DimSpan second, DimSpan third = {});

}  // namespace jitc::reference
