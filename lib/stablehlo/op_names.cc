#include "stablehlo/op_names.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

namespace jitc::stablehlo {
namespace {

using enum KnownOp::Kind;

// These take precedence over the op table.
constexpr std::pair<std::string_view, KnownOp> kOtherOps[] = {
    {"builtin.unrealized_conversion_cast", {kSameTensors}},  // Between VHLO's types and others.
    {"chlo.constant", {kGraphOp, Op::kConstant}},
    {"chlo.constant_like", {.kind = kExpanded, .expand = ExpandConstantLike, .arity = 1}},
    {"chlo.tan", {kGraphOp, Op::kTan}},
    {"sdy.constant", {kGraphOp, Op::kConstant}},
    {"sdy.reshard", {kSameTensors}},
    {"sdy.sharding_constraint", {kSameTensors}},
    {"stablehlo.batch_norm_grad", {.kind = kExpanded, .expand = ExpandBatchNormGrad, .arity = 5}},
    {"stablehlo.batch_norm_inference",
     {.kind = kExpanded, .expand = ExpandBatchNormInference, .arity = 5}},
    {"stablehlo.batch_norm_training",
     {.kind = kExpanded, .expand = ExpandBatchNormTraining, .arity = 3}},
    {"stablehlo.bitcast_convert", {.kind = kExpanded, .expand = ExpandBitcast, .arity = 1}},
    {"stablehlo.broadcast", {.kind = kExpanded, .expand = ExpandBroadcast, .arity = 1}},
    {"stablehlo.composite", {kComposite}},
    {"stablehlo.dot", {.kind = kExpanded, .expand = ExpandDot, .arity = 2}},
    {"stablehlo.einsum", {.kind = kExpanded, .expand = ExpandEinsum, .arity = 2}},
    {"stablehlo.get_tuple_element", {kGetTupleElement}},
    {"stablehlo.tuple", {kSameTensors}},
};

constexpr std::pair<std::string_view, Op> kCustomCallOps[] = {
    {"shape_assertion", Op::kShapeAssertion},
    {"stablehlo.dynamic_reduce_window", Op::kDynamicReduceWindow},
    {"stablehlo.dynamic_rng_bit_generator", Op::kDynamicRngBitGenerator},
    {"stablehlo.dynamic_top_k", Op::kDynamicTopK},
};

constexpr std::string_view kIdentityCustomCalls[] = {"LayoutConstraint", "Sharding",
                                                     "xla.sdy.FuncResultSharding"};

constexpr std::string_view kMultiDeviceOps[] = {
    "sdy.manual_computation", "stablehlo.all_gather",           "stablehlo.all_reduce",
    "stablehlo.all_to_all",   "stablehlo.collective_broadcast", "stablehlo.collective_permute",
    "stablehlo.partition_id", "stablehlo.reduce_scatter",       "stablehlo.replica_id",
};
constexpr std::string_view kTokenOps[] = {"stablehlo.after_all", "stablehlo.create_token",
                                          "stablehlo.infeed",    "stablehlo.outfeed",
                                          "stablehlo.recv",      "stablehlo.send"};
constexpr std::string_view kOtherUnsupportedOps[] = {
    "stablehlo.rng",          "stablehlo.set_dimension_size", "stablehlo.torch_index_select",
    "stablehlo.unary_einsum", "stablehlo.uniform_dequantize", "stablehlo.uniform_quantize",
};

absl::flat_hash_map<std::string, KnownOp> ListKnownOps() {
  absl::flat_hash_map<std::string, KnownOp> known;
  for (const auto& [name, op] : kOtherOps) known.emplace(name, op);
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (info.dialect == "jitc" || info.op == Op::kCustomCall) continue;
    if (!CustomCallTarget(info.op).empty()) continue;
    known.emplace(QualifiedName(info.op), KnownOp{kGraphOp, info.op});
    if (info.Has(kElementwise) && (info.arity == 2 || info.op == Op::kSelect)) {
      known.emplace(fmt::format("chlo.broadcast_{}", info.name),
                    KnownOp{kExpanded, info.op, ExpandBroadcastingOp, info.arity});
    }
  }
  return known;
}

// The op called `name` in one of `dialects`.
std::optional<Op> OpInDialects(std::string_view name,
                               std::initializer_list<std::string_view> dialects) {
  const size_t dot = name.find('.');
  if (!absl::c_linear_search(dialects, name.substr(0, dot))) return std::nullopt;
  return OpNamed(name.substr(dot + 1));
}

absl::Status UnsupportedOp(std::string_view name) {
  if (absl::c_linear_search(kMultiDeviceOps, name)) {
    return Unimplemented("{} is not supported: a program runs on one device", name);
  }
  if (absl::c_linear_search(kTokenOps, name)) {
    return Unimplemented("{} is not supported: a program has no tokens or side effects", name);
  }
  if (name.starts_with("stablehlo.") && !absl::c_linear_search(kOtherUnsupportedOps, name)) {
    return InvalidArgument("{} is not a StableHLO op that can stand here", name);
  }
  return Unimplemented("the op {} is not supported", name);
}

absl::StatusOr<KnownOp> IdentifyCustomCall(std::string_view target) {
  if (absl::c_linear_search(kIdentityCustomCalls, target)) return KnownOp{kSameTensors};
  if (target == "mhlo.topk") return KnownOp{kGraphOp, Op::kTopK};
  for (const auto& [name, op] : kCustomCallOps) {
    if (name == target) return KnownOp{kGraphOp, op};
  }
  const std::optional<Op> op = OpInDialects(target, {"mhlo", "chlo"});
  if (op && Info(*op).Has(kElementwise)) return KnownOp{kGraphOp, *op};
  return KnownOp{kHostCall};
}

}  // namespace

std::string QualifiedName(Op op) { return fmt::format("{}.{}", Info(op).dialect, Name(op)); }

absl::StatusOr<KnownOp> Identify(const MlirOp& op) {
  static const auto& known = *new auto(ListKnownOps());
  if (const auto found = known.find(op.name); found != known.end()) return found->second;
  if (op.name != "stablehlo.custom_call") return UnsupportedOp(op.name);
  const auto* target = FindAs<std::string_view>(op.attrs, "call_target_name");
  if (target == nullptr) return InvalidArgument("a custom call needs a call_target_name");
  return IdentifyCustomCall(*target);
}

std::string_view CustomCallTarget(Op op) {
  for (const auto& [name, custom] : kCustomCallOps) {
    if (custom == op) return name;
  }
  return {};
}

std::optional<Op> FindComposite(std::string_view name) {
  const std::optional<Op> op = OpInDialects(name, {"jitc", "chlo"});
  if (!op || *op == Op::kParameter || QualifiedName(*op) != name) return std::nullopt;
  return op;
}

}  // namespace jitc::stablehlo
