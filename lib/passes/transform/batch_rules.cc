#include "passes/transform/batch_rules.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "graph/exchanges.h"
#include "passes/specialize/static_forms.h"
#include "passes/transform/site.h"

namespace jitc::transform {
namespace {

using enum Attr;

Dims Shifted(Dims axes) {
  for (int64_t& axis : axes) ++axis;
  return axes;
}

Dims AfterBatch(const Dims& axes) { return Joined({0}, Shifted(axes)); }

class BatchRule : BatchSite {
 public:
  explicit BatchRule(const BatchSite& site) : BatchSite(site), attrs_(node.attrs) {}

  std::optional<Terms> Apply() {
    if (node.info().Has(kElementwise)) return OnFirst(x.size());
    const size_t count = node.result_count();
    switch (node.op) {
      case Op::kCholesky:
      case Op::kEigh:
      case Op::kFft:
      case Op::kHouseholderProduct:
      case Op::kLu:
      case Op::kOptimizationBarrier:
      case Op::kQr:
      case Op::kSvd:
      case Op::kTopK:
      case Op::kTriangularSolve:
        return OnFirst(x.size());
      case Op::kConcatenate:
      case Op::kSort:
        Shift(kDimension);
        return OnFirst(x.size());
      case Op::kCompress:
      case Op::kScan:
        Shift(kDimension);
        return OnFirst(count);
      case Op::kReduce:
      case Op::kReverse:
        attrs_.Set({kDimensions, Shifted(Ints(kDimensions))});
        return OnFirst(count);
      case Op::kTranspose:
        attrs_.Set({kDimensions, AfterBatch(Ints(kDimensions))});
        return OnFirst(1);
      case Op::kDynamicTopK:
        attrs_.Set({kShape, Joined(ToDims({size}), Ints(kShape))});
        return OnFirst(1);
      case Op::kSelectAndScatter:
        for (const Attr key : {kSizes, kStrides}) attrs_.Set({key, Joined({1}, Ints(key))});
        for (const Attr key : {kPaddingLow, kPaddingHigh})
          attrs_.Set({key, Joined({0}, Ints(key))});
        return OnFirst(2);
      case Op::kDynamicReduceWindow:
      case Op::kReduceWindow:
        return Pool();
      case Op::kConvolution:
      case Op::kDynamicConv:
        return Convolution();
      case Op::kDotGeneral:
        return Terms{Dot()};
      case Op::kScatter:
        return Scatter();
      default:
        const std::optional<Term> moved = Move();
        return moved ? std::optional(Terms{*moved}) : std::nullopt;
    }
  }

 private:
  const Dims& Ints(Attr key) const { return node.attrs.Ints(key); }
  Quantities List(Attr key, size_t index) const { return Site{b, node, x}.List(key, index); }
  void Shift(Attr key) { attrs_.Set({key, attrs_.Int(key) + 1}); }
  bool AreShared(size_t first) const {
    return !absl::c_linear_search(Part(is_batched, first, x.size() - first), true);
  }

  // The op itself, if only its first `count` operands need to be batched.
  std::optional<Terms> OnFirst(size_t count) {
    if (!AreShared(count)) return std::nullopt;
    for (size_t i = 0; i < count; ++i) x[i] = Batched(i);
    return AddOp(b, node.op, x, attrs_, node.regions, node.result_count());
  }

  // Of one member's result of a broadcast or a reshape.
  Quantities ResultShape() const {
    Quantities shape = QuantitiesOf(node.dims());
    const bool is_dynamic = node.info().Has(kDynamicShape);
    const Quantities given = QuantitiesIn(x.back(), is_dynamic ? node.rank() : 0);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (node.dims()[axis] != kUnknownDim) continue;
      if (is_dynamic) {
        shape[axis] = given[axis];
      } else if (node.op == Op::kBroadcastInDim) {
        shape[axis] =
            LengthOf(x[0], 1 + absl::c_find(Ints(kDimensions), axis) - Ints(kDimensions).begin());
      } else {
        Quantity elements = 1;
        for (int own = 1; own < x[0].rank(); ++own) elements = elements * LengthOf(x[0], own);
        shape[axis] = elements / std::max<int64_t>(-Product(node.dims()), 1);
      }
    }
    return shape;
  }

  std::optional<Term> Move() {
    switch (node.op) {
      case Op::kBroadcastInDim:
      case Op::kDynamicBroadcastInDim:
        return Expand(x[0], Joined({size}, ResultShape()), AfterBatch(Ints(kDimensions)));
      case Op::kDynamicReshape:
      case Op::kReshape:
        return Arrange(x[0], Joined({size}, ResultShape()));
      case Op::kDynamicPad:
      case Op::kPad:
        return Pad();
      case Op::kRealDynamicSlice:
      case Op::kSlice:
        if (!AreShared(1)) return std::nullopt;
        return Cut(x[0], Joined({0}, List(kStarts, 1)), Joined({size}, List(kLimits, 2)),
                   Joined({1}, List(kStrides, 3)));
      case Op::kDynamicSlice:
        return DynamicSlice();
      case Op::kDynamicUpdateSlice:
        return DynamicUpdate();
      case Op::kDynamicGather:
      case Op::kGather:
        return Gather();
      default:
        return std::nullopt;
    }
  }

  Term Pad() {
    const auto pad = [&](Term array, Term padding) {
      return PadBy(array, padding, Joined({0}, List(kPaddingLow, 2)),
                   Joined({0}, List(kPaddingHigh, 3)), Joined({0}, List(kPaddingInterior, 4)));
    };
    if (!is_batched[1]) return pad(x[0], x[1]);
    const Term array = Batched(0);
    const Term padded = pad(array, 0);
    return Select(pad(Zeros(b, DType::kBool, ShapeOf(array)), 1),
                  Expand(x[1], ShapeOf(padded), {0}), padded);
  }

  // A row for each member, with its start along each axis, clamped for a window of `sizes`.
  Term Starts(size_t first, const Quantities& sizes) const {
    Terms columns;
    for (size_t i = first; i < x.size(); ++i) {
      const Quantity last = LengthOf(x[0], i - first + is_batched[0]) - sizes[i - first];
      const Term start = Batched(i);
      const Term wide =
          Convert(start.dtype() == DType::kU64 ? Min(start, kMaxElements) : start, DType::kI64);
      columns.push_back(InsertAxis(Clamp(wide, 0, Expand(last.Scalar(b), {size})), 1));
    }
    return Concatenate(columns, 1);
  }

  Attributes OneWindowEach(bool has_batch) const {
    const Dims batch = has_batch ? Dims{0} : Dims();
    return {{kIndexVectorDim, 1},
            {kUniqueIndices, true},
            {kWindowDims, Sequence(1, node.rank())},
            {kIndexMap, Sequence(has_batch, node.rank())},
            {kOperandBatchingDims, batch},
            {kIndicesBatchingDims, batch}};
  }

  Term DynamicSlice() {
    if (node.rank() == 0) return x[0];
    const Quantities sizes = QuantitiesOf(Ints(kSizes));
    if (AreShared(1) && size.is_known()) {
      x.insert(x.begin() + 1, x[1].Filled(0));
      return AddOp(b, node.op, x, {{kSizes, ToDims(Joined({size}, sizes))}}, {}, 1)[0];
    }
    return GatherSlices(x[0], Starts(1, sizes), OneWindowEach(is_batched[0]),
                        is_batched[0] ? Joined({Smaller(size, 1).Is(0) ? 0 : 1}, sizes) : sizes);
  }

  Term DynamicUpdate() {
    const Term update = Batched(1);
    if (node.rank() == 0 || !b.ok()) return update;
    if (AreShared(2)) {
      const Terms starts = Joined({x[2].Filled(0)}, Part(x, 2, x.size() - 2));
      return {b, b.DynamicUpdateSlice(Batched(0), update, ToValues(starts))};
    }
    const TensorType scalar = {update.dtype()};
    return ScatterSlices(Batched(0), Starts(2, Part(ShapeOf(update), 1, node.rank())), update,
                         OneWindowEach(true),
                         Region(b, {scalar, scalar}, [](const Terms& p) { return Terms{p[1]}; }));
  }

  // The indices gain the batch, and the operand too if `has_batch`.
  void ShiftIndexing(bool has_batch) {
    Shift(kIndexVectorDim);
    for (const Attr key : {kWindowDims, kIndicesBatchingDims})
      attrs_.Set({key, Shifted(Ints(key))});
    if (!has_batch) return;
    for (const Attr key : {kCollapsedDims, kIndexMap}) attrs_.Set({key, Shifted(Ints(key))});
    for (const Attr key : {kOperandBatchingDims, kIndicesBatchingDims}) {
      attrs_.Set({key, AfterBatch(Ints(key))});
    }
  }

  Term Gather() {
    ShiftIndexing(is_batched[0]);
    const Quantities sizes = List(kSizes, 2);
    return GatherSlices(x[0], Batched(1), attrs_,
                        is_batched[0] ? Joined({size.Is(0) ? 0 : 1}, sizes) : sizes);
  }

  std::optional<Terms> Scatter() {
    ShiftIndexing(true);
    return OnFirst(x.size());
  }

  std::optional<Terms> Pool() {
    const size_t count = node.result_count();
    if (!AreShared(count)) return std::nullopt;
    const Windows windows = Joined({Window()}, WindowsOf({b, node, x}));
    for (size_t i = 0; i < count; ++i) x[i] = Batched(i);
    return ReduceWindows(Part(x, 0, 2 * count), windows, node.regions[0]);
  }

  Term Dot() {
    const bool has_both = is_batched[0] && is_batched[1];
    constexpr Attr kKeys[2][2] = {{kLhsBatching, kLhsContracting}, {kRhsBatching, kRhsContracting}};
    for (int side = 0; side < 2; ++side) {
      if (!is_batched[side]) continue;
      const auto [batching, contracting] = kKeys[side];
      attrs_.Set({batching, has_both ? AfterBatch(Ints(batching)) : Shifted(Ints(batching))});
      attrs_.Set({contracting, Shifted(Ints(contracting))});
    }
    const Term product = AddOp(b, node.op, x, attrs_, {}, 1)[0];
    if (has_both) return product;
    const int64_t before_right = x[0].rank() - std::ssize(Ints(kLhsContracting));
    return MoveAxis(product, is_batched[0] ? std::ssize(Ints(kLhsBatching)) : before_right, 0);
  }

  // The batch joins the convolution's own, or its groups of features.
  std::optional<Terms> Convolution() {
    const bool has_groups = attrs_.Int(kFeatureGroups) > 1;
    if (attrs_.Int(kBatchGroups) > 1 || size.Is(0)) return std::nullopt;
    int64_t axis = Ints(kOutputLayout)[is_batched[1] ? 1 : 0];
    if (!is_batched[1]) {
      x[0] = MergeAxis(x[0], 0, Ints(kInputLayout)[0]);
    } else if (is_batched[0] || has_groups) {
      if (!size.is_known()) return std::nullopt;
      x[0] = MergeAxis(Batched(0), 0, Ints(kInputLayout)[1]);
      attrs_.Set({kFeatureGroups, attrs_.Int(kFeatureGroups) * size.known()});
    }
    if (is_batched[1]) x[1] = MergeAxis(x[1], 0, Ints(kKernelLayout)[0]);
    if (attrs_.Has(kShape)) attrs_.Set({kShape, Dims()});
    const Term merged = AddOp(b, node.op, x, attrs_, {}, 1)[0];
    if (node.dims()[axis] == kUnknownDim || !b.ok()) {
      return Terms{MoveAxis(SplitAxis(merged, axis, size), axis, 0)};
    }
    Quantities shape = ShapeOf(merged);
    shape[axis] = node.dims()[axis];
    shape.insert(shape.begin() + axis, size);
    return Terms{MoveAxis(Arrange(merged, shape), axis, 0)};
  }

  Attributes attrs_;
};

// One exchange for all the members. The parts for the ranks stay outermost.
Terms ExchangeBatch(const BatchSite& s) {
  const Exchange exchange = ExchangeOf(s.node);
  Term x = s.Batched(0);
  if (exchange.kind == ExchangeKind::kAllToAll) x = MoveAxis(x, 0, 1);
  x = x.With(AddCollective(s.b, exchange, x));
  if (exchange.kind != ExchangeKind::kPermute && s.b.ok()) x = MoveAxis(x, 1, 0);
  return {x, s.Batched(1)};
}

}  // namespace

bool BatchSite::HasBatchedSizes() const {
  if (!node.info().Has(kDynamicShape)) return false;
  const size_t count = node.op == Op::kCompress ? 1 : SizeOperands(node, node.operands).size();
  return absl::c_linear_search(Part(is_batched, x.size() - count, count), true);
}

Term RepeatForBatch(Term x, Quantity size) {
  return Expand(x, Joined({size}, ShapeOf(x)), Sequence(1, x.rank()));
}

Term BatchSite::Batched(size_t i) const {
  return is_batched[i] ? x[i] : RepeatForBatch(x[i], size);
}

std::optional<Terms> ApplyToBatch(const BatchSite& s) {
  if (IsCollective(s.node) && s.size.is_known()) return ExchangeBatch(s);
  return s.HasBatchedSizes() ? std::nullopt : BatchRule(s).Apply();
}

}  // namespace jitc::transform
