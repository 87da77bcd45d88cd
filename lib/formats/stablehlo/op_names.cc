#include "formats/stablehlo/op_names.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/StringExtras.h"

namespace jitc::stablehlo {
namespace {

using enum KnownOp::Kind;

// "@" starts the target of a custom call.
constexpr std::pair<std::string_view, Op> kOtherNames[] = {
    {"@cpu_lgamma_ffi", Op::kLgamma},
    {"@cu_lgamma_ffi", Op::kLgamma},
    {"arith.addf", Op::kAdd},
    {"arith.andi", Op::kAnd},
    {"arith.bitcast", Op::kBitcastConvert},
    {"arith.constant", Op::kConstant},
    {"arith.divf", Op::kDivide},
    {"arith.maximumf", Op::kMaximum},
    {"arith.minimumf", Op::kMinimum},
    {"arith.mulf", Op::kMultiply},
    {"arith.negf", Op::kNegate},
    {"arith.ori", Op::kOr},
    {"arith.remf", Op::kRemainder},
    {"arith.select", Op::kSelect},
    {"arith.subf", Op::kSubtract},
    {"arith.xori", Op::kXor},
    {"chlo.constant", Op::kConstant},
    {"chlo.tan", Op::kTan},
    {"math.absf", Op::kAbs},
    {"math.absi", Op::kAbs},
    {"math.ceil", Op::kCeil},
    {"math.floor", Op::kFloor},
    {"math.sqrt", Op::kSqrt},
    {"sdy.constant", Op::kConstant},
    {"shape.const_size", Op::kConstant},
    {"stablehlo.exp2", Op::kExp2},
    {"stablehlo.fma", Op::kFma},
    {"stablehlo.log2", Op::kLog2},
    {"tensor.reshape", Op::kDynamicReshape},
};

constexpr std::string_view kIdentities[] = {
    "@LayoutConstraint",
    "@annotate_device_placement",
    "@compute-on-done",
    "@xla.sdy.FuncResultSharding",
    "@xla.sdy.PropagationBarrier",
    "builtin.unrealized_conversion_cast",  // Between VHLO's types and others.
    "mhlo.copy",
    "sdy.data_flow_edge",
    "sdy.func_data_flow_edge",
    "sdy.propagation_barrier",
    "shape.index_to_size",
    "shape.size_to_index",
    "shape.to_extent_tensor",
    "stablehlo.async_done",  // A future is the tuple of its values.
    "stablehlo.tuple",
};

constexpr std::pair<std::string_view, KnownOp::Kind> kOtherKinds[] = {
    {"@Sharding", kShardingHint},
    {"@dce_sink", kNothing},
    {"@xla.sdy.ShardingGroup", kNothing},
    {"sdy.reshard", kShardingHint},
    {"sdy.sharding_constraint", kShardingHint},
    {"sdy.sharding_group", kNothing},
    {"stablehlo.composite", kComposite},
    {"stablehlo.custom_call", kHostCall},
    {"stablehlo.get_tuple_element", kGetTupleElement},
    {"stablehlo.uniform_dequantize", kSameNumbers},
    {"stablehlo.uniform_quantize", kSameNumbers},
};

constexpr std::pair<std::string_view, Op> kCustomCallOps[] = {
    {"LuDecomposition", Op::kLu},
    {"ProductOfElementaryHouseholderReflectors", Op::kHouseholderProduct},
    {"Qr", Op::kQr},
    {"jitc.eigh", Op::kEigh},
    {"jitc.svd", Op::kSvd},
    {"shape_assertion", Op::kShapeAssertion},
    {"stablehlo.dynamic_reduce_window", Op::kDynamicReduceWindow},
    {"stablehlo.dynamic_rng_bit_generator", Op::kDynamicRngBitGenerator},
    {"stablehlo.dynamic_top_k", Op::kDynamicTopK},
};

// The ops are separated by spaces.
struct Refusal {
  std::string_view reason;
  std::string_view ops;
};

constexpr Refusal kRefusals[] = {
    {"it is private to Shardy's own passes",
     "sdy.all_gather sdy.all_reduce sdy.all_slice sdy.all_to_all sdy.collective_permute "
     "sdy.reduce_scatter sdy.replicated_to_unreduced sdy.sharded_to_unreduced"},
    {"use all_reduce", "stablehlo.collective_reduce"},
    {"a program talks to its host only through send and recv",
     "mhlo.trace stablehlo.infeed stablehlo.outfeed"},
    {"it is private to XLA's own passes",
     "chlo._asin_acos_kernel mhlo.add_dependency mhlo.async_update mhlo.bitcast "
     "mhlo.minimum_broadcast_shapes mhlo.stochastic_convert mhlo.xla.rng_get_and_update_state"},
};

// Empty unless the op is refused on purpose.
std::string_view ReasonToRefuse(std::string_view name) {
  for (const auto& [reason, ops] : kRefusals) {
    if (llvm::is_contained(llvm::split(ops, ' '), llvm::StringRef(name))) return reason;
  }
  return {};
}

using KnownOps = absl::flat_hash_map<std::string, KnownOp>;

// The first entry of a name counts, so the op table comes last.
KnownOps ListKnownOps() {
  KnownOps known;
  for (const auto list :
       {ArithExpansions, BatchNormExpansions, ChannelExpansions, CollectiveExpansions,
        ConstantExpansions, ElementwiseExpansions, LinearAlgebraExpansions, ProductExpansions,
        RandomExpansions, RegionExpansions, SelectionExpansions, ShapeExpansions}) {
    for (const Expansion& row : list()) known.emplace(row.name, KnownOp{kExpanded, row.op, row});
  }
  for (const auto& [name, op] : kOtherNames) known.emplace(name, KnownOp{kGraphOp, op});
  for (const auto& [name, kind] : kOtherKinds) known.emplace(name, KnownOp{kind});
  for (const std::string_view name : kIdentities) known.emplace(name, KnownOp{kSameTensors});
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    const std::string_view target = CustomCallTarget(info.op);
    if (info.dialect == "jitc" && target.empty()) continue;
    const KnownOp op = {kGraphOp, info.op};
    known.emplace(target.empty() ? QualifiedName(info.op) : fmt::format("@{}", target), op);
    if (info.Has(kElementwise) && (info.arity == 2 || info.op == Op::kSelect)) {
      const Expansion broadcasting = {"", ExpandBroadcastingOp, info.arity, info.op};
      known.emplace(fmt::format("chlo.broadcast_{}", info.name),
                    KnownOp{kExpanded, info.op, broadcasting});
    }
  }
  return known;
}

// Null if jitc does not read the op.
const KnownOp* Lookup(std::string_view name) {
  static const auto known = ListKnownOps();
  const auto found = known.find({name.data(), name.size()});
  return found == known.end() ? nullptr : &found->second;
}

// The op called `name` in one of `dialects`.
std::optional<Op> OpInDialects(std::string_view name,
                               std::initializer_list<std::string_view> dialects) {
  const size_t dot = name.find('.');
  if (!absl::c_linear_search(dialects, name.substr(0, dot))) return std::nullopt;
  return OpNamed(name.substr(dot + 1));
}

absl::Status UnsupportedOp(std::string_view name) {
  if (const std::string_view reason = ReasonToRefuse(name); !reason.empty()) {
    return Unimplemented("{} is not supported: {}", name, reason);
  }
  if (IsReturn(name)) return InvalidArgument("{} can stand only at the end of a region", name);
  if (name.starts_with("stablehlo.") || name.starts_with("chlo.") || name.starts_with("vhlo.")) {
    return InvalidArgument(
        "{} is not an op that jitc knows; if a newer StableHLO added it, export the module for an "
        "older version",
        name);
  }
  return Unimplemented("the op {} is not supported; lower the module to StableHLO", name);
}

KnownOp IdentifyCustomCall(std::string_view target) {
  if (const KnownOp* known = Lookup(fmt::format("@{}", target))) return *known;
  const std::optional<Op> op = OpInDialects(target, {"mhlo", "chlo"});
  if (op && Info(*op).Has(kElementwise)) return {kGraphOp, *op};
  return {kHostCall};
}

}  // namespace

std::string QualifiedName(Op op) { return fmt::format("{}.{}", Info(op).dialect, Name(op)); }

absl::StatusOr<KnownOp> Identify(const MlirOp& op) {
  const KnownOp* known = op.name.starts_with('@') ? nullptr : Lookup(op.name);
  if (known == nullptr) return UnsupportedOp(op.name);
  if (known->op == Op::kConstant &&
      (FindAs<int64_t>(op.attrs, "value") || FindAs<AttrDictionary>(op.attrs, "value"))) {
    return KnownOp{.kind = kExpanded, .expansion = {op.name, ExpandOtherConstant, 0}};
  }
  if (known->kind != kHostCall) return *known;
  const auto* target = FindAs<std::string_view>(op.attrs, "call_target_name");
  if (target == nullptr) return InvalidArgument("a custom call needs a call_target_name");
  return IdentifyCustomCall(*target);
}

bool IsKnownOpName(std::string_view name) {
  return Lookup(name) != nullptr || IsReturn(name) || !ReasonToRefuse(name).empty();
}

bool IsReturn(std::string_view name) {
  return name == "stablehlo.return" || name == "func.return" || name == "sdy.return" ||
         name == "shape.assuming_yield";
}

std::string_view WithoutMhlo(std::string_view name, MlirModule& module) {
  if (!name.starts_with("mhlo.")) return name;
  for (const std::string_view dialect : {"stablehlo", "chlo"}) {
    std::string renamed = fmt::format("{}{}", dialect, name.substr(name.find('.')));
    if (IsKnownOpName(renamed)) return module.Keep(std::move(renamed));
  }
  return name;
}

void UnwrapComposite(MlirOp& op) {
  if (op.name != "stablehlo.composite") return;
  const auto* name = FindAs<std::string_view>(op.attrs, "name");
  const KnownOp* known = name != nullptr && name->starts_with("chlo.") ? Lookup(*name) : nullptr;
  if (known == nullptr || known->kind != kExpanded ||
      op.regions.size() != (known->expansion.has_region ? 1 : 0)) {
    op.regions.clear();
    return;
  }
  op.name = *name;
  const auto* wrapped = FindAs<AttrDictionary>(op.attrs, "composite_attributes");
  const AttrDictionary attrs = wrapped != nullptr ? *wrapped : AttrDictionary();
  op.attrs.assign(attrs.begin(), attrs.end());
}

std::optional<std::string_view> RuleOf(const MlirOp& op) {
  const auto* name = FindAs<std::string_view>(op.attrs, "name");
  if (op.name != "stablehlo.composite" || name == nullptr || *name != kSteeredCall) return {};
  const auto* wrapped = FindAs<AttrDictionary>(op.attrs, "composite_attributes");
  const auto* rule = wrapped != nullptr ? FindAs<std::string_view>(*wrapped, "rule") : nullptr;
  return rule != nullptr ? std::optional(*rule) : std::nullopt;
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
