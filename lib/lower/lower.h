// From a graph of core ops to a program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "artifact/signature.h"
#include "graph/graph.h"
#include "kernel/transforms/split_reduction.h"
#include "lower/program.h"

namespace jitc {

// A fusion that would make one kernel pass over each row several times.
struct RowFusion {
  int64_t rows = 0;
  int64_t row_length = 0;
  bool is_contiguous = false;  // Rows are runs of memory rather than columns.
};

struct ContractionShape {
  int64_t batch = 1, m = 1, n = 1, k = 1;
  DType accumulator = DType::kF32;
  // The larger operand of a dot has the accumulator's type, and its rows are added to each other.
  bool sums_rows = false;
};

// What is profitable on a target. Whatever it answers, the program is correct.
struct LoweringPolicy {
  std::function<bool(const RowFusion&)> fuses_rows;
  // Whether a product becomes a Contraction kernel rather than a Loop.
  std::function<bool(const ContractionShape&)> is_contraction;
  // How to split a kernel's SplittableSweep, if at all. It is asked again about the second half.
  std::function<std::optional<ReductionSplit>(const Kernel&, const Sweep&)> plan_split;
  // The size of the pieces to cut a scan into, if any. Null if the target splits scans itself.
  std::function<std::optional<int64_t>(int64_t rows, int64_t length)> plan_scan_split;
  bool reads_constants_in_place = false;  // Otherwise it has an aligned copy of each.
  bool prepares_constants = false;        // It runs a loop that reads only constants just once.
  int64_t max_local_bytes = 0;            // For all the row-local temporaries of a kernel.
  // What one more kernel costs at run time, in additions of one element.
  double launch_cost = 0;
};

// Memory is not planned yet, so that a back end can still add steps and temporaries.
Program Lower(const GraphPtr& graph, const Signature& signature, const LoweringPolicy& policy);

}  // namespace jitc
