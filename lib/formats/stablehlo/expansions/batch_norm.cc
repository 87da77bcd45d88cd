#include "formats/stablehlo/expansions/expansion.h"
#include "graph/array_ops.h"

namespace jitc::stablehlo {
namespace {

// What the three batch normalisation ops share. "Statistics" have one element per feature.
class BatchNorm {
 public:
  BatchNorm(Builder& b, const ExpansionSource& source) : b_(b), x_(source.operands[0]) {
    const auto* feature = FindAs<int64_t>(source.attrs, "feature_index");
    const auto* epsilon = FindAs<Literal>(source.attrs, "epsilon");
    if (feature == nullptr || *feature < 0 || *feature >= x_.rank() || epsilon == nullptr ||
        !IsFloat(epsilon->type().dtype)) {
      b.Fail(
          InvalidArgument("batch normalisation needs a float epsilon and a feature_index "
                          "below the rank of {}",
                          ToString(x_.type())));
      return;
    }
    feature_ = *feature;
    epsilon_ = epsilon->FloatAt(0);
    other_axes_ = Sequence(0, x_.rank());
    other_axes_.erase(other_axes_.begin() + feature_);
  }

  Value Sum(Value array) { return ReduceSum(b_, array, other_axes_); }
  Value Mean(Value array) { return ReduceMean(b_, array, other_axes_); }
  Value Apply(Op op, Value array, Value statistic) {
    return b_.Apply(op, {array, BroadcastTo(b_, statistic, ExtentsOf(b_, x_), {feature_})});
  }
  Value Deviation(Value variance) {
    const Value epsilon = FullLike(b_, variance, epsilon_);
    return b_.Apply(Op::kSqrt, {b_.Apply(Op::kAdd, {variance, epsilon})});
  }
  Value Normalize(Value mean, Value variance) {
    const Value centered = Apply(Op::kSubtract, x_, mean);
    return Apply(Op::kDivide, centered, Deviation(variance));
  }
  Value Output(Value scale, Value offset, Value mean, Value variance) {
    return Apply(Op::kAdd, Apply(Op::kMultiply, Normalize(mean, variance), scale), offset);
  }

 private:
  Builder& b_;
  Value x_;
  int64_t feature_ = 0;
  double epsilon_ = 0;
  Dims other_axes_;
};

Values ExpandBatchNormGrad(Builder& b, const ExpansionSource& source) {
  BatchNorm norm(b, source);
  const ValueSpan in = source.operands;
  const Value scale = in[1], mean = in[2], variance = in[3], gradient = in[4];
  const Value normalized = norm.Normalize(mean, variance);
  const Value weighted = b.Apply(Op::kMultiply, {gradient, normalized});
  const Value centered = norm.Apply(Op::kSubtract, gradient, norm.Mean(gradient));
  const Value projection = norm.Apply(Op::kMultiply, normalized, norm.Mean(weighted));
  const Value residual = b.Apply(Op::kSubtract, {centered, projection});
  const Value gain = b.Apply(Op::kDivide, {scale, norm.Deviation(variance)});
  return {norm.Apply(Op::kMultiply, residual, gain), norm.Sum(weighted), norm.Sum(gradient)};
}

Values ExpandBatchNormInference(Builder& b, const ExpansionSource& source) {
  const ValueSpan in = source.operands;
  return {BatchNorm(b, source).Output(in[1], in[2], in[3], in[4])};
}

Values ExpandBatchNormTraining(Builder& b, const ExpansionSource& source) {
  BatchNorm norm(b, source);
  const ValueSpan in = source.operands;
  const Value mean = norm.Mean(in[0]);
  const Value centered = norm.Apply(Op::kSubtract, in[0], mean);
  const Value variance = norm.Mean(b.Apply(Op::kMultiply, {centered, centered}));
  return {norm.Output(in[1], in[2], mean, variance), mean, variance};
}

constexpr Expansion kExpansions[] = {
    {"stablehlo.batch_norm_grad", ExpandBatchNormGrad, 5},
    {"stablehlo.batch_norm_inference", ExpandBatchNormInference, 5},
    {"stablehlo.batch_norm_training", ExpandBatchNormTraining, 3},
};

}  // namespace

absl::Span<const Expansion> BatchNormExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
