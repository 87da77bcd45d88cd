// Walking and rewriting expressions. Both recurse, over a depth that fusion bounds.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "kernel/expr.h"

namespace jitc {

// Every expression that `roots` use, once, with operands before their users.
std::vector<const Expr*> Reachable(ExprSpan roots);

// Rebuilds expressions in `pool`, remembering what it has done.
class Rewriter {
 public:
  // Returns the replacement for an expression, or null to rebuild it from rewritten operands.
  using Rule = std::function<const Expr*(Rewriter&, const Expr&)>;

  Rewriter(ExprPool& pool, Rule rule) : pool_(pool), rule_(std::move(rule)) {}

  const Expr* operator()(const Expr* expr);
  ExprList operator()(ExprSpan exprs);

  // For a rule that gives the variable `var` a value. A load's guard may have been simplified by
  // the variable's range, so it is made to test that range again if `value` can leave it.
  const Expr* Bind(const Expr& var, const Expr* value);

 private:
  const Expr* Rebuild(const Expr& expr);

  ExprPool& pool_;
  Rule rule_;
  absl::flat_hash_map<const Expr*, const Expr*> done_;

  std::vector<std::pair<int, const Expr*>> range_tests_;  // With the slots that they are for.
};

// Replaces variable `slot` by `value` in expressions of `pool`.
Rewriter Substitution(ExprPool& pool, int slot, const Expr* value);

}  // namespace jitc
