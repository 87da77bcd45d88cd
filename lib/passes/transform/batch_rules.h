// Single ops on a batch. A value that differs between its members has it as a first dimension.
#pragma once

#include <optional>
#include <vector>

#include "passes/transform/arrays.h"

namespace jitc::transform {

struct BatchSite {
  Builder& b;
  const Node& node;
  Terms x;
  std::vector<bool> is_batched;  // For each operand; at least one is.
  Quantity size;

  // Operand `i`, repeated for each member if they share it.
  Term Batched(size_t i) const;
  bool HasBatchedSizes() const;
};

Term RepeatForBatch(Term x, Quantity size);

// The batched results of an op without control flow, if it can take the whole batch at once.
std::optional<Terms> ApplyToBatch(const BatchSite& s);
// For any op: a loop over the members.
Terms ApplyToEachMember(const BatchSite& s);

}  // namespace jitc::transform
