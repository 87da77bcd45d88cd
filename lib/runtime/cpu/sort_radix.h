// The precompiled part of a sort by keys, which generated code calls once for each row.
#pragma once

#include <cstdint>
#include <string_view>

namespace jitc::cpu {

// Generated code passes this as an array of 64-bit words.
struct KeySort {
  // Word w of element i is keys[w * word_stride + i]. Word 0 is the most significant.
  const uint32_t* keys;
  int64_t word_count;
  int64_t word_stride;
  int64_t size;  // Below 2^31.
  int64_t keep;
  // Threads share a row by ranges of keys. This call is for parts [first_part, limit_part).
  int64_t part_count;
  int64_t first_part;
  int64_t limit_part;
  uint64_t* records;  // Shared by the parts. Has room for RecordCount(size, part_count).

  // Results: position start + i of the sorted row, up to `limit`, takes the element whose number is
  // the low half of sorted[i].
  const uint64_t* sorted;
  int64_t start;
  int64_t limit;
};

// What each part has to itself, for the counts of digits and for a sample of the keys.
inline constexpr int64_t kPartRecords = 4096;

// That, the records themselves, and as many again to move them to. A part may touch one too many.
constexpr int64_t RecordCount(int64_t size, int64_t part_count) {
  return part_count * kPartRecords + 2 * (size + part_count);
}

inline constexpr std::string_view kSortKeysSymbol = "jitc_sort_keys";
void SortKeys(KeySort* sort) asm("jitc_sort_keys");

}  // namespace jitc::cpu
