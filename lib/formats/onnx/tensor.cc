#include "formats/onnx/tensor.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "absl/algorithm/container.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"

namespace jitc::onnx {
namespace {

using Operands = absl::Span<const Tensor>;

bool Holds(Direction direction, int64_t a, int64_t b) {
  const bool outcomes[] = {a == b, a != b, a >= b, a > b, a <= b, a < b};
  return outcomes[static_cast<int>(direction)];
}

std::optional<int64_t> Folded(Op op, int64_t a, int64_t b, const Attributes& attrs) {
  const auto wrapping = [](int64_t x) { return static_cast<uint64_t>(x); };
  switch (op) {
    case Op::kAdd:
      return wrapping(a) + wrapping(b);
    case Op::kSubtract:
      return wrapping(a) - wrapping(b);
    case Op::kMultiply:
      return wrapping(a) * wrapping(b);
    case Op::kNegate:
      return -wrapping(a);
    case Op::kDivide:
    case Op::kRemainder:
      Require(b != 0, "a size is divided by 0");
      if (b == -1) return op == Op::kDivide ? -wrapping(a) : 0;
      return op == Op::kDivide ? a / b : a % b;
    case Op::kMaximum:
      return std::max(a, b);
    case Op::kMinimum:
      return std::min(a, b);
    case Op::kAnd:
      return a & b;
    case Op::kOr:
      return a | b;
    case Op::kCompare:
      return Holds(attrs.Enum<Direction>(Attr::kDirection), a, b);
    default:
      return std::nullopt;
  }
}

// What an op on integer or bool scalars comes to, if that needs no op.
std::optional<Tensor> Simplified(Editor* editor, Op op, Operands x, const Attributes& attrs) {
  const Tensor& a = x.front();
  const Tensor& b = x.back();
  const auto truth = [&](bool holds) { return Tensor(editor, DType::kBool, holds); };
  if (op == Op::kSelect) {
    if (!a.known() && !x[1].IsSame(b)) return std::nullopt;
    const Tensor& chosen = a.Is(0) ? b : x[1];
    return chosen.known() ? Tensor(editor, chosen.dtype(), *chosen.known()) : chosen;
  }
  if (op == Op::kNot && a.dtype() == DType::kBool && a.known()) return truth(a.Is(0));
  if (a.known() && b.known()) {
    const std::optional<int64_t> number = Folded(op, *a.known(), *b.known(), attrs);
    if (!number) return std::nullopt;
    return Tensor(editor, op == Op::kCompare ? DType::kBool : a.dtype(), *number);
  }
  if (op == Op::kCompare && (a.IsSame(b) || (b.known() < 0 && b.known() && IsSize(a)))) {
    return truth(Holds(attrs.Enum<Direction>(Attr::kDirection), 0, a.IsSame(b) ? 0 : -1));
  }
  const bool is_logic = a.dtype() == DType::kBool && (op == Op::kAnd || op == Op::kOr);
  if (is_logic && (a.Is(op == Op::kOr) || b.Is(op == Op::kOr))) return truth(op == Op::kOr);
  const bool scales = op == Op::kMultiply || op == Op::kDivide || (is_logic && op == Op::kAnd);
  if (!scales && !is_logic && op != Op::kAdd && op != Op::kSubtract) return std::nullopt;
  if (b.Is(scales)) return a;
  if (a.Is(scales) && Info(op).Has(kCommutative)) return b;
  return std::nullopt;
}

bool IsSizeOrTruth(const Tensor& x) {
  return x.rank() == 0 && (x.dtype() == DType::kI64 || x.dtype() == DType::kBool);
}

}  // namespace

std::optional<int64_t> Tensor::known() const {
  return is_number() && !IsFloat(number_type_) ? std::optional(integer_) : std::nullopt;
}

bool Tensor::IsSame(const Tensor& other) const {
  return value_ ? value_ == other.value_ : known() && known() == other.known();
}

Editor& Tensor::editor() const {
  if (editor_ == nullptr) throw std::logic_error("a plain number belongs to no graph");
  return *editor_;
}

Value Tensor::value() const { return value_ ? value_ : ValueIn(editor(), number_type_); }

Value Tensor::ValueIn(Editor& editor, DType dtype_of_number) const {
  if (value_) return value_;
  return editor.Constant(known() ? Literal::SplatInt({dtype_of_number}, integer_)
                                 : Literal::SplatFloat({dtype_of_number}, real_));
}

int NormalizedAxis(int64_t axis, int rank) {
  Require(axis >= -rank && axis < rank, "an array of rank {} has no axis {}", rank, axis);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

int Tensor::Axis(int64_t axis) const { return NormalizedAxis(axis, rank()); }
Tensor Tensor::size(int64_t axis) const { return shape()[Axis(axis)]; }
Shape Tensor::shape() const { return value_ ? ShapeOf(*editor_, value_) : Shape(); }

Tensor Apply(Op op, Operands operands, Attributes attrs) {
  Editor* editor = nullptr;
  for (const Tensor& x : operands) editor = editor != nullptr ? editor : x.editor_if_any();
  if (absl::c_all_of(operands, IsSizeOrTruth)) {
    if (const std::optional<Tensor> simple = Simplified(editor, op, operands, attrs))
      return *simple;
  }
  if (editor == nullptr) throw std::logic_error("plain numbers belong to no graph");
  const Operands data = operands.subspan(op == Op::kSelect ? 1 : 0);
  const auto typed = std::ranges::find(data, false, &Tensor::is_number);
  const DType dtype = (typed != data.end() ? *typed : data.front()).dtype();
  const Shape shape = CommonShape(operands);
  Values values;
  for (const Tensor& x : operands) {
    const Value value = x.ValueIn(*editor, &x < data.data() ? DType::kBool : dtype);
    values.push_back(Expand({*editor, value}, shape).value());
  }
  return {*editor, editor->Add(op, values, std::move(attrs))[0]};
}

Tensor Convert(Tensor x, DType dtype) {
  if (x.dtype() == dtype || x.editor_if_any() == nullptr) return x;
  if (x.known() && (dtype == DType::kI64 || dtype == DType::kBool)) {
    return {&x.editor(), dtype, dtype == DType::kBool ? !x.Is(0) : *x.known()};
  }
  if (x.is_number()) return {x.editor(), x.ValueIn(x.editor(), dtype)};
  return {x.editor(), x.editor().Add(Op::kConvert, {x.value()}, {{Attr::kDType, dtype}})[0]};
}

Tensor Widened(Tensor x) {
  if (!IsFloat(x.dtype()) || SizeOf(x.dtype()) > 2) return x;
  const Tensors* unrounded = x.editor().Recall(Editor::Fact::kUnrounded, x.value());
  return unrounded != nullptr ? unrounded->front() : Convert(x, DType::kF32);
}

Tensor Narrowed(Tensor x, DType half) {
  const Tensor rounded = Convert(x, half);
  if (IsHalf(half)) x.editor().Note(Editor::Fact::kUnrounded, rounded.value(), {x});
  return rounded;
}

}  // namespace jitc::onnx
