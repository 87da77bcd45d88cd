// What the names of MLIR ops, custom calls and composites stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/mlir.h"
#include "graph/op.h"
#include "support/status.h"

namespace jitc::stablehlo {

struct KnownOp {
  enum Kind : uint8_t {
    kGraphOp,
    kExpanded,
    kSameTensors,  // Making a tuple, or a hint that jitc has no use for.
    kShardingHint,
    kSameNumbers,  // Only their quantisation changes.
    kNothing,      // A hint that has no result.
    kGetTupleElement,
    kComposite,
    kHostCall,  // A custom call that jitc leaves to the host.
  };

  Kind kind = kGraphOp;
  Op op = Op::kParameter;  // For kGraphOp.
  Expansion expansion;     // For kExpanded.
};

// "stablehlo.add"
std::string QualifiedName(Op op);

// An error names the op, or the custom call's target, and says why it is refused.
absl::StatusOr<KnownOp> Identify(const MlirOp& op);

// Whether jitc either reads an op of this name, or refuses it on purpose.
bool IsKnownOpName(std::string_view name);

// Whether the op ends a region.
bool IsReturn(std::string_view name);

// The name in StableHLO or CHLO of an op of MHLO that has one. Any other name stays.
std::string_view WithoutMhlo(std::string_view name, MlirModule& module);

// Makes a composite that wraps an op of CHLO which jitc expands into that op, whose decomposition
// would be slower. Any other composite loses its regions, which only describe it.
void UnwrapComposite(MlirOp& op);

// Empty unless `op` exists in StableHLO only as a custom call.
std::string_view CustomCallTarget(Op op);

// The composite for a call that says how it is differentiated. Its attribute `rule` may name a
// function.
inline constexpr std::string_view kSteeredCall = "jitc.call";
std::optional<std::string_view> RuleOf(const MlirOp& op);

// The op of our own or of CHLO that a composite of this name wraps.
std::optional<Op> FindComposite(std::string_view name);

}  // namespace jitc::stablehlo
