#include "test/random/unknown_sizes.h"

#include <algorithm>
#include <map>

#include "graph/array_ops.h"
#include "graph/extents.h"
#include "graph/size_ops.h"
#include "passes/rewriter.h"

namespace jitc::random {
namespace {

using enum Attr;

// Adds zeros at the end of each axis, or drops elements there.
Value Padded(Builder& b, Value x, Value high, const Dims& dims) {
  const Value none = b.SplatInt({DType::kI64, {x.rank()}}, 0);
  return b.Apply(Op::kDynamicPad, {x, ScalarLike(b, x, 0), none, high, none}, {{kShape, dims}});
}

// One graph or region. All dimensions that had one size still have one.
class Generalizer {
 public:
  Generalizer(const Graph& graph, DimSpan sizes) : graph_(graph), b_(graph.name()) {
    for (const Value parameter : graph.parameters()) {
      TensorType type = parameter.type();
      for (const int64_t size : sizes) std::ranges::replace(type.dims, size, kUnknownDim);
      Learn(parameter, arguments_.emplace_back(b_.Parameter(type)));
    }
  }

  // The shapes of a region's results must follow from those of its parameters.
  absl::StatusOr<GraphPtr> Run(bool is_region) {
    const std::map<int64_t, Value> of_parameters = sizes_;
    Values results = Replay(b_, graph_, arguments_, [&](const Node& node, ValueSpan operands) {
      Values fitted;
      for (const Value operand : operands)
        fitted.push_back(Fit(operand, ExtentsFor(node.operand(fitted.size()).dims())));
      if (!b_.ok()) return Values();
      Values made = Add(node, fitted);
      for (int i = 0; i < node.result_count() && b_.ok(); ++i) Learn(node.result(i), made[i]);
      return made;
    });
    sizes_ = of_parameters;
    for (size_t i = 0; is_region && i < results.size(); ++i) {
      results[i] = Fit(results[i], ExtentsFor(graph_.results()[i].dims()));
    }
    return b_.Finish(results);
  }

 private:
  void Learn(Value original, Value general) {
    for (int axis = 0; axis < original.rank(); ++axis) {
      const int64_t size = original.dims()[axis];
      if (size <= 1 || general.dims()[axis] != kUnknownDim || sizes_.contains(size)) continue;
      sizes_[size] = b_.DimensionSize(general, axis);
    }
  }

  Extents ExtentsFor(DimSpan dims) const {
    Extents extents;
    for (const int64_t size : dims) {
      extents.push_back(sizes_.contains(size) ? Extent{.computed = sizes_.at(size)} : Extent{size});
    }
    return extents;
  }

  Value Fit(Value x, const Extents& shape) {
    if (!b_.ok() || (x.type().is_static() && x.dims() == KnownDims(shape))) return x;
    const Value wanted = AsOperand(b_, shape);
    return Padded(b_, x, b_.Apply(Op::kSubtract, {wanted, AsOperand(b_, ExtentsOf(b_, x))}),
                  KnownDims(shape));
  }

  Value Vector(DimSpan numbers) {
    return b_.Constant(Literal::Copy({DType::kI64, {std::ssize(numbers)}}, numbers.data()));
  }

  Value CountOf(const Extents& shape) {
    Value count = Vector({1});
    for (const Extent& extent : shape)
      count = b_.Apply(Op::kMultiply, {count, AsOperand(b_, {extent})});
    return count;
  }

  // A choice that stays as it is while the graph is shrunk.
  static bool Coin(const Node& node) { return Product(node.dims()) % 3 != 0; }

  // Adds the form of the node that takes `sizes` as a last operand.
  Values AddAs(Op op, const Node& node, Values x, const Extents& sizes) {
    Attributes attrs = {{kShape, KnownDims(ExtentsFor(node.types.back().dims))}};
    for (const Attribute& entry : node.attrs.entries()) {
      if (entry.key != kShape && std::ranges::count(Info(op).attributes, entry.key) > 0)
        attrs.Set(entry);
    }
    x.push_back(AsOperand(b_, sizes));
    return b_.Add(op, x, std::move(attrs));
  }

  Values Add(const Node& node, const Values& x) {
    switch (node.op) {
      case Op::kBroadcastInDim:
        return {BroadcastTo(b_, x[0], ExtentsFor(node.dims()), node.attrs.Ints(kDimensions))};
      case Op::kIota:
        return {IotaOf(b_, node.type().dtype, ExtentsFor(node.dims()), node.attrs.Int(kDimension))};
      case Op::kRngBitGenerator:
        return AddAs(Op::kDynamicRngBitGenerator, node, {Fit(x[0], {{node.operand(0).dims()[0]}})},
                     ExtentsFor(node.types[1].dims));
      case Op::kGather:
        return AddAs(Op::kDynamicGather, node, x, ExtentsFor(node.attrs.Ints(kSizes)));
      case Op::kScatter: {
        Attributes attrs = node.attrs;
        attrs.Set({kUniqueIndices, false});  // Padding repeats an index.
        return b_.Add(node.op, x, std::move(attrs), node.regions);
      }
      case Op::kReshape:
        return {x[0].type().is_static() ? b_.Clone(node, x)[0] : Reshape(node, x[0])};
      case Op::kSlice:
        return {x[0].type().is_static() ? b_.Clone(node, x)[0] : Slice(node, x[0])};
      case Op::kCall:
      case Op::kCase:
      case Op::kIf:
      case Op::kWhile:
        return b_.Clone(node, x, Regions(node));
      default:
        return b_.Clone(node, x);
    }
  }

  std::vector<GraphPtr> Regions(const Node& node) {
    Dims sizes;
    for (const auto& [size, value] : sizes_) sizes.push_back(size);
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      const absl::StatusOr<GraphPtr> general = Generalizer(*region, sizes).Run(/*is_region=*/true);
      if (!general.ok()) b_.Fail(general.status());
      regions.push_back(general.value_or(region));
    }
    return regions;
  }

  // The longest dimension takes what the others leave.
  Value Reshape(const Node& node, Value x) {
    Extents shape = ExtentsFor(node.dims());
    const auto sorted_sizes = [](Dims dims) {
      dims.erase(std::remove(dims.begin(), dims.end(), 1), dims.end());
      std::ranges::sort(dims);
      return dims;
    };
    if (shape.empty() || sorted_sizes(node.dims()) == sorted_sizes(node.operand(0).dims()))
      return ReshapeTo(b_, x, shape);
    Extent& longest = shape[std::ranges::max_element(node.dims()) - node.dims().begin()];
    longest = {1};
    const Value others = b_.Apply(Op::kMaximum, {CountOf(shape), Vector({1})});
    longest = {.computed = b_.Apply(Op::kDivide, {CountOf(ExtentsOf(b_, x)), others})};
    if (!Coin(node)) x = Fit(b_.Reshape(x, {kUnknownDim}), {{.computed = CountOf(shape)}});
    return ReshapeTo(b_, x, shape);
  }

  // Its limits keep their distance from the end, and now and then its starts do too.
  Value Slice(const Node& node, Value x) {
    const Value size = AsOperand(b_, ExtentsOf(b_, x));
    const Value growth = b_.Apply(Op::kSubtract, {size, Vector(node.operand(0).dims())});
    const auto moved = [&](Attr key) {
      return b_.Apply(Op::kAdd, {Vector(node.attrs.Ints(key)), growth});
    };
    const Value zeros = Vector(Dims(x.rank(), 0));
    const Value starts = b_.Apply(
        Op::kClamp, {zeros, Coin(node) ? Vector(node.attrs.Ints(kStarts)) : moved(kStarts), size});
    const Value limits = b_.Apply(Op::kMaximum, {starts, moved(kLimits)});
    Dims dims = node.dims();
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (x.dims()[axis] == kUnknownDim) dims[axis] = kUnknownDim;
    }
    return b_.Apply(Op::kRealDynamicSlice, {x, starts, limits, Vector(node.attrs.Ints(kStrides))},
                    {{kShape, dims}});
  }

  const Graph& graph_;
  Builder b_;
  Values arguments_;
  std::map<int64_t, Value> sizes_;  // By what they were in the original.
};

}  // namespace

absl::StatusOr<GraphPtr> WithUnknownSizes(const Graph& graph, DimSpan sizes) {
  return Generalizer(graph, sizes).Run(/*is_region=*/false);
}

absl::StatusOr<GraphPtr> WithSizeFromData(const Graph& graph, const GraphPtr& general,
                                          const Variety& variety) {
  Builder b;
  Values arguments = CopyParameters(b, *general);
  const Value data =
      b.Parameter(variety.source == SizeSource::kMask ? TensorType{DType::kBool, {kUnknownDim}}
                                                      : TensorType{DType::kI32});
  for (size_t i = 0; i < arguments.size(); ++i) {
    Value& x = arguments[i];
    for (int axis = 0; b.ok() && axis < x.rank(); ++axis) {
      if (graph.parameters()[i].dims()[axis] != variety.unknown_sizes[0]) continue;
      if (variety.source == SizeSource::kMask) {
        x = Compress(b, x, data, axis);
      } else if (variety.source == SizeSource::kSlice) {
        x = SliceAlong(b, x, axis, {0}, {.computed = b.Reshape(b.Convert(data, DType::kI64), {1})});
      } else {
        const Value more = b.Apply(Op::kSubtract, {b.Reshape(b.Convert(data, DType::kI64), {1}),
                                                   b.DimensionSize(x, axis)});
        x = Padded(b, x, b.Pad(more, ScalarLike(b, more, 0), {axis}, {x.rank() - axis - 1}),
                   x.dims());
      }
    }
  }
  return b.Finish(b.Inline(*general, arguments));
}

}  // namespace jitc::random
