// Shape rules of sources and elementwise ops.
#include <utility>

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

absl::Status YieldElementwise(ShapeRuleContext& c, DType result, ValueSpan alike) {
  for (Value operand : alike) {
    JITC_REQUIRE(operand.dtype() == alike[0].dtype(), "the operands must have one element type");
  }
  JITC_ASSIGN_OR_RETURN(Dims dims, c.CommonShape(c.operands));
  return c.Yield(result, std::move(dims));
}

}  // namespace

absl::Status InferConstant(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kValue));
  const Literal& literal = c.attrs.literal();
  const TensorType& type = literal.type();
  JITC_RETURN_IF_ERROR(CheckType(type));
  JITC_REQUIRE(type.is_static(), "{} has an unknown dimension", ToString(type));
  JITC_REQUIRE(literal.is_splat() || literal.bytes().size() == type.byte_size(),
               "{} needs {} bytes, but the value has {}", ToString(type), type.byte_size(),
               literal.bytes().size());
  return c.Yield(type.dtype, type.dims);
}

absl::Status InferIota(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kDType));
  const TensorType type{c.attrs.Enum<DType>(Attr::kDType), c.attrs.Ints(Attr::kShape)};
  JITC_RETURN_IF_ERROR(c.RequireDimension(type.rank()));
  JITC_REQUIRE(Contains(c.info.dtypes, type.dtype), "the element type cannot be {}",
               Name(type.dtype));
  JITC_REQUIRE(type.is_static() || c.info.Has(kDynamicShape),
               "{} has an unknown dimension, which needs dynamic_iota", ToString(type));
  return c.Yield(type.dtype, type.dims);
}

absl::Status InferSameType(ShapeRuleContext& c) {
  return YieldElementwise(c, c.type(0).dtype, c.operands);
}

absl::Status InferRealType(ShapeRuleContext& c) {
  return c.Yield(RealType(c.type(0).dtype), c.type(0).dims);
}

absl::Status InferPredicate(ShapeRuleContext& c) {
  return YieldElementwise(c, DType::kBool, c.operands);
}

absl::Status InferBitcastConvert(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kDType));
  const DType from = c.type(0).dtype;
  const auto to = c.attrs.Enum<DType>(Attr::kDType);
  JITC_REQUIRE(IsComplex(from) == IsComplex(to), "cannot cast between real and complex types");
  if ((from == DType::kBool) != (to == DType::kBool)) {
    return Unimplemented("casting to or from single bits is not supported");
  }
  TensorType result{to, c.type(0).dims};
  if (BitWidth(from) > BitWidth(to)) {
    result.dims.push_back(BitWidth(from) / BitWidth(to));
    JITC_RETURN_IF_ERROR(CheckType(result));
  } else if (BitWidth(from) < BitWidth(to)) {
    const int parts = BitWidth(to) / BitWidth(from);
    JITC_REQUIRE(result.rank() > 0 && Compatible(result.dims.back(), parts),
                 "a cast to {} needs a last dimension of {}", Name(to), parts);
    result.dims.pop_back();
  }
  return c.Yield(to, std::move(result.dims));
}

absl::Status InferCompare(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kDirection));
  // Only floats have a second order.
  if (!IsFloat(c.type(0).dtype)) c.attrs.Set({Attr::kTotalOrder, false});
  return InferPredicate(c);
}

absl::Status InferComplex(ShapeRuleContext& c) {
  return YieldElementwise(c, c.type(0).dtype == DType::kF32 ? DType::kC64 : DType::kC128,
                          c.operands);
}

absl::Status InferConvert(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kDType));
  return c.Yield(c.attrs.Enum<DType>(Attr::kDType), c.type(0).dims);
}

absl::Status InferReducePrecision(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kExponentBits));
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kMantissaBits));
  JITC_REQUIRE(c.attrs.Int(Attr::kExponentBits) >= 1, "exponent_bits must be at least 1");
  JITC_REQUIRE(c.attrs.Int(Attr::kMantissaBits) >= 0, "mantissa_bits cannot be negative");
  for (const Attr key : {Attr::kExponentBits, Attr::kMantissaBits}) {
    JITC_REQUIRE(c.attrs.Int(key) <= INT32_MAX, "{} must fit in an i32", Name(key));
  }
  return InferSameType(c);
}

absl::Status InferSelect(ShapeRuleContext& c) {
  JITC_REQUIRE(c.type(0).dtype == DType::kBool, "the predicate's element type must be i1");
  return YieldElementwise(c, c.type(1).dtype, c.operands.subspan(1));
}

}  // namespace jitc
