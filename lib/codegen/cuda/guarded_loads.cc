#include "codegen/cuda/guarded_loads.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"

#include "codegen/cuda/points.h"
#include "kernel/rewrite.h"

namespace jitc::cuda {
namespace {

constexpr int kMaxTestDepth = 8;
constexpr size_t kMaxTests = 8;  // On one load. Those nearest to it are kept.

// Tests on data are left alone: a load that waited for one would cost more than it saved.
bool IsRangeTest(const Expr* expr, int depth = kMaxTestDepth) {
  if (expr->kind == ExprKind::kInRange) return true;
  const bool is_logic = expr->Is(Op::kAnd) || expr->Is(Op::kOr) || expr->Is(Op::kNot);
  return is_logic && depth > 0 && absl::c_all_of(expr->operands, [&](const Expr* operand) {
           return IsRangeTest(operand, depth - 1);
         });
}

bool IsGuardedLoad(const Expr* expr) {
  return expr->Is(Op::kSelect) && expr->operands[1]->kind == ExprKind::kLoad &&
         expr->operands[2]->kind == ExprKind::kConstant && IsRangeTest(expr->operands[0]);
}

void AddTest(ExprList& tests, const Expr* test) {
  if (test->Is(Op::kAnd)) {
    for (const Expr* part : test->operands) AddTest(tests, part);
  } else if (!absl::c_linear_search(tests, test)) {
    if (tests.size() == kMaxTests) tests.erase(tests.begin());
    tests.push_back(test);
  }
}

// For each expression, tests that hold wherever its value matters.
absl::flat_hash_map<const Expr*, ExprList> TestsAbove(ExprPool& pool, ExprSpan roots) {
  absl::flat_hash_map<const Expr*, ExprList> above;
  for (const Expr* root : roots) above[root] = {};
  const std::vector<const Expr*> exprs = Reachable(roots);
  for (const Expr* user : llvm::reverse(exprs)) {
    const bool chooses = user->Is(Op::kSelect) && IsRangeTest(user->operands[0]);
    for (size_t i = 0; i < user->operands.size(); ++i) {
      ExprList tests = above.at(user);
      if (chooses && i == 1) AddTest(tests, user->operands[0]);
      if (chooses && i == 2) AddTest(tests, pool.Apply(Op::kNot, {user->operands[0]}));
      ExprList& common = above.try_emplace(user->operands[i], tests).first->second;
      llvm::erase_if(common, [&](const Expr* test) { return !absl::c_linear_search(tests, test); });
    }
  }
  return above;
}

class LoadFinder {
 public:
  explicit LoadFinder(absl::FunctionRef<bool(const Expr*)> done) : done_(done) {}

  // Returns the length of the longest chain of loads in `expr`.
  int Visit(const Expr* expr) {
    if (const auto found = depths_.find(expr); found != depths_.end()) return found->second;
    const int depth = done_(expr) ? 0 : VisitOperands(expr);
    return depths_[expr] = depth;
  }

  std::vector<GuardedLoad> loads;

 private:
  int VisitOperands(const Expr* expr) {
    GuardedLoad load{.value = expr, .load = expr};
    if (IsGuardedLoad(expr) && !done_(expr->operands[1])) {
      load = {expr, expr->operands[1], expr->operands[0], expr->operands[2]};
      load.depth = Visit(load.guard);
    }
    for (const Expr* operand : load.load->operands) {
      load.depth = std::max(load.depth, Visit(operand));
    }
    if (load.load->kind != ExprKind::kLoad) return load.depth;
    loads.push_back(load);
    return load.depth + 1;
  }

  absl::FunctionRef<bool(const Expr*)> done_;
  absl::flat_hash_map<const Expr*, int> depths_;
};

}  // namespace

void GuardLoads(Kernel& kernel) {
  ExprPool& pool = *kernel.pool;
  const auto above = TestsAbove(pool, Roots(kernel));
  Rewriter guard_loads(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    const bool is_guarded = IsGuardedLoad(&expr);
    if (!is_guarded && expr.kind != ExprKind::kLoad) return nullptr;
    const Expr* load = is_guarded ? expr.operands[1] : &expr;
    const Expr* rebuilt = pool.Rebuild(*load, self(load->operands));
    // Zero padding is then a single select.
    if (is_guarded && above.at(&expr).empty()) {
      return pool.Select(self(expr.operands[0]), rebuilt, expr.operands[2]);
    }
    if (is_guarded) return nullptr;
    const Expr* guard = pool.Bool(true);
    for (const Expr* test : above.at(load)) {
      // A test on other variables would turn one load into many.
      if ((test->vars & ~load->vars) == 0) guard = pool.And(guard, self(test));
    }
    return pool.Select(guard, rebuilt, pool.Bits(load->dtype, 0));
  });
  MapExprs(kernel, [&](const Expr* expr) { return guard_loads(expr); });
}

std::vector<GuardedLoad> LoadsOf(ExprSpan roots, absl::FunctionRef<bool(const Expr*)> done) {
  LoadFinder finder(done);
  for (const Expr* root : roots) finder.Visit(root);
  return std::move(finder.loads);
}

}  // namespace jitc::cuda
