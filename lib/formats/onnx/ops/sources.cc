// Ops that make an array from nothing but sizes and a few numbers.
#include <bit>

#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensor Constant(Call& c) {
  Editor& e = c.editor();
  if (c.Has("value_int")) return {&e, DType::kI64, c.Int("value_int")};
  if (c.Has("value_ints")) return VectorOf(e, NumbersIn(c.Ints("value_ints")));
  if (c.Has("value_float")) return Full(e, DType::kF32, {}, c.Float("value_float"));
  if (c.Has("value_floats")) {
    const std::vector<double> given = c.Floats("value_floats");
    const std::vector<float> floats(given.begin(), given.end());
    return {e, e.Constant(Literal::Of({DType::kF32, {std::ssize(floats)}}, floats))};
  }
  if (c.Has("value_string") || c.Has("value_strings"))
    Refuse(Unimplemented("the element type string is not supported"));
  return c.Constant(c.Has("sparse_value") ? "sparse_value" : "value");
}

Tensor ConstantOfShape(Call& c) {
  const Tensor value =
      c.Has("value") ? Reshape(c.Constant("value"), {}) : Full(c.editor(), DType::kF32, {}, 0);
  return Expand(value, ElementsOf(c[0]));
}

Tensor ShapeOp(Call& c) {
  const Shape shape = c[0].shape();
  const int64_t rank = c[0].rank();
  const auto place = [&](int64_t axis) {
    return shape.begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto first = place(c.Int("start", 0));
  return VectorOf(c.editor(), {first, std::max(first, place(c.Int("end", rank)))});
}

Tensor RangeOp(Call& c) {
  c.Ignore({"stash_type"});
  const bool is_whole = IsInteger(c[0].dtype());
  const auto number = [&](size_t i) { return is_whole ? NumberIn(c[i]) : OnlyElementOf(c[i]); };
  const Tensor start = number(0), limit = number(1), step = number(2);
  Assert(step != 0, "the step is 0");
  const Tensor count =
      is_whole ? (limit - start + Select(step > 0, step - 1, step + 1)) / step
               : NumberIn(Ceil(Convert(limit - start, DType::kF64) / Convert(step, DType::kF64)));
  const Tensor numbers = Iota(c.editor(), {IsSize(count) ? count : Max(count, 0)});
  return Convert(start + Convert(numbers, start.dtype()) * step, c[0].dtype());
}

Tensor EyeLike(Call& c) {
  const Shape shape = OfRank(c[0], 2, "the input").shape();
  return Convert(Iota(c.editor(), shape, 1) - Iota(c.editor(), shape, 0) == c.Int("k", 0),
                 c.Type("dtype", c[0].dtype()));
}

Tensor OneHot(Call& c) {
  const int axis = NormalizedAxis(c.Int("axis", -1), c[0].rank() + 1);
  const Tensor depth = NumberIn(c[1]);
  const Tensor indices = Unsqueeze(Convert(c[0], DType::kI64), axis);
  const Tensor is_hot = Select(indices < 0, indices + depth, indices) ==
                        Along(Iota(c.editor(), {depth}), axis, indices.rank());
  const Tensor values = Reshape(c[2], {2});
  return Select(is_hot, Pick(values, 0, 1), Pick(values, 0, 0));
}

// Numbers in (0, 1]. Each use has its own, which are the same in every call.
Tensor Uniform(Call& c, const Shape& shape, DType dtype) {
  Editor& e = c.editor();
  const std::vector<uint64_t> words = {std::bit_cast<uint64_t>(c.Float("seed", 0)), 0,
                                       static_cast<uint64_t>(e.NextStream())};
  const Values operands = {e.Constant(Literal::Of({DType::kU64, {3}}, words)),
                           VectorOf(e, shape).value()};
  const bool is_double = dtype == DType::kF64;
  const Tensor bits(e, e.Add(Op::kDynamicRngBitGenerator, operands,
                             {{Attr::kAlgorithm, RngAlgorithm::kPhilox},
                              {Attr::kShape, DimsOf(shape)},
                              {Attr::kDType, is_double ? DType::kU64 : DType::kU32}})[1]);
  return Convert((bits >> (is_double ? 11 : 8)) + 1, is_double ? dtype : DType::kF32) *
         (is_double ? 0x1p-53 : 0x1p-24);
}

Tensor Random(Call& c) {
  const bool is_like = c.op_type().ends_with("Like");
  const Shape shape = is_like ? c[0].shape() : NumbersIn(c.Ints("shape"));
  const DType dtype = c.Type("dtype", is_like ? c[0].dtype() : DType::kF32);
  const Tensor u = Uniform(c, shape, dtype);
  if (c.op_type().starts_with("RandomUniform")) {
    const double low = c.Float("low", 0);
    return Convert(low + (c.Float("high", 1) - low) * (1 - u), dtype);
  }
  const Tensor normal = Sqrt(-2 * Log(u)) * Cos(2 * std::numbers::pi * Uniform(c, shape, dtype));
  return Convert(c.Float("mean", 0) + c.Float("scale", 1) * normal, dtype);
}

Tensor Bernoulli(Call& c) {
  const Tensor chance = Widened(c[0]);
  return Convert(Uniform(c, chance.shape(), chance.dtype()) <= chance,
                 c.Type("dtype", c[0].dtype()));
}

// The class whose logit, with Gumbel noise, is the greatest.
Tensor Multinomial(Call& c) {
  const Tensor logits = Unsqueeze(OfRank(c[0], 2, "the input"), 1);
  const Tensor u =
      Uniform(c, {logits.size(0), c.Int("sample_size", 1), logits.size(2)}, logits.dtype());
  return Convert(ArgExtreme(Op::kMaximum, logits - Log(-Log(u)), 2), c.Type("dtype", DType::kI32));
}

constexpr OpRow kOps[] = {
    {"Bernoulli", Bernoulli},
    {"Constant", Constant},
    {"ConstantOfShape", ConstantOfShape},
    {"EyeLike", EyeLike},
    {"Multinomial", Multinomial, kWide},
    {"OneHot", OneHot},
    {"RandomNormal", Random},
    {"RandomNormalLike", Random},
    {"RandomUniform", Random},
    {"RandomUniformLike", Random},
    {"Range", RangeOp, kWide},
    {"Shape", ShapeOp},
    {"Size", +[](Call& c) { return ProductOf(c[0].shape()); }},
};

}  // namespace

OpRows SourceOps() { return kOps; }

}  // namespace jitc::onnx
