#include "graph/term.h"

#include <algorithm>
#include <cmath>

namespace jitc::terms {
namespace {

GraphPtr RegionOrFail(Builder& outer, absl::StatusOr<GraphPtr> region) {
  if (region.ok()) return *std::move(region);
  outer.Fail(region.status());
  return nullptr;
}

}  // namespace

Term Term::Filled(double number) const {
  if (type().is_static()) return With(builder_->Splat(type(), number));
  return With(builder_->BroadcastLike(builder_->Splat({dtype()}, number), value_));
}

Terms ToTerms(Builder& b, ValueSpan values) {
  Terms terms;
  for (const Value value : values) terms.emplace_back(b, value);
  return terms;
}

Values ToValues(const Terms& terms) { return {terms.begin(), terms.end()}; }

Term Apply(Op op, std::initializer_list<Term> operands) {
  const Term like = *std::ranges::find(operands, false, &Term::is_number);
  Values values;
  for (const Term operand : operands) values.push_back(operand.Like(like));
  return like.With(like.builder().Apply(op, values));
}

Term Compare(Direction direction, Term x, Term y) {
  x = x.Like(y);
  return x.With(x.builder().Compare(direction, x, y.Like(x)));
}

Term Select(Term predicate, Term on_true, Term on_false) {
  on_true = on_true.Like(on_false);
  return predicate.With(predicate.builder().Select(predicate, on_true, on_false.Like(on_true)));
}

Term CopySign(Term magnitude, Term sign) {
  const Term sign_bit = Bits(sign) & std::ldexp(1.0, 8 * SizeOf(sign.dtype()) - 1);
  return Bitcast(Bits(Abs(magnitude.Like(sign))) | sign_bit, sign.dtype());
}

Term Convert(Term x, DType dtype) {
  return x.dtype() == dtype ? x : x.With(x.builder().Convert(x, dtype));
}

Term Bitcast(Term x, DType dtype) {
  return x.dtype() == dtype ? x : x.With(x.builder().Bitcast(x, dtype));
}

Term Bits(Term x) { return Bitcast(x, IntegerType(SizeOf(x.dtype()), /*is_signed=*/false)); }

Term WidenHalf(Term x) { return IsHalf(x.dtype()) ? Convert(x, DType::kF32) : x; }

Term Reshape(Term x, DimSpan shape) {
  return DimSpan(x.dims()) == shape ? x : x.With(x.builder().Reshape(x, shape));
}

Term Transpose(Term x, DimSpan permutation) {
  return x.With(x.builder().Transpose(x, permutation));
}

Term Reverse(Term x, DimSpan axes) { return x.With(x.builder().Reverse(x, axes)); }

Term Broadcast(Term x, DimSpan shape, DimSpan axes) {
  return x.With(x.builder().BroadcastInDim(x, shape, axes));
}

Term Slice(Term x, int axis, int64_t start, int64_t limit) {
  if (!x.builder().ok() || limit - start == x.dims()[axis]) return x;
  Dims starts(x.rank(), 0);
  Dims limits = x.dims();
  starts[axis] = start;
  limits[axis] = limit;
  return x.With(x.builder().Slice(x, starts, limits));
}

Term Take(Term x, int axis, int64_t index) {
  if (!x.builder().ok()) return x;
  Dims shape = x.dims();
  shape.erase(shape.begin() + axis);
  return Reshape(Slice(x, axis, index, index + 1), shape);
}

Term Concatenate(const Terms& parts, int axis) {
  return parts[0].With(parts[0].builder().Concatenate(ToValues(parts), axis));
}

Term Stack(const Terms& parts, int axis) {
  if (!parts[0].builder().ok()) return parts[0];
  Dims shape = parts[0].dims();
  shape.insert(shape.begin() + axis, 1);
  Terms slices;
  for (const Term part : parts) slices.push_back(Reshape(part, shape));
  return Concatenate(slices, axis);
}

Term PadTo(Term x, DimSpan shape) {
  if (DimSpan(x.dims()) == shape) return x;
  Dims high;
  for (int i = 0; i < x.rank(); ++i) high.push_back(shape[i] - x.dims()[i]);
  Builder& b = x.builder();
  return {b, b.Pad(x, b.Splat({x.dtype()}, 0), Dims(x.rank(), 0), high)};
}

Term Reduce(Op op, Term x, DimSpan axes) {
  Builder& b = x.builder();
  return {b, b.Reduce({x}, {b.Splat({x.dtype()}, 0)}, axes, Combiner(b, op, x.dtype()))[0]};
}

Term LinearIndex(Builder& b, const TensorType& type) {
  return Reshape({b, b.Iota({type.dtype, {type.element_count()}}, 0)}, type.dims);
}

GraphPtr Region(Builder& outer, const std::vector<TensorType>& types,
                absl::FunctionRef<Terms(const Terms&)> body) {
  if (!outer.ok()) return nullptr;
  Builder b;
  b.set_location(outer.location());
  Terms parameters;
  for (const TensorType& type : types) parameters.emplace_back(b, b.Parameter(type));
  return RegionOrFail(outer, b.Finish(ToValues(body(parameters))));
}

GraphPtr Combiner(Builder& outer, Op op, DType dtype) {
  return RegionOrFail(outer, BinaryCombiner(op, dtype));
}

Term CountedLoop(int64_t count, Term carried, const Terms& invariants,
                 absl::FunctionRef<Term(Term, Term, const Terms&)> step) {
  Builder& b = carried.builder();
  const Term zero(b, b.Splat({DType::kI32}, 0));
  if (count == 1) return step(zero, carried, invariants);

  Values state = {zero, carried};
  state.insert(state.end(), invariants.begin(), invariants.end());
  std::vector<TensorType> types;
  for (const Value value : state) types.push_back(value.type());
  GraphPtr condition = Region(b, types, [&](const Terms& s) { return Terms{s[0] < count}; });
  GraphPtr body = Region(b, types, [&](Terms s) {
    s[1] = step(s[0], s[1], Terms(s.begin() + 2, s.end()));
    s[0] = s[0] + 1;
    return s;
  });
  if (!b.ok()) return {b, {}};
  return {b, b.While(std::move(condition), std::move(body), state)[1]};
}

}  // namespace jitc::terms
