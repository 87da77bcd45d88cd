#include "runtime/cpu/contraction/driver.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "llvm/Support/MathExtras.h"

#include "runtime/cpu/contraction/exponents.h"
#include "runtime/cpu/contraction/prefetcher.h"

namespace jitc::cpu {
namespace {

using llvm::divideCeilSigned;

// Sums wait for their epilogue until there are this many bytes, which the nearest cache holds.
constexpr int64_t kFinishBytes = 4096;

// Where each part of a thread's scratch memory starts.
struct ScratchLayout {
  explicit ScratchLayout(const Blocking& b) {
    const auto take = [&](int64_t bytes) {
      const int64_t start = size;
      size += static_cast<int64_t>(llvm::alignTo(bytes, kCacheLineBytes));
      return start;
    };
    const int64_t panel_count = b.block_columns / b.panel_columns;
    const int64_t waiting_rows = kFinishBytes / b.sums_stride() + kTileRows;
    panels = take(panel_count * b.panel_stride());
    const int64_t kept_rows = b.block_depth < b.depth ? b.block_rows : 0;
    sums = take(b.sums_stride() * std::max(kept_rows, waiting_rows));
    lhs_offsets = take(b.block_depth * int64_t{sizeof(int64_t)});
    lines = take(Prefetcher::ScratchBytes(b));
    excess = take(b.sums_stride());
  }

  int64_t size = 0;
  int64_t panels, sums, lhs_offsets, lines, excess;
};

// A block of the rhs.
struct Block {
  int64_t batch = 0;
  int64_t column = 0;
  int64_t k = 0;
};

// Copies row by row, which is the order that memory delivers fastest.
template <int64_t kPanelBytes>
void CopyPanels(Panels from, Panels to, int64_t depth, int64_t panel_count) {
  constexpr int64_t kRowsAhead = 4;
  for (int64_t k = 0; k < depth; ++k) {
    const std::byte* source = from.data + k * from.step_stride;
    std::byte* copy = to.data + k * kPanelBytes;
    for (int64_t panel = 0; panel < panel_count; ++panel) {
      __builtin_prefetch(source + std::min(kRowsAhead, depth - 1 - k) * from.step_stride);
      std::memcpy(copy, source, kPanelBytes);
      source += kPanelBytes;
      copy += to.panel_stride;
    }
  }
}

bool HasRuns(const ContractionPlan& plan) {
  const Blocking& b = plan.blocking;
  const Axes& k = plan.lhs_depth;
  return k.strides[k.count - 1] == b.word_bytes &&
         (k.count == 1 || (k.extents[k.count - 1] | b.block_depth) % kStepsPerRound == 0);
}

class Driver {
 public:
  Driver(const ContractionPlan& plan, const ContractionOperands& operands, std::byte* scratch)
      : plan_(plan), b_(plan.blocking), operands_(operands), scratch_(scratch), layout_(b_) {
    strip_.lhs_offsets = Table(layout_.lhs_offsets);
    strip_.has_runs = HasRuns(plan);
    strip_.sums_stride = b_.sums_stride();
    // Lanes that are never packed must not hold subnormals, which are slow.
    if (access_ == RhsAccess::kPacked && b_.columns < b_.lanes) {
      std::memset(scratch + layout_.panels, 0, b_.panel_stride());
    }
  }

  // Consecutive tasks with the same columns run as one, and share their packing.
  void Run(int64_t start, int64_t limit) {
    if (start == limit) return;
    const int64_t row_tasks = divideCeilSigned(b_.rows, b_.task_rows);
    const int64_t column_tasks = divideCeilSigned(b_.columns, b_.block_columns);
    for (int64_t group = start / row_tasks; group * row_tasks < limit; ++group) {
      const int64_t first = std::max<int64_t>(start - group * row_tasks, 0) * b_.task_rows;
      const int64_t end = std::min((limit - group * row_tasks) * b_.task_rows, b_.rows);
      for (int64_t row = first; row < end; row += b_.block_rows) {
        Block block{group / column_tasks, group % column_tasks * b_.block_columns};
        depth_ = DepthOf(block.batch);
        for (; block.k < std::max<int64_t>(depth_, 1); block.k += b_.block_depth) {
          if (operands_.is_cancelled->load(std::memory_order_relaxed)) return;
          MultiplyBlock(block, row, std::min(row + b_.block_rows, end));
        }
      }
    }
  }

 private:
  int64_t* Table(int64_t start) const { return reinterpret_cast<int64_t*>(scratch_ + start); }

  int64_t DepthOf(int64_t batch) const {
    if (plan_.batches_per_piece == 0) return b_.depth;
    const int64_t before = batch / plan_.batches_per_piece * b_.depth;
    return std::min(b_.depth, plan_.depth_of_all_pieces - before);
  }

  Panels SourceOf(Block block) const {
    return {operands_.rhs + Odometer(plan_.rhs_batch, block.batch).Next() +
                block.k * plan_.rhs_depth_stride +
                block.column / b_.panel_columns * plan_.rhs_panel_stride,
            plan_.rhs_depth_stride, plan_.rhs_panel_stride};
  }

  const std::byte* SourceAfter(Block next) const {
    if ((next.k += b_.block_depth) >= b_.depth) next = {next.batch, next.column + b_.block_columns};
    if (next.column >= b_.columns) next = {next.batch + 1};
    return next.batch < b_.batches ? SourceOf(next).data : nullptr;
  }

  // Returns where the first strip reads the block.
  Panels Prepare(Block block, BlockView& view, Panels packed) const {
    if (access_ == RhsAccess::kPacked) {
      operands_.pack(operands_.arguments, block.k, block.k + strip_.depth, &view);
    } else if (access_ == RhsAccess::kCopied) {
      Copy(SourceOf(block), packed, view.column_limit - block.column);
    } else {
      return SourceOf(block);
    }
    return packed;
  }

  void Copy(Panels from, Panels to, int64_t columns) const {
    const int64_t whole = columns >> panel_shift_;
    const int64_t width = to.step_stride;
    const auto copy = width == 32 ? CopyPanels<32> : width == 64 ? CopyPanels<64> : CopyPanels<256>;
    copy(from, to, strip_.depth, whole);
    // A last vector that is not full is moved back.
    const int64_t rest = columns * b_.word_bytes - whole * width;
    const int64_t vector_bytes = b_.lanes * b_.word_bytes;
    for (int64_t at = 0; at < rest; at += vector_bytes) {
      const std::byte* source = from.data + whole * width + std::min(at, rest - vector_bytes);
      for (int64_t k = 0; k < strip_.depth; ++k) {
        std::memcpy(to.data + whole * to.panel_stride + k * width + at,
                    source + k * from.step_stride, vector_bytes);
      }
    }
  }

  void MultiplyBlock(Block block, int64_t first_row, int64_t row_limit) {
    BlockView view{block.batch, block.column, std::min(block.column + b_.block_columns, b_.columns),
                   scratch_ + layout_.panels};
    strip_.depth = std::min(b_.block_depth, depth_ - block.k);
    strip_.accumulates = block.k > 0;
    const int64_t columns = view.column_limit - block.column;
    const Panels packed{view.data, b_.panel_columns * b_.word_bytes, b_.panel_stride()};
    Panels rhs = Prepare(block, view, packed);
    Panels copy = access_ == RhsAccess::kCopiedInPassing ? packed : Panels{};
    ListLhsOffsets(block.k);
    if (plan_.multiplication == kFlippedQuads) MeasureExcess(columns, rhs);
    const bool is_rhs_tiny = plan_.multiplication == Multiplication::kBf16Pairs &&
                             HasTinyBf16(rhs, strip_.depth, columns, b_);
    if (plan_.run_count > 0) prefetcher_.BeginBlock(SourceAfter(block));

    const std::byte* lhs = operands_.lhs + Odometer(plan_.lhs_batch, block.batch).Next();
    Odometer rows(plan_.lhs_rows, first_row);
    const bool finishes = block.k + strip_.depth == depth_;
    std::byte* sums = view.data = scratch_ + layout_.sums;
    for (int64_t row = first_row, finished = first_row; row < row_limit;) {
      const int height = StripHeight(row_limit - row);
      for (int r = 0; r < height; ++r) strip_.rows[r] = lhs + rows.Next();
      if (prefetcher_.looks_at_strips()) {
        prefetcher_.BeginStrip();
        if (finishes) prefetcher_.AddEpilogueRows(view, row, height);
        const int64_t next_height = std::min<int64_t>(row_limit - row - height, kTileRows);
        if (plan_.prefetches_lhs != 0) prefetcher_.AddLhsRows(lhs, rows, next_height);
      }
      if (depth_ == 0) std::memset(sums, 0, height * strip_.sums_stride);
      if (plan_.multiplication == Multiplication::kBf16Pairs)
        tiles_ = is_rhs_tiny || HasTinyBf16(strip_, height) ? &exact_tiles_ : &usual_tiles_;
      if (depth_ > 0) MultiplyStrip(height, columns, rhs, copy, sums);
      if (plan_.multiplication == kFlippedQuads && depth_ > 0) RemoveExcess(height, sums);
      if (copy.data != nullptr) rhs = std::exchange(copy, {});
      row += height;
      sums += height * strip_.sums_stride;
      if (!finishes || (sums - view.data < kFinishBytes && row < row_limit)) continue;
      operands_.finish(operands_.arguments, finished, row, &view);
      finished = row;
      // Unless later rows have partial sums waiting, the same memory serves again.
      strip_.accumulates ? view.data = sums : sums = view.data;
    }
  }

  void MultiplyStrip(int height, int64_t columns, Panels rhs, Panels copy, std::byte* sums) {
    const auto advanced = [&](Panels panels, int64_t column) {
      if (panels.data == nullptr) return panels;
      panels.data += (column >> panel_shift_) * panels.panel_stride +
                     (column & (b_.panel_columns - 1)) * b_.word_bytes;
      return panels;
    };
    const auto multiply = [&](int64_t column, int64_t panel_count, int64_t width, int64_t back) {
      if (panel_count == 0 || width == 0) return;
      strip_.panel_count = panel_count;
      strip_.rhs = advanced(rhs, column);
      strip_.rhs.data -= back * b_.word_bytes;
      strip_.copy = advanced(copy, column);
      strip_.sums = sums + column * b_.word_bytes;
      tiles_->For(height, width >> lane_shift_)(strip_);
    };
    // Among plain rows, a last vector that is not full has to be moved back here.
    const int64_t missing = -columns & (b_.lanes - 1);
    const bool moves_back =
        missing != 0 && (access_ == RhsAccess::kInPlace || copy.data != nullptr);
    const int64_t regular = columns + missing - (moves_back ? b_.lanes : 0);
    const int64_t in_panels = regular & -b_.panel_columns;
    multiply(0, in_panels >> panel_shift_, b_.panel_columns, 0);
    multiply(in_panels, 1, regular - in_panels, 0);
    if (moves_back) multiply(regular, 1, b_.lanes, missing);
  }

  // What flipped quads add to each column's sums: see tile.h.
  void MeasureExcess(int64_t columns, Panels rhs) {
    static constexpr int64_t kZeros[kMaxBlockDepth] = {};
    const Strip usual = std::exchange(strip_, {.rows = {reinterpret_cast<const std::byte*>(kZeros)},
                                               .lhs_offsets = kZeros,
                                               .depth = strip_.depth});
    MultiplyStrip(1, columns, rhs, {}, scratch_ + layout_.excess);
    strip_ = usual;
  }

  void RemoveExcess(int height, std::byte* sums) const {
    const auto* __restrict excess = reinterpret_cast<const uint32_t*>(scratch_ + layout_.excess);
    for (int r = 0; r < height; ++r) {
      auto* __restrict row = reinterpret_cast<uint32_t*>(sums + r * strip_.sums_stride);
      for (int64_t column = 0, count = b_.block_columns; column < count; ++column)
        row[column] -= excess[column];
    }
  }

  void ListLhsOffsets(int64_t k) {
    if (listed_k_ == k) return;
    listed_k_ = k;
    Odometer depth(plan_.lhs_depth, k);
    std::generate_n(Table(layout_.lhs_offsets), strip_.depth, [&] { return depth.Next(); });
  }

  const ContractionPlan& plan_;
  const Blocking& b_;
  const ContractionOperands& operands_;
  std::byte* const scratch_;
  const ScratchLayout layout_;
  const RhsAccess access_ = plan_.rhs_access;
  const int panel_shift_ = static_cast<int>(llvm::Log2_64(b_.panel_columns));
  const int lane_shift_ = static_cast<int>(llvm::Log2_64(b_.lanes));

  Strip strip_{};
  TileTable usual_tiles_{operands_.find_tile, plan_.multiplication};
  TileTable exact_tiles_{operands_.find_tile, Multiplication::kExactBf16Pairs};
  TileTable* tiles_ = &usual_tiles_;
  int64_t depth_ = 0;  // Of the current batch.
  int64_t listed_k_ = -1;
  Prefetcher prefetcher_{plan_, operands_, strip_, scratch_ + layout_.lines};
};

}  // namespace

int64_t Blocking::task_count() const {
  return batches * divideCeilSigned(columns, block_columns) * divideCeilSigned(rows, task_rows);
}

int64_t Blocking::scratch_bytes() const { return ScratchLayout(*this).size; }

void RunContraction(const ContractionPlan& plan, const ContractionOperands& operands, int64_t start,
                    int64_t limit, std::byte* scratch) {
  Driver(plan, operands, scratch).Run(start, limit);
}

}  // namespace jitc::cpu
