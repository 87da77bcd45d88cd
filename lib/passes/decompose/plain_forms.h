// CHLO ops in terms of StableHLO's own, for programs that leave jitc. No back end uses these.
#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// A function of the operands of `node`, a CHLO op, that approximates it to within a few digits of
// its type's last. It may use simpler CHLO ops.
absl::StatusOr<GraphPtr> PlainFormOf(const Node& node);

}  // namespace jitc
