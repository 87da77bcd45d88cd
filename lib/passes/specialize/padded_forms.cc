// PaddedForm: the choice by op, and the ops whose varying dimensions only count independent items.
#include "passes/specialize/padded_forms.h"

#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"

namespace jitc {

Values PaddedForm::Add() {
  // Nothing has been simplified yet, and an initial value or a padding is best seen as a constant.
  for (Value& x : x_) {
    if (x.rank() > 0 || x.DefinedBy(Op::kConstant) != nullptr) continue;
    if (std::optional<Literal> literal = p_.literals().Evaluate(x))
      x = b_.Constant(*std::move(literal));
  }
  const Attributes& attrs = node_.attrs;
  switch (node_.op) {
    case Op::kBroadcastInDim: {
      Shape shape = SizesIn(Attr::kShape);
      for (int axis = 0; axis < x_[0].rank(); ++axis) {
        Size& size = shape[Ints(Attr::kDimensions)[axis]];
        if (size == kUnknownDim) size = p_.SizeOf(x_[0], axis);
      }
      return {Broadcast(std::move(shape))};
    }
    case Op::kDynamicBroadcastInDim:
      return {Broadcast(DeclaredBy(x_[1]))};
    case Op::kDynamicIota: {
      const Shape shape = DeclaredBy(x_[0]);
      x_.clear();
      return Emit(Op::kIota, {{Attr::kShape, CapacityOf(shape)}}, shape);
    }
    case Op::kConcatenate:
      return {Concatenate()};
    case Op::kPad:
      return {Pad(x_[0], x_[1], SizesIn(Attr::kPaddingLow), SizesIn(Attr::kPaddingHigh),
                  Ints(Attr::kPaddingInterior))};
    case Op::kDynamicPad: {
      const Shape low = sizes_.Of(x_[2]);
      const Shape high = sizes_.Of(x_[3]);
      return {Pad(x_[0], x_[1], low, high, FixedIn(x_[4]))};
    }
    case Op::kReshape:
      return {Reshape(x_[0], ShapeOfReshape())};
    case Op::kDynamicReshape:
      return {Reshape(x_[0], DeclaredBy(x_[1]))};
    case Op::kReverse:
      return {Reverse(x_[0], Ints(Attr::kDimensions))};
    case Op::kSlice:
      return {Slice(x_[0], SizesIn(Attr::kStarts), SizesIn(Attr::kLimits), Ints(Attr::kStrides))};
    case Op::kRealDynamicSlice:
      return {SliceByOperands()};
    case Op::kTranspose: {
      Shape shape;
      for (const int64_t axis : Ints(Attr::kDimensions)) shape.push_back(p_.SizeOf(x_[0], axis));
      return Emit(shape);
    }
    case Op::kCompress:
      return {Compress()};
    case Op::kDynamicSlice:
      return {DynamicSlice()};
    case Op::kDynamicUpdateSlice:
      return {DynamicUpdateSlice()};
    case Op::kGather:
      return {Gather(SizesIn(Attr::kSizes))};
    case Op::kDynamicGather:
      return {Gather(sizes_.Of(x_[2]))};
    case Op::kScatter:
      return Scatter();
    case Op::kReduce:
      return Reduce();
    case Op::kScan:
      return Scan(attrs.Int(Attr::kDimension), attrs.Flag(Attr::kReverse));
    case Op::kSort:
      return Sort();
    case Op::kTopK:
      return TopK(attrs.Int(Attr::kK));
    case Op::kDynamicTopK:
      return TopK(FixedIn(x_[1])[0]);
    case Op::kDotGeneral:
      return Dot();
    case Op::kReduceWindow:
    case Op::kDynamicReduceWindow:
      return ReduceWindow();
    case Op::kConvolution:
    case Op::kDynamicConv:
      return Convolution();
    case Op::kSelectAndScatter:
      return SelectAndScatter();
    case Op::kCholesky:
    case Op::kEigh:
    case Op::kLu:
    case Op::kQr:
    case Op::kSvd:
      return Batched(2);
    case Op::kHouseholderProduct:
      for (int axis = 0; axis < x_[0].rank() - 2; ++axis) p_.Unify(x_[0], axis, x_[1], axis);
      p_.RequireFixed(p_.ShapeOf(x_[1]).back());
      return Batched(2);
    case Op::kFft:
      return Batched(static_cast<int>(Ints(Attr::kSizes).size()));
    case Op::kTriangularSolve:
      return TriangularSolve();
    case Op::kDynamicRngBitGenerator:
      return RandomBits();
    case Op::kGetDimensionSize:
      return {DimensionSize()};
    case Op::kShapeAssertion:
      sizes_.Assert(x_[0], attrs.message());
      return {};
    case Op::kOptimizationBarrier: {
      Values results = b_.Clone(node_, x_);
      for (size_t i = 0; i < x_.size(); ++i) results[i] = p_.Label(results[i], p_.ShapeOf(x_[i]));
      return results;
    }
    default:
      if (node_.info().Has(kElementwise) || node_.op == Op::kMap) return Elementwise();
      for (const Value operand : x_) {
        for (const Size& size : p_.ShapeOf(operand)) p_.RequireFixed(size);
      }
      return {};
  }
}

Dims PaddedForm::FixedIn(Value operand) {
  Dims numbers;
  for (const Size& size : sizes_.Of(operand)) numbers.push_back(p_.RequireFixed(size));
  return numbers;
}

// The shape of the node's last result, which `operand` lists.
Shape PaddedForm::DeclaredBy(Value operand) {
  const Dims& declared = node_.types.back().dims;
  Shape shape = sizes_.Of(operand);
  if (shape.size() != declared.size()) p_.RequireEqual(0, 1, "the shape has the wrong length");
  shape.resize(declared.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (declared[axis] == kUnknownDim) {
      shape[axis] = p_.RequireDimension(shape[axis]);
      continue;
    }
    if (!shape[axis].depends_on_data()) {
      p_.RequireEqual(declared[axis], shape[axis], "the shape must be the declared one");
    }
    shape[axis] = declared[axis];
  }
  return shape;
}

Values PaddedForm::Emit(Op op, Attributes attrs, const Shape& shape) {
  for (const Attribute& entry : node_.attrs.entries()) {
    if (!attrs.Has(entry.key) && absl::c_linear_search(Info(op).attributes, entry.key)) {
      attrs.Set(entry);
    }
  }
  Values results = b_.Add(op, x_, std::move(attrs), regions_);
  for (Value& result : results) result = p_.Label(result, shape);
  return results;
}

Values PaddedForm::Elementwise() {
  Shape shape = p_.Unify(absl::MakeSpan(x_));
  // A bitcast to another width adds a last dimension, or takes it away.
  if (node_.rank() > shape.size()) shape.push_back(node_.dims().back());
  if (node_.rank() < shape.size()) {
    p_.RequireFixed(shape.back());
    shape.pop_back();
  }
  return Emit(shape);
}

Values PaddedForm::Batched(int fixed_axes) {
  Shape shape = p_.ShapeOf(x_[0]);
  for (const Size& size : absl::MakeSpan(shape).last(fixed_axes)) p_.RequireFixed(size);
  if (node_.op != Op::kFft) MarkBatch();
  Values results = b_.Clone(node_, x_);
  if (!b_.ok()) return {};
  const size_t batch_rank = shape.size() - fixed_axes;
  for (Value& result : results) {
    shape.resize(batch_rank);
    shape.insert(shape.end(), result.dims().begin() + batch_rank, result.dims().end());
    result = p_.Label(result, shape);
  }
  return results;
}

Values PaddedForm::TriangularSolve() {
  const int rank = node_.rank();
  for (int axis = 0; axis < rank - 2; ++axis) p_.Unify(x_[0], axis, x_[1], axis);
  for (int axis = rank - 2; axis < rank; ++axis) p_.RequireFixed(p_.SizeOf(x_[0], axis));
  p_.Unify(x_[0], rank - 1, x_[1], rank - (node_.attrs.Flag(Attr::kLeftSide) ? 2 : 1));
  MarkBatch();
  return Emit(p_.ShapeOf(x_[1]));
}

// A routine can skip the matrices that are not there along the first axis: see
// passes/routine_calls.h. Otherwise it reads to the capacity, where a caller's array has ended.
void PaddedForm::MarkBatch() {
  if (!b_.ok()) return;
  const Shape shape = p_.ShapeOf(x_[0]);
  if (shape.size() > 2 && !shape[0].is_constant()) {
    x_[0] = p_.Label(Prefix(b_, x_[0], 0, shape[0]), shape);
    return;
  }
  for (Value& x : x_) {
    const int64_t outermost =
        absl::c_find_if(x.dims(), [](int64_t size) { return size != 1; }) - x.dims().begin();
    for (int64_t axis = 0; axis <= outermost && axis < x.rank(); ++axis) {
      x = p_.Masked(x, axis, Zero(x));
    }
  }
}

// A stream is the same however much of it is drawn, unless Threefry pairs its words along an axis
// that depends on the shape. Only the new state has to be worked out here.
Values PaddedForm::RandomBits() {
  const Shape shape = DeclaredBy(x_[1]);
  const bool is_wide = SizeOf(node_.types[1].dtype) == 8;
  const bool is_philox =
      node_.attrs.Enum<RngAlgorithm>(Attr::kAlgorithm) != RngAlgorithm::kThreeFry;
  for (const Size& size : shape) {
    if (!is_philox && !is_wide && shape.size() > 1) p_.RequireFixed(size);
  }
  const int64_t words = p_.RequireFixed(p_.SizeOf(x_[0], 0));
  const Size count = p_.Product(shape);
  Attributes attrs = node_.attrs;
  attrs.Set({Attr::kShape, IsFixed(shape) ? CapacityOf(shape) : Dims{count.max()}});
  Values drawn = b_.Add(Op::kRngBitGenerator, {x_[0]}, std::move(attrs));
  if (IsFixed(shape)) return drawn;

  const int64_t per_block = (is_philox ? 2 : 1) * (is_wide ? 1 : 2);
  const Value blocks = p_.ValueOf(p_.Quotient(count + (per_block - 1), per_block), DType::kU64);
  Values state;
  for (int64_t i = 0; i < words; ++i) state.push_back(b_.Slice(x_[0], {i}, {i + 1}));
  if (!b_.ok()) return {};
  const Value before =
      std::exchange(state[1], b_.Apply(Op::kAdd, {state[1], b_.Reshape(blocks, {1})}));
  if (is_philox && words == 3) {
    const Value carry = b_.Convert(b_.Compare(Direction::kLt, state[1], before), DType::kU64);
    state[2] = b_.Apply(Op::kAdd, {state[2], carry});
  }
  return {b_.Concatenate(state, 0), Reshape(p_.Label(drawn[1], {count}), shape)};
}

Value PaddedForm::DimensionSize() {
  const Size size = p_.SizeOf(x_[0], node_.attrs.Int(Attr::kDimension));
  p_.RequireAtMost(size, INT32_MAX, "the size must fit in an i32");
  return p_.ValueOf(size, DType::kI32);
}

}  // namespace jitc
