#include "stablehlo/bytecode/vhlo.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"

#include "stablehlo/op_attributes.h"

namespace jitc::stablehlo::bytecode {
namespace {

// An op's properties are the attributes of the graph's op of that name, with these differences.
// Version 1 of an op without a row has none. The lists are separated by spaces.
struct Difference {
  std::string_view name;
  std::string_view adds;
  std::string_view lacks;
};

constexpr std::string_view kAccuracy = "result_accuracy";
constexpr std::string_view kBatchNorm = "epsilon feature_index";
constexpr std::string_view kComposite = "composite_attributes decomposition name version";
constexpr std::string_view kGatherBatching = "operand_batching_dims start_indices_batching_dims";
constexpr std::string_view kPrecision = "precision_config";
constexpr std::string_view kSorted = "indices_are_sorted";

constexpr Difference kDifferences[] = {
    {"batch_norm_grad_v1", kBatchNorm},
    {"batch_norm_inference_v1", kBatchNorm},
    {"batch_norm_training_v1", kBatchNorm},
    {"broadcast_v1", "broadcast_sizes"},
    {"call_v1", "callee"},
    {"cbrt_v2", kAccuracy},
    {"composite_v1", kComposite},
    {"composite_v2", kComposite},
    {"convolution_v1", kPrecision},
    {"cosine_v2", kAccuracy},
    {"custom_call_v1",
     "api_version backend_config call_target_name called_computations has_side_effect "
     "operand_layouts output_operand_aliases result_layouts"},
    {"dot_general_v1", kPrecision},
    {"dot_general_v2",
     "accumulation_type allow_imprecise_accumulation lhs_component_count lhs_precision_type "
     "num_primitive_operations precision_config rhs_component_count rhs_precision_type"},
    {"dot_v1", kPrecision},
    {"dynamic_broadcast_in_dim_v1", "known_expanding_dimensions known_nonexpanding_dimensions"},
    {"dynamic_conv_v1", "padding precision_config"},
    {"dynamic_conv_v2", kPrecision},
    {"dynamic_gather_v1", kSorted, kGatherBatching},
    {"dynamic_gather_v2", kSorted},
    {"einsum_v1", "einsum_config"},
    {"exponential_minus_one_v2", kAccuracy},
    {"exponential_v2", kAccuracy},
    {"func_v1", "arg_attrs function_type res_attrs sym_name sym_visibility"},
    {"gather_v1", kSorted, kGatherBatching},
    {"gather_v2", kSorted},
    {"get_tuple_element_v1", "index"},
    {"log_plus_one_v2", kAccuracy},
    {"log_v2", kAccuracy},
    {"logistic_v2", kAccuracy},
    {"map_v1", "dimensions"},
    {"rsqrt_v2", kAccuracy},
    {"scatter_v1", kSorted, "input_batching_dims scatter_indices_batching_dims"},
    {"scatter_v2", kSorted},
    {"sine_v2", kAccuracy},
    {"sort_v1", "is_stable"},
    {"sqrt_v2", kAccuracy},
    {"tan_v2", kAccuracy},
    {"tanh_v2", kAccuracy},
};

// In kWrittenRelease. All other ops are at version 1 there.
constexpr std::string_view kAtVersion2[] = {"dynamic_conv", "dynamic_gather", "gather", "scatter"};

// By code.
// clang-format off
constexpr std::string_view kSimpleTypes[] = {
    /* 0 */ "i1", "", "bf16", "f16", "f32", "f64", "f8E4M3FN", "f8E5M2", "", "index",
    /* 10 */ "i4", "i8", "i16", "i32", "i64", "ui4", "ui8", "ui16", "ui32", "ui64",
    /* 20 */ "", "", "!stablehlo.token", "", "!quant.uniform", "tensor<*>", "",
    /* 27 */ "f8E4M3FNUZ", "f8E5M2FNUZ", "f8E4M3B11FNUZ", "!quant.uniform", "i2", "ui2", "none",
    /* 34 */ "tf32", "f8E4M3", "f8E3M4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU", "memref",
};
// clang-format on

struct EnumCode {
  uint64_t code;
  Attr attr;
  absl::Span<const std::string_view> renumbered;  // Empty if the graph's numbers are VHLO's.

  const Enumeration& enumeration() const { return SpellingOf(Op::kParameter, attr).enumeration; }
  absl::Span<const std::string_view> enumerators() const {
    return renumbered.empty() ? enumeration().enumerators : renumbered;
  }
};

constexpr std::string_view kOrders[] = {"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"};
constexpr std::string_view kTransposes[] = {"", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"};
constexpr EnumCode kEnumCodes[] = {
    {3, Attr::kDirection},  {4, Attr::kTotalOrder, kOrders},     {7, Attr::kFftType},
    {12, Attr::kAlgorithm}, {16, Attr::kTranspose, kTransposes},
};

std::vector<std::string_view> Words(std::string_view list) {
  return absl::StrSplit(list, ' ', absl::SkipEmpty());
}

void AddSpelledAttributes(Op op, std::vector<std::string_view>& names) {
  for (const Attr attr : Info(op).attributes) {
    if (attr == Attr::kFullPrecision) continue;
    const AttrSpelling& spelling = SpellingOf(op, attr);
    if (spelling.encoding == Encoding::kLayout) {
      absl::c_copy(FieldsOfLayout(attr), std::back_inserter(names));
    } else if (!spelling.name.empty() && spelling.encoding != Encoding::kPairSeconds) {
      names.push_back(spelling.name);
    }
  }
}

}  // namespace

VhloOp DescribeVhloOp(std::string_view name) {
  const std::string_view stem = name.substr(0, name.rfind("_v"));
  const std::optional<Op> op = OpNamed(stem);
  const bool is_func = stem == "call" || stem == "func";
  VhloOp described = {fmt::format("{}.{}", is_func ? "func" : "stablehlo", stem)};

  const auto* row = std::ranges::find(kDifferences, name, &Difference::name);
  const bool has_row = row != std::end(kDifferences);
  if (!has_row && !name.ends_with("_v1")) {
    // A later version of one of our ops must not pass for the one that we know.
    const bool is_ours = op || absl::c_any_of(kDifferences, [&](const Difference& known) {
                           return known.name == fmt::format("{}_v1", stem);
                         });
    if (is_ours) described.text_name = fmt::format("vhlo.{}", name);
    return described;
  }
  if (!has_row && !op) return described;

  const Difference difference = has_row ? *row : Difference();
  std::vector<std::string_view> names = Words(difference.adds);
  // A custom call has attributes of its own beside its properties.
  if (op && op != Op::kCustomCall) AddSpelledAttributes(*op, names);
  for (const std::string_view lacked : Words(difference.lacks)) std::erase(names, lacked);
  absl::c_sort(names);
  described.properties = std::move(names);
  return described;
}

std::string WrittenVhloName(std::string_view stem) {
  return fmt::format("{}_v{}", stem, absl::c_linear_search(kAtVersion2, stem) ? 2 : 1);
}

std::string_view SimpleTypeName(uint64_t code) {
  return code < std::size(kSimpleTypes) ? kSimpleTypes[code] : "";
}

uint64_t SimpleTypeCode(DType real) {
  return absl::c_find(kSimpleTypes, Name(real)) - kSimpleTypes;
}

std::optional<std::string_view> EnumeratorName(uint64_t code, uint64_t value) {
  const auto* row = std::ranges::find(kEnumCodes, code, &EnumCode::code);
  if (row == std::end(kEnumCodes)) return std::nullopt;
  return value < row->enumerators().size() ? row->enumerators()[value] : "";
}

EncodedEnumerator EncodeEnumerator(std::string_view enumeration, std::string_view enumerator) {
  const EnumCode& row = *absl::c_find_if(
      kEnumCodes, [&](const EnumCode& known) { return known.enumeration().name == enumeration; });
  const auto names = row.enumerators();
  return {row.code, static_cast<uint64_t>(absl::c_find(names, enumerator) - names.begin())};
}

}  // namespace jitc::stablehlo::bytecode
