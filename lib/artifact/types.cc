#include "artifact/types.h"

#include <algorithm>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace jitc {

std::optional<DType> DTypeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kDTypeTable, name, &DTypeInfo::name);
  if (found == std::end(kDTypeTable)) return std::nullopt;
  return static_cast<DType>(found - kDTypeTable);
}

int64_t Product(DimSpan dims) {
  int64_t product = 1;
  for (int64_t dim : dims) product *= dim;
  return product;
}

Dims RowMajorStrides(DimSpan dims) {
  Dims strides(dims.size());
  int64_t stride = 1;
  for (size_t i = dims.size(); i-- > 0;) {
    strides[i] = stride;
    stride *= dims[i];
  }
  return strides;
}

bool TensorType::is_static() const { return !absl::c_linear_search(dims, kUnknownDim); }

bool Compatible(DimSpan a, DimSpan b) {
  return absl::c_equal(a, b, [](int64_t x, int64_t y) { return Compatible(x, y); });
}

bool Compatible(const TensorType& a, const TensorType& b) {
  return a.dtype == b.dtype && Compatible(a.dims, b.dims);
}

std::string ToString(const TensorType& type) {
  std::string text = "tensor<";
  for (int64_t dim : type.dims) {
    if (dim == kUnknownDim) {
      text += "?x";
    } else {
      absl::StrAppend(&text, dim, "x");
    }
  }
  text += Name(type.dtype);
  return text + ">";
}

}  // namespace jitc
