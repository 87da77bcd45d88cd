// Shape rules of the ops that rearrange elements, but for gather.
#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"
#include "llvm/Support/MathExtras.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

absl::Status CheckStartIndices(ValueSpan starts, int rank) {
  JITC_REQUIRE(starts.size() == rank, "the number of start indices must be {}, but is {}", rank,
               starts.size());
  for (Value start : starts) {
    JITC_REQUIRE(start.rank() == 0 && IsInteger(start.dtype()),
                 "the start indices must be integer scalars");
    JITC_REQUIRE(start.dtype() == starts[0].dtype(), "the start indices must have one type");
  }
  return absl::OkStatus();
}

absl::Status YieldResolvedShape(ShapeRuleContext& c, Dims shape) {
  c.attrs.Set({Attr::kShape, shape});
  return c.Yield(c.type(0).dtype, std::move(shape));
}

}  // namespace

// An unknown dimension of `shape` is that of the operand dimension which maps to it.
absl::Status InferBroadcastInDim(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  Dims shape = c.attrs.Ints(Attr::kShape);
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kDimensions, x.rank()));
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kDimensions}, shape.size()));
  const Dims& dimensions = c.attrs.Ints(Attr::kDimensions);
  for (int i = 0; i < x.rank(); ++i) {
    int64_t& size = shape[dimensions[i]];
    JITC_REQUIRE(x.dims[i] == 1 || Compatible(x.dims[i], size),
                 "operand dimension {} must have size 1 or {}, as result dimension {} has", i, size,
                 dimensions[i]);
    if (!c.info.Has(kDynamicShape)) size = Refine(size, x.dims[i]);
  }
  for (int64_t i = 0; i < shape.size() && !c.info.Has(kDynamicShape); ++i) {
    JITC_REQUIRE(shape[i] != kUnknownDim || absl::c_linear_search(dimensions, i),
                 "new dimension {} is unknown, which needs dynamic_broadcast_in_dim", i);
  }
  return YieldResolvedShape(c, std::move(shape));
}

absl::Status InferConcatenate(ShapeRuleContext& c) {
  JITC_REQUIRE(!c.operands.empty(), "the op needs operands");
  JITC_RETURN_IF_ERROR(c.RequireDimension(c.type(0).rank()));
  const int64_t axis = c.attrs.Int(Attr::kDimension);
  Dims dims = c.type(0).dims;
  dims[axis] = kUnknownDim;
  uint64_t total = 0;
  bool total_is_known = true;
  for (Value part : c.operands) {
    JITC_REQUIRE(part.dtype() == c.type(0).dtype, "the operands must have one element type");
    JITC_REQUIRE(Compatible(dims, part.dims()), "the shapes may differ only in dimension {}", axis);
    dims = Refine(dims, part.dims());
    const int64_t size = std::exchange(dims[axis], kUnknownDim);
    total_is_known &= size != kUnknownDim;
    total = llvm::SaturatingAdd<uint64_t>(total, std::max<int64_t>(size, 0));
  }
  if (total_is_known) dims[axis] = std::min<uint64_t>(total, INT64_MAX);
  return c.Yield(c.type(0).dtype, std::move(dims));
}

absl::Status InferDynamicSlice(ShapeRuleContext& c) {
  JITC_REQUIRE(!c.operands.empty(), "the op needs an operand and its start indices");
  const TensorType& x = c.type(0);
  JITC_RETURN_IF_ERROR(CheckStartIndices(c.operands.subspan(1), x.rank()));
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kSizes, x.rank()));
  const Dims& sizes = c.attrs.Ints(Attr::kSizes);
  for (int i = 0; i < x.rank(); ++i) {
    JITC_REQUIRE(sizes[i] >= 0 && (x.dims[i] == kUnknownDim || sizes[i] <= x.dims[i]),
                 "a slice of size {} does not fit in dimension {}", sizes[i], i);
  }
  return c.Yield(x.dtype, sizes);
}

absl::Status InferDynamicUpdateSlice(ShapeRuleContext& c) {
  JITC_REQUIRE(c.operands.size() >= 2, "the op needs an operand, an update and start indices");
  const TensorType& x = c.type(0);
  const TensorType& update = c.type(1);
  JITC_REQUIRE(update.dtype == x.dtype && update.rank() == x.rank(),
               "the update must have the operand's element type and rank");
  JITC_RETURN_IF_ERROR(CheckStartIndices(c.operands.subspan(2), x.rank()));
  for (int i = 0; i < x.rank(); ++i) {
    JITC_REQUIRE(x.dims[i] == kUnknownDim || update.dims[i] <= x.dims[i],
                 "the update does not fit in dimension {}", i);
  }
  return c.Yield(x.dtype, x.dims);
}

absl::Status InferPad(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  JITC_RETURN_IF_ERROR(c.RequireScalar(1, x.dtype, "padding value"));
  for (Attr key : {Attr::kPaddingLow, Attr::kPaddingHigh, Attr::kPaddingInterior}) {
    JITC_RETURN_IF_ERROR(c.DefaultList(key, x.rank(), 0));
  }
  Dims dims(x.rank());
  for (int i = 0; i < x.rank(); ++i) {
    const int64_t interior = c.attrs.Ints(Attr::kPaddingInterior)[i];
    const int64_t edges = c.attrs.Ints(Attr::kPaddingLow)[i] + c.attrs.Ints(Attr::kPaddingHigh)[i];
    JITC_REQUIRE(interior >= 0, "the interior padding of dimension {} is negative", i);
    JITC_ASSIGN_OR_RETURN(dims[i],
                          PaddedSize(x.dims[i], interior + 1, edges, /*may_vanish=*/false));
  }
  return c.Yield(x.dtype, std::move(dims));
}

// One dimension of `shape` may be unknown: it takes the elements that the others leave.
absl::Status InferReshape(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  TensorType result{x.dtype, c.attrs.Ints(Attr::kShape)};
  JITC_RETURN_IF_ERROR(CheckType(result));
  JITC_REQUIRE(absl::c_count(result.dims, kUnknownDim) <= 1,
               "{} has several unknown dimensions, which needs dynamic_reshape", ToString(result));
  if (!x.is_static()) return c.Yield(x.dtype, std::move(result.dims));

  if (const auto unknown = absl::c_find(result.dims, kUnknownDim); unknown != result.dims.end()) {
    const int64_t others = Product(result.dims) / kUnknownDim;
    JITC_REQUIRE(others > 0 && x.element_count() % others == 0,
                 "{} elements cannot be arranged as {}", x.element_count(), ToString(result));
    *unknown = x.element_count() / others;
  }
  JITC_REQUIRE(result.element_count() == x.element_count(), "{} elements cannot be arranged as {}",
               x.element_count(), ToString(result));
  return YieldResolvedShape(c, std::move(result.dims));
}

absl::Status InferReverse(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kDimensions}, c.type(0).rank()));
  return c.Yield(c.type(0).dtype, c.type(0).dims);
}

absl::Status InferSlice(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  JITC_RETURN_IF_ERROR(c.DefaultList(Attr::kStarts, x.rank(), 0));
  JITC_RETURN_IF_ERROR(c.RequireLength(Attr::kLimits, x.rank()));
  JITC_RETURN_IF_ERROR(c.DefaultFactors(Attr::kStrides, x.rank()));
  Dims dims(x.rank());
  for (int i = 0; i < x.rank(); ++i) {
    const int64_t start = c.attrs.Ints(Attr::kStarts)[i];
    const int64_t limit = c.attrs.Ints(Attr::kLimits)[i];
    JITC_REQUIRE(0 <= start && start <= limit && (x.dims[i] == kUnknownDim || limit <= x.dims[i]),
                 "the range {}:{} must satisfy 0 <= start <= limit <= size in dimension {}", start,
                 limit, i);
    dims[i] = llvm::divideCeilSigned(limit - start, c.attrs.Ints(Attr::kStrides)[i]);
  }
  return c.Yield(x.dtype, std::move(dims));
}

absl::Status InferTranspose(ShapeRuleContext& c) {
  const TensorType& x = c.type(0);
  const Dims& permutation = c.attrs.Ints(Attr::kDimensions);
  JITC_REQUIRE(permutation.size() == x.rank() && c.RequireAxes({Attr::kDimensions}, x.rank()).ok(),
               "[{}] is not a permutation of the operand's {} dimensions",
               fmt::join(permutation, ", "), x.rank());
  Dims dims;
  for (int64_t axis : permutation) dims.push_back(x.dims[axis]);
  return c.Yield(x.dtype, std::move(dims));
}

}  // namespace jitc
