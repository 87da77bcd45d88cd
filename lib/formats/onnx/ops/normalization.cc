#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

struct Moments {
  Moments(Tensor x, DimSpan axes)
      : mean(Mean(x, axes, true)),
        centred(x - mean),
        variance(Mean(centred * centred, axes, true)) {}

  Tensor mean, centred, variance;
};

// jitc computes these in f32 at least, whatever the file asks for.
double Epsilon(Call& c, double otherwise = 1e-5) {
  c.Ignore({"stash_type"});
  return c.Float("epsilon", otherwise);
}

Tensor Scaled(Tensor x, Tensor scale, const std::optional<Tensor>& bias) {
  x = x * Convert(scale, x.dtype());
  return bias ? x + Convert(*bias, x.dtype()) : x;
}

Tensor ScaledByChannel(Tensor x, Tensor scale, Tensor bias) {
  return Scaled(x, Along(scale, 1, x.rank()), Along(bias, 1, x.rank()));
}

Tensor ByRootMeanSquare(Tensor x, DimSpan axes, double epsilon) {
  return x * Rsqrt(Mean(x * x, axes, true) + epsilon);
}

Tensors BatchNormalization(Call& c) {
  Require(c.Flag("spatial", true), "the attribute spatial must be 1");
  const Tensor x = c[0].rank() == 1 ? Unsqueeze(c[0], 1) : c[0];
  const double momentum = c.Float("momentum", 0.9);
  const bool is_training = c.Flag("training_mode");
  Tensor mean = Convert(c[3], x.dtype()), variance = Convert(c[4], x.dtype());
  Tensors outputs(1);
  if (is_training) {
    const Moments moments(x, OtherDims(x.rank(), {1}));
    mean = Flatten(moments.mean);
    variance = Flatten(moments.variance);
    outputs.push_back(c[3] * momentum + Convert(mean, c[3].dtype()) * (1 - momentum));
    outputs.push_back(c[4] * momentum + Convert(variance, c[4].dtype()) * (1 - momentum));
  }
  const Tensor factor = Convert(c[1], x.dtype()) / Sqrt(variance + Epsilon(c));
  outputs[0] = Reshape(ScaledByChannel(x - Along(mean, 1, x.rank()), factor, c[2]), c[0].shape());
  return outputs;
}

Tensor InstanceNormalization(Call& c) {
  const Moments m(c[0], AxesFrom(c[0], 2));
  return ScaledByChannel(m.centred * Rsqrt(m.variance + Epsilon(c)), c[1], c[2]);
}

Tensor GroupNormalization(Call& c) {
  const int64_t groups = c.IntsFrom("num_groups", 1, 1)[0];
  const Tensor grouped = Regroup(c[0], 1, 1, {groups, c[0].size(1) / groups});
  const Moments m(grouped, AxesFrom(grouped, 2));
  const Tensor normal = m.centred * Rsqrt(m.variance + Epsilon(c));
  if (c.opset() < 21) return Merge(ScaledByChannel(normal, c[1], c[2]), 1, 2);
  return ScaledByChannel(Merge(normal, 1, 2), c[1], c[2]);
}

// Its statistics stay in f32.
Tensors LayerNormalization(Call& c) {
  const DType stash = c.Type("stash_type", DType::kF32);
  const Moments m(Widened(c[0]), AxesFrom(c[0], c.Int("axis", -1)));
  const Tensor factor = Rsqrt(m.variance + Epsilon(c));
  return {Convert(Scaled(m.centred * factor, c[1], c.Optional(2)), c[0].dtype()),
          Convert(m.mean, stash), Convert(factor, stash)};
}

Tensor RmsNormalization(Call& c) {
  const Tensor normal =
      ByRootMeanSquare(Widened(c[0]), AxesFrom(c[0], c.Int("axis", -1)), Epsilon(c));
  return Convert(Scaled(normal, c[1], std::nullopt), c[1].dtype());
}

// The last output is the sum that was normalised.
Tensors SkipNormalization(Call& c) {
  const bool is_centred = c.op_type() == "SkipLayerNormalization";
  const std::optional<Tensor> bias = c.Optional(is_centred ? 4 : 3);
  const Tensor sum = bias ? c[0] + c[1] + *bias : c[0] + c[1];
  if (c.Wants(1) || c.Wants(2)) Refuse(Unimplemented("the outputs for training are not supported"));
  const Tensor normal =
      ByRootMeanSquare(is_centred ? sum - Mean(sum, {-1}, true) : sum, {-1}, Epsilon(c, 1e-12));
  return {Scaled(normal, c[2], is_centred ? c.Optional(3) : std::nullopt), 0, 0, sum};
}

Tensor MeanVarianceNormalization(Call& c) {
  const Dims axes = c.Ints("axes", {0, 2, 3});
  const Moments m(c[0], axes.empty() ? AxesFrom(c[0], 0) : axes);
  return m.centred / (Sqrt(m.variance) + c.Float("epsilon", 1e-9));
}

Tensor LpNormalization(Call& c) {
  const Tensor x = c[0];
  const int64_t p = c.Int("p", 2), axis = c.Int("axis", -1);
  Require(p == 1 || p == 2, "the attribute p must be 1 or 2");
  const Tensor norm = p == 1 ? Sum(Abs(x), {axis}, true) : Sqrt(Sum(x * x, {axis}, true));
  return Select(norm == 0, 0, x / norm);
}

constexpr OpRow kOps[] = {
    {"BatchNormalization", BatchNormalization, kWide},
    {"GroupNormalization", GroupNormalization, kWide},
    {"InstanceNormalization", InstanceNormalization, kWide},
    {"LayerNormalization", LayerNormalization},
    {"LpNormalization", LpNormalization, kWide},
    {"MeanVarianceNormalization", MeanVarianceNormalization, kWide},
    {"RMSNormalization", RmsNormalization},
    {"SimplifiedLayerNormalization", RmsNormalization},
    {"com.microsoft.SkipLayerNormalization", SkipNormalization, kWide},
    {"com.microsoft.SkipSimplifiedLayerNormalization", SkipNormalization, kWide},
};

}  // namespace

OpRows NormalizationOps() { return kOps; }

}  // namespace jitc::onnx
