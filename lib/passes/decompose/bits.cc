// Ops on the representation of numbers.
#include "passes/decompose/rules.h"

namespace jitc::decompose {

// Neighbouring floats of one sign have neighbouring bit patterns.
Term NextAfter(Term x, Term toward) {
  const Term bits = Bits(x);
  const Term stepped = Select((x < toward) == (x > 0), bits + 1, bits - 1);
  const Term least = CopySign(Bitcast(bits.Filled(1), x.dtype()), toward);
  const Term next = Select(x == 0, least, Bitcast(stepped, x.dtype()));
  return Select(IsNan(x) | IsNan(toward), kNaN, Select(x == toward, toward, next));
}

// The narrow elements are the digits of the wide ones, least significant first.
Term Reinterpret(Term x, const TensorType& type) {
  const int from = SizeOf(x.dtype());
  const int to = SizeOf(type.dtype);
  if (from == to) return Reshape(Bitcast(x, type.dtype), type.dims);

  const int narrow = std::min(from, to);
  const int wide = std::max(from, to);
  const TensorType digits = {IntegerType(wide, false), {type.byte_size() / wide, wide / narrow}};
  const Term shift = x.With(x.builder().Iota(digits, 1)) * (8 * narrow);
  Term bits = Bits(x);
  if (from > to) {
    bits = Broadcast(Reshape(bits, {digits.dims[0]}), digits.dims, {0});
    bits = Convert(bits >> shift, IntegerType(to, false));
  } else {
    bits = Reduce(Op::kOr, Convert(Reshape(bits, digits.dims), digits.dtype) << shift, {1});
  }
  return Bitcast(Reshape(bits, type.dims), type.dtype);
}

}  // namespace jitc::decompose
