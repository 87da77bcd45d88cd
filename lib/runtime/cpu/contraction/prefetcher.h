// Lists the cache lines that a strip's tiles fetch while they multiply. The processor cannot
// foresee them: each run of lines is short, and far from the last.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/cpu/contraction/driver.h"

namespace jitc::cpu {

class Prefetcher {
 public:
  static int64_t ScratchBytes(const Blocking& blocking);

  Prefetcher(const ContractionPlan& plan, const ContractionOperands& operands, Strip& strip,
             std::byte* scratch)
      : plan_(plan),
        operands_(operands),
        strip_(strip),
        strip_lines_(reinterpret_cast<int64_t*>(scratch)) {}

  bool looks_at_strips() const { return plan_.prefetches_lhs != 0 || plan_.array_count > 0; }

  // With few rows, waiting for a block of the rhs to arrive would take as long as multiplying it.
  // So the tiles of one block fetch the next, if there is one.
  void BeginBlock(const std::byte* next_block);

  void BeginStrip();
  // The rows of the epilogue's arrays that the strip is about to finish.
  void AddEpilogueRows(const BlockView& view, int64_t first_row, int count);
  // The next strip's part of the lhs.
  void AddLhsRows(const std::byte* lhs, Odometer rows, int64_t count);

 private:
  void AddRun(const std::byte* base, int64_t offset, int64_t bytes);
  void ListBlockLines(uintptr_t base);

  const ContractionPlan& plan_;
  const ContractionOperands& operands_;
  Strip& strip_;
  int64_t* const strip_lines_;
  int64_t strip_line_count_ = 0;
  // The same for every block, so listed once.
  int64_t* block_lines_ = nullptr;
  int64_t block_line_count_ = 0;
};

}  // namespace jitc::cpu
