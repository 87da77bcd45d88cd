#include "codegen/cuda/contraction/factors.h"

#include "kernel/rewrite.h"

namespace jitc::cuda {
namespace {

bool IsZero(const Expr* expr) { return expr->kind == ExprKind::kConstant && expr->ints[0] == 0; }

// What `factor` has been widened from, or else itself.
const Expr* BeforeWidening(ExprPool& pool, const Expr* factor) {
  if (factor->Is(Op::kSelect) && IsZero(factor->operands[2])) {  // Padding.
    const Expr* inner = BeforeWidening(pool, factor->operands[1]);
    return pool.Select(factor->operands[0], inner, pool.Bits(inner->dtype, 0));
  }
  if (!factor->Is(Op::kConvert)) return factor;
  const Expr* source = factor->operands[0];
  const bool widens = SizeOf(source->dtype) < SizeOf(factor->dtype) &&
                      IsFloat(source->dtype) == IsFloat(factor->dtype);
  return widens ? source : factor;
}

// Integers wrap, so a narrow sum is the low bits of a wide one.
void WidenResult(ExprPool& pool, Contraction& contraction) {
  const Expr* narrow = contraction.result;
  contraction.result = pool.Symbol(DType::kI32, narrow->number(), narrow->operands);
  Rewriter truncate(pool, [&](Rewriter&, const Expr& expr) {
    return &expr == narrow ? pool.Convert(contraction.result, narrow->dtype) : nullptr;
  });
  Sweep epilogue{.stores = contraction.stores};
  MapExprs(epilogue, [&](const Expr* expr) { return truncate(expr); });
  contraction.stores = epilogue.stores;
}

}  // namespace

bool TensorCores::Take(DType lhs, DType rhs) const {
  if (IsInteger(lhs) && IsInteger(rhs)) return SizeOf(lhs) == 1 && SizeOf(rhs) == 1;
  if (lhs != rhs) return false;
  if (lhs == DType::kF16) return true;
  return capability >= kAmpere &&
         (lhs == DType::kBF16 || (lhs == DType::kF32 && may_round_to_tf32));
}

void ChooseFactorTypes(Kernel& kernel, const TensorCores& cores) {
  auto* contraction = std::get_if<Contraction>(&kernel.form);
  if (contraction == nullptr || SizeOf(contraction->result->dtype) > 4) return;
  ExprPool& pool = *kernel.pool;
  if (SizeOf(contraction->result->dtype) < 4) WidenResult(pool, *contraction);
  const Expr* lhs = BeforeWidening(pool, contraction->lhs);
  const Expr* rhs = BeforeWidening(pool, contraction->rhs);
  const bool stay_narrow = cores.Take(lhs->dtype, rhs->dtype);
  contraction->lhs = stay_narrow ? lhs : pool.Convert(contraction->lhs, contraction->result->dtype);
  contraction->rhs = stay_narrow ? rhs : pool.Convert(contraction->rhs, contraction->result->dtype);
}

}  // namespace jitc::cuda
