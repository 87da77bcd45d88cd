// Shape rules of gather and scatter. Both pair an operand with an array of windows into it: the
// result of one, the updates of the other.
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

struct Indexing {
  Dims batch_shape;  // The indices' shape without the index vector.
  Dims window_axes;  // The operand axes that the window dimensions run along.

  int windows_rank() const { return batch_shape.size() + window_axes.size(); }
};

absl::Status CheckBatching(const ShapeRuleContext& c, const TensorType& operand,
                           const TensorType& indices) {
  const Dims& operand_axes = c.attrs.Ints(Attr::kOperandBatchingDims);
  const Dims& index_axes = c.attrs.Ints(Attr::kIndicesBatchingDims);
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kIndicesBatchingDims}, indices.rank()));
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kIndicesBatchingDims, operand_axes.size()));
  for (size_t i = 0; i < operand_axes.size(); ++i) {
    JITC_REQUIRE(index_axes[i] != c.attrs.Int(Attr::kIndexVectorDim),
                 "index_vector_dim cannot be a batching dimension");
    JITC_REQUIRE(Compatible(operand.dims[operand_axes[i]], indices.dims[index_axes[i]]),
                 "batching dimension {} of the operand and {} of the indices differ in size",
                 operand_axes[i], index_axes[i]);
  }
  return absl::OkStatus();
}

absl::StatusOr<Indexing> CheckIndexing(const ShapeRuleContext& c, const TensorType& operand,
                                       const TensorType& indices) {
  JITC_REQUIRE(IsInteger(indices.dtype), "the indices must be integers");
  const int64_t vector_dim = c.attrs.Int(Attr::kIndexVectorDim);
  JITC_REQUIRE(vector_dim >= 0 && vector_dim <= indices.rank(),
               "index_vector_dim {} is out of range for indices of rank {}", vector_dim,
               indices.rank());
  const int rank = operand.rank();
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kCollapsedDims, Attr::kOperandBatchingDims}, rank));
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kIndexMap, Attr::kOperandBatchingDims}, rank));
  JITC_RETURN_IF_ERROR(CheckBatching(c, operand, indices));
  const int64_t vector_size = vector_dim < indices.rank() ? indices.dims[vector_dim] : 1;
  if (vector_size != kUnknownDim) {
    JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kIndexMap, vector_size));
  }

  Indexing indexing;
  for (int i = 0; i < indices.rank(); ++i) {
    if (i != vector_dim) indexing.batch_shape.push_back(indices.dims[i]);
  }
  for (int64_t i = 0; i < rank; ++i) {
    if (!absl::c_linear_search(c.attrs.Ints(Attr::kCollapsedDims), i) &&
        !absl::c_linear_search(c.attrs.Ints(Attr::kOperandBatchingDims), i)) {
      indexing.window_axes.push_back(i);
    }
  }
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kWindowDims, indexing.window_axes.size()));
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kWindowDims}, indexing.windows_rank()));
  JITC_REQUIRE(absl::c_is_sorted(c.attrs.Ints(Attr::kWindowDims)), "window_dims must be sorted");
  return indexing;
}

// The shape of the array of windows, given their size along each operand axis.
Dims WindowsShape(const ShapeRuleContext& c, const Indexing& indexing, DimSpan sizes) {
  Dims dims = indexing.batch_shape;
  const Dims& window_dims = c.attrs.Ints(Attr::kWindowDims);
  for (size_t i = 0; i < window_dims.size(); ++i) {
    dims.insert(dims.begin() + window_dims[i], sizes[indexing.window_axes[i]]);
  }
  return dims;
}

}  // namespace

absl::StatusOr<Dims> GatherShape(ShapeRuleContext& c, DimSpan sizes) {
  JITC_ASSIGN_OR_RETURN(const Indexing indexing, CheckIndexing(c, c.type(0), c.type(1)));
  return WindowsShape(c, indexing, sizes);
}

absl::Status InferGather(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kSizes, x.rank()));
  Dims sizes = c.attrs.Ints(Attr::kSizes);
  JITC_ASSIGN_OR_RETURN(Dims dims, GatherShape(c, sizes));
  for (int i = 0; i < x.rank(); ++i) {
    // A size that was unknown may have turned out to be 0, and then nothing is read.
    const bool is_window = !absl::c_linear_search(c.attrs.Ints(Attr::kCollapsedDims), i) &&
                           !absl::c_linear_search(c.attrs.Ints(Attr::kOperandBatchingDims), i);
    if (!is_window && sizes[i] == 1 && x.dims[i] == 0 && absl::c_linear_search(dims, 0))
      sizes[i] = 0;
    JITC_REQUIRE(sizes[i] >= 0 && (x.dims[i] == kUnknownDim || sizes[i] <= x.dims[i]),
                 "a slice of size {} does not fit in dimension {}", sizes[i], i);
  }
  for (Attr key : {Attr::kCollapsedDims, Attr::kOperandBatchingDims}) {
    for (int64_t axis : c.attrs.Ints(key)) {
      JITC_REQUIRE(sizes[axis] <= 1, "dimension {} is in {}, but its slice size is {}", axis,
                   Name(key), sizes[axis]);
      // One element is read even at size 0, so starts must be clamped as for size 1.
      if (x.dims[axis] > 0) sizes[axis] = 1;
    }
  }
  c.attrs.Set({Attr::kSizes, sizes});
  return c.Yield(x.dtype, std::move(dims));
}

absl::Status InferScatter(ShapeRuleContext& c) {
  JITC_REQUIRE(c.operands.size() >= 3 && c.operands.size() % 2 == 1,
               "the op needs inputs, then indices, then as many updates as inputs");
  const size_t count = c.operands.size() / 2;
  const ValueSpan inputs = c.operands.first(count);
  const ValueSpan updates = c.operands.last(count);
  JITC_ASSIGN_OR_RETURN(const Dims dims, c.CommonShape(inputs, "inputs"));
  JITC_ASSIGN_OR_RETURN(const Dims update_dims, c.CommonShape(updates, "updates"));
  for (size_t i = 0; i < count; ++i) {
    JITC_REQUIRE(inputs[i].dtype() == updates[i].dtype(),
                 "update {} must have its input's element type", i);
  }
  JITC_ASSIGN_OR_RETURN(const Indexing indexing,
                        CheckIndexing(c, {c.type(0).dtype, dims}, c.type(count)));
  const Dims expected = WindowsShape(c, indexing, Dims(dims.size(), kUnknownDim));
  JITC_REQUIRE(Compatible(update_dims, expected), "these indices need updates like {}",
               ToString({c.type(0).dtype, expected}));
  for (size_t i = 0; i < indexing.window_axes.size(); ++i) {
    const int64_t axis = indexing.window_axes[i];
    const int64_t size = update_dims[c.attrs.Ints(Attr::kWindowDims)[i]];
    JITC_REQUIRE(dims[axis] == kUnknownDim || size <= dims[axis],
                 "a window of size {} does not fit in dimension {}", size, axis);
  }
  return YieldCombined(c, 0, inputs, dims);
}

}  // namespace jitc
