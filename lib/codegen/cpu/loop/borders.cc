#include "codegen/cpu/loop/borders.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "codegen/cpu/loop/cost_model.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cpu {

std::vector<Part> SplitIntoParts(ExprSpan roots, Dim dim, int budget) {
  constexpr int kMaxParts = 16;
  constexpr int64_t kThinFraction = 24;
  if (budget == 0) return {{dim.range(), 0}};
  const std::vector<const Expr*> exprs = Reachable(roots);
  const std::vector<Range> ranges = SplitAtBorders(exprs, dim.slot, dim.range(), kMaxParts);
  if (ranges.size() == 1) return {{dim.range(), budget}};

  // Each part drops what only the others need, so a body's size is overrated here.
  const int size = InstructionCount(exprs) / 2 + 10;
  const int left = budget - size * static_cast<int>(ranges.size());
  if (left < 0) return {{dim.range(), budget}};
  const auto is_thick = [&](Range range) { return range.size() * kThinFraction >= dim.extent; };
  const int share = size + left / static_cast<int>(absl::c_count_if(ranges, is_thick));
  std::vector<Part> parts;
  parts.reserve(ranges.size());
  for (const Range range : ranges) parts.push_back({range, is_thick(range) ? share : 0});
  return parts;
}

std::vector<Part> SplitOffNarrowVectors(const std::vector<Part>& parts, int lanes) {
  std::vector<Part> pieces;
  for (Part rest : parts) {
    while (rest.range.size() > 0) {
      const int64_t width = LanesFor(rest.range.size(), lanes);
      const int64_t end = rest.range.min + rest.range.size() / width * width;
      pieces.push_back({{rest.range.min, end - 1}, rest.budget});
      rest.range.min = end;
    }
  }
  return pieces;
}

}  // namespace jitc::cpu
