// Kinds of fault that users have met in other compilers, each with its right values. Inputs repeat
// to an odd length, so that every case reaches both vector lanes and tails.
#include <cmath>
#include <numbers>

#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t kLength = 101;

template <typename T>
std::vector<T> Cycled(const std::vector<T>& values, int64_t length) {
  std::vector<T> cycled(length);
  for (int64_t i = 0; i < length; ++i) cycled[i] = values[i % values.size()];
  return cycled;
}

Literal Reals(DType dtype, const std::vector<double>& values, int64_t length = kLength) {
  return Floats({dtype, {length}}, Cycled(values, length));
}

Literal Integers(DType dtype, const std::vector<int64_t>& values) {
  return Ints({dtype, {kLength}}, Cycled(values, kLength));
}

TEST_CASE("integer division never traps", "[faults]") {
  const DType dtype = GENERATE(kI8, kI32, kI64);
  const int64_t min = INT64_MIN >> (64 - 8 * SizeOf(dtype));
  Trial t;
  const Value x = t.Input(Integers(dtype, {min, -7, 7}));
  const auto divide = [&](int64_t divisor, const std::vector<int64_t>& quotients,
                          const std::vector<int64_t>& remainders) {
    for (const Value y : {t.Input(Integers(dtype, {divisor})), t.SplatInt(x.type(), divisor)}) {
      t.ExpectValue(t.Apply(Op::kDivide, {x, y}), Integers(dtype, quotients));
      t.ExpectValue(t.Apply(Op::kRemainder, {x, y}), Integers(dtype, remainders));
    }
  };
  divide(0, {-1}, {min, -7, 7});
  divide(-1, {min, 7, -7}, {0});
  divide(4, {min / 4, -1, 1}, {0, -3, 3});
  divide(-7, {min / -7, 1, -1}, {min % 7, 0, 0});
  divide(min, {1, 0, 0}, {0, -7, 7});
  t.Check();
}

TEST_CASE("float to integer saturates", "[faults]") {
  Trial t;
  const Value x = t.Input(Reals(GENERATE(kF32, kF64), {kNaN, -kInf, 0x1p31, 0x1p63, 1e30, -1.5}));
  const int64_t top = int64_t{1} << 31;
  t.ExpectValue(t.Convert(x, kI8), Integers(kI8, {0, -128, 127, 127, 127, -1}));
  t.ExpectValue(t.Convert(x, kI32), Integers(kI32, {0, -top, top - 1, top - 1, top - 1, -1}));
  t.ExpectValue(t.Convert(x, kU32), Integers(kU32, {0, 0, top, -1, -1, 0}));
  t.ExpectValue(t.Convert(x, kI64), Integers(kI64, {0, INT64_MIN, top, INT64_MAX, INT64_MAX, -1}));
  t.ExpectValue(t.Convert(x, kU64), Integers(kU64, {0, 0, top, INT64_MIN, -1, 0}));
  t.Check();
}

TEST_CASE("identities of real numbers are not applied to floats", "[faults]") {
  Trial t;
  const Value x = t.Input(Reals(kF32, {0, -0.0, kInf, kNaN, -3}));
  const Value zero = t.Splat(x.type(), 0);
  const auto expect = [&](Op op, const Values& operands, const std::vector<double>& values) {
    const Value result = t.Apply(op, operands);
    t.ExpectValue(result, Reals(result.dtype(), values));
  };
  expect(Op::kAdd, {x, zero}, {0, 0, kInf, kNaN, -3});
  expect(Op::kSubtract, {zero, x}, {0, 0, -kInf, kNaN, 3});
  expect(Op::kNegate, {t.Apply(Op::kSubtract, {x, x})}, {-0.0, -0.0, kNaN, kNaN, -0.0});
  expect(Op::kMultiply, {x, zero}, {0, -0.0, kNaN, kNaN, -0.0});
  expect(Op::kDivide, {x, x}, {kNaN, kNaN, kNaN, kNaN, 1});
  expect(Op::kMaximum, {x, zero}, {0, 0, kInf, kNaN, 0});
  expect(Op::kMinimum, {zero, x}, {0, -0.0, 0, kNaN, -3});
  expect(Op::kSqrt, {x}, {0, -0.0, kInf, kNaN, kNaN});
  expect(Op::kNot, {t.Compare(Direction::kLt, x, zero)}, {1, 1, 1, 1, 0});
  expect(Op::kNot, {t.Compare(Direction::kEq, x, x)}, {0, 0, 0, 1, 0});
  const Value big = t.Splat(x.type(), 1e8);
  expect(Op::kSubtract, {t.Apply(Op::kAdd, {x, big}), big}, {0, 0, kInf, kNaN, 0});
  t.Check();
}

TEST_CASE("subnormals are kept, on every thread", "[faults]") {
  constexpr int64_t kLong = 400009;
  Trial t;
  const Value x = t.Input(Reals(kF32, {0x1p-149, -0x1p-127, 0x1p-126}, kLong));
  t.ExpectValue(WithConstant(t, Op::kMultiply, x, 0.75),
                Reals(kF32, {0x1p-149, -0x3p-129, 0x3p-128}, kLong));
  t.ExpectValue(t.Convert(x, kF64), Reals(kF64, {0x1p-149, -0x1p-127, 0x1p-126}, kLong));
  t.ExpectValue(t.Convert(x, kBF16), Reals(kBF16, {0, -0x1p-127, 0x1p-126}, kLong));
  t.ExpectValue(t.Compare(Direction::kGt, x, FullLike(t, x, 0)), Reals(kBool, {1, 0, 1}, kLong));
  t.Check();
}

TEST_CASE("half precision rounds each op, but sums in f32", "[faults]") {
  const auto [dtype, big] = GENERATE(table<DType, double>({{kBF16, 256}, {kF16, 2048}}));
  Trial t;
  const Value x = t.Convert(t.Input(Reals(kF32, {big})), dtype);
  const Value y = t.Input(Reals(dtype, {1, 3}));
  const Value kept = t.Apply(Op::kSubtract, {t.Apply(Op::kAdd, {x, y}), x});
  t.ExpectValue(t.Convert(kept, kF32), Reals(kF32, {0, 4}));
  const Value ones = t.Input(Reals(dtype, {1}, 1 << 15));
  t.ExpectValue(ReduceWith(t, Op::kAdd, ones, 0, {0}), Floats({dtype}, {0x1p15}));
  t.ExpectValue(Matmul(t, ones, ones), Floats({dtype}, {0x1p15}));
  t.Check();
}

TEST_CASE("a product has one value for all its users", "[faults]") {
  Trial t;
  const Value x = t.Random(F32({kLength}), {.low = 1e9, .high = 1e10});
  const Value product = t.Apply(Op::kMultiply, {x, t.Random(x.type())});
  t.ExpectValue(t.Apply(Op::kSubtract, {product, product}), Reals(kF32, {0}));
  const Value logits = WithConstant(t, Op::kMultiply, x, 0.37);
  t.ExpectValue(ReduceMax(t, Softmax(t, logits, 0), {0}), Floats(F32(), {1}));
  t.Check();
}

// The inexact values are from mpmath, or are the leading terms of a series.
TEST_CASE("elementary functions hold at the ends of their ranges", "[faults]") {
  Trial t;
  const auto expect = [&](Op op, DType dtype, const std::vector<double>& x,
                          const std::vector<double>& y, uint64_t ulps = 3) {
    t.ExpectValue(t.Apply(op, {t.Input(Reals(dtype, x))}), Reals(dtype, y), {.ulps = ulps});
  };
  using std::numbers::ln2;
  using std::numbers::pi;
  expect(Op::kSine, kF64, {1e22, pi, 1e-9}, {-0.8522008497671888, 1.2246467991473532e-16, 1e-9});
  expect(Op::kCosine, kF64, {1e22, pi / 2, 0}, {0.523214785395139, 6.123233995736766e-17, 1});
  expect(Op::kSine, kF32, {0x1p100, pi, 1e-9}, {-0.8721836054182673, -8.742278000372475e-08, 1e-9});
  for (const DType dtype : {kF32, kF64}) {
    expect(Op::kLogPlusOne, dtype, {1e-20, -1 + 0x1p-24, -1, 1}, {1e-20, -24 * ln2, -kInf, ln2});
    expect(Op::kExponentialMinusOne, dtype, {-1e-20, -800, 800}, {-1e-20, -1, kInf});
    expect(Op::kLogistic, dtype, {-80, 0}, {1.8048513878454153e-35, 0.5});
    expect(Op::kLogistic, dtype, {-1e30, 50, 1e30}, {0, 1, 1}, /*ulps=*/0);
    expect(Op::kTanh, dtype, {-0.0, 0x1p-100, 20, -1e30}, {-0.0, 0x1p-100, 1, -1}, /*ulps=*/0);
  }
  t.Check();
}

TEST_CASE("reductions find a NaN, and the first maximum, in any lane", "[faults]") {
  constexpr int64_t kSize = 67;
  std::vector<double> with_nan, with_ties;
  std::vector<int64_t> diagonal(kSize);
  for (int64_t i = 0; i < kSize; ++i) {
    diagonal[i] = i;
    for (int64_t j = 0; j < kSize; ++j) {
      with_nan.push_back(j == i || j == i + 9 ? kNaN : kInf);
      with_ties.push_back(j >= i ? 1 : 0);
    }
  }
  Trial t;
  for (const int64_t axis : {0, 1}) {
    const auto input = [&](const std::vector<double>& values) {
      return t.Transpose(t.Input(Floats(F32({kSize, kSize}), values)), {1 - axis, axis});
    };
    t.ExpectValue(ReduceMax(t, input(with_nan), {axis}), Reals(kF32, {kNaN}, kSize));
    t.ExpectValue(ReduceMin(t, input(with_nan), {axis}), Reals(kF32, {kNaN}, kSize));
    t.ExpectValue(ArgMax(t, input(with_nan), axis), Ints(I32({kSize}), diagonal));
    t.ExpectValue(ArgMax(t, input(with_ties), axis), Ints(I32({kSize}), diagonal));
  }
  t.Check();
}

TEST_CASE("reductions ignore the unused lanes of their last vector", "[faults]") {
  Trial t;
  for (const int64_t size : kSizesAroundVectors) {
    const Value x = t.Input(Reals(kI8, {2}, size));
    const Value real = t.Convert(x, kF32);
    t.ExpectValue(ReduceMin(t, x, {0}), Ints(I8(), {2}));
    t.ExpectValue(ReduceSum(t, WithConstant(t, Op::kAdd, real, 1), {0}), Ints(F32(), {3 * size}));
    t.ExpectValue(ReduceProduct(t, t.Apply(Op::kDivide, {real, real}), {0}), Ints(F32(), {1}));
  }
  t.Check();
}

TEST_CASE("long f32 sums stay accurate", "[faults]") {
  constexpr int64_t kCount = 1 << 20;
  Trial t;
  const Value terms = t.Input(Reals(kF32, {0.1}, 9));
  for (const int64_t axis : {0, 1}) {
    const Dims dims = axis == 0 ? Dims{kCount, 9} : Dims{9, kCount};
    const Value parity = t.Convert(WithConstant(t, Op::kAnd, t.Iota(I32(dims), axis), 1), kF32);
    const Value x = t.Apply(Op::kAdd, {t.BroadcastInDim(terms, dims, {1 - axis}), parity});
    t.ExpectValue(ReduceSum(t, x, {axis}), Reals(kF32, {0.6 * kCount}, 9), {.relative = 5e-5});
    t.ExpectValue(ReduceSum(t, x, {0, 1}), Floats(F32(), {5.4 * kCount}), {.relative = 5e-5});
  }
  t.Check();
}

TEST_CASE("a 64-bit start is clamped, whatever its low half", "[faults]") {
  Trial t;
  const Value x = t.Input(Ints(I32({4}), {1, 2, 3, 4}));
  const Value past_end = t.Input(Ints(I64(), {(int64_t{1} << 32) + 1}));
  const Value before_start = t.Input(Ints(I64(), {1 - (int64_t{1} << 32)}));
  t.ExpectValue(t.DynamicSlice(x, {past_end}, {2}), Ints(I32({2}), {3, 4}));
  t.ExpectValue(t.DynamicUpdateSlice(x, t.Splat(I32({2}), 9), {before_start}),
                Ints(I32({4}), {9, 9, 3, 4}));
  t.Check();
}

TEST_CASE("offsets may pass 32 bits", "[faults]") {
  constexpr int64_t kRows = 150'000'001;
  Trial t;
  const Dims dims = {kRows, 32};
  const Value row = t.BroadcastInDim(t.Input(Reals(kI32, {1, 2}, 32)), dims, {1});
  const Value x = t.Apply(Op::kAdd, {t.Iota(I32(dims), 0), row});
  const Value flat = t.Reshape(x, {32 * kRows});
  const Literal last = Ints(I32({2}), {kRows, kRows + 1});
  t.ExpectValue(t.Slice(flat, {32 * kRows - 2}, {32 * kRows}), last);
  t.ExpectValue(t.DynamicSlice(flat, {t.Input(Ints(I64(), {INT64_MAX}))}, {2}), last);
  t.ExpectValue(
      t.DynamicSlice(t.Reshape(x, {8 * kRows, 4}), {t.Index(INT32_MAX), t.Index(0)}, {1, 2}),
      last.WithType(I32({1, 2})));
  t.Check();
}

TEST_CASE("an update from an array's own slice reads the old values", "[faults]") {
  std::vector<int64_t> shifted(kLength);
  for (int64_t i = 0; i < kLength; ++i) shifted[i] = std::max<int64_t>(i, 1);
  Trial t;
  const Value x = Elementwise(t, Op::kAdd, {t.Iota(I32({kLength}), 0), t.Index(1)});
  t.ExpectValue(t.DynamicUpdateSlice(x, t.Slice(x, {0}, {kLength - 1}), {t.Index(1)}),
                Integers(kI32, shifted));
  t.Expect(t.DynamicUpdateSlice(x, t.Reverse(t.Slice(x, {3}, {90}), {0}), {t.Index(2)}));
  t.Check();
}

TEST_CASE("arrays may be empty", "[faults]") {
  Trial t;
  const Value empty = t.Random(F32({0, 3}));
  const Literal row = Floats(F32({1, 3}), {1, 2, 3});
  const Value x = t.Input(row);
  t.ExpectValue(t.Apply(Op::kExponential, {empty}), Floats(F32({0, 3}), {}));
  t.ExpectValue(t.Pad(empty, t.Splat(F32(), 7), {1, 0}, {1, 0}, {3, 0}),
                Literal::SplatFloat(F32({2, 3}), 7));
  t.ExpectValue(ReduceMax(t, empty, {0}), Reals(kF32, {-kInf}, 3));
  t.ExpectValue(t.Concatenate({empty, x, empty}, 0), row);
  t.ExpectValue(t.DynamicUpdateSlice(x, empty, {t.Index(1), t.Index(1)}), row);
  t.ExpectValue(Matmul(t, t.Random(F32({2, 0})), empty), Literal::SplatFloat(F32({2, 3}), 0));
  t.Check();
}

TEST_CASE("large graphs and constants compile", "[faults]") {
  Trial t;
  Value x = t.Random(I32({kLength}));
  SECTION("a deep chain") {
    const Values terms = {t.Random(x.type()), t.Random(x.type())};
    for (int i = 0; i < 5000; ++i) x = t.Apply(i % 3 == 0 ? Op::kXor : Op::kAdd, {x, terms[i % 2]});
    t.Expect(x);
  }
  SECTION("more arguments than 4 KB of pointers") {
    for (int i = 0; i < 600; ++i)
      x = t.Apply(i % 2 == 0 ? Op::kXor : Op::kAdd, {x, t.Random(x.type())});
    t.Expect(x);
  }
  SECTION("a chain of stencils") {
    const auto rolled = [&](int64_t by) {
      return t.Concatenate({t.Slice(x, {by}, {kLength}), t.Slice(x, {0}, {by})}, 0);
    };
    for (int i = 0; i < 64; ++i) {
      x = t.Apply(Op::kAdd, {t.Apply(Op::kXor, {rolled(1), x}), rolled(kLength - 1)});
    }
    t.Expect(x);
  }
  SECTION("a reduction of a constant too large to fold") {
    const Value bits = WithConstant(t, Op::kAnd, t.Iota(I32({3, 1 << 22}), 1), 7);
    t.ExpectValue(ReduceSum(t, bits, {1}), Literal::SplatInt(I32({3}), 28 << 19));
  }
  t.Check();
}

TEST_CASE("a later result has the range of its own type", "[faults]") {
  Trial t;
  const Value mask = t.Input(Ints(Bool({2, 5}), {0, 0, 0, 1, 0, 0, 1, 0, 0, 0}));
  const Value first = ArgMax(t, mask, 1);  // Result 1 of a reduce whose result 0 is a bool.
  t.ExpectValue(t.Compare(Direction::kEq, first, FullLike(t, first, 3)), Ints(Bool({2}), {1, 0}));
  t.Check();
}

}  // namespace
}  // namespace jitc
