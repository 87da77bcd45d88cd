#include "passes/specialize/static_forms.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"
#include "fmt/ranges.h"

namespace jitc {
namespace {

// One dynamic op on its way to a static one.
class StaticForm {
 public:
  StaticForm(Builder& b, ShapeValues& shapes, const Node& node, ValueSpan operands)
      : b_(b), shapes_(shapes), node_(node), operands_(operands) {}

  Values Add(std::vector<GraphPtr> regions) {
    switch (node_.op) {
      case Op::kDynamicBroadcastInDim:
        return AddWithShape(Op::kBroadcastInDim, 1);
      case Op::kDynamicIota:
        return AddWithShape(Op::kIota, 0);
      case Op::kDynamicReshape:
        return AddWithShape(Op::kReshape, 1);
      case Op::kDynamicRngBitGenerator:
        return AddWithShape(Op::kRngBitGenerator, 1);
      case Op::kDynamicConv:
        return AddAs(Op::kConvolution, 2, WithPadding({}));
      case Op::kDynamicGather:
        return AddAs(Op::kGather, 2, {{Attr::kSizes, Ints(2)}});
      case Op::kDynamicPad:
        return {b_.Pad(operands_[0], operands_[1], Ints(2), Ints(3), Ints(4))};
      case Op::kDynamicReduceWindow:
        return AddReduceWindow(std::move(regions));
      case Op::kDynamicTopK:
        return AddAs(Op::kTopK, 1, {{Attr::kK, Ints(1)[0]}});
      case Op::kGetDimensionSize:
        return {DimensionSize()};
      case Op::kRealDynamicSlice:
        return {b_.Slice(operands_[0], Ints(1), Ints(2), Ints(3))};
      default:
        CheckAssertion();
        return {};
    }
  }

 private:
  Dims Ints(int operand) { return *shapes_.EvaluateInts(operands_[operand]); }

  // Adds `op` over the first `count` operands, with `attrs` and those of the node that it has too.
  Values AddAs(Op op, int count, Attributes attrs, std::vector<GraphPtr> regions = {}) {
    for (const Attribute& entry : node_.attrs.entries()) {
      if (!attrs.Has(entry.key) && absl::c_linear_search(Info(op).attributes, entry.key)) {
        attrs.Set(entry);
      }
    }
    return b_.Add(op, operands_.first(count), std::move(attrs), std::move(regions));
  }

  Values AddWithShape(Op op, int operand) {
    const Dims shape = Ints(operand);
    if (absl::c_any_of(shape, [](int64_t size) { return size < 0; })) {
      b_.Fail(InvalidArgument("{}: the shape [{}] has a negative dimension", Name(node_.op),
                              fmt::join(shape, ", ")));
    }
    return AddAs(op, operand, {{Attr::kShape, shape}});
  }

  // Adds the last operand's pairs of low and high padding.
  Attributes WithPadding(Attributes attrs) {
    const Dims pairs = Ints(operands_.size() - 1);
    Dims sides[2];
    for (size_t i = 0; i < pairs.size(); ++i) sides[i % 2].push_back(pairs[i]);
    attrs.Set({Attr::kPaddingLow, sides[0]});
    attrs.Set({Attr::kPaddingHigh, sides[1]});
    return attrs;
  }

  Values AddReduceWindow(std::vector<GraphPtr> regions) {
    const int first = 2 * node_.result_count();
    return AddAs(Op::kReduceWindow, first,
                 WithPadding({{Attr::kSizes, Ints(first)},
                              {Attr::kStrides, Ints(first + 1)},
                              {Attr::kBaseDilations, Ints(first + 2)},
                              {Attr::kWindowDilations, Ints(first + 3)}}),
                 std::move(regions));
  }

  Value DimensionSize() {
    const int64_t dimension = node_.attrs.Int(Attr::kDimension);
    const int64_t size = operands_[0].dims()[dimension];
    if (size <= INT32_MAX) return b_.SplatInt({DType::kI32}, size);
    return b_.Fail(InvalidArgument("get_dimension_size: dimension {} of {} does not fit in an i32",
                                   dimension, ToString(operands_[0].type())));
  }

  // The message quotes the other operands as {0}, {1} and so on.
  void CheckAssertion() {
    if (Ints(0)[0] != 0) return;
    std::vector<std::pair<std::string, std::string>> quotes;
    for (size_t i = 1; i < operands_.size(); ++i) {
      quotes.emplace_back(fmt::format("{{{}}}", i - 1), fmt::to_string(Ints(i)[0]));
    }
    b_.Fail(InvalidArgument("a shape assertion failed: {}",
                            absl::StrReplaceAll(node_.attrs.message(), quotes)));
  }

  Builder& b_;
  ShapeValues& shapes_;
  const Node& node_;
  ValueSpan operands_;
};

}  // namespace

ValueSpan SizeOperands(const Node& node, ValueSpan operands) {
  switch (node.op) {
    case Op::kDynamicIota:
    case Op::kShapeAssertion:
      return operands;
    case Op::kCompress:
    case Op::kDynamicConv:
    case Op::kDynamicGather:
    case Op::kDynamicPad:
      return operands.subspan(2);
    case Op::kDynamicReduceWindow:
      return operands.subspan(2 * node.result_count());
    default:
      return operands.subspan(1);
  }
}

Values AddStaticForm(Builder& b, ShapeValues& shapes, const Node& node, ValueSpan operands,
                     std::vector<GraphPtr> regions) {
  return StaticForm(b, shapes, node, operands).Add(std::move(regions));
}

}  // namespace jitc
