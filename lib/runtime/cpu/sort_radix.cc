// A record is a key above the number of its element. Every step here is stable.

#include "runtime/cpu/sort_radix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "llvm/Support/MathExtras.h"

// For plain loops that the compiler vectorises. Baseline x86-64 has no unsigned comparisons.
#ifdef __x86_64__
#define JITC_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define JITC_VECTORIZED
#endif

namespace jitc::cpu {
namespace {

constexpr uint32_t kLastKey = std::numeric_limits<uint32_t>::max();
constexpr int kBlock = 16;  // Keys that are handled at once.
constexpr int64_t kMaxInserted = 4;
constexpr int64_t kMaxRanked = 128;
// More records, with their second copy, would not stay in the second-level cache.
constexpr int64_t kMaxCached = 1 << 16;
constexpr int kMaxDigitBits = 11;
// For few records, and for so many that each value of the digit writes to a page of its own.
constexpr int kShortDigitBits = 8;
constexpr int64_t kMinForLongDigits = 1024;

uint64_t Record(uint32_t key, uint32_t element) { return uint64_t{key} << 32 | element; }
uint32_t KeyOf(uint64_t record) { return record >> 32; }
uint32_t ElementOf(uint64_t record) { return static_cast<uint32_t>(record); }

// Ties are broken by the elements' numbers, which ascend.
void SortByInsertion(uint64_t* records, int64_t size) {
  for (int64_t i = 1; i < size; ++i) {
    for (int64_t j = i; j > 0; --j) {
      const uint64_t low = std::min(records[j - 1], records[j]);
      records[j] ^= records[j - 1] ^ low;
      records[j - 1] = low;
    }
  }
}

// Counts for each key how many are smaller: quadratic, but in vectors and without branches.
JITC_VECTORIZED void SortByRank(uint64_t* __restrict records, uint64_t* __restrict spare,
                                int64_t size) {
  using Lanes = int32_t __attribute__((vector_size(4 * kBlock)));
  std::array<int32_t, kMaxRanked + kBlock> keys;
  std::array<int32_t, kMaxRanked> ranks;
  std::array<uint8_t, kMaxRanked> taken = {};
  std::fill_n(&keys[size], kBlock, 0);
  for (int64_t i = 0; i < size; ++i) keys[i] = static_cast<int32_t>(KeyOf(records[i]) ^ 1U << 31);
  for (int64_t i = 0; i < size; i += kBlock) {
    Lanes block;
    std::memcpy(&block, &keys[i], sizeof(block));
    Lanes smaller = {};
    for (int64_t j = 0; j < size; ++j) smaller -= block > keys[j];
    std::memcpy(&ranks[i], &smaller, sizeof(smaller));
  }
  for (int64_t i = 0; i < size; ++i) spare[ranks[i] + taken[ranks[i]]++] = records[i];
  std::copy_n(spare, size, records);
}

struct KeyRange {
  uint32_t low;
  uint32_t high;
};

JITC_VECTORIZED KeyRange RangeOf(const uint64_t* records, int64_t size) {
  uint32_t low = kLastKey;
  uint32_t high = 0;
  for (int64_t i = 0; i < size; ++i) {
    low = std::min(low, KeyOf(records[i]));
    high = std::max(high, KeyOf(records[i]));
  }
  return {low, high};
}

// Some bits of a key's distance from the lowest one.
struct Digit {
  uint32_t lowest;
  int shift;
  int bits;

  uint32_t operator()(uint64_t record) const {
    return (KeyOf(record) - lowest) >> shift & ((1U << bits) - 1);
  }
};

// Visits several records at a time, whose loads then need not wait for each other's stores.
template <typename Visit>
void ForEachRecord(const uint64_t* records, int64_t size, Visit visit) {
  const uint64_t* const end = records + size;
  for (; end - records >= 4; records += 4) {
    visit(records[0], records[1], records[2], records[3]);
  }
  for (; records != end; ++records) visit(*records);
}

// A counting sort. Leaves in `ends` where each value of the digit ends.
void Distribute(const uint64_t* from, uint64_t* to, int64_t size, Digit digit, uint32_t* ends) {
  std::fill_n(ends, 1 << digit.bits, 0);
  ForEachRecord(from, size, [=](auto... records) { (++ends[digit(records)], ...); });
  std::exclusive_scan(ends, ends + (1 << digit.bits), ends, 0U);
  ForEachRecord(from, size, [=](auto... records) {
    const uint32_t positions[] = {ends[digit(records)]++...};
    const uint32_t* position = positions;
    ((to[*position++] = records), ...);
  });
}

// `counts` has room for a table of the longest digit, after a short one for each level of
// recursion.
void SortRecords(uint64_t* records, uint64_t* spare, int64_t size, uint32_t* counts) {
  if (size <= kMaxInserted) return SortByInsertion(records, size);
  if (size <= kMaxRanked) return SortByRank(records, spare, size);
  const auto [low, high] = RangeOf(records, size);
  const int bits = std::bit_width(high - low);
  if (bits == 0) return;
  if (size > kMaxCached && bits > kMaxDigitBits) {
    Distribute(records, spare, size, {low, bits - kShortDigitBits, kShortDigitBits}, counts);
    for (uint32_t value = 0, start = 0; value < 1 << kShortDigitBits; start = counts[value++]) {
      SortRecords(spare + start, records + start, counts[value] - start,
                  counts + (1 << kShortDigitBits));
      std::copy(spare + start, spare + counts[value], records + start);
    }
    return;
  }
  const int passes =
      llvm::divideCeilSigned(bits, size < kMinForLongDigits ? kShortDigitBits : kMaxDigitBits);
  const int digit_bits = llvm::divideCeilSigned(bits, passes);
  for (int pass = 0; pass < passes; ++pass) {
    Distribute(records, spare, size, {low, pass * digit_bits, digit_bits}, counts);
    std::swap(records, spare);
  }
  if (passes % 2 == 1) std::copy_n(records, size, spare);
}

// The least key of each column, with `keys` seen as a matrix of that many.
JITC_VECTORIZED void ColumnMinima(const uint32_t* __restrict keys, int64_t size, int64_t columns,
                                  uint32_t* __restrict minima) {
  std::copy_n(keys, columns, minima);
  for (int64_t row = columns; row + columns <= size; row += columns) {
    for (int64_t block = 0; block < columns; block += kBlock) {
      for (int i = 0; i < kBlock; ++i) {
        minima[block + i] = std::min(minima[block + i], keys[row + block + i]);
      }
    }
  }
}

JITC_VECTORIZED uint32_t CountBelow(const uint32_t* keys, int64_t size, uint32_t bound) {
  uint32_t count = 0;
  for (int64_t i = 0; i < size; ++i) count += keys[i] < bound;
  return count;
}

// Makes records of the keys in [low, high], and returns their number. Once there are `enough`,
// further keys that equal `high` may be left out.
JITC_VECTORIZED int64_t Collect(const uint32_t* __restrict keys, int64_t size, uint32_t low,
                                uint32_t high, int64_t enough, uint64_t* __restrict records) {
  constexpr int kStep = 2 * kBlock;
  uint32_t span = high - low;
  int64_t count = 0;
  int64_t start = 0;
  for (; start + kStep <= size; start += kStep) {
    uint32_t hits = 0;
    for (int i = 0; i < kStep; ++i) hits |= keys[start + i] - low <= span ? 1U << i : 0;
    for (; hits != 0; hits &= hits - 1) {
      const int64_t i = start + std::countr_zero(hits);
      records[count++] = Record(keys[i], i);
    }
    if (count < enough) continue;
    if (high == low) return count;
    span = high - low - 1;
  }
  for (; start < size; ++start) {
    records[count] = Record(keys[start], start);
    count += keys[start] - low <= span;
  }
  return count;
}

JITC_VECTORIZED void CollectAll(const uint32_t* __restrict keys, int64_t size,
                                uint64_t* __restrict records) {
  for (int64_t i = 0; i < size; ++i) records[i] = Record(keys[i], i);
}

class RowSorter {
 public:
  explicit RowSorter(KeySort& sort)
      : sort_(sort),
        own_(sort.records + sort.first_part * kPartRecords),
        counts_(reinterpret_cast<uint32_t*>(own_ + 2 * kSamples)),
        records_(sort.records + sort.part_count * kPartRecords + sort.first_part),
        spare_(records_ + sort.size + sort.part_count) {}

  void Run() {
    sort_.start = sort_.limit = 0;
    if (sort_.size == 0) return;
    int64_t count = sort_.size;
    // With twice as many columns as keys to keep, few more than those pass the threshold.
    const auto columns = static_cast<int64_t>(llvm::alignTo(2 * sort_.keep, kBlock));
    if (sort_.limit_part - sort_.first_part < sort_.part_count) {
      count = CollectParts();
    } else if (2 * columns <= sort_.size) {
      count = CollectLeast(columns);
    } else {
      CollectAll(sort_.keys, count, records_);
    }
    sort_.limit = std::min(sort_.start + count, sort_.keep);
    sort_.sorted = records_;
    SortFromWord(0, 0, count);
  }

 private:
  static constexpr int64_t kSamples = 512;

  // The keep-th least of the columns' minima is no less than any key that is kept.
  int64_t CollectLeast(int64_t columns) {
    auto* minima = reinterpret_cast<uint32_t*>(spare_);
    ColumnMinima(sort_.keys, sort_.size, columns, minima);
    CollectAll(minima, columns, records_);
    SortRecords(records_, spare_, columns, counts_);
    const int64_t enough = sort_.word_count == 1 ? sort_.keep : sort_.size;
    return Collect(sort_.keys, sort_.size, 0, KeyOf(records_[sort_.keep - 1]), enough, records_);
  }

  // Every thread draws the same sample, and so agrees on where the parts meet.
  int64_t CollectParts() {
    constexpr uint64_t kGoldenRatio = 0x9e3779b9;  // Spreads the sample without a period.
    const int64_t samples = std::min(sort_.size, kSamples);
    for (int64_t i = 0; i < samples; ++i) {
      own_[i] = Record(sort_.keys[uint64_t{ElementOf(i * kGoldenRatio)} * sort_.size >> 32], i);
    }
    SortRecords(own_, own_ + kSamples, samples, counts_);
    const auto border = [&](int64_t part) -> int64_t {
      if (part == sort_.part_count) return int64_t{kLastKey} + 1;
      return part == 0 ? 0 : KeyOf(own_[part * samples / sort_.part_count]);
    };
    const int64_t low = border(sort_.first_part);
    const int64_t high = border(sort_.limit_part) - 1;
    if (low > high) return 0;
    sort_.start = CountBelow(sort_.keys, sort_.size, low);
    records_ += sort_.start;
    spare_ += sort_.start;
    return Collect(sort_.keys, sort_.size, low, high, sort_.size, records_);
  }

  // Records [start, limit) tie in the words before `word`, and hold that one as their key.
  void SortFromWord(int64_t word, int64_t start, int64_t limit) {
    SortRecords(records_ + start, spare_, limit - start, counts_);
    if (++word == sort_.word_count) return;
    const uint32_t* keys = sort_.keys + word * sort_.word_stride;
    for (int64_t end = start; start < std::min(limit, sort_.keep); start = end) {
      while (end < limit && KeyOf(records_[end]) == KeyOf(records_[start])) ++end;
      if (end - start == 1) continue;
      for (int64_t i = start; i < end; ++i) {
        records_[i] = Record(keys[ElementOf(records_[i])], ElementOf(records_[i]));
      }
      SortFromWord(word, start, end);
    }
  }

  KeySort& sort_;
  uint64_t* const own_;
  uint32_t* const counts_;
  uint64_t* records_;
  uint64_t* spare_;
};

}  // namespace

void SortKeys(KeySort* sort) { RowSorter(*sort).Run(); }

}  // namespace jitc::cpu
