#include "reference/array.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "absl/algorithm/container.h"

namespace jitc::reference {
namespace {

template <typename T>
uint64_t LoadAs(const std::byte* address) {
  T bits;
  std::memcpy(&bits, address, sizeof bits);
  return bits;
}

template <typename T>
void StoreAs(uint64_t bits, std::byte* address) {
  const auto narrow = static_cast<T>(bits);
  std::memcpy(address, &narrow, sizeof narrow);
}

int64_t Dot(DimSpan index, DimSpan strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

}  // namespace

Element LoadElement(DType dtype, const std::byte* address) {
  if (dtype == DType::kC64) return {LoadAs<uint32_t>(address), LoadAs<uint32_t>(address + 4)};
  switch (SizeOf(dtype)) {
    case 1:
      return {LoadAs<uint8_t>(address)};
    case 2:
      return {LoadAs<uint16_t>(address)};
    case 4:
      return {LoadAs<uint32_t>(address)};
    case 8:
      return {LoadAs<uint64_t>(address)};
    default:
      return {LoadAs<uint64_t>(address), LoadAs<uint64_t>(address + 8)};
  }
}

void StoreElement(DType dtype, Element x, std::byte* address) {
  if (IsComplex(dtype)) {
    StoreElement(RealType(dtype), {x.bits}, address);
    StoreElement(RealType(dtype), {x.imag_bits}, address + SizeOf(RealType(dtype)));
    return;
  }
  switch (SizeOf(dtype)) {
    case 1:
      return StoreAs<uint8_t>(x.bits, address);
    case 2:
      return StoreAs<uint16_t>(x.bits, address);
    case 4:
      return StoreAs<uint32_t>(x.bits, address);
    default:
      return StoreAs<uint64_t>(x.bits, address);
  }
}

int64_t IndexAt(const Literal& x, int64_t offset) {
  constexpr int64_t kLimit = int64_t{1} << 62;
  const DType dtype = x.type().dtype;
  const Element index = At(x, offset);
  if (IsSigned(dtype)) return std::clamp(SignExtend(dtype, index), -kLimit, kLimit);
  return static_cast<int64_t>(std::min<uint64_t>(index.bits, kLimit));
}

Literal Splat(TensorType type, Element x) {
  Bytes bytes(SizeOf(type.dtype));
  StoreElement(type.dtype, x, bytes.data());
  return {std::move(type), std::move(bytes)};
}

View DenseView(DimSpan dims, DimSpan origin) {
  const Dims strides = RowMajorStrides(dims);
  return {Dot(origin, strides), strides};
}

Array::Array(TensorType type) : type_(std::move(type)), bytes_(type_.byte_size()) {}

Array::Array(const Literal& contents) : Array(contents.type()) { contents.CopyTo(bytes_.data()); }

void Array::Copy(DimSpan dims, const Literal& source, const View& from, const View& to) {
  if (dims.empty()) return Set(to.offset, At(source, from.offset));
  if (Product(dims) == 0) return;
  ForEachIndex(dims.first(dims.size() - 1), [&](DimSpan row, int64_t) {
    const Line in = {from.offset + Dot(row, from.strides), from.strides.back(), dims.back()};
    const Line out = {to.offset + Dot(row, to.strides), to.strides.back(), dims.back()};
    for (int64_t i = 0; i < in.length; ++i) Set(out[i], At(source, in[i]));
  });
}

std::vector<Array> MakeArrays(absl::Span<const TensorType> types) {
  return std::vector<Array>(types.begin(), types.end());
}

Literals FinishAll(std::vector<Array> arrays) {
  Literals literals;
  literals.reserve(arrays.size());
  for (Array& array : arrays) literals.push_back(std::move(array).Finish());
  return literals;
}

Literal Read(const Literal& x, DimSpan dims, const View& view) {
  TensorType type = {x.type().dtype, Dims(dims.begin(), dims.end())};
  if (x.is_splat()) return x.WithType(std::move(type));
  Array result(std::move(type));
  result.Copy(dims, x, view, DenseView(dims));
  return std::move(result).Finish();
}

Literal Transposed(const Literal& x, DimSpan permutation) {
  if (absl::c_is_sorted(permutation)) return x;
  const Dims& dims = x.type().dims;
  return Read(x, Pick(dims, permutation), {0, Pick(RowMajorStrides(dims), permutation)});
}

Literal Reversed(const Literal& x, DimSpan dimensions) {
  const Dims& dims = x.type().dims;
  View view = DenseView(dims);
  for (const int64_t d : dimensions) {
    view.offset += (dims[d] - 1) * view.strides[d];
    view.strides[d] = -view.strides[d];
  }
  return Read(x, dims, view);
}

Literal Converted(const Literal& x, DType dtype) {
  const DType from = x.type().dtype;
  if (from == dtype) return x;
  Array result(TensorType{dtype, x.type().dims});
  const int64_t count = x.type().element_count();
  for (int64_t i = 0; i < count; ++i) result.Set(i, Convert(from, dtype, At(x, i)));
  return std::move(result).Finish();
}

void ForEachIndex(DimSpan dims, absl::FunctionRef<void(DimSpan, int64_t)> visit) {
  Dims index(dims.size(), 0);
  const int64_t count = Product(dims);
  for (int64_t offset = 0; offset < count; ++offset) {
    visit(index, offset);
    for (int d = static_cast<int>(dims.size()) - 1; d >= 0 && ++index[d] == dims[d]; --d) {
      index[d] = 0;
    }
  }
}

void ForEachLine(DimSpan dims, int64_t dimension, absl::FunctionRef<void(Line)> visit) {
  const int64_t count = Product(dims);
  const int64_t stride = Product(dims.subspan(dimension + 1));
  const int64_t length = dims[dimension];
  for (int64_t outer = 0; outer < count; outer += length * stride) {
    for (int64_t inner = 0; inner < stride; ++inner) visit({outer + inner, stride, length});
  }
}

Dims Pick(DimSpan list, DimSpan positions) {
  Dims picked;
  for (const int64_t position : positions) picked.push_back(list[position]);
  return picked;
}

Dims Joined(DimSpan first, DimSpan second, DimSpan third) {
  Dims joined;
  for (const DimSpan part : {first, second, third}) {
    joined.insert(joined.end(), part.begin(), part.end());
  }
  return joined;
}

}  // namespace jitc::reference
