#include <optional>

#include "capi/constants.h"
#include "capi/handles.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc::capi {
namespace {

const TensorType& TypeOf(const jitc_type* type) {
  return *reinterpret_cast<const TensorType*>(type);
}

}  // namespace

absl::StatusOr<DimSpan> ToDims(const int64_t* dims, size_t count) {
  if (count > kMaxRank) {
    return ResourceExhausted("a list of {} dimensions passes the rank limit of {}", count,
                             kMaxRank);
  }
  if (dims == nullptr && count > 0) return InvalidArgument("a list of {} integers is null", count);
  return DimSpan(dims, count);
}

absl::StatusOr<TensorType> ToTensorType(jitc_dtype dtype, const int64_t* dims, size_t rank) {
  JITC_ASSIGN_OR_RETURN(const DType element, ToDType(dtype));
  JITC_ASSIGN_OR_RETURN(const DimSpan shape, ToDims(dims, rank));
  TensorType type = {element, Dims(shape.begin(), shape.end())};
  JITC_RETURN_IF_ERROR(CheckType(type));
  return type;
}

}  // namespace jitc::capi

using namespace jitc;
using namespace jitc::capi;

const char* jitc_dtype_name(jitc_dtype dtype) {
  const std::optional<DType> element = FindDType(dtype);
  return element ? Name(*element).data() : nullptr;
}

size_t jitc_dtype_size(jitc_dtype dtype) {
  const std::optional<DType> element = FindDType(dtype);
  return element ? SizeOf(*element) : 0;
}

jitc_dtype jitc_type_dtype(const jitc_type* type) {
  return type ? FromDType(TypeOf(type).dtype) : 0;
}

size_t jitc_type_rank(const jitc_type* type) { return type ? TypeOf(type).rank() : 0; }

const int64_t* jitc_type_dims(const jitc_type* type) {
  return type ? TypeOf(type).dims.data() : nullptr;
}

size_t jitc_type_byte_size(const jitc_type* type) {
  return type && TypeOf(type).is_static() ? TypeOf(type).byte_size() : 0;
}
