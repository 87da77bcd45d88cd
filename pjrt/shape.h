// Array types and layouts, between PJRT's terms and jitc's.
#ifndef JITC_PJRT_SHAPE_H_
#define JITC_PJRT_SHAPE_H_

#include <span>
#include <string>

#include "absl/container/inlined_vector.h"

#include "jitc/jitc.h"
#include "pjrt/abi.h"

namespace jitc::pjrt {

using Integers = absl::InlinedVector<int64_t, 6>;

struct Shape {
  static Shape Of(const jitc_type* type);
  // A token becomes bool[0]. Throws for a type that jitc lacks, or sizes that no array can have.
  static Shape Of(abi::Buffer_Type type, std::span<const int64_t> dims);

  bool operator==(const Shape&) const = default;

  abi::Buffer_Type element_type() const;
  std::string ToString() const;

  // Strides are in bytes. These are a buffer's.
  Integers DenseStrides() const;
  // A null layout is dense.
  Integers Strides(const abi::Buffer_MemoryLayout* layout) const;
  bool IsDense(std::span<const int64_t> strides) const;

  jitc_dtype dtype = 0;
  Integers dims;
  size_t byte_size = 0;
};

// PJRT's layout.
struct RowMajor {
  size_t rank;
};

// Copies an array within host memory.
void CopyElements(const Shape& shape, const void* from, std::span<const int64_t> from_strides,
                  void* to, std::span<const int64_t> to_strides);

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_SHAPE_H_
