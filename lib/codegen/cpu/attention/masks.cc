#include "codegen/cpu/attention/masks.h"

#include "kernel/rewrite.h"
#include "runtime/cpu/contraction/attention.h"

namespace jitc::cpu {
namespace {

// What a score is taken to stay below, before a mask is added to it. So adding the least float
// masks it, and adding -10,000 does not.
constexpr double kMaxScore = 0x1p120;

bool IsKnown(const Expr* expr) { return (expr->vars & kDependsOnState) == 0; }

bool IsPositive(const Expr* expr) { return ConstantFloat(expr).value_or(0) > 0; }

const Expr* UpperBound(ExprPool& pool, const Expr* score) {
  const Expr* most = pool.Float(DType::kF32, kMaxScore);
  return Rewriter(pool, [&](Rewriter& bound, const Expr& expr) -> const Expr* {
    if (IsKnown(&expr)) return &expr;
    const ExprList& x = expr.operands;
    // Null asks for the same op on the operands' bounds, which suits one that rises with them.
    if (expr.Is(Op::kAdd) || expr.Is(Op::kMinimum) || expr.Is(Op::kMaximum)) return nullptr;
    if (expr.Is(Op::kSelect) && IsKnown(x[0])) return nullptr;
    if (expr.Is(Op::kSubtract) && IsKnown(x[1])) return nullptr;
    if (expr.Is(Op::kMulAdd) || expr.Is(Op::kFma)) {
      return pool.Apply(Op::kAdd, {bound(pool.Apply(Op::kMultiply, {x[0], x[1]})), bound(x[2])});
    }
    const bool is_scaled = (expr.Is(Op::kMultiply) && (IsPositive(x[0]) || IsPositive(x[1]))) ||
                           (expr.Is(Op::kDivide) && IsPositive(x[1]));
    return is_scaled && bound(x[IsKnown(x[0]) ? 1 : 0]) != most ? nullptr : most;
  })(score);
}

}  // namespace

const Expr* MaskedBound(ExprPool& pool, const Expr* score) {
  const Expr* bound = UpperBound(pool, score);
  if (bound->vars == 0) return nullptr;
  const Expr* is_masked =
      pool.Compare(Direction::kLe, bound, pool.Float(DType::kF32, kMaskedScore));
  return pool.Select(is_masked, bound, pool.Float(DType::kF32, 0));
}

}  // namespace jitc::cpu
