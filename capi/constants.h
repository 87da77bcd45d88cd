// The API's constants are permanent, and the library's enumerations are not. These translate.
#pragma once

#include <cstdint>
#include <optional>

#include "codegen/backend.h"
#include "graph/attributes.h"
#include "graph/op.h"
#include "jitc/jitc.h"
#include "support/status.h"

namespace jitc::capi {

std::optional<DType> FindDType(int64_t dtype);
absl::StatusOr<DType> ToDType(int64_t dtype);
jitc_dtype FromDType(DType dtype);

absl::StatusOr<Op> ToUnaryOp(jitc_unary_op op);
absl::StatusOr<Op> ToBinaryOp(jitc_binary_op op);
absl::StatusOr<Stage> ToStage(jitc_stage stage);
absl::StatusOr<Format> ToFormat(jitc_format format);

absl::StatusOr<Attr> ToListAttr(jitc_attribute key);
absl::StatusOr<Attribute> ToIntAttribute(jitc_attribute key, int64_t value);

}  // namespace jitc::capi
