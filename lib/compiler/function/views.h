// Arrays with strides: what a call checks about them, and what it tells the code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"

#include "artifact/types.h"

namespace jitc {

// An array as a caller has it.
struct View {
  void* data = nullptr;  // The element whose indices are all 0.
  DimSpan dims;
  const int64_t* strides = nullptr;  // In elements. Null if it is dense.
  // What it must lie within.
  const void* memory = nullptr;
  size_t size = 0;
};

// The bytes from a view's lowest element to its highest.
struct Footprint {
  std::byte* start = nullptr;
  size_t span = 0;
  bool is_dense = true;
};

// Fails if the view reaches outside its memory. The message does not name it.
absl::StatusOr<Footprint> Place(const View& view, DType dtype);

// The arrays of a call that are not dense, in the terms of passes/specialize/variation.h.
struct Striding {
  // Arrays must come in order.
  void Add(size_t array, const View& view, DType dtype, const Footprint& footprint);
  std::map<size_t, Dims> Patterns() const;

  absl::InlinedVector<int64_t, 32> patterns;  // For each: its number, its rank and its pattern.
  absl::InlinedVector<int64_t, 32> scalars;
};

// These may say so of views that interleave in intricate ways, but do not overlap.
bool MayOverlapItself(const View& view);
bool MayOverlap(const View& a, DType a_type, const View& b, DType b_type);

// Between a view and a dense array, both in the host's memory.
void ReadView(const View& from, DType dtype, std::byte* to);
void WriteView(const std::byte* from, DType dtype, const View& to);

}  // namespace jitc
