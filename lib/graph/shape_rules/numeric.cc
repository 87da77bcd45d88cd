// Shape rules of products, Fourier transforms and random bits.
#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

// The sizes of the dimensions that two lists pair up.
absl::StatusOr<Dims> PairedSizes(const ShapeRuleContext& c, Attr lhs_key, Attr rhs_key) {
  const Dims& lhs_axes = c.attrs.Ints(lhs_key);
  const Dims& rhs_axes = c.attrs.Ints(rhs_key);
  JITC_RETURN_IF_ERROR(c.RequireLength(rhs_key, lhs_axes.size()));
  Dims sizes;
  for (size_t i = 0; i < lhs_axes.size(); ++i) {
    const int64_t lhs = c.type(0).dims[lhs_axes[i]];
    const int64_t rhs = c.type(1).dims[rhs_axes[i]];
    JITC_REQUIRE(Compatible(lhs, rhs), "{} dimension {} and {} dimension {} must have one size",
                 Name(lhs_key), lhs_axes[i], Name(rhs_key), rhs_axes[i]);
    sizes.push_back(Refine(lhs, rhs));
  }
  return sizes;
}

void AppendFreeSizes(DimSpan dims, DimSpan batching, DimSpan contracting, Dims& sizes) {
  for (int64_t i = 0; i < dims.size(); ++i) {
    if (!absl::c_linear_search(batching, i) && !absl::c_linear_search(contracting, i)) {
      sizes.push_back(dims[i]);
    }
  }
}

// Of the half spectrum of `length` real numbers.
int64_t SpectrumLength(int64_t length) { return length == 0 ? 0 : length / 2 + 1; }

}  // namespace

absl::Status YieldContraction(ShapeRuleContext& c, Dims dims) {
  const DType operands = c.type(0).dtype;
  JITC_REQUIRE(c.type(1).dtype == operands,
               "the operands must have one element type, unless dtype is given");
  if (!c.attrs.Has(Attr::kDType)) c.attrs.Set({Attr::kDType, operands});
  const auto result = c.attrs.Enum<DType>(Attr::kDType);
  JITC_REQUIRE(IsComplex(result) || !IsComplex(operands), "complex operands cannot give {}",
               Name(result));
  return c.Yield(result, std::move(dims));
}

absl::Status InferDotGeneral(ShapeRuleContext& c) {
  using enum Attr;
  JITC_RETURN_IF_ERROR(c.RequireAxes({kLhsBatching, kLhsContracting}, c.type(0).rank()));
  JITC_RETURN_IF_ERROR(c.RequireAxes({kRhsBatching, kRhsContracting}, c.type(1).rank()));
  JITC_RETURN_IF_ERROR(PairedSizes(c, kLhsContracting, kRhsContracting).status());
  JITC_ASSIGN_OR_RETURN(Dims dims, PairedSizes(c, kLhsBatching, kRhsBatching));
  AppendFreeSizes(c.type(0).dims, c.attrs.Ints(kLhsBatching), c.attrs.Ints(kLhsContracting), dims);
  AppendFreeSizes(c.type(1).dims, c.attrs.Ints(kRhsBatching), c.attrs.Ints(kRhsContracting), dims);
  return YieldContraction(c, std::move(dims));
}

absl::Status InferFft(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kFftType));
  const auto kind = c.attrs.Enum<FftType>(Attr::kFftType);
  const TensorType& x = c.type(0);
  const Dims& lengths = c.attrs.Ints(Attr::kSizes);
  JITC_REQUIRE(!lengths.empty() && lengths.size() <= 3 && lengths.size() <= x.dims.size(),
               "there must be 1 to 3 lengths, and no more than the operand has dimensions");
  JITC_REQUIRE(*absl::c_min_element(lengths) >= 0, "the lengths cannot be negative");
  JITC_REQUIRE(IsComplex(x.dtype) != (kind == FftType::kRfft), "this transform needs a {} operand",
               kind == FftType::kRfft ? "real" : "complex");

  Dims signal = x.dims;
  absl::c_copy(lengths, signal.end() - lengths.size());
  Dims spectrum = signal;
  spectrum.back() = SpectrumLength(lengths.back());
  const Dims& expected = kind == FftType::kIrfft ? spectrum : signal;
  JITC_REQUIRE(Compatible(x.dims, expected), "the lengths [{}] need a {}", fmt::join(lengths, ", "),
               ToString({x.dtype, expected}));
  if (kind == FftType::kRfft) {
    return c.Yield(x.dtype == DType::kF32 ? DType::kC64 : DType::kC128, std::move(spectrum));
  }
  return c.Yield(kind == FftType::kIrfft ? RealType(x.dtype) : x.dtype, std::move(signal));
}

absl::Status InferRngBitGenerator(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kDType));
  const TensorType& state = c.type(0);
  JITC_REQUIRE(Compatible(state.dims, Dims{2}) || Compatible(state.dims, Dims{3}),
               "the state must be a vector of 2 or 3 words");
  const TensorType bits{c.attrs.Enum<DType>(Attr::kDType), c.attrs.Ints(Attr::kShape)};
  const bool has_shape = bits.is_static() || c.info.Has(kDynamicShape);
  JITC_REQUIRE(has_shape && (IsInteger(bits.dtype) || IsFloat(bits.dtype)),
               "the result must hold integers or floats and have a known shape, but is {}",
               ToString(bits));
  c.results = {state, bits};
  return absl::OkStatus();
}

}  // namespace jitc
