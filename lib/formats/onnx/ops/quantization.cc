// Ops on integers that stand for real numbers, and on codes of a few bits.
#include "formats/onnx/ops/quantization.h"

#include <bit>

#include "llvm/Support/MathExtras.h"

#include "formats/onnx/ops/prelude.h"
#include "formats/onnx/ops/windows.h"
#include "graph/float_format.h"

namespace jitc::onnx {
namespace {

using enum DType;

// A scale or a zero point, which is for the whole of `x`, for each slice, or for each block.
Tensor SpreadOver(Call& c, Tensor parameter, Tensor x) {
  const int64_t axis = c.Int("axis", 1), block = c.IntsFrom("block_size", 1, 0)[0];
  if (block > 0) return Slice(Repeat(parameter, axis, block), axis, 0, x.size(axis));
  return ProductOf(parameter.shape()).Is(1) ? Reshape(parameter, {})
                                            : Along(parameter, axis, x.rank());
}

// A conversion saturates.
Tensor Quantized(Tensor scaled, Tensor zero) {
  return Convert(Round(scaled) + Convert(zero, scaled.dtype()), zero.dtype());
}

Tensor QuantizeLinear(Call& c) {
  c.Ignore({"saturate"});  // It is only for 8-bit floats.

  const Tensor x = c[0];
  const DType dtype = c.Type("output_dtype", kU8);
  const DType precision = c.Type("precision", IsHalf(c[1].dtype()) ? c[1].dtype() : kF32);
  const Tensor zero = c.Optional(2) ? SpreadOver(c, c[2], x) : Full(c.editor(), dtype, {}, 0);
  const Tensor scaled = Widened(Convert(x, precision) / Convert(SpreadOver(c, c[1], x), precision));
  if (!IsFloat(zero.dtype())) return Quantized(scaled, zero);
  return Cast(c, c.Optional(2) ? scaled + Convert(zero, scaled.dtype()) : scaled, zero.dtype());
}

Tensor DequantizeLinear(Call& c) {
  const Tensor x = c[0];
  const Tensor scale = Widened(SpreadOver(c, c[1], x));
  const Tensor steps =
      Centred(x, c.Optional(2) ? std::optional(SpreadOver(c, c[2], x)) : std::nullopt);
  return Convert(Convert(steps, scale.dtype()) * scale, c.Type("output_dtype", c[1].dtype()));
}

// The codes, their scale and their zero point.
Tensors QuantizedByRange(Tensor x) {
  const Tensor low = Min(Reduce(Op::kMinimum, x, AxesFrom(x, 0)), 0),
               high = Max(Reduce(Op::kMaximum, x, AxesFrom(x, 0)), 0);
  const Tensor scale = Select(high == low, 1, (high - low) / 255);
  const Tensor zero = Convert(Round(-low / scale), kU8);
  return {Quantized(x / scale, zero), scale, zero};
}

// A vector that goes with the left factor has an element for each of its rows.
std::optional<Tensor> ByRow(const std::optional<Tensor>& parameter) {
  return parameter && parameter->rank() == 1 ? Unsqueeze(*parameter, 1) : parameter;
}

// The same numbers, as codes of the 8-bit type `dtype` and their zero point, both in i32.
std::pair<Tensor, Tensor> Recoded(Tensor codes, const std::optional<Tensor>& given, DType dtype) {
  Require(IsInteger(codes.dtype()) && BitWidth(codes.dtype()) == 8,
          "the factors must be 8-bit integers");
  const Tensor zero = Full(codes.editor(), kI32, given ? given->shape() : Shape(),
                           given ? Convert(*given, kI32) : 0);
  if (codes.dtype() == dtype) return {Convert(codes, kI32), zero};
  return {Convert(Convert(codes ^ 0x80, dtype), kI32), zero + (dtype == kU8 ? 128 : -128)};
}

// Processors multiply unsigned by signed bytes, so the zero points are taken off the sums instead.
Tensor IntegerProduct(Tensor left, const std::optional<Tensor>& left_zero, Tensor right,
                      const std::optional<Tensor>& right_zero) {
  if (left.rank() == 1 || right.rank() == 1)
    return Matmul(Centred(left, left_zero), Centred(right, right_zero), kI32);
  const auto [a, a_zero] = Recoded(left, ByRow(left_zero), kU8);
  const auto [b, b_zero] = Recoded(right, right_zero, kI8);
  const Tensor row_sums = Sum(a, {-1}, true) - a_zero * Convert(a.size(-1), kI32);
  return Matmul(a, b) - a_zero * Sum(b, {-2}, true) - b_zero * row_sums;
}

Tensor QLinearMatMul(Call& c) {
  const Tensor scale = Widened(*ByRow(c[1])) * Widened(c[4]) / Widened(*ByRow(c[6]));
  return Quantized(Convert(IntegerProduct(c[0], c[2], c[3], c[5]), kF32) * scale, *ByRow(c[7]));
}

Tensor ScaledProduct(Tensor sums, Tensor scale, const std::optional<Tensor>& bias) {
  const Tensor y = Convert(sums, scale.dtype()) * scale;
  return bias ? y + *bias : y;
}

Tensor MatMulIntegerToFloat(Call& c) {
  return Convert(ScaledProduct(IntegerProduct(c[0], c.Optional(4), c[1], c.Optional(5)),
                               Widened(c[2]) * Widened(c[3]),
                               c.Optional(6) ? std::optional(Widened(c[6])) : std::nullopt),
                 c[2].dtype());
}

Tensor DynamicQuantizeMatMul(Call& c) {
  const Tensors a = QuantizedByRange(c[0]);
  return ScaledProduct(IntegerProduct(a[0], a[2], c[1], c.Optional(3)), a[1] * c[2], c.Optional(4));
}

Tensor IntegerConvolution(Call& c, Tensor x, const std::optional<Tensor>& x_zero, Tensor w,
                          std::optional<Tensor> w_zero) {
  if (w_zero) w_zero = Along(*w_zero, 0, w.rank());
  return Convolve(c, Centred(x, x_zero), Centred(w, w_zero), kI32);
}

Tensor QLinearConv(Call& c) {
  Tensor sums = IntegerConvolution(c, c[0], c[2], c[3], c[5]);
  if (c.Optional(8)) sums = sums + Along(c[8], 1, sums.rank());
  return Quantized(Convert(sums, kF32) * (c[1] * Along(c[4], 1, sums.rank()) / c[6]), c[7]);
}

Tensor Powers(Editor& e, uint64_t radix, int64_t count) {
  std::vector<uint64_t> powers = {1};
  while (std::ssize(powers) < count) powers.push_back(powers.back() * radix);
  return {e, e.Constant(Literal::Of({kU64, {count}}, powers))};
}

// Each element of the last axis becomes `count` digits, the least significant first.
Tensor Digits(Tensor x, uint64_t radix, int64_t count) {
  const Tensor places = Powers(x.editor(), radix, count);
  return Merge(Unsqueeze(Convert(x, kU64), -1) / places % static_cast<int64_t>(radix), x.Axis(-1),
               2);
}

// The reverse. Zeros fill up the last number.
Tensor FromDigits(Tensor digits, uint64_t radix, int64_t count) {
  const Tensor places = Powers(digits.editor(), radix, count);
  const Tensor numbers = DivideUp(digits.size(-1), count);
  const Tensor whole = PadAlong(Convert(digits, kU64), -1, 0, numbers * count - digits.size(-1));
  return Sum(Regroup(whole, digits.Axis(-1), 1, {numbers, count}) * places, {-1});
}

// `size` codes below `radix` make a number of `bits` bits.
struct Packing {
  explicit Packing(Call& c)
      : radix(c.Has("bits") ? uint64_t{1} << std::clamp<int64_t>(c.Int("bits"), 0, 9)
                            : c.Int("radix")),
        size(c.Has("bits") ? 1 : c.Int("group_size")),
        axis(c[0].Axis(c.Int("axis", -1))) {
    Require(radix >= 2 && radix <= 256 && size >= 1 && size < 64,
            "the codes' width is out of range");
    uint64_t count = 1;
    for (int64_t i = 0; i < size; ++i) count = llvm::SaturatingMultiply(count, radix);
    Require(count <= INT64_MAX, "a group must fit in 63 bits");
    bits = std::bit_width(count - 1);
  }

  uint64_t radix;
  int64_t size;
  int axis;
  int64_t bits = 0;
};

Tensor Pack(Call& c) {
  const Packing p(c);
  const DType word = c.Type("output_type", kU8);
  Require(word == kU8 || word == kU32, "the words must be uint8 or uint32");
  const Tensor bits = Digits(FromDigits(MoveAxis(c[0], p.axis, -1), p.radix, p.size), 2, p.bits);
  return MoveAxis(Convert(FromDigits(bits, 2, int64_t{8} * SizeOf(word)), word), -1, p.axis);
}

Tensor Unpack(Call& c) {
  const Packing p(c);
  Require(c[0].dtype() == kU8 || c[0].dtype() == kU32, "the words must be uint8 or uint32");
  const Tensor bits = Digits(MoveAxis(c[0], p.axis, -1), 2, int64_t{8} * SizeOf(c[0].dtype()));
  const Tensor codes = Convert(Digits(FromDigits(bits, 2, p.bits), p.radix, p.size), kU8);
  return MoveAxis(Slice(codes, -1, 0, NumberIn(c[1])), -1, p.axis);
}

// Each byte of the last axis becomes its codes of `bits` bits, the lowest first.
Tensor Codes(Tensor bytes, int64_t bits) {
  Require(bytes.dtype() == kU8, "packed codes must be uint8");
  Tensors parts;
  for (int64_t shift = 0; shift < 8; shift += bits)
    parts.push_back((bytes >> shift) & ((1 << bits) - 1));
  return Merge(Stack(parts, -1), bytes.Axis(-1), 2);
}

Tensor MatMulNBits(Call& c) {
  c.Ignore({"accuracy_level"});  // It permits a rougher product, and does not ask for one.
  const int64_t k = c.IntsFrom("K", 1, 1)[0], n = c.IntsFrom("N", 1, 1)[0],
                block = c.IntsFrom("block_size", 1, 1)[0];
  const int64_t bits = c.Int("bits", 4), blocks = llvm::divideCeilSigned(k, block);
  Require(bits == 2 || bits == 4 || bits == 8, "the attribute bits must be 2, 4 or 8");
  const Tensor scales = Reshape(c[2], {n, blocks, 1});
  Tensor zeros = 1 << (bits - 1);
  if (const std::optional<Tensor> given = c.Optional(3)) {
    zeros = Reshape(*given, {n, ProductOf(given->shape()) / n, 1});
    if (zeros.dtype() == kU8)
      zeros = Unsqueeze(Slice(Codes(Pick(zeros, 2, 0), bits), 1, 0, blocks), 2);
  }
  const Tensor codes = Reshape(Codes(c[1], bits), {n, blocks, block});
  const Tensor weights = (Convert(codes, scales.dtype()) - Convert(zeros, scales.dtype())) * scales;
  const Tensor y = Matmul(c[0], Transpose(Slice(Merge(weights, 1, 2), 1, 0, k), {1, 0}));
  return c.Optional(5) ? y + c[5] : y;
}

constexpr OpRow kOps[] = {
    {"ConvInteger",
     +[](Call& c) { return IntegerConvolution(c, c[0], c.Optional(2), c[1], c.Optional(3)); }},
    {"DequantizeLinear", DequantizeLinear},
    {"DynamicQuantizeLinear", +[](Call& c) { return QuantizedByRange(c[0]); }},
    {"MatMulInteger",
     +[](Call& c) { return IntegerProduct(c[0], c.Optional(2), c[1], c.Optional(3)); }},
    {"Pack", Pack},
    {"QLinearConv", QLinearConv},
    {"QLinearMatMul", QLinearMatMul},
    {"QuantizeLinear", QuantizeLinear},
    {"Unpack", Unpack},
    {"com.microsoft.DequantizeLinear", DequantizeLinear},
    {"com.microsoft.DynamicQuantizeMatMul", DynamicQuantizeMatMul},
    {"com.microsoft.MatMulIntegerToFloat", MatMulIntegerToFloat},
    {"com.microsoft.MatMulNBits", MatMulNBits, kWide},
    {"com.microsoft.QuantizeLinear", QuantizeLinear},
};

}  // namespace

Tensor Centred(Tensor codes, const std::optional<Tensor>& zero) {
  Require(IsInteger(codes.dtype()) || IsNarrow(codes.dtype()),
          "quantised values must be integers or narrow floats");
  const DType wide = IsFloat(codes.dtype()) ? kF32 : SizeOf(codes.dtype()) == 1 ? kI16 : kI32;
  return zero ? Convert(codes, wide) - Convert(*zero, wide) : Convert(codes, wide);
}

Tensor Cast(Call& c, Tensor x, DType dtype) {
  c.Ignore({"saturate", "round_mode"});
  if (!IsNarrow(dtype) || x.dtype() == dtype) return Convert(x, dtype);
  if (IsInteger(dtype)) {
    if (!IsFloat(x.dtype())) return Convert(x, dtype);
    // ONNX leaves a float that is out of range undefined. Its reference gives 0.
    const Tensor whole = Convert(x, kI32);
    return Convert(Select(Convert(Convert(whole, dtype), kI32) == whole, whole, 0), dtype);
  }
  const FloatFormat format = FormatOf(dtype);
  const bool saturates = c.Flag("saturate", true);
  const double most = DecodeFloat(dtype, format.largest());
  x = Convert(x, x.dtype() == kF64 || dtype == kF8E8M0FNU ? kF64 : kF32);
  if (dtype == kF8E8M0FNU) {
    const double least = DecodeFloat(dtype, 0);
    x = saturates ? Clamp(x, least, most) : Select((x < least) | (x > most), 0, x);
    const Tensor nearest = Convert(Convert(x, dtype), kF64);
    const std::string_view mode = c.Choice("round_mode", {"up", "down", "nearest"});
    if (mode == "up") x = Select(nearest < x, nearest * 2, nearest);
    if (mode == "down") x = Select(nearest > x, nearest / 2, nearest);
  } else if (saturates) {
    const bool keeps_infinity = c.opset() < 24 && format.specials == FloatFormat::kMinus0IsNan;
    x = keeps_infinity ? Select(Abs(x) == kInfinity, x, Clamp(x, -most, most))
                       : Clamp(x, -most, most);
  }
  return Convert(x, dtype);
}

OpRows QuantizationOps() { return kOps; }

}  // namespace jitc::onnx
