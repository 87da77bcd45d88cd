#include "formats/stablehlo/bytecode/vhlo.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/StringExtras.h"

#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/op_names.h"

namespace jitc::stablehlo::bytecode {
namespace {

// A VHLO op's properties are the attributes of the graph's op of that name, with these differences.
// Version 1 of an op without a row has none. The lists are separated by spaces.
struct Difference {
  std::string_view name;
  std::string_view adds;
  std::string_view lacks;
};

constexpr std::string_view kAccuracy = "result_accuracy";
constexpr std::string_view kAllGather =
    "all_gather_dim channel_id replica_groups use_global_device_ids";
constexpr std::string_view kAllReduce = "channel_id replica_groups use_global_device_ids";
constexpr std::string_view kAllToAll =
    "channel_id concat_dimension replica_groups split_count split_dimension";
constexpr std::string_view kBatchNorm = "epsilon feature_index";
constexpr std::string_view kComposite = "composite_attributes decomposition name version";
constexpr std::string_view kGatherBatching = "operand_batching_dims start_indices_batching_dims";
constexpr std::string_view kSorted = "indices_are_sorted";
constexpr std::string_view kTransfer1 = "channel_id channel_type is_host_transfer";
constexpr std::string_view kTransfer2 =
    "channel_id channel_type is_host_transfer source_target_pairs";

constexpr Difference kDifferences[] = {
    {"all_gather_v1", kAllGather},
    {"all_gather_v2", kAllGather},
    {"all_reduce_v1", kAllReduce},
    {"all_reduce_v2", kAllReduce},
    {"all_to_all_v1", kAllToAll},
    {"all_to_all_v2", kAllToAll},
    {"batch_norm_grad_v1", kBatchNorm},
    {"batch_norm_inference_v1", kBatchNorm},
    {"batch_norm_training_v1", kBatchNorm},
    {"broadcast_v1", "broadcast_sizes"},
    {"call_v1", "callee"},
    {"cbrt_v2", kAccuracy},
    {"collective_broadcast_v1", "channel_id replica_groups"},
    {"collective_broadcast_v2", "channel_id has_dynamic_root replica_groups"},
    {"collective_permute_v1", "channel_id source_target_pairs"},
    {"composite_v1", kComposite},
    {"composite_v2", kComposite},
    {"cosine_v2", kAccuracy},
    {"cross-replica-sum_v1", "replica_groups"},
    {"custom_call_v1",
     "api_version backend_config call_target_name called_computations has_side_effect "
     "operand_layouts output_operand_aliases result_layouts"},
    {"custom_call_v2",
     "api_version backend_config call_target_name called_computations has_side_effect "
     "operand_layouts output_operand_aliases result_layouts result_tilings"},
    {"dot_general_v2",
     "accumulation_type allow_imprecise_accumulation lhs_component_count lhs_precision_type "
     "num_primitive_operations rhs_component_count rhs_precision_type"},
    {"dot_general_v3",
     "accumulation_type allow_imprecise_accumulation block_scaling_config lhs_component_count "
     "lhs_precision_type num_primitive_operations rhs_component_count "
     "rhs_precision_type sparsity_config"},
    {"dot_v1", "precision_config"},
    {"dynamic_broadcast_in_dim_v1", "known_expanding_dimensions known_nonexpanding_dimensions"},
    {"dynamic_conv_v1", "padding"},
    {"dynamic_conv_v2"},
    {"dynamic_gather_v1", kSorted, kGatherBatching},
    {"dynamic_gather_v2", kSorted},
    {"einsum_v1", "einsum_config"},
    {"exp2_v1", kAccuracy},
    {"exponential_minus_one_v2", kAccuracy},
    {"exponential_v2", kAccuracy},
    {"func_v1", "arg_attrs function_type res_attrs sym_name sym_visibility"},
    {"gather_v1", kSorted, kGatherBatching},
    {"gather_v2", kSorted},
    {"get_tuple_element_v1", "index"},
    {"log2_v1", kAccuracy},
    {"log_plus_one_v2", kAccuracy},
    {"log_v2", kAccuracy},
    {"logistic_v2", kAccuracy},
    {"map_v1", "dimensions"},
    {"recv_v1", kTransfer1},
    {"recv_v2", kTransfer2},
    {"reduce_scatter_v1", "channel_id replica_groups scatter_dimension use_global_device_ids"},
    {"rng_v1", "rng_distribution"},
    {"rsqrt_v2", kAccuracy},
    {"scatter_v1", kSorted, "input_batching_dims scatter_indices_batching_dims"},
    {"scatter_v2", kSorted},
    {"send_v1", kTransfer1},
    {"send_v2", kTransfer2},
    {"set_dimension_size_v1", "dimension"},
    {"sine_v2", kAccuracy},
    {"sort_v1", "is_stable"},
    {"sqrt_v2", kAccuracy},
    {"tan_v2", kAccuracy},
    {"tanh_v2", kAccuracy},
    {"torch_index_select_v1", "batch_dims dim"},
    {"unary_einsum_v1", "einsum_config"},
};

// These are refused whatever their properties say.
constexpr std::string_view kUnreadOps[] = {"collective_reduce_v1", "infeed_v1", "outfeed_v1"};

// The properties of ops outside VHLO, as they are stored. "?" marks an optional one.
constexpr std::pair<std::string_view, std::string_view> kUnversionedOps[] = {
    {"arith.constant", "value"},
    {"chlo.broadcast_compare", "broadcast_dimensions? compare_type? comparison_direction"},
    {"chlo.broadcast_select", ""},
    {"chlo.constant", "value"},
    {"chlo.constant_like", "value"},
    {"chlo.ragged_dot", "precision_config? ragged_dot_dimension_numbers"},
    {"chlo.scan",
     "dimension is_associative? is_reverse? scan_dim_size? operandSegmentSizes resultSegmentSizes"},
    {"chlo.top_k", "is_stable? k"},
    {"sdy.constant", "value"},
    {"sdy.manual_computation", "in_shardings manual_axes out_shardings"},
    {"sdy.mesh", "mesh sym_name"},
    {"sdy.reshard", "sharding"},
    {"sdy.sharding_constraint", "sharding"},
};

// In kWrittenRelease. All other ops are at version 1 there.
constexpr std::string_view kAtVersion2[] = {"dynamic_conv", "dynamic_gather", "gather", "scatter"};

// By code.
// clang-format off
constexpr std::string_view kSimpleTypes[] = {
    /* 0 */ "i1", "", "bf16", "f16", "f32", "f64", "f8E4M3FN", "f8E5M2", "", "index",
    /* 10 */ "i4", "i8", "i16", "i32", "i64", "ui4", "ui8", "ui16", "ui32", "ui64",
    /* 20 */ "", "", "!stablehlo.token", "", "", "tensor<*>", "",
    /* 27 */ "f8E4M3FNUZ", "f8E5M2FNUZ", "f8E4M3B11FNUZ", "", "i2", "ui2", "none",
    /* 34 */ "tf32", "f8E4M3", "f8E3M4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU", "memref",
    /* 42 */ "", "f8E5M3FNU",
};
constexpr std::string_view kSimpleBuiltinTypes[] = {
    /* 0 */ "", "index", "", "bf16", "f16", "f32", "f64", "", "", "",
    /* 10 */ "", "", "", "", "", "", "", "", "", "",
    /* 20 */ "", "tf32", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ",
    /* 27 */ "f8E4M3B11FNUZ", "f8E3M4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU",
};
// clang-format on

struct EnumCode {
  uint64_t code;
  std::string_view name;
  std::array<std::string_view, 6> enumerators;  // By number.
};

// CHLO has the first two, with the codes 0 and 1.
constexpr EnumCode kEnumCodes[] = {
    {3, "comparison_direction", {"EQ", "NE", "GE", "GT", "LE", "LT"}},
    {4, "comparison_type", {"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED", "WEAKORDER"}},
    {7, "fft_type", {"FFT", "IFFT", "RFFT", "IRFFT"}},
    {11, "precision", {"DEFAULT", "HIGH", "HIGHEST"}},
    {12, "rng_algorithm", {"DEFAULT", "THREE_FRY", "PHILOX"}},
    {13, "rng_distribution", {"", "UNIFORM", "NORMAL"}},
    {16, "transpose", {"", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"}},
    {19, "result_accuracy_mode", {"DEFAULT", "HIGHEST", "TOLERANCE"}},
};

std::vector<std::string_view> Words(std::string_view list) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(list, words);
  return {words.begin(), words.end()};
}

void AddSpelledAttributes(Op op, std::vector<std::string_view>& names) {
  for (const Attr attr : Info(op).attributes) {
    const AttrSpelling& spelling = SpellingOf(op, attr);
    if (spelling.encoding == Encoding::kLayout) {
      absl::c_copy(FieldsOfLayout(attr), std::back_inserter(names));
    } else if (!spelling.name.empty() && spelling.encoding != Encoding::kPairSeconds) {
      names.push_back(spelling.name);
    }
  }
}

std::optional<StoredOp> DescribeVhloOp(std::string_view name) {
  const std::string_view stem = name.substr(0, name.rfind("_v"));
  const bool is_func = stem == "call" || stem == "func";
  StoredOp described = {fmt::format("{}.{}", is_func ? "func" : "stablehlo", stem)};
  if (absl::c_linear_search(kUnreadOps, name)) return described;

  const auto* row = std::ranges::find(kDifferences, name, &Difference::name);
  const bool has_row = row != std::end(kDifferences);
  if (!has_row && !(name.ends_with("_v1") && IsKnownOpName(described.text_name))) {
    return std::nullopt;
  }
  const Difference difference = has_row ? *row : Difference();
  std::vector<std::string_view> names = Words(difference.adds);
  // Calls have attributes of jitc's own beside their properties.
  if (const std::optional<Op> op = OpNamed(stem); op && op != Op::kCall && op != Op::kCustomCall) {
    AddSpelledAttributes(*op, names);
  }
  for (const std::string_view lacked : Words(difference.lacks)) std::erase(names, lacked);
  absl::c_sort(names);
  Properties& properties = described.properties.emplace();
  for (const std::string_view property : names) properties.push_back({property});
  return described;
}

std::optional<Properties> UnversionedProperties(std::string_view name) {
  std::string_view list = name.starts_with("chlo.broadcast_") ? "broadcast_dimensions?" : "";
  const auto* row = absl::c_find_if(kUnversionedOps, [&](auto op) { return op.first == name; });
  if (row != std::end(kUnversionedOps)) {
    list = row->second;
  } else if (name == "builtin.module" || name.starts_with("sdy.")) {
    return std::nullopt;
  }
  Properties properties;
  for (llvm::StringRef word : Words(list)) {
    Property::Kind kind =
        word.ends_with("SegmentSizes") ? Property::kSegmentSizes : Property::kRequired;
    if (word.consume_back("?")) kind = Property::kOptional;
    properties.push_back({word, kind});
  }
  return properties;
}

}  // namespace

std::optional<StoredOp> DescribeOp(std::string_view dialect, std::string_view name) {
  if (dialect == "vhlo") return DescribeVhloOp(name);
  const std::string text_name = fmt::format("{}.{}", dialect, name);
  return StoredOp{text_name, UnversionedProperties(text_name)};
}

std::string WrittenVhloName(std::string_view stem) {
  return fmt::format("{}_v{}", stem, absl::c_linear_search(kAtVersion2, stem) ? 2 : 1);
}

std::string_view SimpleTypeName(uint64_t code) {
  return code < std::size(kSimpleTypes) ? kSimpleTypes[code] : "";
}

std::string_view SimpleBuiltinTypeName(uint64_t code) {
  return code < std::size(kSimpleBuiltinTypes) ? kSimpleBuiltinTypes[code] : "";
}

uint64_t SimpleTypeCode(DType real) {
  return absl::c_find(kSimpleTypes, Name(real)) - kSimpleTypes;
}

std::optional<std::string_view> EnumeratorName(Dialect dialect, uint64_t code, uint64_t value) {
  if (dialect == Dialect::kChlo) {
    if (code > 1) return std::nullopt;
    code = kEnumCodes[code].code;
  }
  const auto* row = std::ranges::find(kEnumCodes, code, &EnumCode::code);
  if (row == std::end(kEnumCodes)) return std::nullopt;
  return value < row->enumerators.size() ? row->enumerators[value] : "";
}

EncodedEnumerator EncodeEnumerator(std::string_view enumeration, std::string_view enumerator) {
  const EnumCode& row = *std::ranges::find(kEnumCodes, enumeration, &EnumCode::name);
  const auto& names = row.enumerators;
  return {row.code, static_cast<uint64_t>(absl::c_find(names, enumerator) - names.begin())};
}

}  // namespace jitc::stablehlo::bytecode
