#include "kernel/rewrite.h"

#include "absl/container/flat_hash_set.h"

namespace jitc {
namespace {

void Visit(const Expr* expr, absl::flat_hash_set<const Expr*>& seen,
           std::vector<const Expr*>& order) {
  if (!seen.insert(expr).second) return;
  for (const Expr* operand : expr->operands) Visit(operand, seen, order);
  order.push_back(expr);
}

}  // namespace

std::vector<const Expr*> Reachable(ExprSpan roots) {
  absl::flat_hash_set<const Expr*> seen;
  std::vector<const Expr*> order;
  for (const Expr* root : roots) Visit(root, seen, order);
  return order;
}

const Expr* Rewriter::operator()(const Expr* expr) {
  if (const auto found = done_.find(expr); found != done_.end()) return found->second;
  const Expr* result = rule_(*this, *expr);
  if (result == nullptr) result = Rebuild(*expr);
  done_.emplace(expr, result);
  return result;
}

ExprList Rewriter::operator()(ExprSpan exprs) {
  ExprList results;
  for (const Expr* expr : exprs) results.push_back((*this)(expr));
  return results;
}

const Expr* Rewriter::Bind(const Expr& var, const Expr* value) {
  if (!var.range.Contains(value->range))
    range_tests_.emplace_back(var.slot(), pool_.InRange(value, var.range));
  return value;
}

const Expr* Rewriter::Rebuild(const Expr& expr) {
  // The side of a select that is known to be unused is never visited.
  if (expr.Is(Op::kSelect)) {
    if (const std::optional<int64_t> known = ConstantInt((*this)(expr.operands[0]))) {
      return (*this)(expr.operands[*known != 0 ? 1 : 2]);
    }
  }
  ExprList operands = (*this)(expr.operands);
  for (const auto& [slot, test] : range_tests_) {
    if (!expr.relies_on_guard() || !expr.DependsOn(slot)) continue;
    operands = {operands[0], operands.size() > 1 ? pool_.And(operands[1], test) : test};
  }
  return pool_.Rebuild(expr, operands);
}

Rewriter Substitution(ExprPool& pool, int slot, const Expr* value) {
  return {pool, [slot, value](Rewriter& self, const Expr& expr) -> const Expr* {
            if (!expr.DependsOn(slot)) return &expr;
            return expr.kind == ExprKind::kVar ? self.Bind(expr, value) : nullptr;
          }};
}

}  // namespace jitc
