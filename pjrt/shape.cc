#include "pjrt/shape.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "pjrt/failure.h"

namespace jitc::pjrt {
namespace {

using enum abi::Buffer_Type;

// clang-format off
constexpr std::pair<abi::Buffer_Type, jitc_dtype> kTypes[] = {
    {F32, JITC_F32}, {F64, JITC_F64}, {F16, JITC_F16}, {BF16, JITC_BF16}, {PRED, JITC_BOOL},
    {S8, JITC_I8}, {S16, JITC_I16}, {S32, JITC_I32}, {S64, JITC_I64},
    {U8, JITC_U8}, {U16, JITC_U16}, {U32, JITC_U32}, {U64, JITC_U64},
    {C64, JITC_C64}, {C128, JITC_C128},
    {S4, JITC_I4}, {U4, JITC_U4}, {S2, JITC_I2}, {U2, JITC_U2},
    {F8E5M2, JITC_F8E5M2}, {F8E5M2FNUZ, JITC_F8E5M2FNUZ}, {F8E4M3, JITC_F8E4M3},
    {F8E4M3FN, JITC_F8E4M3FN}, {F8E4M3FNUZ, JITC_F8E4M3FNUZ}, {F8E4M3B11FNUZ, JITC_F8E4M3B11FNUZ},
    {F8E3M4, JITC_F8E3M4}, {F8E8M0FNU, JITC_F8E8M0FNU}, {F4E2M1FN, JITC_F4E2M1FN},
};
// clang-format on

// With the size known, a copy is one move.
template <size_t kSize>
void CopyRow(int64_t count, const char* from, int64_t from_stride, char* to, int64_t to_stride) {
  if (from_stride == kSize && to_stride == kSize) {
    std::memcpy(to, from, count * kSize);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + i * to_stride, from + i * from_stride, kSize);
}

auto RowCopier(size_t element_size) {
  switch (element_size) {
    case 1:
      return CopyRow<1>;
    case 2:
      return CopyRow<2>;
    case 4:
      return CopyRow<4>;
    case 8:
      return CopyRow<8>;
    default:
      return CopyRow<16>;
  }
}

}  // namespace

Shape Shape::Of(const jitc_type* type) {
  const int64_t* dims = jitc_type_dims(type);
  return {jitc_type_dtype(type), {dims, dims + jitc_type_rank(type)}, jitc_type_byte_size(type)};
}

Shape Shape::Of(abi::Buffer_Type type, std::span<const int64_t> dims) {
  if (type == TOKEN) return {JITC_BOOL, {0}, 0};
  const auto* row = std::ranges::find(kTypes, type, [](const auto& row) { return row.first; });
  if (row == std::end(kTypes)) {
    Fail(JITC_UNSUPPORTED,
         "jitc has no element type for PJRT's number {}: it lacks 1-bit integers and 6-bit floats",
         static_cast<int>(type));
  }
  Shape shape = {row->second, {dims.begin(), dims.end()}};
  auto size = static_cast<int64_t>(std::ranges::count(dims, 0) ? 0 : jitc_dtype_size(shape.dtype));
  for (const int64_t dim : dims) {
    if (dim < 0 || __builtin_mul_overflow(size, dim, &size)) {
      Fail(JITC_INVALID_ARGUMENT, "no array can be {}", shape.ToString());
    }
  }
  shape.byte_size = size;
  return shape;
}

abi::Buffer_Type Shape::element_type() const {
  const auto* row = std::ranges::find(kTypes, dtype, [](const auto& row) { return row.second; });
  return row == std::end(kTypes) ? INVALID : row->first;
}

std::string Shape::ToString() const {
  return fmt::format("{}[{}]", jitc_dtype_name(dtype), fmt::join(dims, ","));
}

Integers Shape::DenseStrides() const {
  Integers strides(dims.size());
  size_t stride = jitc_dtype_size(dtype);
  for (size_t axis = dims.size(); axis-- > 0; stride *= dims[axis]) {
    strides[axis] = static_cast<int64_t>(stride);
  }
  return strides;
}

Integers Shape::Strides(const abi::Buffer_MemoryLayout* layout) const {
  if (layout == nullptr || byte_size == 0) return DenseStrides();
  Integers strides;
  if (layout->type == abi::Buffer_MemoryLayout_Type::Strides) {
    strides.assign(layout->strides.byte_strides,
                   layout->strides.byte_strides + layout->strides.num_byte_strides);
  } else if (layout->tiled.num_tiles != 0) {
    Fail(JITC_UNSUPPORTED, "jitc has no tiled layouts");
  } else if (layout->tiled.minor_to_major_size == dims.size()) {
    strides.resize(dims.size());
    auto stride = static_cast<int64_t>(jitc_dtype_size(dtype));
    for (const int64_t axis : std::span(layout->tiled.minor_to_major, dims.size())) {
      if (axis < 0 || axis >= dims.size() || strides[axis] != 0) {
        Fail(JITC_INVALID_ARGUMENT, "a layout must list each axis of {} once", ToString());
      }
      strides[axis] = std::exchange(stride, stride * dims[axis]);
    }
  }
  if (strides.size() != dims.size()) {
    Fail(JITC_INVALID_ARGUMENT, "the layout has another rank than {}", ToString());
  }
  return strides;
}

bool Shape::IsDense(std::span<const int64_t> strides) const {
  if (byte_size == 0) return true;
  const Integers dense = DenseStrides();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

void CopyElements(const Shape& shape, const void* from, std::span<const int64_t> from_strides,
                  void* to, std::span<const int64_t> to_strides) {
  if (shape.byte_size == 0) return;
  if (shape.IsDense(from_strides) && shape.IsDense(to_strides)) {
    std::memcpy(to, from, shape.byte_size);
    return;
  }
  const auto copy_row = RowCopier(jitc_dtype_size(shape.dtype));
  const auto copy = [&](const auto& self, size_t axis, const char* source, char* target) -> void {
    const int64_t count = shape.dims[axis];
    if (axis + 1 == shape.dims.size()) {
      return copy_row(count, source, from_strides[axis], target, to_strides[axis]);
    }
    for (int64_t i = 0; i < count; ++i) {
      self(self, axis + 1, source + i * from_strides[axis], target + i * to_strides[axis]);
    }
  };
  copy(copy, 0, static_cast<const char*>(from), static_cast<char*>(to));
}

}  // namespace jitc::pjrt
