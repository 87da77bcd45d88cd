// What a module may ask of an op's rounding. Each request is honoured or refused, never ignored.
#pragma once

#include <string_view>

#include "formats/stablehlo/mlir.h"
#include "graph/builder.h"
#include "support/status.h"

namespace jitc::stablehlo {

// Refuses a `result_accuracy` among `attrs` that the bound on the function's error does not meet.
// `name` is the op's, with or without its dialect, and `dtype` its result's.
absl::Status CheckResultAccuracy(std::string_view name, DType dtype, AttrDictionary attrs);

// A dot_general or a convolution with the attributes `translated`, which include Attr::kDType,
// computed as the `precision_config` or the algorithm in `source` says. Errors are left in `b`.
Value AddProduct(Builder& b, Op op, ValueSpan operands, Attributes translated,
                 AttrDictionary source);

}  // namespace jitc::stablehlo
