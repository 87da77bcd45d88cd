#include "formats/onnx/ops/activations.h"

#include "llvm/ADT/StringRef.h"

#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensor Expm1(Tensor x) { return Apply(Op::kExponentialMinusOne, {x}); }
// Each side is one smooth formula, so that every derivative is right at 0.
Tensor Softplus(Tensor x) {
  return Select(x > 0, x, 0) + Apply(Op::kLogPlusOne, {Exp(Select(x > 0, -x, x))});
}

constexpr Activation kActivations[] = {
    {"Affine", [](Tensor x, double alpha, double beta) { return alpha * x + beta; }, 1, 0},
    {"Elu", [](Tensor x, double alpha, double) { return Select(x < 0, alpha * Expm1(x), x); }, 1},
    {"HardSigmoid",
     [](Tensor x, double alpha, double beta) { return Clamp(alpha * x + beta, 0, 1); }, 0.2, 0.5},
    {"LeakyRelu", [](Tensor x, double alpha, double) { return Select(x < 0, alpha * x, x); }, 0.01},
    {"Relu", [](Tensor x, double, double) { return Max(x, 0); }},
    {"ScaledTanh", [](Tensor x, double alpha, double beta) { return alpha * Tanh(beta * x); }, 1,
     1},
    {"Sigmoid", [](Tensor x, double, double) { return Sigmoid(x); }},
    {"Softplus", [](Tensor x, double, double) { return Softplus(x); }},
    {"Softsign", [](Tensor x, double, double) { return x / (1 + Abs(x)); }},
    {"Tanh", [](Tensor x, double, double) { return Tanh(x); }},
    {"ThresholdedRelu", [](Tensor x, double alpha, double) { return Select(x > alpha, x, 0); }, 1},
};

Tensor Named(Call& c) {
  const auto& [name, function, alpha, beta] = ActivationNamed(c.op_type());
  return function(c[0], alpha ? c.Float("alpha", alpha) : 0, beta ? c.Float("beta", beta) : 0);
}

Tensor PRelu(Call& c) {
  Tensor slope = c[1];
  if (c.opset() < 7 && slope.rank() == 1 && c[0].rank() > 2) {
    Shape by_channel(c[0].rank() - 1, 1);
    by_channel[0] = slope.size(0);
    slope = Reshape(slope, by_channel);
  }
  return Select(c[0] < 0, c[0] * slope, c[0]);
}

Tensor Gelu(Tensor x, bool is_approximate) {
  const Tensor step = is_approximate
                          ? Tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))
                          : Apply(Op::kErf, {x * (1 / std::numbers::sqrt2)});
  return 0.5 * x * (1 + step);
}

Tensor GeluOp(Call& c) { return Gelu(c[0], c.Choice("approximate", {"none", "tanh"}) == "tanh"); }

Tensor Swish(Tensor x, double alpha) { return x * Sigmoid(alpha * x); }

Tensor Celu(Call& c) {
  const double alpha = c.Float("alpha", 1);
  return Max(c[0], 0) + Min(alpha * Expm1(c[0] / alpha), 0);
}

Tensor Selu(Call& c) {
  return c.Float("gamma", 1.0507010221481323) *
         Select(c[0] > 0, c[0], c.Float("alpha", 1.6732631921768188) * Expm1(c[0]));
}

Tensor Shrink(Call& c) {
  const Tensor x = IsInteger(c[0].dtype()) ? Convert(c[0], DType::kF64) : c[0];
  const double bias = c.Float("bias", 0), limit = c.Float("lambd", 0.5);
  return Convert(Select(x < -limit, x + bias, Select(x > limit, x - bias, 0)), c[0].dtype());
}

// Before opset 13 these three treat all the axes from that one on as one.
Dims SoftmaxAxes(Call& c) {
  return c.opset() < 13 ? AxesFrom(c[0], c.Int("axis", 1)) : Dims{c[0].Axis(c.Int("axis", -1))};
}

Tensor Hardmax(Call& c) {
  const Dims axes = SoftmaxAxes(c);
  if (axes.empty()) return Full(c.editor(), c[0].dtype(), c[0].shape(), 1);
  const int axis = static_cast<int>(axes[0]);
  const Tensor x = Merge(c[0], axis, static_cast<int>(axes.size()));
  const Tensor is_best =
      Iota(c.editor(), x.shape(), axis) == Unsqueeze(ArgExtreme(Op::kMaximum, x, axis), axis);
  return Reshape(Convert(is_best, x.dtype()), c[0].shape());
}

Tensor Biased(Call& c) { return c.Optional(1) ? c[0] + c[1] : c[0]; }

constexpr OpRow kOps[] = {
    {"Celu", Celu, kWide},
    {"Elu", Named, kWide},
    {"GeGLU", +[](Call& c) { return GeluOp(c) * c[1]; }, kWide},
    {"Gelu", GeluOp, kWide},
    {"HardSigmoid", Named, kWide},
    {"HardSwish", +[](Call& c) { return c[0] * Clamp(c[0] * (1.0 / 6) + 0.5, 0, 1); }, kWide},
    {"Hardmax", Hardmax},
    {"LeakyRelu", Named, kWide},
    {"LogSoftmax", +[](Call& c) { return LogSoftmax(c[0], SoftmaxAxes(c)); }, kWide},
    {"Mish", +[](Call& c) { return c[0] * Tanh(Softplus(c[0])); }, kWide},
    {"PRelu", PRelu},
    {"Relu", Named},
    {"Selu", Selu, kWide},
    {"Shrink", Shrink, kWide},
    {"Sigmoid", Named},
    {"Softmax", +[](Call& c) { return Softmax(c[0], SoftmaxAxes(c)); }, kWide},
    {"Softplus", Named, kWide},
    {"Softsign", Named, kWide},
    {"SwiGLU", +[](Call& c) { return Swish(c[0], c.Float("alpha", 1)) * c[1]; }, kWide},
    {"Swish", +[](Call& c) { return Swish(c[0], c.Float("alpha", 1)); }, kWide},
    {"ThresholdedRelu", Named},
    {"com.microsoft.BiasGelu", +[](Call& c) { return Gelu(c[0] + c[1], false); }, kWide},
    {"com.microsoft.FastGelu", +[](Call& c) { return Gelu(Biased(c), true); }, kWide},
    {"com.microsoft.Gelu", +[](Call& c) { return Gelu(c[0], false); }, kWide},
    {"com.microsoft.QuickGelu", +[](Call& c) { return Swish(c[0], c.Float("alpha", 1.702)); },
     kWide},
};

}  // namespace

const Activation& ActivationNamed(std::string_view name) {
  for (const Activation& activation : kActivations) {
    if (llvm::StringRef(name).equals_insensitive(activation.name)) return activation;
  }
  Refuse(InvalidArgument("there is no activation '{}'", name));
}

OpRows ActivationOps() { return kOps; }

}  // namespace jitc::onnx
