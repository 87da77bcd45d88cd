// Ops over dimensions that vary, as ops over their capacities that give the same own elements.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/size.h"
#include "passes/specialize/padded_builder.h"
#include "passes/specialize/size_values.h"

namespace jitc {

// One op that is not control flow, on its way. Its regions are specialised already.
class PaddedForm {
 public:
  PaddedForm(PaddedBuilder& padded, SizeValues& sizes, const Node& node, ValueSpan operands,
             std::vector<GraphPtr> regions)
      : p_(padded),
        b_(padded.builder()),
        sizes_(sizes),
        node_(node),
        x_(operands.begin(), operands.end()),
        regions_(std::move(regions)) {}

  Values Add();

 private:
  // One axis of a convolution or a reduce_window.
  struct Window {
    Size size;
    int64_t stride = 1, base_dilation = 1, dilation = 1;
    Size low, high;
  };

  // padded_forms.cc
  const Dims& Ints(Attr key) const { return node_.attrs.Ints(key); }
  Shape SizesIn(Attr key) const { return {Ints(key).begin(), Ints(key).end()}; }
  Dims FixedIn(Value operand);
  Shape DeclaredBy(Value operand);
  Value Zero(Value like) { return b_.SplatInt({like.dtype()}, 0); }
  Values Emit(const Shape& shape) { return Emit(node_.op, {}, shape); }
  // Adds `op` with `attrs`, and those of the node's that it has too.
  Values Emit(Op op, Attributes attrs, const Shape& shape);
  Values Elementwise();
  Values Batched(int fixed_axes);
  Values TriangularSolve();
  void MarkBatch();
  Values RandomBits();
  Value DimensionSize();

  // padded_movement.cc
  Value Broadcast(Shape shape);
  Value Concatenate();
  Value Pad(Value x, Value padding, const Shape& low, const Shape& high, const Dims& interior);
  Size SpreadSize(const Size& size, int64_t dilation);
  Value Reshape(Value x, const Shape& shape);
  Value Regroup(Value flat, int64_t axis, absl::Span<const Size> from, absl::Span<const Size> to);
  Shape ShapeOfReshape();
  Value Reverse(Value x, DimSpan axes);
  Value Slice(Value x, const Shape& starts, const Shape& limits, const Dims& strides);
  Value SliceByOperands();
  Value Compress();

  // padded_indexing.cc
  Size ClampedStart(const Size& start, const Size& size, const Size& length);
  Value AtMost(Value indices, int64_t vector_axis, const Shape& most);
  Values ClampedStarts(ValueSpan starts, const Shape& shape, const Shape& lengths);
  Value DynamicSlice();
  Value DynamicUpdateSlice();
  Value Overlaid(Value x, Value update, const Shape& starts, const GraphPtr& combiner);
  Value OverlaidInPlace(Value x, Value update, Shape starts, const GraphPtr& combiner);
  void UnifyBatching(Value& indices);
  std::optional<Shape> SoleStart(Value indices);
  Value Gather(Shape lengths);
  Values Scatter();

  // padded_reductions.cc
  Values Reduce();
  Values Scan(int64_t axis, bool is_reversed);
  Values Sort();
  Values TopK(int64_t k);
  Values Dot();
  std::vector<Window> Windows(const Shape& sizes, Value padding);
  Size Slide(absl::Span<Value> inputs, ValueSpan paddings, int64_t axis, Window& window);
  static Attributes AttributesOf(const std::vector<Window>& windows);
  std::optional<Values> Cumulative(const Shape& shape, const std::vector<Window>& windows);
  Values ReduceWindow();
  Values Convolution();
  Values SelectAndScatter();

  PaddedBuilder& p_;
  Builder& b_;
  SizeValues& sizes_;
  const Node& node_;
  Values x_;
  std::vector<GraphPtr> regions_;
};

}  // namespace jitc
