#include "kernel/math/conversion.h"

#include <cmath>

#include "llvm/ADT/APFloat.h"

#include "kernel/math/toolbox.h"

namespace jitc::math {
namespace {

using enum DType;

// What moves an exponent from f16's bias to f32's.
constexpr uint32_t kRebias = (127 - 15) << 23;
constexpr int kF16Dropped = 23 - 10;

Term TopHalfAsBF16(Term bits) { return (bits >> 16).To(kU16).As(kBF16); }

// The u32 of which `x` is the top half, if TopHalfAsBF16 made it.
const Expr* SourceOfBF16(const Expr* x) {
  if (x->dtype != kBF16) return nullptr;
  for (const Op op : {Op::kBitcastConvert, Op::kConvert}) {
    if (!x->Is(op) || !IsInteger(x->operands[0]->dtype)) return nullptr;
    x = x->operands[0];
  }
  const bool is_top_half =
      x->dtype == kU32 && x->Is(Op::kShiftRightLogical) && ConstantInt(x->operands[1]) == 16;
  return is_top_half ? x->operands[0] : nullptr;
}

Term WidenF16(Term x) {
  if (x.features().f16_conversions) return x.To(kF32);
  const Term bits = x.Bits().To(kU32);
  const Term magnitude = (bits & 0x7fff).SignedBits();
  const Term normal = (magnitude << kF16Dropped) + kRebias;
  const Term wide = Select(magnitude < 0x400, magnitude.To(kF32) * 0x1p-24,
                           Select(magnitude < 0x7c00, normal, normal + kRebias).As(kF32));
  return FlipSign(wide, (bits & 0x8000) << 16);
}

Term NarrowToF16(Term x) {
  if (x.features().f16_conversions) return x.To(kF16);
  const Term a = Min(Abs(x), 0x1p16);
  // In 1/2 + a, the last place is that of f16's subnormals.
  const Term subnormal = (a + 0.5).Bits() - x.format().PowerOfTwo(-1);
  const Term normal = (RoundOffBits(a.Bits(), kF16Dropped) - kRebias) >> kF16Dropped;
  const Term magnitude = Select(IsNan(x), 0x7e00, Select(a < 0x1p-14, subnormal, normal));
  return (magnitude | (SignBit(x) >> 16)).To(kU16).As(kF16);
}

Term Narrow(Term x, DType half) {
  if (half == kF16) return NarrowToF16(x);
  return TopHalfAsBF16(Select(IsNan(x), 0x7fffffff, RoundOffBits(x.Bits(), 16)));
}

// Rounding to odd records in the last bit whether anything was lost, so a later rounding to at
// least two bits fewer is as good as a direct one.
Term ToF32RoundingToOdd(Term x) {
  const Term nearest = x.To(kF32);
  const Term back = nearest.To(kF64);
  const Term truncated = nearest.Bits() - (Abs(back) > Abs(x)).To(kU32);
  return (truncated | (back != x).To(kU32)).As(kF32);
}

// The integer `x`, rounded to odd where it is too long for the float type `via`.
Term FitInto(Term x, DType via) {
  const int precision = Format(via).mantissa + 1;
  const int excess = 8 * SizeOf(x.dtype()) - precision;
  if (excess <= 0) return x;
  const uint64_t low = (uint64_t{1} << excess) - 1;
  const Term magnitude = IsSigned(x.dtype()) ? Abs(x).Bits() : x;
  return Select((magnitude >> precision) == 0, x, (x | ((x & low) + low)) & ~low);
}

// Each half of the integer goes into the mantissa of a power of two, which is then subtracted.
Term Int64ToF64(Term x) {
  if (x.features().int64_conversions) return x.To(kF64);
  const Format format(kF64);
  const uint64_t sign_flip = IsSigned(x.dtype()) ? uint64_t{1} << 31 : 0;
  const Term high = ((x.Bits() >> 32) ^ (format.PowerOfTwo(84) | sign_flip)).As(kF64);
  const Term low = ((x.Bits() & 0xffffffff) | format.PowerOfTwo(52)).As(kF64);
  return high - (0x1p84 + std::ldexp(sign_flip, 32) + 0x1p52) + low;
}

// The reverse of Int64ToF64.
Term F64ToInt64(Term x, DType dtype) {
  const bool is_signed = IsSigned(dtype);
  const Term a = is_signed ? Abs(x) : x;
  const Term whole = Floor(Select(a > 0, a, 0));
  const Term high = Floor(whole * 0x1p-32);
  const Term low = MulAdd(high, -0x1p32, whole);
  const Term magnitude = ((high + 0x1p52).Bits() << 32) | ((low + 0x1p52).Bits() & 0xffffffff);
  if (!is_signed) return Select(x >= 0x1p64, ~uint64_t{0}, magnitude);
  const Term sign = x.SignedBits() >> 63;
  return Select(a >= 0x1p63, sign ^ INT64_MAX, (magnitude.As(dtype) ^ sign) - sign);
}

Term IntegerToFloat(Term x, DType dtype) {
  if (SizeOf(x.dtype()) < 8) {
    if (!IsHalf(dtype)) return x.To(dtype);
    // What f32 would round overflows f16 either way.
    return Narrow((dtype == kBF16 ? FitInto(x, kF32) : x).To(kF32), dtype);
  }
  if (dtype == kF64) return Int64ToF64(x);
  if (dtype == kF32 && x.features().int64_conversions) return x.To(kF32);
  return Convert(Int64ToF64(FitInto(x, kF64)), dtype);
}

bool IsSmallIndex(const Expr* x) {
  return x->is_index() && Range{INT32_MIN, INT32_MAX}.Contains(x->range);
}

}  // namespace

Term Widen(Term x) {
  if (x.expr()->kind == ExprKind::kConstant) {
    const llvm::APFloat value(
        x.dtype() == kF16 ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat(),
        llvm::APInt(16, x.expr()->ints[0]));
    if (!value.isNaN()) return x.Wrap(x.pool().Float(kF32, value.convertToFloat()));
  }
  if (x.dtype() == kF16) return WidenF16(x);
  if (const Expr* source = SourceOfBF16(x.expr())) return (x.Wrap(source) & 0xffff0000).As(kF32);
  return (x.Bits().To(kU32) << 16).As(kF32);
}

Term NarrowExact(Term x, DType half) {
  return half == kF16 ? NarrowToF16(x) : TopHalfAsBF16(x.Bits());
}

bool IsNarrowedBF16(Term x) { return SourceOfBF16(x.expr()) != nullptr; }

Term Convert(Term x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (IsHalf(x.dtype())) x = Widen(x);
  if (IsFloat(x.dtype())) {
    if (IsHalf(dtype)) return Narrow(x.dtype() == kF64 ? ToF32RoundingToOdd(x) : x, dtype);
    const bool is_slow = IsInteger(dtype) && SizeOf(dtype) == 8 && !x.features().int64_conversions;
    return is_slow ? F64ToInt64(x.To(kF64), dtype) : x.To(dtype);
  }
  if (!IsFloat(dtype)) return x.To(dtype);
  return IntegerToFloat(IsSmallIndex(x.expr()) ? x.To(kI32) : x, dtype);
}

}  // namespace jitc::math
