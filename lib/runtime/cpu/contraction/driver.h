// The loops around the micro-kernels, compiled with the library. A contraction's own code is only a
// plan, a function that runs its epilogue and, unless its rhs is a plain matrix, one that packs it.
//
// A block of the rhs is packed into panels, each as wide as a tile, and stays in the second-level
// cache while strips of lhs rows, read where they lie, pass over it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/cpu/contraction/axes.h"
#include "runtime/cpu/contraction/tile.h"
#include "runtime/cpu/hardware.h"

namespace jitc::cpu {

// Steps along k in a block. This also bounds the chain of additions behind one rounding error.
inline constexpr int64_t kMaxBlockDepth = 256;

// How one product is cut up. The depth counts words. Only block_depth affects results.
struct Blocking {
  int64_t batches = 1, rows = 1, columns = 1, depth = 1;
  int64_t word_bytes = 4;
  int64_t lanes = 1;
  int64_t panel_columns = 1;
  int64_t block_rows = 1, block_columns = 1, block_depth = 1;
  int64_t task_rows = 1;

  int64_t task_count() const;
  int64_t scratch_bytes() const;
  // In bytes. The extra line keeps the panels from competing for the same cache sets.
  int64_t panel_stride() const {
    return block_depth * panel_columns * word_bytes + kCacheLineBytes;
  }
  int64_t sums_stride() const { return block_columns * word_bytes; }
};

// A tile of very few rows waits on its own sums, so the last strips share what is left.
inline int StripHeight(int64_t rows_left) {
  if (rows_left >= 3 * kTileRows) return kTileRows;
  const int strips = (static_cast<int>(rows_left) + kTileRows - 1) / kTileRows;
  return (static_cast<int>(rows_left) + strips - 1) / strips;
}

// Remembers the tiles that it has been asked for.
class TileTable {
 public:
  TileTable(TileFinder find, Multiplication multiplication)
      : find_(find), multiplication_(multiplication) {}

  TileFunction For(int rows, int64_t vectors) {
    TileFunction& known = known_[rows - 1][vectors - 1];
    if (known == nullptr) known = find_(multiplication_, rows, static_cast<int>(vectors));
    return known;
  }

 private:
  const TileFinder find_;
  const Multiplication multiplication_;
  TileFunction known_[kTileRows][MaxTileVectors(32)] = {};
};

// How the tiles come by a block of the rhs.
enum class RhsAccess : int32_t {
  kPacked,           // By the kernel's own function, which can compute anything.
  kCopied,           // By the driver, from plain rows.
  kCopiedInPassing,  // The first strip reads plain rows in place, and packs them for the others.
  kInPlace,          // All strips read the plain rows.
  kPrepacked,        // It lies in panels.
};

// A matrix with contiguous rows that the epilogue reads or writes. Strides are in bytes.
struct EpilogueArray {
  static constexpr int kCapacity = 4;

  int64_t batch_stride = 0, row_stride = 0, column_stride = 0;
};

// Generated code holds this as bytes, so it has no padding and no pointers.
struct ContractionPlan {
  Blocking blocking;
  // If runs of batches each sum one piece of a longer depth, the last piece may be short.
  int64_t batches_per_piece = 0, depth_of_all_pieces = 0;
  Multiplication multiplication = Multiplication::kF32;
  RhsAccess rhs_access = RhsAccess::kPacked;
  Axes lhs_batch, lhs_rows, lhs_depth;
  // Where the rhs lies, if that is known, in bytes: for prefetching, or for reading it in place.
  Axes rhs_batch;
  int64_t rhs_depth_stride = 0;
  int64_t rhs_panel_stride = 0;
  // The runs of memory that one block of it consists of, if it is to be prefetched.
  int64_t run_count = 0, run_stride = 0, run_bytes = 0;
  // What else is prefetched.
  int32_t prefetches_lhs = 0;
  int32_t array_count = 0;
  EpilogueArray arrays[EpilogueArray::kCapacity];
};

// The columns that a callback covers.
struct BlockView {
  int64_t batch;
  int64_t first_column;
  int64_t column_limit;
  std::byte* data;
};
// Has the signature of a kernel. Its bounds are along k when it packs, and rows when it finishes.
using BlockFunction = void (*)(void* const* arguments, int64_t start, int64_t limit, BlockView*);

struct ContractionOperands {
  void* const* arguments;
  const std::byte* lhs;
  std::byte* rhs;  // Null unless the plan says where it lies.
  TileFinder find_tile;
  BlockFunction pack;
  BlockFunction finish;
  const std::atomic<bool>* is_cancelled;
  const std::byte* arrays[EpilogueArray::kCapacity];
};

// Runs tasks [start, limit).
void RunContraction(const ContractionPlan& plan, const ContractionOperands& operands, int64_t start,
                    int64_t limit, std::byte* scratch) asm("jitc_run_contraction");
inline constexpr std::string_view kRunContractionSymbol = "jitc_run_contraction";

}  // namespace jitc::cpu
