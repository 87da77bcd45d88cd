#include "runtime/cpu/contraction/attention.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "llvm/Support/MathExtras.h"

namespace jitc::cpu {
namespace {

using llvm::divideCeilSigned;

constexpr int64_t kWord = sizeof(float);
constexpr float kLeast = -std::numeric_limits<float>::infinity();

int64_t RoundUp(int64_t count, int64_t granule) {
  return divideCeilSigned(count, granule) * granule;
}

// Where each part of a thread's scratch memory starts.
struct ScratchLayout {
  explicit ScratchLayout(const AttentionPlan& plan) {
    const auto take = [&](int64_t bytes) {
      return std::exchange(size, size + RoundUp(bytes, kCacheLineBytes));
    };
    offsets = take(std::max(plan.depth, plan.block_keys) * int64_t{sizeof(int64_t)});
    maxima = take(plan.task_rows * kWord);
    totals = take(plan.task_rows * kWord);
    queries = take(plan.task_rows * plan.queries().sums_stride());
    sums = take(plan.task_rows * plan.sums().sums_stride());
    keys = take(plan.block_keys / plan.panel_columns * plan.scores().panel_stride());
    values = take(divideCeilSigned(plan.width, plan.panel_columns) * plan.sums().panel_stride());
    // A last vector that is moved back may reach before its row.
    scores = take(kTileRows * plan.scores().sums_stride()) + kCacheLineBytes;
  }

  int64_t size = 0;
  int64_t offsets, maxima, totals, queries, sums, keys, values, scores;
};

class Driver {
 public:
  Driver(const AttentionPlan& plan, const AttentionOperands& operands, std::byte* scratch)
      : plan_(plan), operands_(operands), scratch_(scratch) {
    auto* offsets = At<int64_t>(layout_.offsets);
    const int64_t count = std::max(plan.depth, std::min(plan.keys, plan.block_keys));
    for (int64_t i = 0; i < count; ++i) offsets[i] = i * kWord;
    strip_.lhs_offsets = offsets;
    strip_.has_runs = true;
    // Lanes that are never packed must not hold subnormals, which are slow.
    if (plan.keys < plan.lanes) std::memset(At(layout_.keys), 0, scores_.panel_stride());
    if (plan.width < plan.lanes) std::memset(At(layout_.values), 0, sums_.panel_stride());
  }

  void Run(int64_t task) {
    const int64_t row_tasks = divideCeilSigned(plan_.rows, plan_.task_rows);
    batch_ = task / row_tasks;
    first_row_ = task % row_tasks * plan_.task_rows;
    row_count_ = std::min(plan_.task_rows, plan_.rows - first_row_);
    if (plan_.depth > 0)
      CallOnRows(operands_.load_queries, 0, row_count_, 0, plan_.depth, At(layout_.queries));
    Attend(/*skips=*/operands_.bound != nullptr);
    // A row that is wholly masked gives weight to what was skipped.
    constexpr float kNoWeight = 104;
    const auto is_low = [&](float maximum) { return maximum - highest_skipped_ <= kNoWeight; };
    if (std::any_of(maxima(), maxima() + row_count_, is_low)) Attend(/*skips=*/false);
    for (int64_t row = 0; row < row_count_; ++row) {
      float* sums = Sums(row, 1).data;
      const float factor = 1 / totals()[row];
      for (int64_t i = 0; i < sums_.block_columns; ++i) sums[i] *= factor;
    }
    CallOnRows(operands_.finish, 0, row_count_, 0, plan_.width, At(layout_.sums));
  }

  bool is_cancelled() const { return operands_.is_cancelled->load(std::memory_order_relaxed); }

 private:
  template <typename T = std::byte>
  T* At(int64_t offset) const {
    return reinterpret_cast<T*>(scratch_ + offset);
  }
  float* maxima() const { return At<float>(layout_.maxima); }
  float* totals() const { return At<float>(layout_.totals); }
  FloatRows Sums(int64_t row, int64_t count) const {
    return {At<float>(layout_.sums + row * sums_.sums_stride()), sums_.block_columns, count,
            sums_.block_columns};
  }

  // Rows count from the task's first.
  void CallOnRows(BlockFunction function, int64_t row, int64_t count, int64_t first_column,
                  int64_t column_limit, std::byte* data) const {
    BlockView view{batch_, first_column, column_limit, data};
    function(operands_.arguments, first_row_ + row, first_row_ + row + count, &view);
  }

  void Attend(bool skips) {
    highest_skipped_ = kLeast;
    std::fill_n(maxima(), row_count_, kLeast);
    std::fill_n(totals(), row_count_, 0);
    std::memset(At(layout_.sums), 0, row_count_ * sums_.sums_stride());
    const int64_t panel = plan_.panel_columns;
    for (int64_t block = 0; block < plan_.keys && !is_cancelled(); block += plan_.block_keys) {
      if (block != block_ || batch_ != packed_batch_) packed_panels_ = 0;
      block_ = block;
      packed_batch_ = batch_;
      for (int64_t row = 0, height = 0; row < row_count_; row += height) {
        height = StripHeight(row_count_ - row);
        int64_t start = block, limit = std::min(block + plan_.block_keys, plan_.keys);
        while (skips && start < limit && IsMasked(row, height, (limit - 1) & -panel, limit)) {
          limit = (limit - 1) & -panel;
        }
        while (skips && start + panel < limit && IsMasked(row, height, start, start + panel))
          start += panel;
        if (start < limit) AttendToKeys(row, static_cast<int>(height), start, limit);
      }
    }
  }

  // Calls a function that leaves a number for each key, and fills up the last vector.
  FloatRows Scored(BlockFunction function, int64_t row, int64_t height, int64_t start,
                   int64_t limit) const {
    CallOnRows(function, row, height, start, limit, At(layout_.scores));
    const int64_t count = limit - start;
    const FloatRows scores = {At<float>(layout_.scores), scores_.block_columns, height,
                              (count + plan_.lanes - 1) & -plan_.lanes};
    for (int64_t r = 0; r < height && count < scores.columns; ++r) {
      std::fill_n(scores.data + r * scores.stride + count, scores.columns - count, kLeast);
    }
    return scores;
  }

  bool IsMasked(int64_t row, int64_t height, int64_t start, int64_t limit) {
    const float highest = softmax_.highest(Scored(operands_.bound, row, height, start, limit));
    if (highest > kMaskedScore) return false;
    highest_skipped_ = std::max(highest_skipped_, highest);
    return true;
  }

  Panels Keys(int64_t key) const {
    const int64_t stride = scores_.panel_stride();
    return {At(layout_.keys + ((key - block_) >> panel_shift_) * stride),
            plan_.panel_columns * kWord, stride};
  }
  Panels Values(int64_t key) const {
    const int64_t stride = plan_.panel_columns * kWord;
    return {At(layout_.values + (key - block_) * stride), stride, sums_.panel_stride()};
  }

  // Only once some strip needs them, so that what is masked is never read.
  void Pack(int64_t start, int64_t limit) {
    for (int64_t key = start; key < limit; key += plan_.panel_columns) {
      const uint64_t bit = uint64_t{1} << ((key - block_) >> panel_shift_);
      if ((std::exchange(packed_panels_, packed_panels_ | bit) & bit) != 0) continue;
      const int64_t end = std::min(key + plan_.panel_columns, limit);
      BlockView keys{batch_, key, end, Keys(key).data};
      if (plan_.depth > 0) operands_.pack_keys(operands_.arguments, 0, plan_.depth, &keys);
      BlockView values{batch_, 0, plan_.width, Values(key).data};
      operands_.pack_values(operands_.arguments, key, end, &values);
    }
  }

  void AttendToKeys(int64_t row, int height, int64_t start, int64_t limit) {
    Pack(start, limit);
    if (plan_.depth > 0) {
      strip_.accumulates = false;
      Multiply(height, {At(layout_.queries + row * queries_stride_), queries_stride_}, plan_.depth,
               Keys(start), limit - start, {At(layout_.scores), scores_.sums_stride()});
    }
    softmax_.advance(Scored(operands_.score, row, height, start, limit), maxima() + row,
                     totals() + row, Sums(row, height), headroom_);
    strip_.accumulates = true;
    Multiply(height, {At(layout_.scores), scores_.sums_stride()}, limit - start, Values(start),
             plan_.width, {At(layout_.sums + row * sums_.sums_stride()), sums_.sums_stride()});
  }

  struct Matrix {
    std::byte* data;
    int64_t stride;
  };

  void Multiply(int height, Matrix lhs, int64_t depth, Panels rhs, int64_t columns, Matrix sums) {
    for (int r = 0; r < height; ++r) strip_.rows[r] = lhs.data + r * lhs.stride;
    strip_.depth = depth;
    strip_.rhs = rhs;
    strip_.sums = sums.data;
    strip_.sums_stride = sums.stride;
    strip_.panel_count = columns >> panel_shift_;
    if (strip_.panel_count > 0) tiles_.For(height, plan_.panel_columns >> lane_shift_)(strip_);
    const int64_t rest = columns & (plan_.panel_columns - 1);
    if (rest == 0) return;
    strip_.rhs.data += strip_.panel_count * rhs.panel_stride;
    strip_.sums += (columns - rest) * kWord;
    strip_.panel_count = 1;
    tiles_.For(height, (rest + plan_.lanes - 1) >> lane_shift_)(strip_);
  }

  const AttentionPlan& plan_;
  const AttentionOperands& operands_;
  std::byte* const scratch_;
  const ScratchLayout layout_{plan_};
  const Blocking scores_ = plan_.scores(), sums_ = plan_.sums();
  const int64_t queries_stride_ = plan_.queries().sums_stride();
  const int panel_shift_ = static_cast<int>(llvm::Log2_64(plan_.panel_columns));
  const int lane_shift_ = static_cast<int>(llvm::Log2_64(plan_.lanes));
  const int headroom_ = static_cast<int>(llvm::Log2_64_Ceil(plan_.keys));
  const SoftmaxRoutines softmax_ = operands_.find_softmax();
  TileTable tiles_{operands_.find_tile, Multiplication::kF32};
  Strip strip_{};

  int64_t batch_ = 0, first_row_ = 0, row_count_ = 0;  // Of the task.
  int64_t block_ = 0;                                  // Its first key.
  float highest_skipped_ = kLeast;
  // The next task may find its keys packed already.
  int64_t packed_batch_ = 0;
  uint64_t packed_panels_ = 0;
};

}  // namespace

int64_t AttentionPlan::task_count() const { return batches * divideCeilSigned(rows, task_rows); }

int64_t AttentionPlan::scratch_bytes() const { return ScratchLayout(*this).size; }

Blocking AttentionPlan::queries() const {
  return {.columns = depth, .lanes = lanes, .block_columns = RoundUp(depth, lanes)};
}

Blocking AttentionPlan::scores() const {
  return {.columns = keys,
          .lanes = lanes,
          .panel_columns = panel_columns,
          .block_columns = block_keys + kCacheLineBytes / kWord,
          .block_depth = depth};
}

Blocking AttentionPlan::sums() const {
  // The values are packed a panel of keys at a time, into panels that span a block of them.
  return {.columns = width,
          .lanes = lanes,
          .panel_columns = panel_columns,
          .block_columns = RoundUp(width, lanes),
          .block_depth = block_keys};
}

void RunAttention(const AttentionPlan& plan, const AttentionOperands& operands, int64_t start,
                  int64_t limit, std::byte* scratch) {
  Driver driver(plan, operands, scratch);
  for (int64_t task = start; task < limit && !driver.is_cancelled(); ++task) driver.Run(task);
}

}  // namespace jitc::cpu
