// Gather and scatter, which pair the same elements and differ in direction and at the borders.
#include <algorithm>

#include "graph/dims.h"
#include "reference/ops.h"
#include "reference/scalar_function.h"

namespace jitc::reference {
namespace {

// Where an element of a gather's result, or a scatter's update, lies in the operand: each
// coordinate is start[d] + within[d].
struct Position {
  Dims start;   // From the indices, so possibly out of range.
  Dims within;  // In the window, or along a batching dimension.
};

void ForEachPosition(const Attributes& attrs, int operand_rank, const Literal& indices,
                     DimSpan dims, absl::FunctionRef<void(int64_t, const Position&)> visit) {
  const int indices_rank = indices.type().rank();
  const int64_t vector_dim = attrs.Int(Attr::kIndexVectorDim);
  const Dims& index_map = attrs.Ints(Attr::kIndexMap);
  const Dims& window_dims = attrs.Ints(Attr::kWindowDims);
  const Dims& operand_batching = attrs.Ints(Attr::kOperandBatchingDims);
  const Dims& indices_batching = attrs.Ints(Attr::kIndicesBatchingDims);
  const Dims operand_window_dims =
      OtherDims(operand_rank, attrs.Ints(Attr::kCollapsedDims), operand_batching);
  const Dims batch_dims = OtherDims(static_cast<int>(dims.size()), window_dims);
  const Dims indices_batch_dims = OtherDims(indices_rank, {vector_dim});
  const Dims indices_strides = RowMajorStrides(indices.type().dims);
  const int64_t vector_stride = vector_dim < indices_rank ? indices_strides[vector_dim] : 0;

  Position position = {Dims(operand_rank, 0), Dims(operand_rank, 0)};
  Dims indices_index(indices_rank, 0);
  ForEachIndex(dims, [&](DimSpan index, int64_t offset) {
    int64_t vector_offset = 0;
    for (int i = 0; i < batch_dims.size(); ++i) {
      indices_index[indices_batch_dims[i]] = index[batch_dims[i]];
      vector_offset += index[batch_dims[i]] * indices_strides[indices_batch_dims[i]];
    }
    for (int i = 0; i < index_map.size(); ++i) {
      position.start[index_map[i]] = IndexAt(indices, vector_offset + i * vector_stride);
    }
    for (int i = 0; i < operand_batching.size(); ++i) {
      position.within[operand_batching[i]] = indices_index[indices_batching[i]];
    }
    for (int i = 0; i < window_dims.size(); ++i) {
      position.within[operand_window_dims[i]] = index[window_dims[i]];
    }
    visit(offset, position);
  });
}

}  // namespace

Literal Gather(const Node& node, const Literal& x, const Literal& indices) {
  const Dims& dims = x.type().dims;
  const Dims& sizes = node.attrs.Ints(Attr::kSizes);
  Array result(node.type());
  // Collapsing a dimension of size zero leaves nothing to read.
  if (x.type().element_count() == 0) return std::move(result).Finish();
  const auto read = [&](int64_t offset, const Position& position) {
    int64_t source = 0;
    for (int d = 0; d < dims.size(); ++d) {
      const int64_t last_start = dims[d] - std::max<int64_t>(sizes[d], 1);
      const int64_t start = std::clamp<int64_t>(position.start[d], 0, last_start);
      source = source * dims[d] + start + position.within[d];
    }
    result.Set(offset, At(x, source));
  };
  ForEachPosition(node.attrs, x.type().rank(), indices, node.dims(), read);
  return std::move(result).Finish();
}

absl::StatusOr<Literals> Scatter(const Node& node, LiteralSpan operands) {
  const int count = node.result_count();
  const Dims& dims = node.dims();
  std::vector<Array> results;
  Literals updates;
  for (int i = 0; i < count; ++i) {
    results.emplace_back(Converted(operands[i], node.types[i].dtype));
    updates.push_back(Converted(operands[count + 1 + i], node.types[i].dtype));
  }
  ScalarFunction combiner(*node.regions[0]);
  const auto update = [&](int64_t offset, const Position& position) {
    int64_t target = 0;
    for (int d = 0; d < dims.size(); ++d) {
      const int64_t coordinate = position.start[d] + position.within[d];
      if (coordinate < 0 || coordinate >= dims[d]) return;
      target = target * dims[d] + coordinate;
    }
    for (int i = 0; i < count; ++i) {
      combiner.argument(i) = results[i].Get(target);
      combiner.argument(count + i) = At(updates[i], offset);
    }
    combiner.Call();
    for (int i = 0; i < count; ++i) results[i].Set(target, combiner.result(i));
  };
  ForEachPosition(node.attrs, node.rank(), operands[count], updates[0].type().dims, update);
  JITC_RETURN_IF_ERROR(combiner.status());
  return FinishAll(std::move(results));
}

}  // namespace jitc::reference
