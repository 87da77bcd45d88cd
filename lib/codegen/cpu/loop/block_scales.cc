#include "codegen/cpu/loop/block_scales.h"

#include <utility>

#include "kernel/rewrite.h"

namespace jitc::cpu {

bool WidenScalesFirst(Kernel& kernel) {
  constexpr int64_t kMinBlocks = 8, kMaxBlocks = 1024;
  std::vector<Sweep>& sweeps = std::get<Loop>(kernel.form).sweeps;
  const DimList& dims = sweeps[0].dims;
  if (dims.size() != 2 || dims[0].limit != nullptr || dims[0].extent < kMinBlocks ||
      dims[0].extent > kMaxBlocks)
    return false;
  ExprPool& pool = *kernel.pool;
  const Expr* block = pool.Var(dims[0].slot, dims[0].range());
  Sweep widening{.dims = {dims[0]}};
  Rewriter widen(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
    if (!expr.Is(Op::kConvert) || expr.dtype != DType::kF32 || expr.DependsOn(dims[1].slot))
      return nullptr;
    const Expr* load = expr.operands[0];
    if (load->kind != ExprKind::kLoad || StrideOf(load->operands[0], dims[0].slot) != 1)
      return nullptr;
    const auto buffer = static_cast<int>(kernel.buffers.size());
    kernel.buffers.push_back({.dtype = expr.dtype,
                              .size = dims[0].extent,
                              .alignment = SizeOf(expr.dtype),
                              .written = true,
                              .local = true});
    widening.stores.push_back({buffer, block, &expr});
    return pool.Load(expr.dtype, buffer, block, /*changes=*/true);
  });
  MapExprs(sweeps[0], [&](const Expr* expr) { return widen(expr); });
  if (widening.stores.empty()) return false;
  sweeps.insert(sweeps.begin(), std::move(widening));
  return true;
}

}  // namespace jitc::cpu
