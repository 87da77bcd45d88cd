// Ops that read or write at positions that are data.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensor Gather(Call& c) {
  const int axis = c[0].Axis(c.Int("axis", 0));
  const Tensor indices = CheckedIndices(c[1], c[0].size(axis));
  return indices.rank() == 0 ? Pick(c[0], axis, indices) : Index(c[0], axis, {indices});
}

Tensors ElementPositions(Call& c) {
  const int axis = c[0].Axis(c.Int("axis", 0));
  const Tensor indices = OfRank(c[1], c[0].rank(), "the indices");
  for (int other = 0; other < indices.rank(); ++other) {
    if (other != axis)
      Assert(indices.size(other) <= c[0].size(other), "the indices reach past the data");
  }
  return PositionsAlong(CheckedIndices(indices, c[0].size(axis)), axis);
}

// The last axis of the indices lists positions along the data's axes, after the `batch` ones.
Tensors ListedPositions(Call& c, int64_t batch) {
  const Tensor x = c[0], lists = c[1];
  const int64_t count = Known(lists.size(-1), "the indices' last dimension");
  Require(batch >= 0 && batch < lists.rank() && batch + count <= x.rank(),
          "the indices name more axes than the data have");
  Shape shape = lists.shape();
  shape.pop_back();
  Tensors positions;
  for (int64_t axis = 0; axis < batch; ++axis) positions.push_back(Iota(c.editor(), shape, axis));
  for (int64_t i = 0; i < count; ++i)
    positions.push_back(CheckedIndices(Pick(lists, -1, i), x.size(batch + i)));
  for (Tensor& position : positions) position = Full(c.editor(), DType::kI64, shape, position);
  return positions;
}

Tensor ScatterAt(Call& c, const Tensors& positions) {
  const Tensor x = c[0];
  const std::string_view kind = c.Choice("reduction", {"none", "add", "mul", "max", "min", "mean"});
  if (kind == "none") return Scatter(x, positions, c[2], std::nullopt);
  if (kind != "mean") {
    const Op op = kind == "add"   ? Op::kAdd
                  : kind == "mul" ? Op::kMultiply
                  : kind == "max" ? Op::kMaximum
                                  : Op::kMinimum;
    return Scatter(x, positions, c[2], op);
  }
  const DType wide = IsFloat(x.dtype()) ? DType::kF64 : IntegerType(8, IsSigned(x.dtype()));
  const Tensor sums = Scatter(Convert(x, wide), positions, Convert(c[2], wide), Op::kAdd);
  const Tensor counts = Scatter(Full(c.editor(), wide, x.shape(), 1), positions, 1, Op::kAdd);
  return Convert((IsFloat(wide) ? sums : sums - Modulo(sums, counts)) / counts, x.dtype());
}

Tensor ScatterElements(Call& c) { return ScatterAt(c, ElementPositions(c)); }

Tensor TensorScatter(Call& c) {
  const Tensor cache = c[0], update = OfRank(c[1], cache.rank(), "the update");
  const int axis = cache.Axis(c.Int("axis", -2));
  Shape shape = update.shape();
  shape.resize(axis + 1);
  Tensor places = Iota(c.editor(), shape, axis);
  if (const std::optional<Tensor> starts = c.Optional(2))
    places = places + Along(*starts, 0, axis + 1);
  if (c.Choice("mode", {"linear", "circular"}) == "circular") places = places % cache.size(axis);
  return Scatter(cache, PositionsAlong(CheckedIndices(places, cache.size(axis)), axis), update,
                 std::nullopt);
}

Tensor ReverseSequence(Call& c) {
  const Tensor x = c[0];
  const int time = NormalizedAxis(c.Int("time_axis", 0), 2);
  Require(c.Int("batch_axis", 1) == 1 - time, "the time and the batch must be the first two axes");
  const Tensor lengths = Along(c[1], 1 - time, 2);
  Assert((lengths >= 0) & (lengths <= x.size(time)), "a length is out of range");
  const Tensor steps = Iota(c.editor(), {x.size(0), x.size(1)}, time);
  return Index(x, 0, PositionsAlong(Select(steps < lengths, lengths - 1 - steps, steps), time));
}

// The loss for log-probabilities of the shape [batch, class, ...].
Tensor Loss(Call& c, Tensor scores) {
  const Tensor given = Convert(OfRank(c[1], scores.rank() - 1, "the target"), DType::kI64);
  const Tensor counts = c.Has("ignore_index") ? given != c.Int("ignore_index")
                                              : Full(c.editor(), DType::kBool, given.shape(), 1);
  const Tensor classes = CheckedIndices(Select(counts, given, 0), scores.size(1));
  const Tensor weights = Select(
      counts, c.Optional(2) ? Index(c[2], 0, {classes}) : Full(c.editor(), scores.dtype(), {}, 1),
      0);
  const Tensor losses = Select(
      counts, -Pick(Index(scores, 0, PositionsAlong(Unsqueeze(classes, 1), 1)), 1, 0) * weights, 0);
  const std::string_view kind = c.Choice("reduction", {"mean", "sum", "none"});
  if (kind == "none") return losses;
  const Dims axes = AxesFrom(losses, 0);
  return kind == "sum" ? Sum(losses, axes) : Sum(losses, axes) / Sum(weights, axes);
}

Tensors SoftmaxCrossEntropyLoss(Call& c) {
  const Tensor scores = LogSoftmax(c[0], {1});
  return {Loss(c, scores), scores};
}

constexpr OpRow kOps[] = {
    {"Gather", Gather},
    {"GatherElements", +[](Call& c) { return Index(c[0], 0, ElementPositions(c)); }},
    {"GatherND",
     +[](Call& c) { return Index(c[0], 0, ListedPositions(c, c.Int("batch_dims", 0))); }},
    {"NegativeLogLikelihoodLoss", +[](Call& c) { return Loss(c, c[0]); }, kWide},
    {"ReverseSequence", ReverseSequence},
    {"Scatter", ScatterElements},
    {"ScatterElements", ScatterElements},
    {"ScatterND", +[](Call& c) { return ScatterAt(c, ListedPositions(c, 0)); }},
    {"SoftmaxCrossEntropyLoss", SoftmaxCrossEntropyLoss, kWide},
    {"TensorScatter", TensorScatter},
};

}  // namespace

OpRows IndexingOps() { return kOps; }

}  // namespace jitc::onnx
