#include <cstdint>
#include <random>
#include <vector>

#include "catch2/catch.hpp"
#include "llvm/Support/MathExtras.h"

#include "kernel/expr.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc {
namespace {

// What an index or range test means, with no simplification.
int64_t Evaluate(const Expr* expr, DimSpan vars) {
  const auto operand = [&](size_t i) { return Evaluate(expr->operands[i], vars); };
  switch (expr->kind) {
    case ExprKind::kVar:
      return vars[expr->slot()];
    case ExprKind::kFloorDiv:
      return llvm::divideFloorSigned(operand(0), expr->ints[0]);
    case ExprKind::kMod:
      return llvm::mod(operand(0), expr->ints[0]);
    case ExprKind::kClamp:
      return std::clamp(operand(0), expr->ints[0], expr->ints[1]);
    case ExprKind::kInRange:
      return operand(0) >= expr->ints[0] && operand(0) <= expr->ints[1];
    default:
      int64_t sum = expr->ints.back();
      for (size_t i = 0; i < expr->operands.size(); ++i) sum += expr->ints[i] * operand(i);
      return sum;
  }
}

// An index and its value at each point, computed without the pool.
struct Sample {
  const Expr* expr;
  std::vector<int64_t> values;
};

TEST_CASE("simplified indices keep their values and stay within their ranges", "[index]") {
  std::mt19937 random(GENERATE(range(0, 300)));
  const auto between = [&](int low, int high) -> int64_t {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const Dims extents = {between(1, 6), between(2, 6), between(2, 8)};
  std::vector<Dims> points;
  points.reserve(Product(extents));
  for (int64_t i = 0; i < Product(extents); ++i) {
    points.push_back({i / extents[2] / extents[1], i / extents[2] % extents[1], i % extents[2]});
  }
  ExprPool pool;
  std::vector<Sample> samples;
  for (int slot = 0; slot < 3; ++slot) {
    samples.push_back({pool.Var(slot, {0, extents[slot] - 1})});
    for (const Dims& point : points) samples.back().values.push_back(point[slot]);
  }
  for (int step = 0; step < 24; ++step) {
    const Sample a = samples[random() % samples.size()];
    const Sample b = samples[random() % samples.size()];
    const int64_t kind = between(0, 4);
    const int64_t k = between(-4, 8);
    const int64_t c = between(1, 8);
    const int64_t shift = between(-3, 3);
    Sample made{kind <= 1   ? pool.Affine({a.expr, b.expr}, {k, 1}, shift)
                : kind == 2 ? pool.FloorDiv(a.expr, c)
                : kind == 3 ? pool.Mod(a.expr, c)
                            : pool.Clamp(a.expr, {0, c})};
    const Expr* test = pool.InRange(made.expr, {shift, shift + c});
    bool agrees = true;
    for (size_t p = 0; p < points.size(); ++p) {
      const int64_t x = a.values[p];
      const int64_t value = made.values.emplace_back(kind <= 1   ? k * x + b.values[p] + shift
                                                     : kind == 2 ? llvm::divideFloorSigned(x, c)
                                                     : kind == 3 ? llvm::mod(x, c)
                                                                 : std::clamp<int64_t>(x, 0, c));
      agrees = agrees && Evaluate(made.expr, points[p]) == value &&
               made.expr->range.Contains({value, value}) &&
               Evaluate(test, points[p]) == (value >= shift && value <= shift + c);
    }
    CAPTURE(step, kind);
    REQUIRE(agrees);
    samples.push_back(std::move(made));
  }
}

TEST_CASE("linearising undoes a reshape", "[index]") {
  ExprPool pool;
  const Expr* offset = pool.Linearize({pool.Var(0, {0, 13}), pool.Var(1, {0, 14})}, {14, 15});
  const Dims dims = GENERATE(Dims{6, 35}, Dims{2, 3, 5, 7}, Dims{7, 1, 30}, Dims{5, 21, 2});
  CHECK(pool.Linearize(pool.Delinearize(offset, dims), dims) == offset);
}

TEST_CASE("splitting a dimension needs no division", "[index]") {
  ExprPool pool;
  const Expr* i = pool.Var(0, {0, 3});
  const Expr* j = pool.Var(1, {0, 4});
  CHECK(pool.Delinearize(pool.Affine({i, j}, {5, 1}), {4, 5}) == ExprList{i, j});
}

TEST_CASE("arithmetic on iotas is understood as index arithmetic", "[index]") {
  ExprPool pool;
  const Expr* iota = pool.Convert(pool.Var(0, {0, 99}), DType::kI8);
  const auto is_positive = [&](int64_t addend) {
    const Expr* sum = pool.Apply(Op::kAdd, {iota, pool.Int(DType::kI8, addend)});
    return ConstantInt(pool.Compare(Direction::kGt, sum, pool.Int(DType::kI8, 0)));
  };
  CHECK(is_positive(1) == 1);
  CHECK(is_positive(100) == std::nullopt);  // The sum wraps.
}

TEST_CASE("loops are cut where their range tests change", "[index]") {
  ExprPool pool;
  const Expr* i = pool.Var(0, {0, 99});
  const Expr* tap = pool.Var(1, {0, 2});
  const Expr* padded = pool.InRange(pool.Affine({i, tap}, {2, 1}, -3), {0, 190});
  CHECK(SplitAtBorders({padded}, 0, {0, 99}, 8) == std::vector<Range>{{0, 1}, {2, 95}, {96, 99}});
  CHECK(ConstantInt(Substitution(pool, 0, pool.Var(0, {2, 95}))(padded)) == 1);

  const Expr* triangle = pool.Compare(Direction::kGe, i, pool.Var(2, {0, 99}));
  CHECK(SplitAtBorders({triangle}, 0, {0, 99}, 8) == std::vector<Range>{{0, 99}});
}

}  // namespace
}  // namespace jitc
