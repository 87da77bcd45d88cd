#include "passes/analysis/layout.h"

#include <optional>
#include <vector>

#include "llvm/ADT/STLExtras.h"

namespace jitc {
namespace {

// Nothing if the reshape mixes axes that are not contiguous.
std::optional<Dims> AfterReshape(DimSpan from, DimSpan strides, DimSpan to) {
  if (DimSpan(DenseStrides(from)) == strides) return DenseStrides(to);
  Dims after(to.size(), 0);
  for (size_t d = 0, source = 0; d < to.size(); ++d) {
    if (to[d] == 1) continue;
    while (from[source] == 1) ++source;
    if (from[source] != to[d]) return std::nullopt;
    after[d] = strides[source++];
  }
  return after;
}

std::optional<Dims> After(const Node& move, const Dims& strides) {
  if (move.op == Op::kPrefix) return strides;
  if (move.op == Op::kReshape) return AfterReshape(move.operand(0).dims(), strides, move.dims());
  const Dims& axes = move.attrs.Ints(Attr::kDimensions);
  Dims after(move.rank(), 0);
  for (size_t d = 0; d < axes.size(); ++d) {
    if (move.op == Op::kTranspose) {
      after[d] = strides[axes[d]];
    } else {
      after[axes[d]] = strides[d];
    }
  }
  return after;
}

}  // namespace

Dims DenseStrides(DimSpan dims) {
  Dims strides = RowMajorStrides(dims);
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] == 1) strides[d] = 0;
  }
  return strides;
}

Layout LayoutOf(Value value) {
  constexpr size_t kMaxMoves = 8;
  std::vector<const Node*> moves;
  while (moves.size() < kMaxMoves &&
         (value.DefinedBy(Op::kBroadcastInDim) || value.DefinedBy(Op::kTranspose) ||
          value.DefinedBy(Op::kReshape) || value.DefinedBy(Op::kPrefix))) {
    value = moves.emplace_back(value.node)->operand(0);
  }
  Layout layout{value, DenseStrides(value.dims())};
  for (const Node* move : llvm::reverse(moves)) {
    const std::optional<Dims> strides = After(*move, layout.strides);
    layout = strides ? Layout{layout.source, *strides}
                     : Layout{move->result(), DenseStrides(move->dims())};
  }
  return layout;
}

}  // namespace jitc
