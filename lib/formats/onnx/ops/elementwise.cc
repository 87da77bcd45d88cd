// Arithmetic, logic and conversions.
#include "formats/onnx/ops/prelude.h"
#include "formats/onnx/ops/quantization.h"

namespace jitc::onnx {
namespace {

template <Op kOp>
Tensor Unary(Call& c) {
  return Apply(kOp, {c[0]});
}

template <Op kOp>
Tensor Binary(Call& c) {
  return Apply(kOp, {c[0], c[1]});
}

template <Direction kDirection>
Tensor Comparison(Call& c) {
  return Compare(kDirection, c[0], c[1]);
}

template <Op kOp>
Tensor Variadic(Call& c) {
  Tensor total = c[0];
  for (const Tensor& x : c.Rest(1)) total = Apply(kOp, {total, x});
  return total;
}

Tensor Power(Call& c) {
  const Tensor x = c[0], y = c[1];
  const DType dtype = IsInteger(x.dtype()) && IsFloat(y.dtype()) ? DType::kF64 : x.dtype();
  return Convert(Pow(Convert(x, dtype), Convert(y, dtype)), x.dtype());
}

Tensor Mod(Call& c) {
  const Tensor y = c[1];
  const Tensor rest = c[0] % y;
  if (c.Flag("fmod") || IsUnsigned(y.dtype())) return rest;
  const Tensor zero =
      IsFloat(y.dtype()) ? Select(y < 0, Full(c.editor(), y.dtype(), {}, -0.0), 0) : 0;
  return Select(rest == 0, zero, Select((rest < 0) != (y < 0), rest + y, rest));
}

Tensor Clip(Call& c) {
  Tensor x = c[0];
  if (c.Has("min")) x = Max(x, c.Float("min"));
  if (c.Has("max")) x = Min(x, c.Float("max"));
  if (const std::optional<Tensor> low = c.Optional(1)) x = Max(x, OnlyElementOf(*low));
  if (const std::optional<Tensor> high = c.Optional(2)) x = Min(x, OnlyElementOf(*high));
  return x;
}

Tensor IsInf(Call& c) {
  const Tensor x = c[0];
  return ((x == kInfinity) & c.Flag("detect_positive", true)) |
         ((x == -kInfinity) & c.Flag("detect_negative", true));
}

Tensor CastTo(Call& c, DType dtype) { return Cast(c, c[0], dtype); }

Tensor BitCast(Call& c) {
  const DType dtype = c.Type("to");
  Require(IntegerLike(dtype, true) == IntegerLike(c[0].dtype(), true) &&
              SizeOf(dtype) == SizeOf(c[0].dtype()),
          "the types must have one width");
  if (dtype == DType::kBool || c[0].dtype() == DType::kBool) return Convert(c[0], dtype);
  return {c.editor(),
          c.editor().Add(Op::kBitcastConvert, {c[0].value()}, {{Attr::kDType, dtype}})[0]};
}

Tensors Dropout(Call& c) {
  c.Ignore({"ratio", "seed"});
  const Tensor ratio = c.Optional(1).value_or(Full(c.editor(), DType::kF32, {}, 0.5));
  if (const std::optional<Tensor> is_training = c.Optional(2)) {
    Assert((!*is_training) | (ratio == 0), "dropout for training is not supported");
  }
  return {c[0], Full(c.editor(), c.opset() < 10 ? c[0].dtype() : DType::kBool, c[0].shape(), 1)};
}

using enum Op;

constexpr OpRow kOps[] = {
    {"Abs", +[](Call& c) { return IsUnsigned(c[0].dtype()) ? c[0] : Abs(c[0]); }},
    {"Acos", Unary<kAcos>},
    {"Acosh", Unary<kAcosh>},
    {"Add", Binary<kAdd>, kWide},
    {"And", Binary<kAnd>},
    {"Asin", Unary<kAsin>},
    {"Asinh", Unary<kAsinh>},
    {"Atan", Unary<kAtan>},
    {"Atanh", Unary<kAtanh>},
    {"BitCast", BitCast},
    {"BitShift",
     +[](Call& c) {
       return c.Choice("direction", {"LEFT", "RIGHT"}) == "LEFT" ? c[0] << c[1] : c[0] >> c[1];
     }},
    {"BitwiseAnd", Binary<kAnd>},
    {"BitwiseNot", Unary<kNot>},
    {"BitwiseOr", Binary<kOr>},
    {"BitwiseXor", Binary<kXor>},
    {"Cast", +[](Call& c) { return CastTo(c, c.Type("to")); }},
    {"CastLike", +[](Call& c) { return CastTo(c, c[1].dtype()); }},
    {"Ceil", Unary<kCeil>},
    {"Clip", Clip},
    {"Cos", Unary<kCosine>},
    {"Cosh", Unary<kCosh>},
    {"Div", Binary<kDivide>, kWide},
    {"Dropout", Dropout},
    {"Equal", Comparison<Direction::kEq>},
    {"Erf", Unary<kErf>, kWide},
    {"Exp", Unary<kExponential>, kWide},
    {"Expm1", Unary<kExponentialMinusOne>, kWide},
    {"Floor", Unary<kFloor>},
    {"Greater", Comparison<Direction::kGt>},
    {"GreaterOrEqual", Comparison<Direction::kGe>},
    {"Identity", +[](Call& c) { return c[0]; }},
    {"IsInf", IsInf},
    {"IsNaN", +[](Call& c) { return IsNan(c[0]); }},
    {"Less", Comparison<Direction::kLt>},
    {"LessOrEqual", Comparison<Direction::kLe>},
    {"Log", Unary<kLog>, kWide},
    {"Log1p", Unary<kLogPlusOne>, kWide},
    {"Max", Variadic<kMaximum>},
    {"Mean", +[](Call& c) { return Variadic<kAdd>(c) / static_cast<int64_t>(c.input_count()); },
     kWide},
    {"Min", Variadic<kMinimum>},
    {"Mod", Mod},
    {"Mul", Binary<kMultiply>, kWide},
    {"Neg", Unary<kNegate>},
    {"Not", Unary<kNot>},
    {"Or", Binary<kOr>},
    {"Pow", Power, kWide},
    {"Reciprocal", +[](Call& c) { return 1 / c[0]; }, kWide},
    {"Round", Unary<kRoundNearestEven>},
    {"Sign",
     +[](Call& c) { return IsUnsigned(c[0].dtype()) ? Min(c[0], 1) : Apply(kSign, {c[0]}); }},
    {"Sin", Unary<kSine>},
    {"Sinh", Unary<kSinh>},
    {"Sqrt", Unary<kSqrt>, kWide},
    {"Sub", Binary<kSubtract>, kWide},
    {"Sum", Variadic<kAdd>, kWide},
    {"Tan", Unary<kTan>},
    {"Tanh", Unary<kTanh>, kWide},
    {"Where", +[](Call& c) { return Select(c[0], c[1], c[2]); }},
    {"Xor", Binary<kXor>},
};

}  // namespace

OpRows ElementwiseOps() { return kOps; }

}  // namespace jitc::onnx
