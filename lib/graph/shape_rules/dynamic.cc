// Shape rules of the ops that take sizes as operands. They check what can be told without the
// sizes; the static op that replaces each one checks the rest.
#include <utility>

#include "fmt/ranges.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

// Requires that operands `first` up to `limit` hold integers in the given shape.
absl::Status RequireSizeOperands(const ShapeRuleContext& c, int first, int limit,
                                 const Dims& dims) {
  for (int i = first; i < limit; ++i) {
    JITC_REQUIRE(IsInteger(c.type(i).dtype) && Compatible(c.type(i).dims, dims),
                 "operand {} must hold integers and have the shape [{}]", i, fmt::join(dims, ", "));
  }
  return absl::OkStatus();
}

// Adds what `inferred` knows to the `shape` attribute, so that equal ops have equal attributes.
absl::StatusOr<Dims> DeclaredShape(ShapeRuleContext& c, const Dims& inferred) {
  JITC_RETURN_IF_ERROR(c.DefaultList(Attr::kShape, inferred.size(), kUnknownDim));
  const Dims& shape = c.attrs.Ints(Attr::kShape);
  JITC_REQUIRE(Compatible(shape, inferred), "the result must be like {}, but is declared as {}",
               ToString({c.type(0).dtype, inferred}), ToString({c.type(0).dtype, shape}));
  c.attrs.Set({Attr::kShape, Refine(shape, inferred)});
  return c.attrs.Ints(Attr::kShape);
}

// Checks that operand `index` lists the result's dimensions.
absl::Status CheckShapeOperand(ShapeRuleContext& c, int index) {
  const Dims& dims = c.type(index).dims;
  if (!c.attrs.Has(Attr::kShape) && dims.size() == 1 && dims[0] > 0 && dims[0] <= kMaxRank) {
    c.attrs.Set({Attr::kShape, Dims(dims[0], kUnknownDim)});
  }
  const int64_t rank = c.attrs.Ints(Attr::kShape).size();
  return RequireSizeOperands(c, index, index + 1, {rank});
}

// For ops whose operands from `first` on hold one number per dimension of operand 0.
absl::Status YieldResized(ShapeRuleContext& c, int first) {
  const int rank = c.type(0).rank();
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, first, c.operands.size(), {rank}));
  JITC_ASSIGN_OR_RETURN(Dims dims, DeclaredShape(c, Dims(rank, kUnknownDim)));
  return c.Yield(c.type(0).dtype, std::move(dims));
}

}  // namespace

absl::Status InferCompress(ShapeRuleContext& c) {
  TensorType x = c.type(0);
  JITC_RETURN_IF_ERROR(c.RequireDimension(x.rank()));
  const TensorType mask = {DType::kBool,
                           {std::exchange(x.dims[c.attrs.Int(Attr::kDimension)], kUnknownDim)}};
  JITC_REQUIRE(Compatible(c.type(1), mask), "the mask must be a {}", ToString(mask));
  return c.Yield(x.dtype, std::move(x.dims));
}

absl::Status InferDynamicBroadcastInDim(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(CheckShapeOperand(c, 1));
  return InferBroadcastInDim(c);
}

absl::Status InferDynamicConv(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Dims inferred, ConvolutionShape(c, /*padding_is_known=*/false));
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, 2, 3, {c.type(0).rank() - 2, 2}));
  JITC_ASSIGN_OR_RETURN(Dims dims, DeclaredShape(c, inferred));
  return YieldContraction(c, std::move(dims));
}

absl::Status InferDynamicGather(ShapeRuleContext& c) {
  const int rank = c.type(0).rank();
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, 2, 3, {rank}));
  JITC_ASSIGN_OR_RETURN(const Dims inferred, GatherShape(c, Dims(rank, kUnknownDim)));
  JITC_ASSIGN_OR_RETURN(Dims dims, DeclaredShape(c, inferred));
  return c.Yield(c.type(0).dtype, std::move(dims));
}

absl::Status InferDynamicIota(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(CheckShapeOperand(c, 0));
  return InferIota(c);
}

absl::Status InferDynamicPad(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireScalar(1, c.type(0).dtype, "padding value"));
  return YieldResized(c, 2);
}

// After the inputs and initial values come sizes, strides, base and window dilations, and padding.
absl::Status InferDynamicReduceWindow(ShapeRuleContext& c) {
  const int count = c.operands.size();
  const int first_size = count - 5;
  JITC_REQUIRE(first_size > 0, "the op needs inputs, initial values and five window operands");
  JITC_ASSIGN_OR_RETURN(const Dims base, ReductionInputShape(c.operands.first(first_size)));
  const int rank = base.size();
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, first_size, count - 1, {rank}));
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, count - 1, count, {rank, 2}));
  JITC_ASSIGN_OR_RETURN(const Dims dims, DeclaredShape(c, Dims(rank, kUnknownDim)));
  return YieldCombined(c, 0, c.operands.first(first_size / 2), dims);
}

absl::Status InferDynamicReshape(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(CheckShapeOperand(c, 1));
  return c.Yield(c.type(0).dtype, c.attrs.Ints(Attr::kShape));
}

absl::Status InferDynamicRngBitGenerator(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(CheckShapeOperand(c, 1));
  return InferRngBitGenerator(c);
}

absl::Status InferDynamicTopK(ShapeRuleContext& c) {
  Dims inferred = c.type(0).dims;
  JITC_REQUIRE(!inferred.empty(), "the operand cannot be a scalar");
  JITC_RETURN_IF_ERROR(RequireSizeOperands(c, 1, 2, {}));
  inferred.back() = kUnknownDim;
  JITC_ASSIGN_OR_RETURN(const Dims dims, DeclaredShape(c, inferred));
  c.results = {{c.type(0).dtype, dims}, {DType::kI32, dims}};
  return absl::OkStatus();
}

absl::Status InferGetDimensionSize(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireDimension(c.type(0).rank()));
  return c.Yield(DType::kI32, {});
}

absl::Status InferRealDynamicSlice(ShapeRuleContext& c) { return YieldResized(c, 1); }

absl::Status InferShapeAssertion(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireScalar(0, DType::kBool, "condition"));
  return RequireSizeOperands(c, 1, c.operands.size(), {});
}

}  // namespace jitc
