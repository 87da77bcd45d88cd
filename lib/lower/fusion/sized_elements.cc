// Elements: the ops that take sizes.
#include <algorithm>

#include "lower/fusion/elements.h"

namespace jitc {

int64_t RunLengthOf(const Node& view) {
  const Shape sizes = SizesOf(view);
  const int rank = view.rank();
  int64_t length = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (!sizes[axis].is_constant() || sizes[rank + axis] != length) break;
    length *= sizes[axis].constant();
  }
  return length;
}

const Expr* Elements::Within(ExprSpan index, const Shape& sizes) {
  const Expr* within = nullptr;
  for (size_t d = 0; d < index.size(); ++d) {
    if (sizes[d].is_constant()) continue;
    within = Both(pool_, within, pool_.Below(index[d], read_.IndexOf(sizes[d])));
  }
  return within;
}

const Expr* Elements::OffsetInView(const Node& view, ExprSpan index, const Expr*& guard) {
  const Shape sizes = SizesOf(view);
  // A load's guard must have no variable that its offset lacks, or the load could leave that loop.
  ExprList tested(index.begin(), index.end());
  for (size_t d = 0; d < index.size(); ++d) {
    if (view.op == Op::kReadView && sizes[index.size() + d] == 0) tested[d] = pool_.Index(0);
  }
  guard = Both(pool_, Within(tested, sizes), Inside(tested, view.dims()));
  const Expr* offset = read_.IndexOf(sizes.back());
  for (size_t d = 0; d < index.size(); ++d) {
    offset = pool_.Sum(offset, pool_.Multiply(index[d], read_.IndexOf(sizes[index.size() + d])));
  }
  return offset;
}

const Expr* Elements::WithSizes(const Node& node, ExprSpan index) {
  if (node.op == Op::kReadView) return read_.Load(node, index);
  if (node.op == Op::kPrefix || node.op == Op::kWriteView) return Read(node.operand(0), index);
  const Size size = SizesOf(node)[0];
  const Expr* amount = read_.IndexOf(size);
  if (node.op == Op::kSize) return amount;
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  if (node.op == Op::kShift) {
    ExprList at(index.begin(), index.end());
    at[axis] = pool_.Affine({amount, index[axis]}, {1, node.attrs.Int(Attr::kStep)});
    return Read(node.operand(0), at);
  }
  const Expr* is_first = pool_.Below(index[axis], amount);
  if (const std::optional<int64_t> known = ConstantInt(is_first)) {
    return Read(node.operand(*known != 0 ? 0 : 1), index);
  }
  const double share = std::min(1.0, static_cast<double>(size.max()) / node.dims()[axis]);
  const Expr* first = read_(node.operand(0), index, share);
  const Expr* rest = read_(node.operand(1), index, 1 - share);
  // As logic, the test stays in sight of whatever takes the result for a condition.
  const std::optional<int64_t> truth =
      rest->dtype == DType::kBool ? ConstantInt(rest) : std::nullopt;
  if (truth == 0) return pool_.And(is_first, first);
  if (truth == 1) return pool_.Apply(Op::kOr, {pool_.Apply(Op::kNot, {is_first}), first});
  return pool_.Select(is_first, first, rest);
}

}  // namespace jitc
