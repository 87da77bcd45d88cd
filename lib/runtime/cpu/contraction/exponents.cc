#include "runtime/cpu/contraction/exponents.h"

#include <algorithm>
#include <cstring>

namespace jitc::cpu {
namespace {

using Halves = int16_t __attribute__((vector_size(16)));
using Unsigned = uint16_t __attribute__((vector_size(16)));

class Survey {
 public:
  template <int64_t kBytes>
  void Add(const std::byte* halves) {
    for (int64_t at = 0; at < kBytes; at += sizeof(Unsigned)) {
      Unsigned bits = {};
      std::memcpy(&bits, halves + at, std::min<int64_t>(kBytes, sizeof(bits)));
      const auto rank = Halves(bits + bits + kShift);
      least_ = rank < least_ ? rank : least_;
    }
  }

  bool has_tiny() const {
    constexpr uint16_t kLeastUsual = (127 - 56) << 7;
    int16_t least = INT16_MAX;
    for (size_t i = 0; i < sizeof(least_) / sizeof(least); ++i)
      least = std::min<int16_t>(least, least_[i]);
    return least < static_cast<int16_t>(2 * kLeastUsual + kShift);
  }

 private:
  // Doubling drops the sign. This then makes 0 the greatest, and the next magnitude the least.
  static constexpr uint16_t kShift = INT16_MAX;

  Halves least_ = INT16_MAX - Halves{};
};

}  // namespace

bool HasTinyBf16(Panels rhs, int64_t depth, int64_t columns, const Blocking& blocking) {
  constexpr int64_t kVectorBytes = 64;
  Survey survey;
  for (int64_t first = 0; first < columns;
       first += blocking.panel_columns, rhs.data += rhs.panel_stride) {
    const int64_t bytes = std::min(columns - first, blocking.panel_columns) * blocking.word_bytes;
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t at = 0; at < bytes; at += kVectorBytes)
        survey.Add<kVectorBytes>(rhs.data + k * rhs.step_stride + at);
    }
  }
  return survey.has_tiny();
}

bool HasTinyBf16(const Strip& strip, int height) {
  constexpr int64_t kWordBytes = 4;
  Survey survey;
  const int64_t in_runs = strip.has_runs ? strip.depth - strip.depth % kStepsPerRound : 0;
  for (int r = 0; r < height; ++r) {
    for (int64_t k = 0; k < in_runs; k += kStepsPerRound)
      survey.Add<kStepsPerRound * kWordBytes>(strip.rows[r] + strip.lhs_offsets[k]);
    for (int64_t k = in_runs; k < strip.depth; ++k)
      survey.Add<kWordBytes>(strip.rows[r] + strip.lhs_offsets[k]);
  }
  return survey.has_tiny();
}

}  // namespace jitc::cpu
