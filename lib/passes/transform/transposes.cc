// The transposes of the linear ops.
#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "graph/exchanges.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

Term Conj(Term x) { return IsComplex(x.dtype()) ? Apply(Op::kConj, x) : x; }

Dims Inverse(DimSpan permutation) {
  Dims inverse(permutation.size());
  for (size_t i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  return inverse;
}

Term TransposeBroadcast(const Site& s, Term ct) {
  const Dims& positions = s.Ints(Attr::kDimensions);
  const Quantities own = ShapeOf(s.x[0]);
  const Quantities full = ShapeOf(s.y[0]);
  Quantities split;
  Dims summed;
  Dims kept(own.size());
  for (int64_t axis = 0; axis < std::ssize(full); ++axis) {
    const size_t source = absl::c_find(positions, axis) - positions.begin();
    if (source == own.size() || own[source].Is(1)) {
      summed.push_back(split.size());
      split.push_back(full[axis]);
      continue;
    }
    // An unknown size may turn out to be 1, and then repeats.
    if (!own[source].is_known() && (s.node.op != Op::kBroadcastInDim || full[axis].is_known())) {
      const Term length = full[axis].Scalar(s.b);
      summed.push_back(split.size());
      split.push_back(Quantity::In(Select(own[source].Scalar(s.b) == length, 1, length)));
    }
    kept[source] = split.size() - summed.size();
    split.push_back(own[source]);
  }
  Dims permutation;
  for (size_t i = 0; i < own.size(); ++i) {
    if (!own[i].Is(1)) permutation.push_back(kept[i]);
  }
  ct = Sum(split.size() == full.size() ? ct : Arrange(ct, split), summed);
  if (!absl::c_is_sorted(permutation)) ct = Transpose(ct, permutation);
  return ShapedLike(ct, s.x[0]);
}

Term TransposeConcatenate(const Site& s, int i, Term ct) {
  const int64_t axis = s.Int(Attr::kDimension);
  Quantity start = 0;
  for (int before = 0; before < i; ++before) start = start + LengthOf(s.x[before], axis);
  return CutAlong(ct, axis, start, LengthOf(s.x[i], axis));
}

Term TransposePad(const Site& s, int i, Term ct) {
  if (i == 1) {
    Terms operands = s.x;
    operands[0] = Zeros(s.b, DType::kBool, ShapeOf(s.x[0]));
    operands[1] = Number(s.b, DType::kBool, 1);
    return Sum(Select(s.On(operands)[0], ct, 0), Sequence(0, s.node.rank()));
  }
  Quantities low = s.List(Attr::kPaddingLow, 2);
  Quantities high = s.List(Attr::kPaddingHigh, 3);
  Quantities strides = s.List(Attr::kPaddingInterior, 4);
  Quantities starts = low;
  Quantities limits = ShapeOf(s.x[0]);
  bool has_removed = false;
  for (size_t axis = 0; axis < low.size(); ++axis) {
    strides[axis] = strides[axis] + 1;
    starts[axis] = Larger(low[axis], 0);
    limits[axis] = starts[axis] + Spread(limits[axis], strides[axis]);
    low[axis] = Larger(0 - low[axis], 0);
    high[axis] = Larger(0 - high[axis], 0);
    has_removed |= !low[axis].Is(0) || !high[axis].Is(0);
  }
  if (has_removed) ct = PadBy(ct, 0, low, high, Quantities(low.size()));
  return Cut(ct, starts, limits, strides);
}

Term AddToSlice(Term sum, const Terms& starts, Term ct, bool is_zero) {
  Builder& b = ct.builder();
  if (!is_zero) {
    const Quantities sizes = ShapeOf(ct);
    Quantities first, limits;
    for (size_t i = 0; i < sizes.size() && !AreKnown(sizes); ++i) {
      first.push_back(Quantity::In(starts[i]));
      limits.push_back(first[i] + sizes[i]);
    }
    ct = ct + (AreKnown(sizes) ? ct.With(b.DynamicSlice(sum, ToValues(starts), ct.dims()))
                               : Cut(sum, first, limits, Quantities(sizes.size(), 1)));
  }
  return {b, b.DynamicUpdateSlice(sum, ct, ToValues(starts))};
}

Term AddTransposedSlice(const Site& s, Term ct, Value sum) {
  const Quantities starts = s.List(Attr::kStarts, 1);
  Quantities interior = s.List(Attr::kStrides, 3);
  const bool is_dense = absl::c_all_of(interior, [](Quantity step) { return step.Is(1); });
  if (!AreKnown(starts) && is_dense) {
    Terms first;
    for (const Quantity& start : starts) first.push_back(start.Scalar(s.b));
    return AddToSlice(OrZeros(sum, s.x[0]), first, ct, !sum);
  }
  Quantities high = ShapeOf(s.x[0]);
  for (size_t axis = 0; axis < starts.size(); ++axis) {
    high[axis] = high[axis] - starts[axis] - Spread(LengthOf(s.y[0], axis), interior[axis]);
    interior[axis] = interior[axis] - 1;
  }
  ct = PadBy(ct, 0, starts, high, interior);
  return sum ? ct.With(sum) + ct : ct;
}

Term TransposeUpdate(const Site& s, int i, Term ct) {
  const Terms starts = Part(s.x, 2, s.x.size() - 2);
  if (i == 0) return ct.With(s.b.DynamicUpdateSlice(ct, s.x[1].Filled(0), ToValues(starts)));
  const Quantities sizes = ShapeOf(s.x[1]);
  if (AreKnown(sizes)) return ct.With(s.b.DynamicSlice(ct, ToValues(starts), ToDims(sizes)));
  Quantities first, limits;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const Quantity last = LengthOf(ct, axis) - sizes[axis];
    const Quantity start = Quantity::In(starts[axis]);
    first.push_back(start.Is(0) ? start : Larger(Smaller(start, last), 0));
    limits.push_back(first[axis] + sizes[axis]);
  }
  return Cut(ct, first, limits, Quantities(sizes.size(), 1));
}

Term TransposeCompress(const Site& s, Term ct) {
  const int64_t axis = s.Int(Attr::kDimension);
  const Term kept = s.x[1];
  const Term rank = AddOp(s.b, Op::kScan, {Convert(kept, DType::kI64), Number(s.b, DType::kI64, 0)},
                          {{Attr::kDimension, 0}}, {Combiner(s.b, Op::kAdd, DType::kI64)}, 1)[0];
  const Term sources = Expand(Select(kept, rank, 0), ShapeOf(s.x[0]), {axis});
  return TakeAlong(PadAlong(ct, axis, 1, 0), sources, axis);
}

Term TransposeFft(const Site& s, Term ct) {
  const Dims& lengths = s.Ints(Attr::kSizes);
  const auto transform = [&](FftType type, Term x) {
    return x.With(s.b.Apply(Op::kFft, {x}, {{Attr::kFftType, type}, {Attr::kSizes, lengths}}));
  };
  const auto type = s.node.attrs.Enum<FftType>(Attr::kFftType);
  const int last = s.node.rank() - 1;
  const int64_t n = lengths.back();
  if (type == FftType::kRfft) {
    return Apply(Op::kReal, transform(FftType::kFft, PadAlong(ct, last, 0, n - (n / 2 + 1))));
  }
  if (type != FftType::kIrfft) return transform(type, ct);
  // Each frequency but the first and the highest stands for its mirror image too.
  const Term spectrum = Conj(transform(FftType::kRfft, ct * (1.0 / Product(lengths))));
  const Term frequency = Positions(s.b, ShapeOf(spectrum), last);
  return Select((frequency == 0) | (frequency * 2 == n), spectrum, spectrum + spectrum);
}

Term TransposeSum(const Site& s, int i, Term ct) {
  if (i == 1) return Sum(ct, Sequence(0, s.node.rank()));
  const Term zero = Number(s.b, ct.dtype(), 0);
  const Quantities shape = ShapeOf(s.x[0]);
  if (s.node.op == Op::kReduce) {
    return Expand(ct, shape, OtherDims(shape.size(), s.Ints(Attr::kDimensions)));
  }
  if (s.node.op == Op::kScan) {
    Attributes attrs = s.node.attrs;
    attrs.Set({Attr::kReverse, !attrs.Flag(Attr::kReverse)});
    return AddOp(s.b, Op::kScan, {ct, zero}, attrs, s.node.regions, 1)[0];
  }
  Windows windows = WindowsOf(s);
  for (size_t axis = 0; axis < windows.size(); ++axis) {
    windows[axis] = Adjoint(windows[axis], shape[axis], LengthOf(s.y[0], axis));
  }
  return ReduceWindows({ct, zero}, windows, s.node.regions[0])[0];
}

Term TransposeSolve(const Site& s, Term ct) {
  Attributes attrs = s.node.attrs;
  const auto kind = attrs.Enum<TransposeKind>(Attr::kTranspose);
  attrs.Set({Attr::kTranspose,
             kind == TransposeKind::kNone ? TransposeKind::kTranspose : TransposeKind::kNone});
  const Term a = kind == TransposeKind::kAdjoint ? Conj(s.x[0]) : s.x[0];
  return ct.With(s.b.Apply(Op::kTriangularSolve, {a, ct}, attrs));
}

// Each cotangent goes back to the rank that its element came from.
Term TransposeCollective(const Site& s, Term ct) {
  Exchange exchange = ExchangeOf(s.node);
  if (exchange.kind == ExchangeKind::kPermute) {
    for (std::vector<int32_t>& pair : exchange.groups) absl::c_reverse(pair);
  }
  const bool gathers = exchange.kind == ExchangeKind::kAllGather;
  if (gathers) exchange.kind = ExchangeKind::kAllToAll;
  ct = ct.With(AddCollective(s.b, std::move(exchange), ct));
  return gathers ? Sum(ct, {0}) : ct;
}

Term Transposed(const Site& s, int i, Term ct) {
  const DType dtype = s.x[i].dtype();
  switch (s.node.op) {
    case Op::kComplex:
      return i == 0 ? Apply(Op::kReal, ct) : -Apply(Op::kImag, ct);
    case Op::kBitcastConvert:
    case Op::kConvert:
    case Op::kReal:
      return Convert(ct, dtype);
    case Op::kImag:
      return IsComplex(dtype) ? Apply(Op::kComplex, 0, -ct) : ct.Filled(0);
    case Op::kSelect:
      return i == 1 ? Select(s.x[0], ct, 0) : Select(s.x[0], 0, ct);
    case Op::kBroadcastInDim:
    case Op::kDynamicBroadcastInDim:
      return TransposeBroadcast(s, ct);
    case Op::kCompress:
      return TransposeCompress(s, ct);
    case Op::kConcatenate:
      return TransposeConcatenate(s, i, ct);
    case Op::kCustomCall:
      return TransposeCollective(s, ct);
    case Op::kDynamicUpdateSlice:
      return TransposeUpdate(s, i, ct);
    case Op::kDynamicPad:
    case Op::kPad:
      return TransposePad(s, i, ct);
    case Op::kDynamicReshape:
    case Op::kReshape:
      return Arrange(ct, ShapeOf(s.x[0]));
    case Op::kTranspose:
      return Transpose(ct, Inverse(s.Ints(Attr::kDimensions)));
    case Op::kDynamicReduceWindow:
    case Op::kReduce:
    case Op::kReduceWindow:
    case Op::kScan:
      return TransposeSum(s, i, ct);
    case Op::kScatter:
      return TransposeScatter(s, i, ct);
    case Op::kSelectAndScatter:
      return i == 1 ? SelectedElements(s, s.node.regions[0], ct)
                    : Sum(ct, Sequence(0, s.node.rank()));
    case Op::kFft:
      return TransposeFft(s, ct);
    case Op::kTriangularSolve:
      return TransposeSolve(s, ct);
    case Op::kConj:
    case Op::kReducePrecision:
    case Op::kReverse:
      return s.On({ct})[0];
    default:
      return TransposeProduct(s, i, ct);
  }
}

}  // namespace

bool IsLinear(const Site& s) {
  const Node& node = s.node;
  switch (node.op) {
    case Op::kBitcastConvert:
      return node.operand(0).dtype() == node.type().dtype;
    case Op::kConvert:
      return IsInexact(node.operand(0).dtype());
    case Op::kCustomCall:
      return IsCollective(node);
    case Op::kComplex:
    case Op::kCompress:
    case Op::kConj:
    case Op::kDynamicBroadcastInDim:
    case Op::kDynamicGather:
    case Op::kDynamicPad:
    case Op::kDynamicReshape:
    case Op::kFft:
    case Op::kImag:
    case Op::kReal:
    case Op::kRealDynamicSlice:
    case Op::kReducePrecision:
    case Op::kSelect:
      return true;
    case Op::kDynamicReduceWindow:
    case Op::kReduce:
    case Op::kReduceWindow:
    case Op::kScan:
    case Op::kSelectAndScatter:
      return s.combiner() == Op::kAdd;
    case Op::kScatter:
      return s.combiner() == Op::kAdd || (Overwrites(node) && s.Int(Attr::kUniqueIndices) != 0);
    default:
      return node.info().Has(kDataMovement);
  }
}

bool IsProduct(const Node& node) {
  return (node.op == Op::kDotGeneral || node.op == Op::kConvolution ||
          node.op == Op::kDynamicConv) &&
         IsInexact(node.operand(0).dtype());
}

// Where a few elements are read, the sum is updated in place: a loop may do that at every step.
Term AddTransposed(const Site& s, int i, Term cotangent, Value sum) {
  switch (s.node.op) {
    case Op::kDynamicSlice:
      return AddToSlice(OrZeros(sum, s.x[0]), Part(s.x, 1, s.x.size() - 1), cotangent, !sum);
    case Op::kDynamicGather:
    case Op::kGather:
      return AddTransposedGather(s, cotangent, OrZeros(sum, s.x[0]));
    case Op::kRealDynamicSlice:
    case Op::kSlice:
      return AddTransposedSlice(s, cotangent, sum);
    default:
      const Term own = Transposed(s, i, cotangent);
      return sum ? own.With(sum) + own : own;
  }
}

}  // namespace jitc::transform
