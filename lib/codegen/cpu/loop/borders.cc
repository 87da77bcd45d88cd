#include "codegen/cpu/loop/borders.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "codegen/cpu/loop/cost_model.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cpu {

namespace {

constexpr int64_t kThinFraction = 24;

// Each part drops what only the others need, so a body's size is overrated here.
int BodySize(ExprSpan exprs) { return InstructionCount(exprs) / 2 + 10; }

// Where tests on sizes change their outcome, whatever the other variables are. Of those that lie
// close together, the first is enough.
ExprList MovingBorders(ExprPool& pool, ExprSpan exprs, Dim dim) {
  constexpr size_t kMaxBorders = 4;
  ExprList borders;
  for (const Expr* test : exprs) {
    if (test->kind != ExprKind::kInRange || !test->has_size) continue;
    for (const Expr* excess : ExcessesOf(pool, *test)) {
      const int64_t stride = StrideOf(excess, dim.slot).value_or(0);
      if (stride == 0) continue;
      const Expr* rest = pool.Affine({excess, pool.Var(dim.slot, dim.range())}, {1, -stride});
      const Expr* room = AtLeast(pool, pool.Scale(rest, -1), ~VarSet{0});
      const int64_t doubt = pool.Affine({rest, room}, {-1, -1})->range.max / std::abs(stride);
      const Expr* border = stride > 0 ? pool.Shift(pool.FloorDiv(room, stride), 1)
                                      : pool.Scale(pool.FloorDiv(room, -stride), -1);
      if (border->has_size && doubt * kThinFraction < 4 * dim.extent) borders.push_back(border);
    }
  }
  absl::c_sort(borders, [](const Expr* a, const Expr* b) {
    return std::pair(a->range.max, a->id) < std::pair(b->range.max, b->id);
  });
  ExprList kept;
  for (const Expr* border : borders) {
    const auto distance = [&](const Expr* other) {
      return ConstantInt(pool.Affine({border, other}, {1, -1}));
    };
    const bool is_past_end = dim.limit != nullptr && distance(dim.limit).value_or(-1) >= 0;
    const auto* near = absl::c_find_if(kept, [&](const Expr* other) {
      return distance(other).value_or(dim.extent) * kThinFraction < dim.extent;
    });
    if (!is_past_end && near == kept.end() && border->range.min < dim.extent)
      kept.push_back(border);
  }
  return kept.size() <= kMaxBorders ? kept : ExprList();
}

// Cuts `whole` where tests on its variable alone change their outcome.
void SplitAtFixedBorders(ExprPool& pool, ExprSpan roots, Dim dim, Part whole,
                         std::vector<Part>& parts) {
  constexpr int kMaxParts = 16;
  std::vector<const Expr*> exprs;
  if (whole.budget > 0 && whole.bounds.starts.empty() && whole.bounds.limits.empty()) {
    exprs = Reachable(roots);
  } else if (whole.budget > 0) {
    const ExprList known = Assuming(pool, {whole.bounds})(roots);
    exprs = Reachable(Substitution(pool, dim.slot, pool.Var(dim.slot, whole.range))(known));
  }
  const std::vector<Range> ranges = SplitAtBorders(exprs, dim.slot, whole.range, kMaxParts);
  const int size = BodySize(exprs);
  const int left = whole.budget - size * static_cast<int>(ranges.size());
  if (ranges.size() == 1 || left < 0) return parts.push_back(std::move(whole));
  const auto is_thick = [&](Range range) {
    return range.size() * kThinFraction >= whole.range.size();
  };
  const int share = size + left / static_cast<int>(absl::c_count_if(ranges, is_thick));
  for (const Range range : ranges)
    parts.push_back({range, is_thick(range) ? share : 0, whole.bounds});
}

}  // namespace

std::vector<Part> SplitIntoParts(ExprPool& pool, ExprSpan roots, Dim dim, int budget) {
  ExprList borders;
  if (budget > 0 && absl::c_any_of(roots, [](const Expr* root) { return root->has_size; })) {
    const std::vector<const Expr*> exprs = Reachable(roots);
    borders = MovingBorders(pool, exprs, dim);
    if (BodySize(exprs) * std::ssize(borders) > budget) borders.clear();
    budget = std::max(budget - BodySize(exprs) * static_cast<int>(borders.size()) / 2, 1);
  }
  std::vector<Part> parts;
  for (size_t i = 0; i <= borders.size(); ++i) {
    Part part = {dim.range(), budget, {dim.slot, {borders.begin(), borders.begin() + i}}};
    if (i < borders.size()) part.bounds.limits.push_back(borders[i]);
    if (dim.limit != nullptr) part.bounds.limits.push_back(dim.limit);
    for (const Expr* start : part.bounds.starts)
      part.range.min = std::max(part.range.min, start->range.min);
    for (const Expr* limit : part.bounds.limits)
      part.range.max = std::min(part.range.max, limit->range.max - 1);
    if (part.range.size() <= 0) continue;
    if (i > 0 && CountOf(pool, part.range, part.bounds).max * kThinFraction < dim.extent)
      part.budget = 0;
    SplitAtFixedBorders(pool, roots, dim, std::move(part), parts);
  }
  return parts;
}

std::vector<Part> SplitOffNarrowVectors(const std::vector<Part>& parts, int lanes) {
  std::vector<Part> pieces;
  for (Part rest : parts) {
    while (rest.range.size() > 0) {
      const int64_t width = LanesFor(rest.range.size(), lanes);
      const int64_t end = rest.range.min + rest.range.size() / width * width;
      pieces.push_back({{rest.range.min, end - 1}, rest.budget, rest.bounds});
      rest.range.min = end;
    }
  }
  return pieces;
}

}  // namespace jitc::cpu
