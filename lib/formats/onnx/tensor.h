// Values with operators that broadcast as NumPy's do, whether their sizes are known or not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <vector>

#include "absl/types/span.h"

#include "graph/graph.h"
#include "graph/vocabulary.h"

namespace jitc::onnx {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Editor;
class Tensor;
using Tensors = std::vector<Tensor>;
// A size is an i64 scalar. Arithmetic on sizes that are plain numbers is done at once, so one
// formula gives static ops where it can, and dynamic ones elsewhere.
using Shape = Tensors;

// A value; or a plain number, which takes the element type of the value beside it.
class Tensor : public Vocabulary<Tensor> {
 public:
  // NOLINTBEGIN(*-explicit-*): formulas mix numbers and values.
  Tensor(int64_t number = 0) : integer_(number) {}
  Tensor(int number) : integer_(number) {}
  Tensor(double number) : number_type_(DType::kF64), real_(number) {}
  // NOLINTEND(*-explicit-*)
  Tensor(Editor& editor, Value value) : editor_(&editor), value_(value) {}
  // A number that can become a value by itself. `dtype` is i64 or bool.
  Tensor(Editor* editor, DType dtype, int64_t number)
      : editor_(editor), number_type_(dtype), integer_(number) {}

  bool is_number() const { return !value_; }
  // Of a plain number that is an integer or a bool.
  std::optional<int64_t> known() const;
  bool Is(int64_t number) const { return known() == number; }
  // Whether it is certain to be equal.
  bool IsSame(const Tensor& other) const;

  Editor& editor() const;
  Editor* editor_if_any() const { return editor_; }
  // A number becomes a constant.
  Value value() const;
  Value ValueIn(Editor& editor, DType dtype_of_number) const;

  DType dtype() const { return value_ ? value_.dtype() : number_type_; }
  int rank() const { return value_.rank(); }
  const Dims& dims() const { return value_.dims(); }
  // These count a negative axis from the end, and refuse one that is out of range.
  int Axis(int64_t axis) const;
  Tensor size(int64_t axis) const;
  Shape shape() const;

 private:
  Editor* editor_ = nullptr;
  Value value_;
  DType number_type_ = DType::kI64;
  int64_t integer_ = 0;
  double real_ = 0;
};

int NormalizedAxis(int64_t axis, int rank);

// Any elementwise op.
Tensor Apply(Op op, absl::Span<const Tensor> operands, Attributes attrs);
inline Tensor Apply(Op op, std::initializer_list<Tensor> operands) {
  return Apply(op, operands, {});
}
inline Tensor Compare(Direction direction, Tensor x, Tensor y) {
  return Apply(Op::kCompare, {x, y}, {{Attr::kDirection, direction}});
}
inline Tensor Select(Tensor predicate, Tensor on_true, Tensor on_false) {
  return Apply(Op::kSelect, {predicate, on_true, on_false});
}
Tensor Convert(Tensor x, DType dtype);
// Halves become f32, and other types stay.
Tensor Widened(Tensor x);
// Rounds an f32 to a half in a way that Widened undoes. As in other runtimes, a run of arithmetic
// on halves is then rounded once, at its end.
Tensor Narrowed(Tensor x, DType half);

inline Tensor Ceil(Tensor x) { return Apply(Op::kCeil, {x}); }
inline Tensor Cos(Tensor x) { return Apply(Op::kCosine, {x}); }
inline Tensor Exp(Tensor x) { return Apply(Op::kExponential, {x}); }
inline Tensor Log(Tensor x) { return Apply(Op::kLog, {x}); }
inline Tensor Pow(Tensor x, Tensor y) { return Apply(Op::kPower, {x, y}); }
inline Tensor Round(Tensor x) { return Apply(Op::kRoundNearestEven, {x}); }
inline Tensor Rsqrt(Tensor x) { return Apply(Op::kRsqrt, {x}); }
inline Tensor Sigmoid(Tensor x) { return Apply(Op::kLogistic, {x}); }
inline Tensor Sin(Tensor x) { return Apply(Op::kSine, {x}); }
inline Tensor Tanh(Tensor x) { return Apply(Op::kTanh, {x}); }
// With the sign of `x`.
inline Tensor operator%(Tensor x, Tensor y) { return Apply(Op::kRemainder, {x, y}); }
// With the sign of `y`, which is positive.
inline Tensor Modulo(Tensor x, Tensor y) { return (x % y + y) % y; }
// For `x` that is not negative and `y` that is positive.
inline Tensor DivideUp(Tensor x, Tensor y) { return (x + (y - 1)) / y; }

}  // namespace jitc::onnx
