#include <cmath>
#include <numeric>

#include "llvm/ADT/APFloat.h"

#include "graph/array_ops.h"
#include "graph/float_format.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;
using llvm::APFloat;

Literal EveryValue(DType dtype) {
  std::vector<uint64_t> bits(1 << BitWidth(dtype));
  std::iota(bits.begin(), bits.end(), 0);
  return FromBits({dtype, {std::ssize(bits)}}, bits);
}

// Each value of the type, the points half way between them, and the neighbours of both.
Literal HardCases(DType narrow, DType dtype) {
  const Literal all = EveryValue(narrow);
  std::vector<double> cases = {NAN, INFINITY, -INFINITY, 1e30, -1e-30, -0.0};
  for (int64_t i = 0; i + 1 < all.type().element_count(); ++i) {
    const double x = all.FloatAt(i), step = x - all.FloatAt(std::max<int64_t>(i - 1, 0));
    const double nudge = dtype == kF64 ? 0x1p-50 : 0x1p-22;
    for (const double y : {x, (x + all.FloatAt(i + 1)) / 2, x + step / 2}) {
      if (!std::isnan(y)) cases.insert(cases.end(), {y, y * (1 + nudge), y * (1 - nudge)});
    }
  }
  return Floats({dtype, {std::ssize(cases)}}, cases);
}

TEST_CASE("narrow floats have the values, and round, as LLVM's do", "[narrow]") {
  const auto [dtype, name] = GENERATE(table<DType, APFloat::Semantics>({
      {kF8E3M4, APFloat::S_Float8E3M4},
      {kF8E4M3, APFloat::S_Float8E4M3},
      {kF8E4M3B11FNUZ, APFloat::S_Float8E4M3B11FNUZ},
      {kF8E4M3FN, APFloat::S_Float8E4M3FN},
      {kF8E4M3FNUZ, APFloat::S_Float8E4M3FNUZ},
      {kF8E5M2, APFloat::S_Float8E5M2},
      {kF8E5M2FNUZ, APFloat::S_Float8E5M2FNUZ},
      {kF4E2M1FN, APFloat::S_Float4E2M1FN},
  }));
  const Literal cases = HardCases(dtype, kF64);
  for (int64_t i = 0; i < cases.type().element_count(); ++i) {
    const double x = cases.FloatAt(i);
    if (!std::isfinite(x)) continue;
    CAPTURE(dtype, x);
    APFloat rounded(x);
    bool is_inexact = false;
    rounded.convert(APFloat::EnumToSemantics(name), APFloat::rmNearestTiesToEven, &is_inexact);
    const uint64_t bits = EncodeFloat(dtype, x);
    CHECK(bits == rounded.bitcastToAPInt().getZExtValue());
    CHECK((rounded.isNaN() ? std::isnan(DecodeFloat(dtype, bits))
                           : DecodeFloat(dtype, bits) == rounded.convertToDouble()));
  }
}

TEST_CASE("an exponent alone takes the nearest power of two, and the larger at a tie", "[narrow]") {
  Trial t;
  const Value x = t.Input(Floats(F32({7}), {1.49, 1.5, 3, 1e-44, 0, -2, 3e38}));
  t.ExpectValue(t.Bitcast(t.Convert(x, kF8E8M0FNU), kU8),
                Ints(U8({7}), {127, 128, 129, 0, 255, 255, 255}));
  const Value large = t.Input(Ints(I64({2}), {(int64_t{3} << 60) - 1, int64_t{3} << 60}));
  t.ExpectValue(t.Bitcast(t.Convert(large, kF8E8M0FNU), kU8), Ints(U8({2}), {188, 189}));
  t.Check();
}

TEST_CASE("conversions to and from every narrow type", "[narrow]") {
  const auto narrow = static_cast<DType>(GENERATE(range(static_cast<int>(kC128) + 1, kDTypeCount)));
  CAPTURE(narrow);
  Trial t;
  const Value all = t.Input(EveryValue(narrow));
  for (const DType other : {kBool, kI8, kU32, kF16, kF32, kC64, kF8E4M3FN, kI4, kU2}) {
    t.Expect(t.Convert(all, other));
    t.Expect(t.Convert(t.Special({other, {40}}), narrow));
  }
  for (const DType wide : {kF32, kF64})
    t.Expect(t.Convert(t.Input(HardCases(narrow, wide)), narrow));
  t.Expect(t.Concatenate({t.Reverse(all, {0}), t.Constant(EveryValue(narrow))}, 0));
  t.Check();
}

TEST_CASE("arithmetic on four bits wraps, and sees only four", "[narrow]") {
  Trial t;
  const Value x = t.Input(Ints({kI4, {4}}, {-8, -1, 3, 7}));
  const Value y = t.Input(Ints({kI4, {4}}, {-1, 1, 4, 2}));
  const auto expect = [&](Value result, const std::vector<int64_t>& numbers) {
    t.ExpectValue(result, Ints(result.type(), numbers));
  };
  expect(t.Apply(Op::kAdd, {x, y}), {7, 0, 7, -7});
  expect(t.Apply(Op::kDivide, {x, y}), {-8, -1, 0, 3});
  expect(t.Apply(Op::kShiftLeft, {x, y}), {0, -2, 0, -4});
  expect(t.Apply(Op::kShiftRightLogical, {x, y}), {0, 7, 0, 1});
  expect(t.Apply(Op::kShiftRightArithmetic, {t.Bitcast(x, kU4), t.Bitcast(y, kU4)}),
         {15, 15, 0, 1});
  expect(t.Apply(Op::kPopcnt, {x}), {1, 4, 2, 3});
  expect(t.Apply(Op::kCountLeadingZeros, {x}), {0, 0, 2, 1});
  expect(t.Compare(Direction::kLt, x, y), {1, 1, 1, 0});
  expect(t.Iota({kU2, {6}}, 0), {0, 1, 2, 3, 0, 1});
  expect(t.DynamicSlice(x, {t.Reshape(t.Slice(y, {0}, {1}), {})}, {1}), {-8});
  expect(t.Bitcast(x, kU16), {0x73f8});
  expect(t.Bitcast(t.Input(Ints(U8({1}), {0xf2})), kI4), {2, -1});
  expect(t.Bitcast(y, kU2), {3, 3, 1, 0, 0, 1, 2, 0});
  t.Check();
}

TEST_CASE("sums of narrow floats are rounded once, and a maximum needs no infinity", "[narrow]") {
  Trial t;
  const Value ones = t.Input(Literal::SplatFloat({kF8E4M3FN, {96}}, 1));
  const Literal total = Literal::SplatFloat({kF8E4M3FN}, 96);
  t.ExpectValue(ReduceWith(t, Op::kAdd, ones, 0, {0}), total);
  t.ExpectValue(Matmul(t, ones, ones), total);
  const Value x = t.Input(Floats({kF8E4M3FN, {3}}, {-448, -3, -20}));
  t.ExpectValue(ReduceMax(t, x, {0}), Literal::SplatFloat({kF8E4M3FN}, -3));
  t.ExpectValue(ReduceWith(t, Op::kMinimum, x, 448, {0}), Literal::SplatFloat({kF8E4M3FN}, -448));
  t.ExpectValue(ArgMax(t, x, 0), Ints(I32(), {1}));
  t.Check();
}

}  // namespace
}  // namespace jitc
