// Shape rules of the ops that slide a window over an array.
#include <numeric>
#include <utility>

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

int64_t ElementOr(const Dims& list, size_t index, int64_t fallback) {
  return index < list.size() ? list[index] : fallback;
}

// Checks and completes whichever of the window attributes the op has.
absl::Status DefaultWindowAttributes(ShapeRuleContext& c, size_t rank) {
  for (Attr key : c.info.attributes) {
    if (key == Attr::kStrides || key == Attr::kBaseDilations || key == Attr::kWindowDilations) {
      JITC_RETURN_IF_ERROR(c.DefaultFactors(key, rank));
    } else if (key == Attr::kPaddingLow || key == Attr::kPaddingHigh ||
               key == Attr::kWindowReversal) {
      JITC_RETURN_IF_ERROR(c.DefaultList(key, rank, 0));
    }
  }
  return absl::OkStatus();
}

// The number of places for a window along each dimension of `base`.
absl::StatusOr<Dims> WindowCounts(ShapeRuleContext& c, DimSpan base, DimSpan window) {
  JITC_RETURN_IF_ERROR(DefaultWindowAttributes(c, base.size()));
  Dims counts(base.size(), kUnknownDim);
  for (size_t i = 0; i < base.size(); ++i) {
    const int64_t padding = ElementOr(c.attrs.Ints(Attr::kPaddingLow), i, 0) +
                            ElementOr(c.attrs.Ints(Attr::kPaddingHigh), i, 0);
    const int64_t base_dilation = ElementOr(c.attrs.Ints(Attr::kBaseDilations), i, 1);
    const int64_t window_dilation = ElementOr(c.attrs.Ints(Attr::kWindowDilations), i, 1);
    JITC_ASSIGN_OR_RETURN(const int64_t room,
                          PaddedSize(base[i], base_dilation, padding, /*may_vanish=*/true));
    JITC_ASSIGN_OR_RETURN(const int64_t span,
                          PaddedSize(window[i], window_dilation, 0, /*may_vanish=*/true));
    if (room == kUnknownDim || span == kUnknownDim) continue;
    counts[i] = room == 0 || span > room ? 0 : (room - span) / c.attrs.Ints(Attr::kStrides)[i] + 1;
  }
  return counts;
}

absl::StatusOr<Dims> PoolingShape(ShapeRuleContext& c, DimSpan base) {
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kSizes, base.size()));
  JITC_RETURN_IF_ERROR(c.DefaultFactors(Attr::kSizes, base.size()));
  const TensorType window{c.type(0).dtype, c.attrs.Ints(Attr::kSizes)};
  JITC_RETURN_IF_ERROR(CheckType(window));
  return WindowCounts(c, base, window.dims);
}

// The dimensions of an operand in the order of its layout, which by default is the order they have.
absl::StatusOr<Dims> InLayoutOrder(ShapeRuleContext& c, Attr key, DimSpan dims) {
  if (c.attrs.Ints(key).empty()) {
    Dims identity(dims.size());
    std::iota(identity.begin(), identity.end(), 0);
    c.attrs.Set({key, identity});
  }
  JITC_RETURN_IF_ERROR(c.RequireLength(key, dims.size()));
  JITC_RETURN_IF_ERROR(c.RequireAxes({key}, dims.size()));
  Dims ordered;
  for (int64_t axis : c.attrs.Ints(key)) ordered.push_back(dims[axis]);
  return ordered;
}

absl::StatusOr<int64_t> GroupSize(int64_t size, int64_t groups, std::string_view what) {
  if (size == kUnknownDim) return kUnknownDim;
  JITC_REQUIRE(size % groups == 0, "{} {} cannot be split into {} groups", size, what, groups);
  return size / groups;
}

// Checks the groups against the operands' dimensions in layout order; returns the result's batch.
absl::StatusOr<int64_t> GroupedBatch(ShapeRuleContext& c, DimSpan input, DimSpan kernel) {
  for (Attr key : {Attr::kFeatureGroups, Attr::kBatchGroups}) {
    if (!c.attrs.Has(key)) c.attrs.Set({key, 1});
    JITC_REQUIRE(c.attrs.Int(key) > 0, "{} must be positive", Name(key));
  }
  const int64_t feature_groups = c.attrs.Int(Attr::kFeatureGroups);
  const int64_t batch_groups = c.attrs.Int(Attr::kBatchGroups);
  JITC_REQUIRE(feature_groups == 1 || batch_groups == 1,
               "feature_groups or batch_groups must be 1");
  JITC_ASSIGN_OR_RETURN(const int64_t features,
                        GroupSize(input[1], feature_groups, "input features"));
  JITC_REQUIRE(Compatible(features, kernel[1]),
               "the kernel must have {} input features, but has {}", features, kernel[1]);
  JITC_RETURN_IF_ERROR(
      GroupSize(kernel[0], feature_groups * batch_groups, "output features").status());
  return GroupSize(input[0], batch_groups, "batch elements");
}

}  // namespace

absl::StatusOr<Dims> ConvolutionShape(ShapeRuleContext& c, bool padding_is_known) {
  const int rank = c.type(0).rank();
  JITC_REQUIRE(rank >= 2 && c.type(1).rank() == rank,
               "the input and the kernel must have one rank, of at least 2");
  JITC_ASSIGN_OR_RETURN(const Dims input, InLayoutOrder(c, Attr::kInputLayout, c.type(0).dims));
  JITC_ASSIGN_OR_RETURN(const Dims kernel, InLayoutOrder(c, Attr::kKernelLayout, c.type(1).dims));
  JITC_ASSIGN_OR_RETURN(Dims dims, InLayoutOrder(c, Attr::kOutputLayout, Dims(rank, kUnknownDim)));
  JITC_ASSIGN_OR_RETURN(const int64_t batch, GroupedBatch(c, input, kernel));
  JITC_ASSIGN_OR_RETURN(const Dims spatial,
                        WindowCounts(c, DimSpan(input).subspan(2), DimSpan(kernel).subspan(2)));
  const Dims& layout = c.attrs.Ints(Attr::kOutputLayout);
  dims[layout[0]] = batch;
  dims[layout[1]] = kernel[0];
  for (int i = 2; i < rank && padding_is_known; ++i) dims[layout[i]] = spatial[i - 2];
  return dims;
}

absl::Status InferConvolution(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(Dims dims, ConvolutionShape(c, /*padding_is_known=*/true));
  return YieldContraction(c, std::move(dims));
}

absl::Status InferReduceWindow(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Dims base, ReductionInputShape(c.operands));
  JITC_ASSIGN_OR_RETURN(const Dims dims, PoolingShape(c, base));
  return YieldCombined(c, 0, c.operands.first(c.operands.size() / 2), dims);
}

absl::Status InferSelectAndScatter(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  JITC_RETURN_IF_ERROR(c.RequireScalar(2, x.dtype, "initial value"));
  JITC_ASSIGN_OR_RETURN(const Dims windows, PoolingShape(c, x.dims));
  JITC_REQUIRE(Compatible(c.type(1), {x.dtype, windows}),
               "the source must have one element per window: {}", ToString({x.dtype, windows}));
  JITC_RETURN_IF_ERROR(
      RequireSignature(c, 0, "selector", Types(2, {x.dtype}), {TensorType{DType::kBool}}));
  return YieldCombined(c, 1, c.operands.first(1), x.dims);
}

}  // namespace jitc
