// The loops of attention around the micro-kernels, compiled with the library.
//
// A task has some rows of queries. The keys and values come by in blocks, and a strip of rows takes
// each block through both products and the softmax while its scores are in the nearest cache.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/cpu/contraction/driver.h"
#include "runtime/cpu/contraction/softmax.h"

namespace jitc::cpu {

// A score that is certain to be no higher than this is masked.
inline constexpr float kMaskedScore = -1000;

// Generated code fills this in as an array. Only block_keys affects results.
struct AttentionPlan {
  static constexpr int64_t kMaxPanels = 64;  // In a block of keys.

  int64_t batches = 1, rows = 1, keys = 1;
  int64_t depth = 0;  // Of a query and a key.
  int64_t width = 1;  // Of a value.
  int64_t lanes = 1, panel_columns = 1;
  int64_t task_rows = 1, block_keys = 1;

  int64_t task_count() const;
  int64_t scratch_bytes() const;
  // How the callbacks see the queries, the product with the keys, and the one with the values.
  Blocking queries() const;
  Blocking scores() const;
  Blocking sums() const;
};

struct AttentionOperands {
  void* const* arguments;
  TileFinder find_tile;
  SoftmaxFinder find_softmax;
  // These two are null if the depth is 0.
  BlockFunction load_queries;
  BlockFunction pack_keys;
  // Gives each masked score's upper bound, and 0 for the others. Null if there is no mask.
  BlockFunction bound;
  BlockFunction score;  // Replaces products by scores.
  BlockFunction pack_values;
  BlockFunction finish;
  const std::atomic<bool>* is_cancelled;
};

// Runs tasks [start, limit).
void RunAttention(const AttentionPlan& plan, const AttentionOperands& operands, int64_t start,
                  int64_t limit, std::byte* scratch) asm("jitc_run_attention");
inline constexpr std::string_view kRunAttentionSymbol = "jitc_run_attention";

}  // namespace jitc::cpu
