// Fourier transforms and their windows. A last axis holds a real part, and perhaps an imaginary
// one.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Along the last axis but one. An FFT must know its length, so otherwise this is a product.
Tensor Transformed(Tensor x, bool is_inverse) {
  Editor& e = x.editor();
  const Tensor length = x.size(-2);
  const Tensor real = Pick(x, -1, 0);
  const Tensor imaginary = Known(x.size(-1), "the input's last dimension") == 1
                               ? Full(e, x.dtype(), real.shape(), 0)
                               : Pick(x, -1, 1);
  if (const std::optional<int64_t> known = length.known()) {
    const Attributes attrs = {{Attr::kFftType, is_inverse ? FftType::kIfft : FftType::kFft},
                              {Attr::kSizes, Dims{*known}}};
    const Tensor y(e, e.Add(Op::kFft, {Apply(Op::kComplex, {real, imaginary}).value()}, attrs)[0]);
    return Stack({Apply(Op::kReal, {y}), Apply(Op::kImag, {y})}, -1);
  }
  const Tensor steps = Iota(e, {length, length}, 0) * Iota(e, {length, length}, 1) % length;
  const Tensor angles =
      Convert(steps, DType::kF64) * (is_inverse ? kTurn : -kTurn) / Convert(length, DType::kF64);
  const Tensor cos = Convert(Cos(angles), x.dtype()), sin = Convert(Sin(angles), x.dtype());
  const Tensor y = Stack(
      {Matmul(real, cos) - Matmul(imaginary, sin), Matmul(real, sin) + Matmul(imaginary, cos)}, -1);
  return is_inverse ? y / Convert(length, x.dtype()) : y;
}

Tensor FirstHalf(Tensor spectrum) { return Slice(spectrum, -2, 0, spectrum.size(-2) / 2 + 1); }

Tensor WithLength(Tensor x, Tensor length) { return PadAlong(x, -2, 0, length - x.size(-2)); }

// The spectrum of a real signal, from its first half.
Tensor Mirrored(Tensor half, Tensor length) {
  const Tensor bins = Iota(half.editor(), {length});
  const Tensor whole = Index(WithLength(half, length / 2 + 1), -2, {Min(bins, length - bins)});
  return Select(Unsqueeze(2 * bins > length, 1) & (Iota(half.editor(), {2}) == 1), -whole, whole);
}

Tensor Dft(Call& c) {
  const bool is_inverse = c.Flag("inverse"), is_one_sided = c.Flag("onesided");
  const Tensor given = c.opset() < 20 ? c.Int("axis", 1) : c.Optional(2) ? NumberIn(c[2]) : -2;
  const Tensor axis = NormalizedAxes({given}, c[0].rank())[0];
  Assert(axis < c[0].rank() - 1, "the last axis cannot be transformed");
  return ForAxis(axis, c[0].rank() - 1, [&](int along) {
    const Tensor x = MoveAxis(c[0], along, -2);
    const bool gives_reals = is_inverse && is_one_sided;
    const Tensor length = c.Optional(1) ? NumberIn(c[1])
                          : gives_reals ? 2 * x.size(-2) - 2
                                        : x.size(-2);
    const Tensor y =
        Transformed(gives_reals ? Mirrored(x, length) : WithLength(x, length), is_inverse);
    return MoveAxis(gives_reals ? Slice(y, -1, 0, 1) : is_one_sided ? FirstHalf(y) : y, -2, along);
  });
}

Tensor Stft(Call& c) {
  const Tensor signal = c[0].rank() == 2 ? Unsqueeze(c[0], 2) : OfRank(c[0], 3, "the signal");
  const std::optional<Tensor> window = c.Optional(2), stated = c.Optional(3);
  const Tensor length = window ? window->size(0) : stated ? NumberIn(*stated) : signal.size(1);
  const Tensor step = NumberIn(c[1]);
  Assert((step > 0) & (length <= signal.size(1)),
         "the frames must fit in the signal, and their step be positive");
  const Shape shape = {(signal.size(1) - length) / Max(step, 1) + 1, length};
  const Tensor frames =
      Index(signal, 1, {Iota(c.editor(), shape, 0) * step + Iota(c.editor(), shape, 1)});
  const Tensor spectra = Transformed(window ? frames * Unsqueeze(*window, 1) : frames, false);
  return c.Flag("onesided", true) ? FirstHalf(spectra) : spectra;
}

Tensor CosineWindow(Call& c, double constant, double first, double second = 0) {
  const Tensor size = NumberIn(c[0]);
  const Tensor period = c.Flag("periodic", true) ? size : size - 1;
  const Tensor angles =
      Convert(Iota(c.editor(), {size}), DType::kF64) * kTurn / Convert(period, DType::kF64);
  return Convert(constant - first * Cos(angles) + second * Cos(2 * angles),
                 c.Type("output_datatype", DType::kF32));
}

Tensor HammingWindow(Call& c) {
  return c.opset() < 29 ? CosineWindow(c, 25.0 / 46, 21.0 / 46)
                        : CosineWindow(c, c.Float("alpha", 0.54), c.Float("beta", 0.46));
}

// Triangles whose corners are at whole bins, evenly spaced in mels.
Tensor MelWeightMatrix(Call& c) {
  const auto real = [](Tensor x) { return Convert(x, DType::kF64); };
  const auto mel = [&](Tensor hertz) { return Log(1 + real(OnlyElementOf(hertz)) / 700); };
  const Tensor bands = NumberIn(c[0]), length = NumberIn(c[1]), low = mel(c[3]), high = mel(c[4]);
  const auto corner = [&](int64_t offset) {
    const Tensor mels =
        low + real(Iota(c.editor(), {bands}) + offset) * (high - low) / real(bands + 2);
    return Floor(real(length + 1) * 700 * (Exp(mels) - 1) / real(NumberIn(c[2])));
  };
  const Tensor left = corner(0), centre = corner(1), right = corner(2);
  const Tensor bins = real(Iota(c.editor(), {length / 2 + 1, 1}));
  const Tensor slopes =
      Select(bins < centre, (bins - left) / (centre - left), (right - bins) / (right - centre));
  return Convert(Select(bins == centre, 1, Max(slopes, 0)), c.Type("output_datatype", DType::kF32));
}

constexpr OpRow kOps[] = {
    {"BlackmanWindow", +[](Call& c) { return CosineWindow(c, 0.42, 0.5, 0.08); }},
    {"DFT", Dft, kWide},
    {"HammingWindow", HammingWindow},
    {"HannWindow", +[](Call& c) { return CosineWindow(c, 0.5, 0.5); }},
    {"MelWeightMatrix", MelWeightMatrix},
    {"STFT", Stft, kWide},
};

}  // namespace

OpRows SignalOps() { return kOps; }

}  // namespace jitc::onnx
