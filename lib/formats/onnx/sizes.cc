#include "formats/onnx/sizes.h"

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/refusal.h"
#include "graph/dims.h"
#include "passes/analysis/folding.h"
#include "reference/interpreter.h"

namespace jitc::onnx {
namespace {

using Fact = Editor::Fact;

// Past these, a size is simply a new unknown one.
constexpr int kMaxDepth = 100;
constexpr int kMaxProofDepth = 6;

bool HoldsSizes(Value x) {
  return (x.dtype() == DType::kI64 || x.dtype() == DType::kBool) && x.type().is_static() &&
         x.type().element_count() <= kMaxFoldedElements;
}

class Analysis {
 public:
  explicit Analysis(Editor& editor) : e_(editor) {}

  Shape ShapeOf(Value x, int depth) {
    Shape shape(x.rank());
    if (!x.type().is_static()) {
      x = e_.Origin(x);
      if (const Shape* known = e_.Recall(Fact::kShape, x)) return *known;
      shape = depth < kMaxDepth ? ShapeFromOperands(*x.node, depth + 1) : Shape();
    }
    const bool is_derived = shape.size() == x.rank();
    shape.resize(x.rank());
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (x.dims()[axis] != kUnknownDim) {
        shape[axis] = {&e_, DType::kI64, x.dims()[axis]};
      } else if (!is_derived) {
        shape[axis] = Convert(
            {e_, e_.Add(Op::kGetDimensionSize, {x}, {{Attr::kDimension, axis}})[0]}, DType::kI64);
      }
    }
    return x.type().is_static() ? shape : e_.Note(Fact::kShape, x, shape);
  }

  Tensors ElementsOf(Value x, int depth) {
    x = e_.Origin(x);
    if (const Tensors* known = e_.Recall(Fact::kElements, x)) return *known;
    const int64_t count = x.type().element_count();
    Tensors elements;
    if (const std::optional<Literal> literal = e_.Evaluate(x)) {
      for (int64_t i = 0; i < count; ++i) elements.emplace_back(&e_, x.dtype(), literal->IntAt(i));
    } else if (depth < kMaxDepth && absl::c_all_of(x.node->operands, HoldsSizes)) {
      elements = ElementsFromOperands(*x.node, depth + 1);
    }
    for (int64_t i = std::ssize(elements); i < count; ++i) {
      const Tensor whole(e_, x);
      elements.push_back(x.rank() == 0 ? whole : Pick(Reshape(whole, {count}), 0, i));
    }
    return e_.Note(Fact::kElements, x, elements);
  }

 private:
  // Empty if this op's is not followed.
  Shape ShapeFromOperands(const Node& node, int depth) {
    Shape shape;
    const auto append = [&](int operand, const Dims& axes) {
      const Shape own = ShapeOf(node.operand(operand), depth);
      for (const int64_t axis : axes) shape.push_back(own[axis]);
    };
    const auto ints = [&](Attr key) -> const Dims& { return node.attrs.Ints(key); };
    switch (node.op) {
      case Op::kDynamicBroadcastInDim:
      case Op::kDynamicIota:
      case Op::kDynamicReshape:
        return HoldsSizes(node.operands.back()) ? ElementsOf(node.operands.back(), depth) : shape;
      case Op::kTranspose:
        append(0, ints(Attr::kDimensions));
        return shape;
      case Op::kReduce:
        append(0, OtherDims(node.operand(0).rank(), ints(Attr::kDimensions)));
        return shape;
      case Op::kDotGeneral:
        append(0, ints(Attr::kLhsBatching));
        append(0, OtherDims(node.operand(0).rank(), ints(Attr::kLhsBatching),
                            ints(Attr::kLhsContracting)));
        append(1, OtherDims(node.operand(1).rank(), ints(Attr::kRhsBatching),
                            ints(Attr::kRhsContracting)));
        return shape;
      default:
        const bool keeps_shape = node.info().Has(kElementwise) || node.op == Op::kReverse ||
                                 node.op == Op::kScan || node.op == Op::kScatter ||
                                 node.op == Op::kSort;
        return keeps_shape ? ShapeOf(node.operand(0), depth) : shape;
    }
  }

  Tensors ElementsFromOperands(const Node& node, int depth) {
    const bool moves = node.info().Has(kDataMovement) && node.op != Op::kDynamicSlice &&
                       node.op != Op::kDynamicUpdateSlice;
    if (moves) return Moved(node, depth);
    if (!node.info().Has(kElementwise)) return {};
    std::vector<Tensors> operands;
    for (const Value operand : node.operands) operands.push_back(ElementsOf(operand, depth));
    Tensors elements;
    for (size_t i = 0; i < operands[0].size(); ++i) {
      Tensors x;
      for (const Tensors& operand : operands) x.push_back(operand[i]);
      const bool has_own_attribute = node.op == Op::kCompare;
      elements.push_back(
          node.op == Op::kConvert || node.op == Op::kBitcastConvert
              ? Convert(x[0], node.type().dtype)
              : Apply(node.op, x,
                      has_own_attribute
                          ? Attributes{{Attr::kDirection, node.attrs.Int(Attr::kDirection)}}
                          : Attributes()));
    }
    return elements;
  }

  // Runs the op on the positions of its operands' elements. A gather's indices stay as they are.
  Tensors Moved(const Node& node, int depth) {
    Tensors all;
    Builder scratch;
    Values parameters;
    std::vector<Literal> positions;
    for (const Value operand : node.operands) {
      const TensorType type = {DType::kI64, operand.dims()};
      const bool is_index = node.op == Op::kGather && !parameters.empty();
      std::vector<int64_t> numbers;
      for (const Tensor& element : ElementsOf(operand, depth)) {
        if (is_index && !element.known()) return {};
        numbers.push_back(is_index ? *element.known() : std::ssize(all));
        all.push_back(element);
      }
      parameters.push_back(scratch.Parameter(type));
      positions.push_back(Literal::Of(type, numbers));
    }
    if (node.operand(0).type().element_count() == 0 && node.op == Op::kGather) return {};
    const Literal moved =
        OrRefuse(InterpretNode(*scratch.Clone(node, parameters)[0].node, positions))[0];
    Tensors elements;
    for (int64_t i = 0; i < node.type().element_count(); ++i)
      elements.push_back(all[moved.IntAt(i)]);
    return elements;
  }

  Editor& e_;
};

bool IsSize(Value x, int depth) {
  const Node& node = *x.node;
  if (const Literal* literal = ConstantOf(x)) return literal->IntAt(0) >= 0;
  if (node.op == Op::kConvert) return node.operand(0).DefinedBy(Op::kGetDimensionSize) != nullptr;
  const bool keeps_sign = node.op == Op::kAdd || node.op == Op::kMultiply || node.op == Op::kSelect;
  return keeps_sign && depth < kMaxProofDepth &&
         absl::c_all_of(
             ValueSpan(node.operands).last(2), [&](Value part) { return IsSize(part, depth + 1); });
}

// Whether `common` is what CommonSize made of `size` and others.
bool TakesIn(Value common, Value size, int depth) {
  if (common == size) return true;
  const Node* select = common.DefinedBy(Op::kSelect);
  const Node* test = select != nullptr ? select->operand(0).DefinedBy(Op::kCompare) : nullptr;
  const Literal* one = test != nullptr ? ConstantOf(test->operand(1)) : nullptr;
  return one != nullptr && one->IntAt(0) == 1 && test->operand(0) == select->operand(2) &&
         test->attrs.Enum<Direction>(Attr::kDirection) == Direction::kEq &&
         depth < kMaxProofDepth &&
         (TakesIn(select->operand(1), size, depth + 1) ||
          TakesIn(select->operand(2), size, depth + 1));
}

Tensor CommonSize(Tensor a, Tensor b) {
  if (a.Is(1) || b.Is(1)) return a.Is(1) ? b : a;
  if (a.known() && b.known()) {
    Require(a.IsSame(b), "the sizes {} and {} do not broadcast", *a.known(), *b.known());
  }
  if (a.known() || b.known()) return a.known() ? a : b;
  if (TakesIn(a.value(), b.value(), 0)) return a;
  return TakesIn(b.value(), a.value(), 0) ? b : Select(a == 1, b, a);
}

}  // namespace

Shape ShapeOf(Editor& editor, Value value) { return Analysis(editor).ShapeOf(value, 0); }

Tensors ElementsOf(Tensor x) {
  if (x.is_number()) return {x};
  if (IsInteger(x.dtype())) x = Convert(x, DType::kI64);
  // A list whose length the file leaves open may still turn out to have a known one.
  x = Reshape(x, x.shape());
  if (!HoldsSizes(x.value())) {
    Refuse(
        Unimplemented("a list of sizes or axes must be a short one of integers, whose length is "
                      "known, but this is a {}",
                      ToString(x.value().type())));
  }
  return Analysis(x.editor()).ElementsOf(x.value(), 0);
}

Tensor OnlyElementOf(Tensor x) {
  x = Reshape(x, {});
  return x.dtype() == DType::kI64 || x.dtype() == DType::kBool ? ElementsOf(x)[0] : x;
}

int64_t Known(Tensor number, std::string_view what) {
  if (!number.known()) Refuse(Unimplemented("{} must be known when the model is read", what));
  return *number.known();
}

bool IsSize(Tensor x) { return x.is_number() ? x.known() >= 0 : IsSize(x.value(), 0); }

Shape NumbersIn(DimSpan numbers) { return {numbers.begin(), numbers.end()}; }

Dims DimsOf(const Shape& shape) {
  Dims dims;
  for (const Tensor& size : shape) {
    Require(size.known().value_or(0) >= 0, "the size {} is negative", size.known().value_or(0));
    dims.push_back(size.known().value_or(kUnknownDim));
  }
  return dims;
}

Tensor ProductOf(absl::Span<const Tensor> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Tensor(1), std::multiplies());
}

Shape CommonShape(const Shape& a, const Shape& b) {
  Shape shape = a.size() >= b.size() ? a : b;
  for (size_t i = 1; i <= std::min(a.size(), b.size()); ++i) {
    shape[shape.size() - i] = CommonSize(a[a.size() - i], b[b.size() - i]);
  }
  return shape;
}

Shape CommonShape(absl::Span<const Tensor> tensors) {
  Shape shape;
  for (const Tensor& x : tensors) shape = CommonShape(shape, x.shape());
  return shape;
}

}  // namespace jitc::onnx
