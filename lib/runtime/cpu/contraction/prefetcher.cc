#include "runtime/cpu/contraction/prefetcher.h"

namespace jitc::cpu {
namespace {

// A run that is not aligned touches a line more at each end.
int64_t MaxLines(int64_t bytes) { return bytes / kCacheLineBytes + 2; }

int64_t MaxStripLines(const Blocking& b) {
  constexpr int64_t kMaxElementBytes = 8;
  return kTileRows * (MaxLines(b.block_depth * b.word_bytes) +
                      EpilogueArray::kCapacity * MaxLines(b.block_columns * kMaxElementBytes));
}

}  // namespace

int64_t Prefetcher::ScratchBytes(const Blocking& b) {
  // A block's runs are its rows, its columns or its panels.
  const int64_t block_lines = MaxLines(b.block_depth * b.block_columns * b.word_bytes) +
                              2 * (b.block_depth + b.block_columns);
  return (MaxStripLines(b) + block_lines) * int64_t{sizeof(int64_t)};
}

void Prefetcher::BeginBlock(const std::byte* next_block) {
  strip_.for_next_block = {};
  if (next_block == nullptr) return;
  const auto base = reinterpret_cast<uintptr_t>(next_block);
  if (block_lines_ == nullptr) ListBlockLines(base);
  strip_.for_next_block = {base, block_lines_, block_lines_ + block_line_count_};
}

void Prefetcher::BeginStrip() {
  strip_line_count_ = 0;
  strip_.for_next_strip = {0, strip_lines_, strip_lines_};
}

void Prefetcher::AddEpilogueRows(const BlockView& view, int64_t first_row, int count) {
  for (int i = 0; i < plan_.array_count; ++i) {
    const auto [batch_stride, row_stride, column_stride] = plan_.arrays[i];
    const int64_t first = view.batch * batch_stride + view.first_column * column_stride;
    for (int64_t row = first_row; row < first_row + count; ++row) {
      AddRun(operands_.arrays[i], first + row * row_stride,
             (view.column_limit - view.first_column) * column_stride);
    }
  }
}

void Prefetcher::AddLhsRows(const std::byte* lhs, Odometer rows, int64_t count) {
  for (int64_t row = 0; row < count; ++row) {
    AddRun(lhs, rows.Next() + strip_.lhs_offsets[0], strip_.depth * plan_.blocking.word_bytes);
  }
}

void Prefetcher::AddRun(const std::byte* base, int64_t offset, int64_t bytes) {
  const int64_t start = reinterpret_cast<intptr_t>(base) + offset;
  int64_t* entry = strip_lines_ + strip_line_count_;
  for (int64_t line = start & -kCacheLineBytes; line < start + bytes; line += kCacheLineBytes) {
    *entry++ = line;
  }
  strip_line_count_ = entry - strip_lines_;
  strip_.for_next_strip.end = entry;
}

void Prefetcher::ListBlockLines(uintptr_t base) {
  const int64_t stride = plan_.run_stride;
  const int64_t length = plan_.run_bytes;
  const bool is_aligned = (base | stride | length) % kCacheLineBytes == 0;
  int64_t* line = block_lines_ = strip_lines_ + MaxStripLines(plan_.blocking);
  for (int64_t run = 0, count = plan_.run_count; run < count; ++run) {
    for (int64_t at = 0; at < length; at += kCacheLineBytes) *line++ = run * stride + at;
    if (!is_aligned) *line++ = run * stride + length - 1;
  }
  block_line_count_ = line - block_lines_;
}

}  // namespace jitc::cpu
