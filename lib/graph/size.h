// A size or a position that is known only when a program runs.
//
// A specialised graph still has fixed shapes: a dimension that varies gets its *capacity*, the most
// that it can be. The array's own elements come first along it, and the rest may hold anything. A
// few ops take sizes, to mask that rest or to index by them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"

#include "artifact/shapes.h"
#include "graph/builder.h"

namespace jitc {

// No range reaches further, so that sums of a few cannot overflow.
inline constexpr int64_t kSizeLimit = int64_t{1} << 60;

Range ProductOf(Range a, Range b);

// A constant plus multiples of symbols.
class Size {
 public:
  // One of the launch's scalars, or else an i64 that the graph computes, clamped to the range.
  struct Symbol {
    int32_t scalar = -1;
    Value data;
    Range range;

    bool operator==(const Symbol&) const = default;
  };
  struct Term {
    Symbol symbol;
    int64_t factor = 1;

    bool operator==(const Term&) const = default;
  };

  Size(int64_t constant = 0) : constant_(constant) {}  // NOLINT(*-explicit-*): a number is a size.
  explicit Size(const Symbol& symbol);

  int64_t constant() const { return constant_; }
  absl::Span<const Term> terms() const { return terms_; }
  bool is_constant() const { return terms_.empty(); }
  bool depends_on_data() const;
  Range range() const;
  int64_t min() const { return range().min; }
  int64_t max() const { return range().max; }

  friend Size operator+(Size a, const Size& b);
  friend Size operator*(Size a, int64_t factor);
  friend Size operator-(const Size& a, const Size& b) { return a + b * -1; }
  bool operator==(const Size&) const = default;

 private:
  int64_t constant_ = 0;
  absl::InlinedVector<Term, 1> terms_;  // In order, and none with a factor of 0.
};

using Shape = absl::InlinedVector<Size, 2>;

inline bool IsAtMost(const Size& a, const Size& b) { return (b - a).min() >= 0; }
// Nothing unless `divisor` divides every part of `size`.
std::optional<Size> ExactQuotient(const Size& size, int64_t divisor);
// `size` does not depend on data.
Amount AmountOf(const Size& size);

// Adds an op that takes sizes. The data in them follow its other operands.
Value AddWithSizes(Builder& b, Op op, Values operands, absl::Span<const Size> sizes,
                   Attributes attrs = {});
Shape SizesOf(const Node& node);
// Its operands, without the data in its sizes.
ValueSpan ArraysOf(const Node& node);

// `x`, of which only the first `size` elements along `axis` matter.
Value Prefix(Builder& b, Value x, int64_t axis, const Size& size);
// Those elements of `x`, and then the rest of `others`, which has its type.
Value Splice(Builder& b, Value x, int64_t axis, const Size& size, Value others);

}  // namespace jitc
