// Builds one specialised graph whose dimensions may vary, and keeps track of what they come to.
// See graph/size.h. Errors go to the builder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "graph/builder.h"
#include "graph/size.h"
#include "passes/specialize/shape_values.h"
#include "passes/specialize/size_algebra.h"

namespace jitc {

// Data that serve as a size are clamped to this. No size reaches it.
inline constexpr Range kAnyNumber = {-kMaxElements / 4, kMaxElements / 4};

Dims CapacityOf(const Shape& shape);
bool IsFixed(const Shape& shape);

class PaddedBuilder {
 public:
  PaddedBuilder(std::string name, SizeAlgebra& algebra) : b_(std::move(name)), algebra_(algebra) {}

  Builder& builder() { return b_; }
  ShapeValues& literals() { return literals_; }
  SizeAlgebra& algebra() { return algebra_; }
  // Errors name this op.
  void set_subject(std::string_view subject) { subject_ = subject; }

  // Arrays.

  bool Varies(Value x) const { return shapes_.contains(x); }
  Shape ShapeOf(Value x) const;
  Size SizeOf(Value x, int64_t axis) const { return x ? ShapeOf(x)[axis] : 0; }
  // Gives a value that was just made its shape, and the capacity for that.
  Value Label(Value fresh, const Shape& shape);
  // `x` with another shape. Elements that it did not have are arbitrary.
  Value Resized(Value x, const Shape& shape);
  Value Resized(Value x, int64_t axis, const Size& size);
  // `x`, for an op whose result does not show which of its elements matter.
  Value Trimmed(Value x);
  // `x`, with `scalar` past its end along `axis`.
  Value Masked(Value x, int64_t axis, Value scalar);
  Value Filled(const Shape& shape, Value scalar);
  // `length` elements along `axis`: those of `x` at `start + step * i`.
  Value Shifted(Value x, int64_t axis, const Size& start, int64_t step, const Size& length);
  // Splice, for arrays of one shape.
  Value Spliced(Value x, int64_t axis, const Size& size, Value others);
  // Requires that the values have one shape, and makes them alike.
  Shape Unify(absl::Span<Value> values);
  // The same for one axis of each of two.
  Size Unify(Value& a, int64_t a_axis, Value& b, int64_t b_axis);

  // Sizes.

  Size Product(const Size& a, const Size& b) { return Derive(Derivation::Kind::kProduct, a, b); }
  Size Product(absl::Span<const Size> sizes);
  Size Quotient(const Size& a, const Size& b) { return Derive(Derivation::Kind::kQuotient, a, b); }
  Size Maximum(const Size& a, const Size& b) { return Derive(Derivation::Kind::kMaximum, a, b); }
  Size Minimum(const Size& a, const Size& b) { return Maximum(a * -1, b * -1) * -1; }
  // `condition` is 0 or 1.
  Size Selected(const Size& condition, const Size& on_true, const Size& on_false);
  Value ValueOf(const Size& size, DType dtype = DType::kI64);
  // The i64 scalar `data` as a size, which is at most `bound` if there is one.
  Size FromData(Value data, Range range, const std::optional<Size>& bound = std::nullopt);
  // The most that it can be, whatever the data.
  Size BoundOf(const Size& size) const;
  // The number of true elements of a vector.
  Size CountOf(Value mask);

  // Requirements. A launch checks them: before it starts, or else once it has the data.

  void RequireAtMost(const Size& a, const Size& b, std::string_view rule);
  void RequireWhenRun(Value condition, std::string_view rule);
  // Returns the simpler of the two.
  Size RequireEqual(const Size& a, const Size& b, std::string_view rule);
  // Fails unless the size is a constant, and asks for that.
  int64_t RequireFixed(const Size& size);
  // These return `size` in a form that can be a dimension's.
  Size RequireWithin(const Size& size, const Size& bound, std::string_view rule);
  Size RequireDimension(const Size& size);

 private:
  struct Derived {
    Derivation::Kind kind;
    Size left, right, result;
  };

  Size Derive(Derivation::Kind kind, const Size& left, const Size& right);
  const Size* FindBound(const Size::Symbol& symbol) const;
  bool HasBound(const Size& size) const;
  void Require(const Size& size, Direction direction, std::string_view rule);

  Builder b_;
  ShapeValues literals_;
  SizeAlgebra& algebra_;
  std::string_view subject_;
  absl::flat_hash_map<Value, Shape> shapes_;  // Of the values that vary.
  // The rest is about sizes that depend on data.
  absl::flat_hash_map<Value, Size> bounds_;  // By a symbol's data.
  absl::flat_hash_map<Value, Size> counts_;  // By mask.
  std::vector<Derived> derived_;
  // Sizes, each with the symbol that stands for it.
  std::vector<std::pair<Size, Size>> checked_;
  std::vector<std::pair<Size, Size>> selected_;
};

}  // namespace jitc
