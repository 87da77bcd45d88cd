// Resize, one axis at a time.
#include "formats/onnx/ops/interpolation.h"
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensor Real(Tensor x) { return Convert(x, DType::kF64); }

// What becomes of one axis.
struct Stretch {
  int axis = 0;
  Tensor length;
  Tensor scale;  // An f64.
  std::optional<int64_t> whole_scale;
  Tensor crop_start = 0, crop_end = 1;
};

class Resizer {
 public:
  explicit Resizer(Call& c)
      : c_(c),
        is_old_(c.opset() < 11),
        mode_(c.Choice("mode", {"nearest", "linear", "cubic"})),
        mapping_(is_old_ ? "asymmetric"
                         : c.Choice("coordinate_transformation_mode",
                                    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                     "align_corners", "asymmetric", "tf_half_pixel_for_nn",
                                     "tf_crop_and_resize"})),
        rounding_(
            c.Choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})),
        policy_(c.Choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})),
        antialiases_(c.Flag("antialias")),
        excludes_outside_(c.Flag("exclude_outside")),
        cubic_coefficient_(c.Float("cubic_coeff_a", -0.75)),
        outside_(c.Float("extrapolation_value", 0)) {}

  Tensor Run() {
    Tensor x = c_[0];
    if (!IsFloat(x.dtype()) && mode_ != "nearest") x = Convert(x, DType::kF64);
    Tensor is_inside(&c_.editor(), DType::kBool, 1);
    for (const Stretch& stretch : Stretches()) {
      if (stretch.whole_scale == 1 && !crops()) continue;
      if (OnlyRepeats(stretch)) {
        x = Repeat(x, stretch.axis, stretch.whole_scale.value_or(1));
        continue;
      }
      const Tensor size = x.size(stretch.axis);
      const Tensor positions = Positions(stretch, Real(size));
      if (crops())
        is_inside = is_inside &
                    Along((positions >= 0) & (positions <= Real(size - 1)), stretch.axis, x.rank());
      x = mode_ == "nearest"
              ? Index(x, stretch.axis, {Convert(Nearest(stretch, positions), DType::kI64)})
              : Blended(x, stretch, positions);
    }
    if (crops()) x = Select(is_inside, x, outside_);
    return x.dtype() == c_[0].dtype() ? x : Convert(Round(x), c_[0].dtype());
  }

 private:
  bool crops() const { return mapping_ == "tf_crop_and_resize"; }

  // An input that is left out may also be empty.
  std::optional<Tensor> Given(size_t input) {
    const std::optional<Tensor> x = c_.Optional(input);
    return x && x->dims() != Dims{0} ? x : std::nullopt;
  }

  Tensor Scales() {
    if (!c_.Has("scales")) return c_[is_old_ ? 1 : 2];
    const std::vector<double> scales = c_.Floats("scales");
    return {c_.editor(),
            c_.editor().Constant(Literal::Of({DType::kF64, {std::ssize(scales)}}, scales))};
  }

  // A constant scale is a fraction, so that the length is plain arithmetic on the size.
  void ScaleBy(Stretch& stretch, Tensor scale, Tensor size) {
    stretch.scale = Real(scale);
    const std::optional<Literal> literal = c_.editor().Evaluate(scale.value());
    const double known = literal ? literal->FloatAt(0) : 0;
    Require(!literal || known > 0, "a scale must be positive");
    stretch.length = NumberIn(Floor(stretch.scale * Real(size)));
    for (int64_t divisor = 1;
         literal && known * static_cast<double>(divisor) < 0x1p26 && divisor < kMaxElements;
         divisor *= 2) {
      const double factor = known * static_cast<double>(divisor);
      if (factor != std::floor(factor)) continue;
      stretch.length = size * static_cast<int64_t>(factor) / divisor;
      if (divisor == 1) stretch.whole_scale = static_cast<int64_t>(factor);
      break;
    }
  }

  void SizeTo(std::vector<Stretch>& stretches, const Shape& sizes) {
    std::optional<Tensor> common;
    for (size_t i = 0; i < sizes.size(); ++i) {
      Stretch& stretch = stretches[i];
      const Tensor size = c_[0].size(stretch.axis);
      stretch.length = sizes[i];
      stretch.scale = Real(sizes[i]) / Real(size);
      common = !common                   ? stretch.scale
               : policy_ == "not_larger" ? Min(*common, stretch.scale)
                                         : Max(*common, stretch.scale);
      if (policy_ != "stretch") continue;
      if (sizes[i].IsSame(size)) stretch.whole_scale = 1;
      if (size.known() > 0 && (sizes[i] % size).Is(0))
        stretch.whole_scale = (sizes[i] / size).known();
    }
    for (Stretch& stretch : stretches) {
      if (policy_ == "stretch" || !common) break;
      stretch.scale = *common;
      stretch.length = NumberIn(Floor(*common * Real(c_[0].size(stretch.axis)) + 0.5));
    }
  }

  std::vector<Stretch> Stretches() {
    std::vector<Stretch> stretches;
    for (const int64_t axis : c_.Ints("axes", AxesFrom(c_[0], 0)))
      stretches.push_back({c_[0].Axis(axis)});
    const int64_t count = std::ssize(stretches);
    const std::optional<Tensor> crop = is_old_ ? std::nullopt : Given(1);
    for (int64_t i = 0; crops() && crop && i < count; ++i) {
      stretches[i].crop_start = Real(Pick(Reshape(*crop, {2 * count}), 0, i));
      stretches[i].crop_end = Real(Pick(Reshape(*crop, {2 * count}), 0, count + i));
    }
    if (const std::optional<Tensor> sizes = Given(3)) {
      Given(2);
      SizeTo(stretches, ElementsOf(Reshape(*sizes, {count})));
      return stretches;
    }
    const Tensor scales = Reshape(Scales(), {count});
    for (int64_t i = 0; i < count; ++i)
      ScaleBy(stretches[i], Pick(scales, 0, i), c_[0].size(stretches[i].axis));
    return stretches;
  }

  bool OnlyRepeats(const Stretch& stretch) const {
    if (mode_ != "nearest" || !stretch.whole_scale) return false;
    if (mapping_ == "asymmetric") return is_old_ || rounding_ == "floor";
    return mapping_.ends_with("half_pixel") && rounding_.starts_with("round");
  }

  // Where in the input each element of the result lies.
  Tensor Positions(const Stretch& stretch, Tensor size) const {
    const Tensor i = Real(Iota(c_.editor(), {stretch.length}));
    const Tensor scale = stretch.scale, last = Real(stretch.length - 1);
    const Tensor centred = (i + 0.5) / scale - 0.5;
    if (mapping_ == "asymmetric") return i / scale;
    if (mapping_ == "tf_half_pixel_for_nn") return (i + 0.5) / scale;
    if (mapping_ == "half_pixel") return centred;
    if (mapping_ == "half_pixel_symmetric")
      return size / 2 * (1 - Real(stretch.length) / (scale * size)) + centred;
    if (mapping_ == "pytorch_half_pixel") return Select(stretch.length > 1, centred, 0);
    if (mapping_ == "align_corners") return Select(stretch.length > 1, i * (size - 1) / last, 0);
    const Tensor span = (stretch.crop_end - stretch.crop_start) * (size - 1);
    return stretch.crop_start * (size - 1) + Select(stretch.length > 1, i * span / last, span / 2);
  }

  Tensor Nearest(const Stretch& stretch, Tensor positions) const {
    if (is_old_) return Select(stretch.scale < 1, Ceil(positions), Floor(positions));
    if (rounding_ == "round_prefer_floor") return Ceil(positions - 0.5);
    if (rounding_ == "round_prefer_ceil") return Floor(positions + 0.5);
    return rounding_ == "floor" ? Floor(positions) : Ceil(positions);
  }

  // To antialias, the kernel is widened by as much as the axis shrinks.
  Tensor Blended(Tensor x, const Stretch& stretch, Tensor positions) const {
    const int64_t radius = mode_ == "linear" ? 1 : 2;
    const Tensor size = x.size(stretch.axis);
    const Tensor narrowing = antialiases_ ? Min(stretch.scale, 1) : 1;
    const Tensor reach =
        antialiases_ ? DivideUp(radius * size, Max(stretch.length, 1)) + 1 : radius;
    const Tensor taps = Unsqueeze(Convert(Floor(positions), DType::kI64), 1) +
                        Iota(c_.editor(), {2 * reach}) - (reach - 1);
    const Tensor distances = (Real(taps) - Unsqueeze(positions, 1)) * narrowing;
    Tensor weights =
        radius == 1 ? LinearWeight(distances) : CubicWeight(distances, cubic_coefficient_);
    if (excludes_outside_) weights = Select((taps >= 0) & (taps < size), weights, 0);
    if (excludes_outside_ || antialiases_) weights = weights / Sum(weights, {1}, true);
    weights = Regroup(Convert(weights, x.dtype()), 2, 0, Shape(x.rank() - stretch.axis - 1, 1));
    return Sum(Select(weights == 0, 0, Index(x, stretch.axis, {taps}) * weights),
               {stretch.axis + 1});
  }

  Call& c_;
  const bool is_old_;
  const std::string_view mode_, mapping_, rounding_, policy_;
  const bool antialiases_, excludes_outside_;
  const double cubic_coefficient_, outside_;
};

Tensor Resize(Call& c) { return Resizer(c).Run(); }

constexpr OpRow kOps[] = {{"Resize", Resize, kWide}, {"Upsample", Resize, kWide}};

}  // namespace

OpRows ResizeOps() { return kOps; }

}  // namespace jitc::onnx
