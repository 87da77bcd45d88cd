#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"

#include "artifact/types.h"
#include "graph/attributes.h"

namespace jitc::reference {

// A window that slides over a padded and dilated array.
class Window {
 public:
  // The offset of a place that holds no element: padding, or a hole that dilation made.
  static constexpr int64_t kPadding = -1;

  Window(const Attributes& attrs, DimSpan array_dims, DimSpan window_dims);

  // Visits the array's row-major offsets under the window at `position`, in the window's order.
  void ForEachPlace(DimSpan position, absl::FunctionRef<void(int64_t offset)> visit) const;

 private:
  int64_t Offset(DimSpan position, DimSpan place) const;

  Dims array_dims_;
  Dims window_dims_;
  Dims strides_;
  Dims padding_low_;
  Dims base_dilations_;
  Dims window_dilations_;
};

}  // namespace jitc::reference
