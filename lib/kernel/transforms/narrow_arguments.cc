#include "kernel/transforms/narrow_arguments.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"

namespace jitc {

Dims NarrowArguments(Kernel& kernel, int64_t alignment) {
  std::vector<std::optional<Range>> reaches(kernel.buffers.size());
  for (const Expr* expr : Reachable(Roots(kernel))) {
    if (expr->kind != ExprKind::kLoad) continue;
    const Range read = expr->operands[0]->range;
    const Range before = reaches[expr->buffer()].value_or(read);
    reaches[expr->buffer()] = {std::min(before.min, read.min), std::max(before.max, read.max)};
  }
  Dims starts(kernel.argument_count());
  for (int i = 0; i < starts.size(); ++i) {
    KernelBuffer& buffer = kernel.buffers[i];
    const std::optional<Range> reach = reaches[i];
    if (!reach || buffer.written || buffer.aliased || buffer.is_partial()) continue;
    if (!Range{0, buffer.size - 1}.Contains(*reach) || 2 * reach->size() > buffer.size) continue;
    starts[i] = reach->min * SizeOf(buffer.dtype) / alignment * alignment;
    buffer.size = reach->max + 1 - starts[i] / SizeOf(buffer.dtype);
  }
  if (absl::c_all_of(starts, [](int64_t start) { return start == 0; })) return starts;
  ExprPool& pool = *kernel.pool;
  Rewriter move(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kLoad || expr.buffer() >= starts.size()) return nullptr;
    const int64_t skipped = starts[expr.buffer()] / SizeOf(expr.dtype);
    ExprList operands = self(expr.operands);
    operands[0] = pool.Shift(operands[0], -skipped);
    return pool.Rebuild(expr, operands);
  });
  MapExprs(kernel, [&](const Expr* expr) { return move(expr); });
  return starts;
}

}  // namespace jitc
