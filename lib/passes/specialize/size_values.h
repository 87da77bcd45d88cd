// Small arrays of integers, seen as lists of sizes: how a graph's own arithmetic on shapes is read.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"

#include "graph/size.h"
#include "passes/specialize/padded_builder.h"

namespace jitc {

// Whether `node` is an op on small arrays of integers and bools that SizeValues sees through.
bool IsSizeArithmetic(const Node& node);

class SizeValues {
 public:
  explicit SizeValues(PaddedBuilder& padded) : p_(padded), b_(padded.builder()) {}

  // The elements of `value`, which holds integers or bools. Where it comes from data, each is a
  // symbol of its own.
  Shape Of(Value value) { return Evaluate(value, 0); }
  // Whether it follows from the launch's scalars, in ways that can be read here.
  bool IsArithmeticOnScalars(Value value) { return OriginOf(value) == Origin::kArithmetic; }
  // 1 if it holds, and otherwise 0.
  Size Compare(Direction direction, const Size& a, const Size& b);
  // Requires a condition of every launch.
  void Assert(Value condition, std::string_view rule);

 private:
  enum class Origin : uint8_t { kConstants, kArithmetic, kScalars, kData };

  Origin OriginOf(Value value);
  bool HasWholeOperands(const Node& node, int& budget);
  Shape Evaluate(Value value, int depth);
  Shape Compute(Value value, int depth);
  Shape Moved(const Node& node, int depth);
  Shape Opaque(Value value);
  Size Apply(const Node& node, absl::Span<const Size> x);

  PaddedBuilder& p_;
  Builder& b_;
  absl::flat_hash_map<Value, Shape> known_;
  std::vector<Origin> origins_;  // By node, as far as it has been asked for.
};

}  // namespace jitc
