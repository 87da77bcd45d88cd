#include "test/random/scope.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "passes/decompose/scalar_regions.h"
#include "reference/array.h"
#include "test/support/literals.h"

namespace jitc::random {
namespace {

bool Rounds(const Node& node, const Style& style) {
  switch (node.op) {
    case Op::kMultiply:
    case Op::kSquare:
      return !style.whole || IsComplex(node.type().dtype);
    case Op::kMulAdd:
      return !style.whole;
    case Op::kReduce:
    case Op::kReduceWindow:
    case Op::kScan:
    case Op::kScatter:
    case Op::kSelectAndScatter:
      return !style.whole && decompose::SoleOp(*node.regions.back()) == Op::kAdd;
    case Op::kDotGeneral:  // At least the sign of a zero is open.
    case Op::kConvolution:
    case Op::kCholesky:
    case Op::kEigh:
    case Op::kFft:
    case Op::kHouseholderProduct:
    case Op::kLu:
    case Op::kQr:
    case Op::kSvd:
    case Op::kTriangularSolve:
      return true;
    default:
      constexpr int kCheapestFunction = 10;
      return node.info().Has(kElementwise) && !node.operands.empty() &&
             (node.info().cost >= kCheapestFunction || IsComplex(node.operand(0).dtype()));
  }
}

}  // namespace

Scope::Scope(const Scope& outer, ValueSpan arguments)
    : dice(outer.dice), style(outer.style), result(outer.result), depth(outer.depth + 1) {
  for (const Value argument : arguments) Keep(Parameter(argument.type()));
}

Value Scope::Pick() { return dice.OneIn(3) ? dice.From(pool_) : pool_.back(); }

DType Scope::AnyDType(DTypeSet allowed) {
  while (true) {
    const DType dtype = dice.OneIn(3) ? dice.OneOf({DType::kF32, DType::kF32, DType::kI32})
                                      : static_cast<DType>(dice.Below(kWideTypeCount));
    if (style.narrow_types && SizeOf(dtype) > 2 && !dice.OneIn(8)) continue;
    if (Contains(allowed, dtype)) return dtype;
  }
}

int64_t Scope::AnySize(int64_t most) {
  if (style.empty_arrays && dice.OneIn(5)) return 0;
  if (most <= 1) return 1;
  const int64_t power = int64_t{1} << dice.Below(std::bit_width<uint64_t>(most));
  const int64_t size = dice.OneIn(2) ? power + dice.Below(power) : power + dice.Between(-1, 1);
  return WithOneLaneOver(std::clamp<int64_t>(size, 1, most));
}

int64_t Scope::WithOneLaneOver(int64_t size) {
  return size <= style.lanes || dice.OneIn(5) ? size : size - (size - 1) % style.lanes;
}

Dims Scope::AnyShape(int rank, int64_t most_elements) {
  Dims dims;
  for (int64_t left = most_elements; dims.size() < rank;) {
    int64_t size = AnySize(left);
    // The last size to be chosen takes up most of the room that is left.
    if (dims.size() + 1 == rank && size > 0 && left > 1) {
      size = dice.OneIn(3) ? std::bit_floor<uint64_t>(left) : dice.Between((left + 2) / 3, left);
      size = WithOneLaneOver(size);
    }
    dims.insert(dims.begin() + dice.Below(dims.size() + 1), size);
    left /= std::max<int64_t>(size, 1);
  }
  return dims;
}

Value Scope::Leaf(const Literal& value) {
  if (depth > 0 || dice.OneIn(6)) return Constant(value);
  result.inputs.push_back(value);
  return Parameter(value.type());
}

Value Scope::Leaf(const TensorType& type) {
  RandomOptions options = {.whole = style.whole};
  if (style.whole && (!IsInteger(type.dtype) || dice.OneIn(2))) {
    options.high = dice.OneOf({1, 3, 3, 9, 100});
    options.low = IsUnsigned(type.dtype) ? 0 : -*options.high;
  }
  options.special_values = style.special_values && dice.OneIn(2);
  return Leaf(RandomLiteral(type, dice.Bits(), options));
}

Value Scope::Operand(const TensorType& type) {
  for (const Value other : pool_) {
    if (other.dims() == type.dims && dice.OneIn(3)) return Fit(other, type);
  }
  switch (dice.Below(10)) {
    case 0:
      return Splat(type, dice.OneOf({0.0, -0.0, 1.0, -1.0, 2.0, 3.0, 4.0, -2.0, 0.5, 7.0}));
    case 1:
      if (type.rank() == 0 || type.dtype == DType::kBool) return Leaf(type);
      return IsInteger(type.dtype) && dice.OneIn(2) ? Pattern(type)
                                                    : Iota(type, dice.Below(type.rank()));
    case 2:
    case 3: {
      TensorType part = type;
      for (int64_t& size : part.dims) size = dice.OneIn(2) ? 1 : size;
      return Fit(Leaf(part), type);
    }
    case 4:
    case 5:
      return Fit(dice.From(pool_), type);
    default:
      return Leaf(type);
  }
}

Value Scope::Fit(Value x, const TensorType& type) {
  if (x.dtype() != type.dtype)
    x = Convert(IsFloat(type.dtype) && IsFloat(x.dtype()) ? x : Sharp(x), type.dtype);
  if (x.dims() == type.dims) return x;
  const auto repeats = [](int64_t from, int64_t to) { return from == to || from == 1; };
  if (x.rank() == 0 || std::ranges::equal(x.dims(), type.dims, repeats)) {
    return BroadcastInDim(x, type.dims, OtherDims(x.rank(), {}));
  }
  const int64_t count = x.type().element_count();
  const int64_t wanted = type.element_count();
  if (count == wanted) return Reshape(x, type.dims);
  if (count == 0) return Leaf(type);
  const int64_t copies = (wanted + count - 1) / count;
  const Value repeated = BroadcastInDim(Reshape(x, {count}), {copies, count}, {1});
  return Reshape(Slice(Reshape(repeated, {copies * count}), {0}, {wanted}), type.dims);
}

Value Scope::Pattern(const TensorType& type) {
  const auto iota = [&] { return Iota(type, dice.Below(type.rank())); };
  Value x = iota();
  for (int64_t left = dice.Between(1, 4); left > 0; --left) {
    const Op op = dice.OneOf({Op::kAdd, Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide,
                              Op::kRemainder, Op::kMaximum, Op::kMinimum, Op::kAnd, Op::kShiftLeft,
                              Op::kShiftRightArithmetic, Op::kShiftRightLogical});
    const int64_t number = dice.OneIn(8)
                               ? dice.OneOf<int64_t>({127, 255, INT32_MAX, INT64_MAX, INT64_MIN})
                               : dice.Between(-3, 8);
    const Value y = dice.OneIn(4) ? iota() : SplatInt(type, number);
    x = dice.OneIn(5) ? Apply(op, {y, x}) : Apply(op, {x, y});
  }
  return x;
}

Value Scope::Indices(const TensorType& type, int64_t last) {
  if (type.rank() > 0 && dice.OneIn(6)) return Pattern(type);
  if (dice.OneIn(8)) {  // As JAX counts negative indices from the end.
    const Value x = Indices(type, last);
    return Select(Compare(Direction::kLt, x, SplatInt(type, 0)),
                  Apply(Op::kAdd, {x, SplatInt(type, last + 1)}), x);
  }
  if (dice.OneIn(depth > 0 ? 2 : 6)) {
    // In a loop, the first value is its counter.
    const Value x = Fit(Sharp(dice.OneIn(2) ? pool_[0] : Pick()), type);
    const auto op = dice.OneOf({Op::kRemainder, Op::kRemainder, Op::kAdd, Op::kMultiply});
    return Apply(op, {x, SplatInt(type, op == Op::kRemainder ? last + 2 : dice.Between(-1, 2))});
  }
  const double most = dice.OneIn(8) ? 2 : last + 1;
  const bool extremes = dice.OneIn(6);
  return Leaf(
      RandomLiteral(type, dice.Bits(), {.low = -1, .high = most, .special_values = extremes}));
}

bool Scope::MayBeInexact(Value x) {
  const auto is_inexact = [&](Value value) -> bool { return inexact_[value.id()]; };
  for (; nodes_seen_ <= x.node->id; ++nodes_seen_) {
    const Node& node = graph().nodes()[nodes_seen_];
    const bool is_in_doubt = Rounds(node, style) || std::ranges::any_of(node.operands, is_inexact);
    for (const TensorType& type : node.types) {
      inexact_.push_back(is_in_doubt && IsFloat(RealType(type.dtype)));
    }
  }
  return is_inexact(x);
}

Value Scope::Sharp(Value x) {
  if (!ok() || !IsFloat(RealType(x.dtype())) || !MayBeInexact(x)) return x;
  const Value part = IsComplex(x.dtype()) ? Apply(dice.OneOf({Op::kReal, Op::kImag}), {x}) : x;
  // The shift keeps results that should be whole away from the steps of the conversion.
  const Value shifted = Apply(Op::kAdd, {part, FullLike(*this, part, 0.37)});
  return Convert(Convert(shifted, DType::kI16), x.dtype());
}

Values Permuted(ValueSpan values, DimSpan order) {
  Values permuted;
  for (const int64_t i : order) permuted.push_back(values[i]);
  return permuted;
}

Values Restored(ValueSpan values, DimSpan order) {
  Values restored(order.size());
  for (size_t i = 0; i < order.size(); ++i) restored[order[i]] = values[i];
  return restored;
}

}  // namespace jitc::random
