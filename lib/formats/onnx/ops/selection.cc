// Ops that choose elements by their values. Data decide how many.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

// A row for each axis, with the coordinates of the true elements.
Tensor Coordinates(Tensor mask) {
  Editor& e = mask.editor();
  const Tensor flat = Flatten(mask);
  Tensor rest = Compress(Iota(e, flat.shape()), 0, flat);
  if (mask.rank() == 0) return Full(e, DType::kI64, {0, rest.size(0)}, 0);
  Tensors rows(mask.rank());
  for (int axis = mask.rank() - 1; axis > 0; --axis) {
    const Tensor size = Max(mask.size(axis), 1);
    rows[axis] = rest % size;
    rest = rest / size;
  }
  rows[0] = rest;
  return Stack(rows, 0);
}

Tensor CompressOp(Call& c) {
  const Tensor x = c.Has("axis") ? c[0] : Flatten(c[0]);
  const int64_t axis = c.Int("axis", 0);
  const Tensor mask = OfRank(c[1], 1, "the condition");
  const Tensor length = Min(mask.size(0), x.size(axis));
  return Compress(Slice(x, axis, 0, length), axis, Slice(mask, 0, 0, length));
}

Tensors TopK(Call& c) {
  c.Ignore({"sorted"});
  const int axis = c[0].Axis(c.Int("axis", -1));
  const Tensor order =
      ArgSort(c[0], axis, c.Flag("largest", true) ? Direction::kGt : Direction::kLt);
  const Tensor best = Slice(order, axis, 0, c.Has("k") ? c.Int("k") : NumberIn(c[1]));
  return {Index(c[0], 0, PositionsAlong(best, axis)), best};
}

// Puts a matrix's rows in order, by a stable sort for each column from the last.
Tensor RowOrder(Tensor rows) {
  const Tensor columns = rows.size(1);
  if (columns.Is(1)) return ArgSort(Pick(rows, 1, 0), 0);
  const auto sort_by_column = [&](Tensor i, const Tensors& order) {
    return Tensors{Index(order[0], 0, {ArgSort(Index(rows, 0, {order[0], columns - 1 - i}), 0)})};
  };
  return ForEach(rows.editor(), columns, {Iota(rows.editor(), {rows.size(0)})}, 0,
                 sort_by_column)[0];
}

Tensors Unique(Call& c) {
  Editor& e = c.editor();
  const Tensor x = c.Has("axis") ? c[0] : Flatten(c[0]);
  const int axis = x.Axis(c.Int("axis", 0));
  const Tensor rows = Merge(MoveAxis(x, axis, 0), 1, x.rank() - 1);
  const Tensor places = Iota(e, {rows.size(0)});
  const Tensor zeros = Full(e, DType::kI64, places.shape(), 0);
  const Tensor order = RowOrder(rows);
  const Tensor sorted = Index(rows, 0, {order}), before = Index(sorted, 0, {places - 1});
  const Tensor differs = (sorted != before) & !(IsNan(sorted) & IsNan(before));
  const Tensor starts_run = (places == 0) | Reduce(Op::kMaximum, differs, {1});
  // Of each row, in its own place: the first that equals it.
  const Tensor run_start = Scan(Op::kMaximum, Select(starts_run, places, 0), 0);
  const Tensor leader = Scatter(zeros, {order}, Index(order, 0, {run_start}), std::nullopt);
  const Tensor firsts = c.Flag("sorted", true) ? Compress(order, 0, starts_run)
                                               : Compress(places, 0, leader == places);
  const Tensor number = Scatter(zeros, {firsts}, Iota(e, firsts.shape()), std::nullopt);
  return {Index(x, axis, {firsts}), firsts, Index(number, 0, {leader}),
          Index(Scatter(zeros, {leader}, 1, Op::kAdd), 0, {firsts})};
}

// Each step picks the best box that is left, in every batch and class at once.
Tensor NonMaxSuppression(Call& c) {
  Editor& e = c.editor();
  const Tensor boxes = Unsqueeze(OfRank(c[0], 3, "the boxes"), 1),
               scores = OfRank(c[1], 3, "the scores");
  const Tensor most = Min(c.Optional(2) ? NumberIn(c[2]) : 0, scores.size(2));
  const Tensor threshold = c.Optional(3) ? OnlyElementOf(c[3]) : 0;
  const Tensor first = Slice(boxes, 3, 0, 2), second = Slice(boxes, 3, 2, 2);
  const bool is_centred = c.Flag("center_point_box");
  const Tensor low = is_centred ? first - second / 2 : Min(first, second);
  const Tensor high = is_centred ? first + second / 2 : Max(first, second);
  const auto area = [](Tensor from, Tensor to) {
    return Reduce(Op::kMultiply, Max(to - from, 0), {3});
  };

  const Tensor numbers = Iota(e, scores.shape(), 2);
  const Tensor batches = Iota(e, {scores.size(0), scores.size(1), 1});
  const auto goes_on = [&](const Tensors& now) {
    return (now[0] < most) & Reduce(Op::kMaximum, now[1], {0, 1, 2});
  };
  const auto pick = [&](const Tensors& now) {
    const Tensor is_left = now[1];
    const Tensor top = Reduce(Op::kMaximum, Select(is_left, scores, -kInfinity), {2}, true);
    const Tensor best =
        Reduce(Op::kMinimum, Select(is_left & (scores == top), numbers, scores.size(2)), {2}, true);
    const Tensor best_low = Index(low, 0, {batches, 0, best}),
                 best_high = Index(high, 0, {batches, 0, best});
    const Tensor shared = area(Max(low, best_low), Min(high, best_high));
    const Tensor overlaps =
        shared / (area(low, high) + area(best_low, best_high) - shared) > threshold;
    return Tensors{now[0] + 1, is_left & (numbers != best) & !overlaps,
                   Select(numbers == now[0], best, now[2])};
  };
  const Tensor is_candidate = c.Optional(4) ? scores > OnlyElementOf(c[4]) : !IsNan(scores);
  const Tensor picked = While(
      e, {0, is_candidate, Full(e, DType::kI64, scores.shape(), scores.size(2))}, goes_on, pick)[2];
  const Tensor rows = Stack({Iota(e, scores.shape(), 0), Iota(e, scores.shape(), 1), picked}, 3);
  return Compress(Merge(rows, 0, 3), 0, Flatten(picked < scores.size(2)));
}

constexpr OpRow kOps[] = {
    {"Compress", CompressOp},
    {"NonMaxSuppression", NonMaxSuppression},
    {"NonZero", +[](Call& c) { return Coordinates(Convert(c[0], DType::kBool)); }},
    {"TopK", TopK},
    {"Unique", Unique},
};

}  // namespace

OpRows SelectionOps() { return kOps; }

}  // namespace jitc::onnx
