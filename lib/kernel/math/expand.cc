#include "kernel/math/expand.h"

#include "kernel/math/conversion.h"
#include "kernel/math/functions.h"

namespace jitc {
namespace math {
namespace {

using Terms = absl::InlinedVector<Term, 3>;

Term Rebuild(const Expr& like, const Terms& operands) {
  ExprList exprs;
  for (const Term& operand : operands) exprs.push_back(operand.expr());
  return operands[0].Wrap(operands[0].pool().Rebuild(like, exprs));
}

// A signed integer that orders floats from -NaN to +NaN, with -0 below +0.
Term TotalOrderKey(Term x) {
  const Term bits = x.SignedBits();
  return bits ^ ((bits >> (x.format().width - 1)).Bits() >> 1).SignedBits();
}

Term ReducePrecision(Term x, int64_t exponent_bits, int64_t mantissa_bits) {
  const Format format = x.format();
  const Term original = x.SignedBits() & (format.sign_bit() - 1);
  Term magnitude = original;
  if (mantissa_bits < format.mantissa) {
    const int dropped = format.mantissa - mantissa_bits;
    magnitude = RoundOffBits(magnitude, dropped) & (~uint64_t{0} << dropped);
  }
  if (exponent_bits < format.width - 1 - format.mantissa) {
    const int overflow = 1 << (exponent_bits - 1);
    magnitude = Select(magnitude >= format.PowerOfTwo(overflow), format.infinity(),
                       Select(magnitude < format.PowerOfTwo(2 - overflow), 0, magnitude));
  }
  return Select(original > format.infinity(), x, WithSignOf(magnitude, x));
}

// Exact while the quotient is an integer that the type can hold.
Term Remainder(Term x, Term y) {
  const Term a = Abs(x);
  const Term b = Abs(y);
  const Term quotient = Floor(a / b);  // One too many if the division rounded up to an integer.
  const Term rest = Fused(-quotient, b, a);
  const Term magnitude = Select(a < b, a, Select(rest < 0, rest + b, rest));
  // Without an FMA, the product must also split exactly and stay finite.
  const Term is_rare = x.features().fma
                           ? quotient >= x.Pick(0x1p23, 0x1p52)
                           : (quotient >= x.Pick(0x1p23, 0x1p26)) | (a > x.Pick(0x1p126, 0x1p1022));
  return Rare(Op::kRemainder, is_rare, WithSignOf(magnitude, x), {x, y});
}

// For types narrower than f64, in which their product is exact. An inexact sum is moved to its odd
// neighbour, which cannot look like a tie when it is rounded again.
Term FmaThroughF64(Term a, Term b, Term c) {
  const Term product = Convert(a, DType::kF64) * Convert(b, DType::kF64);
  const Term addend = Convert(c, DType::kF64);
  const Term sum = product + addend;
  const Term taken = sum - product;
  const Term error = (product - (sum - taken)) + (addend - taken);  // NaN if the sum is not finite.
  const Term toward_zero = sum.Bits() - ((sum.Bits() ^ error.Bits()) >> 63);
  return Convert(Select(Abs(error) > 0, (toward_zero | 1).As(DType::kF64), sum), a.dtype());
}

// Adding 1/2 itself would carry the number just below 1/2 up to 1.
Term RoundAwayFromZero(Term x) {
  return WithSignOf(Floor(Abs(x) + (0.5 - x.Pick(0x1p-25, 0x1p-54))), x);
}

Term ExpandFloatOp(const Expr& op_expr, const Terms& operands) {
  const Term x = operands[0];
  switch (op_expr.op) {
      // clang-format off
    case Op::kAcos: return Acos(x);
    case Op::kAcosh: return Acosh(x);
    case Op::kAsin: return Asin(x);
    case Op::kAsinh: return Asinh(x);
    case Op::kAtan: return Atan(x);
    case Op::kAtan2: return Atan2(x, operands[1]);
    case Op::kAtanh: return Atanh(x);
    case Op::kCbrt: return Cbrt(x);
    case Op::kCosh: return Cosh(x);
    case Op::kCosine: return Cos(x);
    case Op::kErf: return Erf(x);
    case Op::kErfInv: return ErfInv(x);
    case Op::kErfc: return Erfc(x);
    case Op::kErfcInv: return ErfcInv(x);
    case Op::kExp2: return Exp2(x);
    case Op::kExponential: return Exp(x);
    case Op::kExponentialMinusOne: return Expm1(x);
    case Op::kHypot: return Hypot(x, operands[1]);
    case Op::kIsFinite: return Abs(x) < kInfinity;
    case Op::kLog: return Log(x);
    case Op::kLog2: return Log2(x);
    case Op::kLogPlusOne: return Log1p(x);
    case Op::kLogistic: return Logistic(x);
    case Op::kMulAdd: return MulAdd(x, operands[1], operands[2]);
    case Op::kPower: return Power(x, operands[1]);
    case Op::kRemainder: return Remainder(x, operands[1]);
    case Op::kRoundNearestAfz: return RoundAwayFromZero(x);
    case Op::kRsqrt: return 1 / Sqrt(x);
    case Op::kSign: return Select(Abs(x) > 0, WithSignOf(x.Like(1), x), x);
    case Op::kSine: return Sin(x);
    case Op::kSinh: return Sinh(x);
    case Op::kTan: return Tan(x);
    case Op::kTanh: return Tanh(x);
    default: return Rebuild(op_expr, operands);
      // clang-format on
  }
}

Term ExpandHalfOp(const Expr& op_expr, Terms operands) {
  const DType half = operands[0].dtype();
  for (Term& operand : operands) operand = Widen(operand);
  const Term result = ExpandFloatOp(op_expr, operands);
  switch (op_expr.op) {
    case Op::kCompare:
    case Op::kIsFinite:
      return result;
    case Op::kAbs:
    case Op::kCeil:
    case Op::kFloor:
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kNegate:
    case Op::kSign:
      return NarrowExact(result, half);
    default:
      return Convert(result, half);
  }
}

Term ExpandIntegerOp(const Expr& op_expr, const Terms& operands) {
  const Term x = operands[0];
  switch (op_expr.op) {
    case Op::kSign:
      return IsSigned(x.dtype()) ? Clamp(x, -1, 1) : Min(x, 1);
    case Op::kPower:
      return IntegerPower(x, operands[1]);
    default:
      return Rebuild(op_expr, operands);
  }
}

Term ExpandBoolOp(const Expr& op_expr, const Terms& operands) {
  switch (op_expr.op) {
    case Op::kAdd:
    case Op::kMaximum:
      return operands[0] | operands[1];
    case Op::kMultiply:
    case Op::kMinimum:
      return operands[0] & operands[1];
    default:
      return Rebuild(op_expr, operands);
  }
}

// A chain of bf16 ops stays in f32 registers through its selects.
Term ExpandSelect(Term condition, Term a, Term b) {
  if (!IsNarrowedBF16(a) && !IsNarrowedBF16(b)) return Select(condition, a, b);
  return NarrowExact(Select(condition, Widen(a), Widen(b)), DType::kBF16);
}

Term Expand(const Expr& op_expr, const Terms& operands) {
  const Term x = operands[0];
  switch (op_expr.op) {
    case Op::kBitcastConvert:
      return x.As(op_expr.dtype);
    case Op::kConvert:
      return Convert(x, op_expr.dtype);
    case Op::kSelect:
      return ExpandSelect(x, operands[1], operands[2]);
    case Op::kReducePrecision:
      return ReducePrecision(x, op_expr.ints[0], op_expr.ints[1]);
    case Op::kFma:
      if (x.dtype() == DType::kF64 || (x.dtype() == DType::kF32 && x.features().fma)) break;
      return FmaThroughF64(x, operands[1], operands[2]);
    case Op::kCompare:
      if (op_expr.ints[1] == 0) break;
      return Compare(static_cast<Direction>(op_expr.ints[0]), TotalOrderKey(x),
                     TotalOrderKey(operands[1]));
    default:
      break;
  }
  if (IsHalf(x.dtype())) return ExpandHalfOp(op_expr, operands);
  if (IsFloat(x.dtype())) return ExpandFloatOp(op_expr, operands);
  return IsInteger(x.dtype()) ? ExpandIntegerOp(op_expr, operands)
                              : ExpandBoolOp(op_expr, operands);
}

}  // namespace
}  // namespace math

const Expr* ExpandOp(ExprPool& pool, const Expr& op_expr, ExprSpan operands,
                     const MathFeatures& features) {
  const math::Context context{pool, features};
  math::Terms terms;
  for (const Expr* operand : operands) terms.emplace_back(context, operand);
  return math::Expand(op_expr, terms).expr();
}

}  // namespace jitc
