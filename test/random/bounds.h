// What docs/numerics.md promises for each element of a graph's results, on given inputs.
//
// The reference interpreter runs the graph, and each value carries an interval for every element.
// It is one point until an op takes a liberty, and becomes one again when the doubt is rounded
// away. So any graph can be judged with no false alarm, and most are judged bit for bit.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "graph/graph.h"
#include "test/random/span.h"

namespace jitc::random {

struct Bounds {
  Literal value;  // The reference's.
  Literal low;
  Literal high;
  bool is_exact;

  static Bounds Exactly(const Literal& value) { return {value, value, value, true}; }
  static Bounds Between(const Literal& value, const Literal& low, const Literal& high) {
    return {value, low, high, low == high};
  }
  static Bounds Unknown(const Literal& value);
  // Exact, but for the bits of each NaN.
  static Bounds Computed(const Literal& value);
  // `span_of` gets each element's offset, whether its imaginary part is meant, and that part's
  // bits.
  static Bounds Tabulate(const Literal& value,
                         absl::FunctionRef<Span(int64_t, bool, uint64_t)> span_of);

  Span at(int64_t offset, bool imaginary = false) const;
  // Whether it holds for the span of any element, or of either part of one.
  bool Any(absl::FunctionRef<bool(const Span&)> predicate) const;
};

struct EndlessLoop : std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws if the reference cannot run the graph, or if a loop does not seem to end.
std::vector<Bounds> BoundResults(const Graph& graph, const std::vector<Literal>& inputs);

// Names the first elements of `actual` that are out of bounds; empty if none is.
std::string Violations(const Literal& actual, const Bounds& bounds);

// The rules for single nodes. `value` is the reference's result.
Bounds BoundElementwise(const Node& node, const std::vector<Bounds>& operands,
                        const Literal& value);
// Of floats or complex numbers: a contraction, or an op whose combiner adds.
Bounds BoundSum(const Node& node, const std::vector<Bounds>& operands, const Literal& value);
// An FFT, or a result of linear algebra.
Bounds BoundTransform(const Node& node, const std::vector<Bounds>& operands, const Literal& value);

}  // namespace jitc::random
