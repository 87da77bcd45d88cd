#include "formats/stablehlo/op_attributes.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"

namespace jitc::stablehlo {
namespace {

using enum Encoding;
using enum Presence;

template <Op... kSome>
constexpr Op kOps[sizeof...(kSome)] = {kSome...};
constexpr auto& kBroadcasts = kOps<Op::kBroadcastInDim, Op::kDynamicBroadcastInDim>;
constexpr auto& kConvolutions = kOps<Op::kConvolution, Op::kDynamicConv>;
constexpr auto& kScatters = kOps<Op::kScatter>;

constexpr std::string_view kAlgorithms[] = {"DEFAULT", "THREE_FRY", "PHILOX"};
constexpr std::string_view kDirections[] = {"EQ", "NE", "GE", "GT", "LE", "LT"};
constexpr std::string_view kFftTypes[] = {"FFT", "IFFT", "RFFT", "IRFFT"};
constexpr std::string_view kTransposes[] = {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"};
// Only the second differs from what the operands' type implies.
constexpr std::string_view kOrders[] = {"NOTYPE", "TOTALORDER", "FLOAT", "SIGNED", "UNSIGNED"};

// The first row that fits is used.
// clang-format off
constexpr AttrSpelling kSpellings[] = {
    {Attr::kAlgorithm, "rng_algorithm", kEnum, kRequired, {}, {"rng_algorithm", kAlgorithms}},
    {Attr::kBatchGroups, "batch_group_count", kInt64},
    {Attr::kDerivative, "derivative", kInt64, kOptional},
    {Attr::kDimension, "iota_dimension", kInt64, kRequired, kOps<Op::kIota, Op::kDynamicIota>},
    {Attr::kDimension, "dimension", kInt64, kOptional, kOps<Op::kSort>},
    {Attr::kDimension, "dimension", kInt64},
    {Attr::kDirection, "comparison_direction", kEnum, kRequired, {},
     {"comparison_direction", kDirections}},
    {Attr::kDType, "", kResultType},
    {Attr::kExponentBits, "exponent_bits", kInt32},
    {Attr::kFeatureGroups, "feature_group_count", kInt64},
    {Attr::kFftType, "fft_type", kEnum, kRequired, {}, {"fft_type", kFftTypes}},
    {Attr::kFullPrecision, "precision_config", kPrecision, kOptional},
    {Attr::kIndexVectorDim, "index_vector_dim", kInt64, kField},
    {Attr::kK, "k", kInt64},
    {Attr::kLeftSide, "left_side", kBool},
    {Attr::kLower, "lower", kBool, kOptional, kOps<Op::kCholesky>},
    {Attr::kLower, "lower", kBool},
    {Attr::kMantissaBits, "mantissa_bits", kInt32},
    {Attr::kReverse, "reverse", kBool, kOptional},
    {Attr::kStep, "step", kInt64},
    {Attr::kTotalOrder, "compare_type", kEnum, kOptional, {}, {"comparison_type", kOrders}},
    {Attr::kTranspose, "transpose_a", kEnum, kRequired, {}, {"transpose", kTransposes}},
    {Attr::kUniqueIndices, "unique_indices", kBool, kOptional},
    {Attr::kUnitDiagonal, "unit_diagonal", kBool},
    {Attr::kVectors, "vectors", kInt64},

    {Attr::kBaseDilations, "lhs_dilation", kInts, kOptional, kConvolutions},
    {Attr::kBaseDilations, "base_dilations", kInts, kOptional},
    {Attr::kDimensions, "broadcast_dimensions", kInts, kRequired, kBroadcasts},
    {Attr::kDimensions, "permutation", kInts, kRequired, kOps<Op::kTranspose>},
    {Attr::kDimensions, "dimensions", kInts},
    {Attr::kLimits, "limit_indices", kInts},
    {Attr::kPaddingLow, "edge_padding_low", kInts, kRequired, kOps<Op::kPad>},
    {Attr::kPaddingHigh, "edge_padding_high", kInts, kRequired, kOps<Op::kPad>},
    {Attr::kPaddingLow, "padding", kPairFirsts, kOptional},
    {Attr::kPaddingHigh, "padding", kPairSeconds, kOptional},
    {Attr::kPaddingInterior, "interior_padding", kInts},
    {Attr::kShape, "", kResultType},
    {Attr::kSizes, "fft_length", kInts, kRequired, kOps<Op::kFft>},
    {Attr::kSizes, "slice_sizes", kInts, kRequired, kOps<Op::kDynamicSlice, Op::kGather>},
    {Attr::kSizes, "window_dimensions", kInts},
    {Attr::kStarts, "start_indices", kInts},
    {Attr::kStrides, "strides", kInts, kRequired, kOps<Op::kSlice>},
    {Attr::kStrides, "window_strides", kInts, kOptional},
    {Attr::kWindowDilations, "rhs_dilation", kInts, kOptional, kConvolutions},
    {Attr::kWindowDilations, "window_dilations", kInts, kOptional},
    {Attr::kWindowReversal, "window_reversal", kBools, kOptional},

    {Attr::kLhsBatching, "lhs_batching_dimensions", kInts, kField},
    {Attr::kLhsContracting, "lhs_contracting_dimensions", kInts, kField},
    {Attr::kRhsBatching, "rhs_batching_dimensions", kInts, kField},
    {Attr::kRhsContracting, "rhs_contracting_dimensions", kInts, kField},
    {Attr::kWindowDims, "update_window_dims", kInts, kField, kScatters},
    {Attr::kWindowDims, "offset_dims", kInts, kField},
    {Attr::kCollapsedDims, "inserted_window_dims", kInts, kField, kScatters},
    {Attr::kCollapsedDims, "collapsed_slice_dims", kInts, kField},
    {Attr::kOperandBatchingDims, "input_batching_dims", kInts, kField, kScatters},
    {Attr::kOperandBatchingDims, "operand_batching_dims", kInts, kField},
    {Attr::kIndicesBatchingDims, "scatter_indices_batching_dims", kInts, kField, kScatters},
    {Attr::kIndicesBatchingDims, "start_indices_batching_dims", kInts, kField},
    {Attr::kIndexMap, "scatter_dims_to_operand_dims", kInts, kField, kScatters},
    {Attr::kIndexMap, "start_index_map", kInts, kField},
    {Attr::kInputLayout, "dimension_numbers", kLayout},
    {Attr::kKernelLayout, "dimension_numbers", kLayout},
    {Attr::kOutputLayout, "dimension_numbers", kLayout},
    {Attr::kAmounts, "amounts", kInts},

    {Attr::kValue, "value", kElements},
    {Attr::kMessage, "error_message", kText},
    {Attr::kConfig, "backend_config", kText, kOptional},
    {Attr::kTarget, "call_target_name", kText},
    {Attr::kComplexArrays, "jitc.complex_arrays", kInts, kOptional},
    {Attr::kResultTypes, "", kResultType},
};
// clang-format on

// Where to start looking for each attribute.
constexpr auto kFirstRows = [] {
  std::array<uint8_t, static_cast<size_t>(Attr::kMessage) + 1> rows = {};
  for (size_t i = std::size(kSpellings); i-- > 0;) rows[static_cast<int>(kSpellings[i].attr)] = i;
  return rows;
}();

constexpr bool EveryAttrHasAGeneralRow() {
  for (int attr = 0; attr <= static_cast<int>(Attr::kMessage); ++attr) {
    const auto general = [attr](const AttrSpelling& row) {
      return row.attr == static_cast<Attr>(attr) && row.ops.empty();
    };
    if (std::ranges::none_of(kSpellings, general)) return false;
  }
  return true;
}
static_assert(EveryAttrHasAGeneralRow());

std::optional<Attribute> DecodeLayout(Attr layout, AttrDictionary attrs) {
  const LayoutFields fields = FieldsOfLayout(layout);
  const auto* first = FindAs<int64_t>(attrs, fields[0]);
  const auto* second = FindAs<int64_t>(attrs, fields[1]);
  if (first == nullptr || second == nullptr) return std::nullopt;
  Dims positions = {*first, *second};
  if (const MlirAttr* list = Find(attrs, fields[2])) {
    const std::optional<Dims> spatial = AsIntegers(*list);
    if (!spatial) return std::nullopt;
    positions.insert(positions.end(), spatial->begin(), spatial->end());
  }
  return Attribute(layout, positions);
}

std::optional<Attribute> DecodeEnum(const AttrSpelling& spelling, std::string_view enumerator) {
  const auto enumerators = spelling.enumeration.enumerators;
  const size_t index = absl::c_find(enumerators, enumerator) - enumerators.begin();
  if (index == enumerators.size()) return std::nullopt;
  return Attribute(spelling.attr, spelling.attr == Attr::kTotalOrder ? index == 1 : index);
}

std::optional<Attribute> DecodeList(const AttrSpelling& spelling, const MlirAttr& source) {
  const std::optional<Dims> list = AsIntegers(source);
  if (!list) return std::nullopt;
  if (spelling.encoding == kInts || spelling.encoding == kBools) return {{spelling.attr, *list}};
  if (list->size() % 2 != 0) return std::nullopt;
  Dims halves;
  for (size_t i = spelling.encoding == kPairSeconds; i < list->size(); i += 2) {
    halves.push_back((*list)[i]);
  }
  return Attribute(spelling.attr, halves);
}

// Nothing if `source` is of the wrong kind.
std::optional<Attribute> Decode(const AttrSpelling& spelling, const MlirAttr& source) {
  if (KindOf(spelling.attr) == AttrKind::kInts) return DecodeList(spelling, source);
  if (const auto* text = source.As<std::string_view>()) {
    if (spelling.encoding == kText) return Attribute(spelling.attr, std::string(*text));
    return DecodeEnum(spelling, *text);
  }
  if (const auto* literal = source.As<Literal>(); literal && spelling.encoding == kElements) {
    return Attribute(spelling.attr, *literal);
  }
  if (const auto* number = source.As<int64_t>(); number && spelling.encoding <= kBool) {
    return Attribute(spelling.attr, *number);
  }
  return std::nullopt;
}

std::string Describe(const AttrSpelling& spelling) {
  switch (spelling.encoding) {
    case kInt32:
    case kInt64:
      return "an integer";
    case kBool:
      return "true or false";
    case kEnum:
      return fmt::format("one of {}", fmt::join(spelling.enumeration.enumerators, ", "));
    case kPairFirsts:
    case kPairSeconds:
      return "a pair of integers for each dimension";
    case kLayout:
      return "a convolution's layouts";
    case kElements:
      return "a dense constant";
    case kText:
      return "a string";
    default:
      return "a list of integers";
  }
}

}  // namespace

const AttrSpelling& SpellingOf(Op op, Attr attr) {
  const AttrSpelling* first = &kSpellings[kFirstRows[static_cast<int>(attr)]];
  return *std::find_if(first, std::end(kSpellings), [&](const AttrSpelling& row) {
    return row.attr == attr && (row.ops.empty() || absl::c_linear_search(row.ops, op));
  });
}

LayoutFields FieldsOfLayout(Attr layout) {
  if (layout == Attr::kInputLayout) {
    return {"input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"};
  }
  if (layout == Attr::kKernelLayout) {
    return {"kernel_output_feature_dimension", "kernel_input_feature_dimension",
            "kernel_spatial_dimensions"};
  }
  return {"output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"};
}

Literal PaddingPairs(const Attributes& attrs) {
  const Dims& low = attrs.Ints(Attr::kPaddingLow);
  const Dims& high = attrs.Ints(Attr::kPaddingHigh);
  std::vector<int64_t> pairs;
  for (size_t i = 0; i < low.size(); ++i) pairs.insert(pairs.end(), {low[i], high[i]});
  return Literal::Of({DType::kI64, {std::ssize(low), 2}}, pairs);
}

absl::StatusOr<Attributes> TranslateAttributes(Op op, AttrDictionary attrs,
                                               const TensorType& result) {
  Attributes translated;
  for (Attr attr : Info(op).attributes) {
    const AttrSpelling& spelling = SpellingOf(op, attr);
    if (spelling.encoding == kPrecision) continue;
    std::optional<Attribute> entry;
    if (spelling.encoding == kResultType) {
      entry = attr == Attr::kShape ? Attribute(attr, result.dims) : Attribute(attr, result.dtype);
    } else if (spelling.encoding == kLayout) {
      entry = DecodeLayout(attr, attrs);
    } else if (const MlirAttr* source = Find(attrs, spelling.name)) {
      entry = Decode(spelling, *source);
    } else if (spelling.presence == kField) {
      entry = spelling.encoding == kInts ? Attribute(attr, DimSpan()) : Attribute(attr, 0);
    } else if (spelling.presence == kOptional) {
      continue;
    }
    if (!entry) {
      return InvalidArgument("{} needs the attribute {} to be {}", Name(op), spelling.name,
                             Describe(spelling));
    }
    translated.Set(*std::move(entry));
  }
  return translated;
}

}  // namespace jitc::stablehlo
