#include <cmath>

#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;

bool IsReal(DType dtype) { return !IsComplex(dtype); }

// Every pair of special values, then random ones; a length that leaves every vector width a tail.
Values Operands(Trial& t, DType dtype) {
  const Literal special = SpecialValues(dtype);
  const int64_t count = special.type().element_count();
  const TensorType type = {dtype, {(count * count + 200) | 1}};
  Values operands;
  for (int operand = 0; operand < 2; ++operand) {
    const Literal narrow = RandomLiteral(type, operand);
    const Literal wide = RandomLiteral(type, operand, {.low = -90, .high = 90});
    std::vector<uint64_t> bits(type.element_count());
    for (int64_t i = 0; i < bits.size(); ++i) {
      bits[i] = i < count * count ? special.BitsAt(operand == 0 ? i / count : i % count)
                                  : (i % 4 == 0 ? wide : narrow).BitsAt(i);
    }
    operands.push_back(t.Input(FromBits(type, bits)));
  }
  operands.push_back(t.Special(type));
  return operands;
}

// These have a tolerance of their own, or none that holds at every special value.
bool IsSpecialFunction(Op op) {
  return op == Op::kLgamma || op == Op::kDigamma || op == Op::kPolygamma || op == Op::kZeta ||
         op == Op::kBesselI1e;
}

uint64_t AllowedUlps(Op op, DType dtype) {
  using enum Op;
  constexpr Op kElementary[] = {
      kAcos,    kAcosh,  kAsin,     kAsinh,      kAtan,        kAtan2,
      kAtanh,   kCbrt,   kCosh,     kCosine,     kErf,         kErfc,
      kErfcInv, kErfInv, kExp2,     kLog2,       kExponential, kExponentialMinusOne,
      kHypot,   kLog,    kLogistic, kLogPlusOne, kPower,       kRsqrt,
      kSine,    kSinh,   kTan,      kTanh};
  if (!absl::c_linear_search(kElementary, op)) return 0;
  return IsHalf(dtype) ? 1 : 3;
}

// The elementwise ops on `dtype` whose operands are all alike and that need no attribute.
std::vector<OpInfo> PlainOps(DType dtype) {
  std::vector<OpInfo> ops;
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (info.Has(kElementwise) && info.attributes.empty() && Contains(info.dtypes, dtype) &&
        info.op != Op::kSelect && info.op != Op::kFma && info.op != Op::kMulAdd &&
        !IsSpecialFunction(info.op)) {
      ops.push_back(info);
    }
  }
  return ops;
}

TEST_CASE("every op on every real type", "[elementwise]") {
  const DType dtype = GENERATE(from_range(DTypesWhere(IsReal)));
  Trial t;
  const Values x = Operands(t, dtype);
  for (const OpInfo& info : PlainOps(dtype)) {
    t.Expect(t.Apply(info.op, ValueSpan(x).first(info.arity)),
             {.ulps = AllowedUlps(info.op, dtype)});
  }
  for (int direction = 0; direction <= static_cast<int>(Direction::kLt); ++direction) {
    t.Expect(t.Compare(static_cast<Direction>(direction), x[0], x[1]));
    if (IsFloat(dtype)) t.Expect(t.Compare(static_cast<Direction>(direction), x[0], x[1], true));
  }
  t.Expect(t.Select(t.Random(Bool(x[0].dims())), x[0], x[1]));
  t.Expect(t.Select(t.Random(Bool()), x[0], x[1]));
  t.Check();
}

TEST_CASE("every op on complex numbers", "[elementwise]") {
  const DType dtype = GENERATE(kC64, kC128);
  const double epsilon = dtype == kC64 ? 0x1p-23 : 0x1p-52;
  Trial t;
  const TensorType type = {dtype, {37}};
  const Values x = {t.Random(type), t.Random(type), t.Random(type)};
  for (const OpInfo& info : PlainOps(dtype)) {
    if (info.op == Op::kRemainder) continue;  // StableHLO leaves it undefined.
    t.Expect(t.Apply(info.op, ValueSpan(x).first(info.arity)),
             {.absolute = 2 * epsilon, .relative = 16 * epsilon});
  }
  t.Expect(t.Compare(Direction::kEq, x[0], t.Select(t.Random(Bool(type.dims)), x[0], x[1])));
  t.Check();
}

TEST_CASE("special functions", "[elementwise]") {
  const DType dtype = GENERATE(kBF16, kF32, kF64);
  const double bound = dtype == kF64 ? 1e-13 : dtype == kF32 ? 1e-5 : 1e-2;
  const Tolerance tolerance = {.absolute = bound, .relative = bound};
  Trial t;
  const TensorType type = {dtype, {67}};
  const Value x = t.Random(type, {.low = -8, .high = 30});
  const Value positive = t.Random(type, {.low = 0.25, .high = 20});
  for (const Op op : {Op::kLgamma, Op::kDigamma, Op::kBesselI1e}) {
    t.Expect(t.Apply(op, {x}), tolerance);
  }
  t.Expect(t.Apply(Op::kPolygamma, {t.Whole(type, 0, 4), positive}), tolerance);
  t.Expect(t.Apply(Op::kZeta, {t.Random(type, {.low = 1.5, .high = 9}), positive}), tolerance);
  t.Check();
}

TEST_CASE("conversions between all types", "[elementwise]") {
  const DType from = GENERATE(from_range(DTypesWhere()));
  Trial t;
  const Value x =
      t.Random({from, {259}}, IsFloat(RealType(from)) ? RandomOptions{-7e4, 7e4, false, true}
                                                      : RandomOptions{.special_values = true});
  for (const DType to : DTypesWhere()) {
    t.Expect(t.Convert(x, to));
    const bool casts = from != kBool && to != kBool && IsComplex(from) == IsComplex(to);
    if (!casts || IsFloat(to)) continue;
    const int64_t parts = SizeOf(to) / SizeOf(from);
    t.Expect(t.Bitcast(parts > 1 ? t.Special({from, {19, parts}}) : x, to));
  }
  if (IsInteger(from)) t.Expect(t.Bitcast(t.Random({from, {19, 8 / SizeOf(from)}}), kF64));
  t.Check();
}

TEST_CASE("reduce_precision and fma", "[elementwise]") {
  const DType dtype = GENERATE(from_range(DTypesWhere(IsFloat)));
  Trial t;
  const TensorType type = {dtype, {131}};
  const Value x = t.Special(type);
  for (const auto& [exponent, mantissa] : {std::pair{5, 10}, {8, 7}, {2, 0}, {4, 3}, {11, 52}}) {
    t.Expect(t.Apply(Op::kReducePrecision, {x},
                     {{Attr::kExponentBits, exponent}, {Attr::kMantissaBits, mantissa}}));
  }
  t.Expect(t.Apply(Op::kFma, {t.Whole(type, 1, 9), t.Whole(type, -9, 9), t.Whole(type, 1, 9)}));
  t.Check();
}

TEST_CASE("lengths around the vector width", "[elementwise]") {
  const DType dtype = GENERATE(kBool, kI8, kU16, kF16, kF32, kF64);
  Trial t;
  for (const int64_t size : kSizesAroundVectors) {
    for (const Dims& dims : {Dims{size}, Dims{3, size}}) {
      const Value x = t.Random({dtype, dims});
      const Value row = t.Random({dtype, {size}});
      t.Expect(Elementwise(t, Op::kMaximum, {t.Apply(Op::kAdd, {x, x}), row}));
    }
  }
  t.Expect(t.Apply(Op::kAdd, {t.Random({dtype}), t.Random({dtype})}));
  t.Check();
}

TEST_CASE("one loop mixes narrow and wide types", "[elementwise]") {
  Trial t;
  for (const int64_t size : {5, 67, 1000}) {
    const Value bytes = t.Random(I8({size}));
    const Value sum = t.Apply(Op::kAdd, {t.Convert(bytes, kF64), t.Random(F64({size}))});
    const Value positive = t.Compare(Direction::kGt, sum, FullLike(t, sum, 0));
    t.Expect({sum, positive, t.Select(positive, bytes, t.Convert(t.Random(F16({size})), kI8))});
  }
  t.Check();
}

TEST_CASE("iotas and constants", "[elementwise]") {
  const DType dtype = GENERATE(kU8, kI32, kI64, kBF16, kF32, kC64);
  Trial t;
  for (int dimension = 0; dimension < 3; ++dimension) {
    t.Expect(t.Iota({dtype, {3, 300, 19}}, dimension));
  }
  const Value table = t.Constant(RandomLiteral({dtype, {5, 67}}, 1));
  const Value x = t.Random(table.type());
  const Value sum = t.Apply(Op::kAdd, {table, x});
  // Results may be constants, parameters or repeats.
  t.Expect({sum, table, t.Splat({dtype, {33}}, 7), x, sum});
  t.Check();
}

TEST_CASE("long loops are shared between threads", "[elementwise]") {
  Trial t;
  if (GENERATE(false, true)) t.options().default_alignment = 64;
  for (const TensorType& type : {F32({500009}), U8({3, 100003}), F64({1031, 127})}) {
    const Value x = t.Random(type);
    t.Expect(t.Apply(Op::kSubtract, {x, t.Iota(type, 0)}));
  }
  t.Check();
}

TEST_CASE("a bool that is only copied comes out as 0 or 1", "[elementwise]") {
  Trial t;
  const Value flags = t.Random(Bool({100}));
  t.Expect(flags);
  t.Expect(t.DynamicUpdateSlice(flags, t.Random(Bool({3})), {t.Index(5)}));
  t.Check();
}

}  // namespace
}  // namespace jitc
