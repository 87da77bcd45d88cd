// Sizes and strides that only a launch knows. A launch has a list of *scalars*: first those that
// its caller gives, then those that follow from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "artifact/fields.h"

namespace jitc {

// The integers from `min` to `max`, both included.
struct Range {
  int64_t min = 0;
  int64_t max = 0;

  int64_t size() const { return max - min + 1; }
  bool Contains(Range other) const { return min <= other.min && other.max <= max; }
  bool operator==(const Range&) const = default;
  JITC_FIELDS(min, max)
};

// A constant plus multiples of scalars.
struct Amount {
  struct Term {
    int32_t scalar = 0;
    int64_t factor = 1;

    bool operator==(const Term&) const = default;
    JITC_FIELDS(scalar, factor)
  };

  int64_t constant = 0;
  std::vector<Term> terms;

  int64_t At(const int64_t* scalars) const {
    int64_t sum = constant;
    for (const auto [scalar, factor] : terms) sum += factor * scalars[scalar];
    return sum;
  }
  // The largest number that is certain to divide it; 0 if it is 0.
  int64_t granule() const;

  bool operator==(const Amount&) const = default;
  JITC_FIELDS(constant, terms)
};

// The least of `most` and the limits, but not below 0.
inline int64_t Limited(int64_t most, const std::vector<Amount>& limits, const int64_t* scalars) {
  for (const Amount& limit : limits) most = std::min(most, limit.At(scalars));
  return std::max<int64_t>(most, 0);
}

// "3*n0 + -1"
std::string ToString(const Amount& amount);

struct Derivation {
  // A quotient is rounded towards 0, and is 0 if the divisor is.
  enum class Kind : uint8_t { kProduct, kQuotient, kMaximum };

  Kind kind = Kind::kProduct;
  Amount left;
  Amount right;

  bool operator==(const Derivation&) const = default;
  JITC_FIELDS(kind, left, right)
};

// What the code takes for granted.
struct Requirement {
  Amount amount;
  bool is_zero = false;  // Otherwise it is not negative.
  std::string message;   // For when it is broken.

  JITC_FIELDS(amount, is_zero, message)
};

// The arithmetic on sizes that comes before a launch. It is empty for a program of fixed shapes.
struct ShapeProgram {
  std::vector<Range> ranges;  // Of every scalar. They rule out overflow.
  std::vector<Derivation> derivations;
  std::vector<Requirement> requirements;
  std::vector<Amount> bytes;  // Of each parameter, then each result.
  // Those of one result after another. Where data decide one, this is its bound.
  std::vector<Amount> result_dims;
  // The positions of those that data decide. A last result, of i64, lists what they came to.
  std::vector<int32_t> decided_dims;

  size_t given_count() const { return ranges.size() - derivations.size(); }
  // Completes `scalars`, whose given ones are within their ranges. Returns a broken requirement.
  const Requirement* Run(int64_t* scalars) const;

  JITC_FIELDS(ranges, derivations, requirements, bytes, result_dims, decided_dims)
};

}  // namespace jitc
