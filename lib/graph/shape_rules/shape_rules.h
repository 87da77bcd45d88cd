// The shape rules that the op table names, and what they share. Private to lib/graph.
#pragma once

#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "support/status.h"

// Returns an error that states the broken rule. The builder adds the op and its operands.
#define JITC_REQUIRE(condition, ...)                       \
  do {                                                     \
    if (!(condition)) return InvalidArgument(__VA_ARGS__); \
  } while (false)

namespace jitc {

using Types = absl::InlinedVector<TensorType, 1>;

// A rule checks an op, fills in defaults that depend on its operands and appends its result types.
// Operand and region counts, the first operand's element type and the attributes' kinds have been
// checked against the op table. No number in an attribute is larger than kMaxElements.
struct ShapeRuleContext {
  const OpInfo& info;
  ValueSpan operands;
  Attributes& attrs;
  const std::vector<GraphPtr>& regions;
  Types results;

  const TensorType& type(int operand) const { return operands[operand].type(); }
  absl::Status Yield(DType dtype, Dims dims);

  absl::Status RequireAttribute(Attr key) const;
  absl::Status RequireLength(Attr key, size_t length) const;
  // Makes an absent or empty list `length` copies of `fallback`, and checks any other's length.
  absl::Status DefaultList(Attr key, size_t length, int64_t fallback);
  // The same for a list of positive numbers, with a default of 1.
  absl::Status DefaultFactors(Attr key, size_t length);
  // Requires that the `dimension` attribute is present and below `rank`.
  absl::Status RequireDimension(int rank) const;
  // Requires that the lists, taken together, name distinct axes below `rank`.
  absl::Status RequireAxes(std::initializer_list<Attr> keys, int rank) const;
  absl::Status RequireScalar(int operand, DType dtype, std::string_view role) const;
  // The shape that all of `values` have, with every dimension that any of them knows.
  static absl::StatusOr<Dims> CommonShape(ValueSpan values, std::string_view role = "operands");
};

// Checks an op against its table row and its rule, and completes its attributes.
absl::StatusOr<Types> InferResultTypes(Op op, ValueSpan operands, Attributes& attrs,
                                       const std::vector<GraphPtr>& regions);
// Refuses negative dimensions and types past the limits on rank and size.
absl::Status CheckType(const TensorType& type);

// The better known of two compatible dimensions or shapes.
constexpr int64_t Refine(int64_t a, int64_t b) { return a == kUnknownDim ? b : a; }
Dims Refine(DimSpan a, DimSpan b);

// The size of a dimension spread out by `dilation`, then padded. Negative padding may make it
// negative, which is an error unless `may_vanish`: then it is 0.
absl::StatusOr<int64_t> PaddedSize(int64_t size, int64_t dilation, int64_t padding,
                                   bool may_vanish);

// Requires that region `index` has the given parameter and result types.
absl::Status RequireSignature(const ShapeRuleContext& c, int index, std::string_view role,
                              absl::Span<const TensorType> parameters,
                              absl::Span<const TensorType> results);
// Checks that region `index` combines the elements of `inputs`, and yields one result per input, of
// shape `dims` and of the region's element type, which may be wider than the input's.
absl::Status YieldCombined(ShapeRuleContext& c, int index, ValueSpan inputs, const Dims& dims);
// Yields the result of a sum of products, whose element type is by default the operands'.
absl::Status YieldContraction(ShapeRuleContext& c, Dims dims);
// Checks operands that are inputs, then as many initial values, and returns the inputs' shape.
absl::StatusOr<Dims> ReductionInputShape(ValueSpan operands);
// The result shapes of the two ops, for slice sizes or paddings that may be unknown.
absl::StatusOr<Dims> GatherShape(ShapeRuleContext& c, DimSpan sizes);
absl::StatusOr<Dims> ConvolutionShape(ShapeRuleContext& c, bool padding_is_known);

// elementwise.cc
absl::Status InferConstant(ShapeRuleContext& c);
absl::Status InferIota(ShapeRuleContext& c);
absl::Status InferSameType(ShapeRuleContext& c);
absl::Status InferRealType(ShapeRuleContext& c);
absl::Status InferPredicate(ShapeRuleContext& c);
absl::Status InferBitcastConvert(ShapeRuleContext& c);
absl::Status InferCompare(ShapeRuleContext& c);
absl::Status InferComplex(ShapeRuleContext& c);
absl::Status InferConvert(ShapeRuleContext& c);
absl::Status InferReducePrecision(ShapeRuleContext& c);
absl::Status InferSelect(ShapeRuleContext& c);

// movement.cc
absl::Status InferBroadcastInDim(ShapeRuleContext& c);
absl::Status InferConcatenate(ShapeRuleContext& c);
absl::Status InferDynamicSlice(ShapeRuleContext& c);
absl::Status InferDynamicUpdateSlice(ShapeRuleContext& c);
absl::Status InferPad(ShapeRuleContext& c);
absl::Status InferReshape(ShapeRuleContext& c);
absl::Status InferReverse(ShapeRuleContext& c);
absl::Status InferSlice(ShapeRuleContext& c);
absl::Status InferTranspose(ShapeRuleContext& c);

// indexing.cc
absl::Status InferGather(ShapeRuleContext& c);
absl::Status InferScatter(ShapeRuleContext& c);

// reduction.cc
absl::Status InferReduce(ShapeRuleContext& c);
absl::Status InferScan(ShapeRuleContext& c);
absl::Status InferSort(ShapeRuleContext& c);
absl::Status InferTopK(ShapeRuleContext& c);

// window.cc
absl::Status InferConvolution(ShapeRuleContext& c);
absl::Status InferReduceWindow(ShapeRuleContext& c);
absl::Status InferSelectAndScatter(ShapeRuleContext& c);

// numeric.cc
absl::Status InferDotGeneral(ShapeRuleContext& c);
absl::Status InferFft(ShapeRuleContext& c);
absl::Status InferRngBitGenerator(ShapeRuleContext& c);

// linear_algebra.cc
absl::Status InferCholesky(ShapeRuleContext& c);
absl::Status InferEigh(ShapeRuleContext& c);
absl::Status InferHouseholderProduct(ShapeRuleContext& c);
absl::Status InferLu(ShapeRuleContext& c);
absl::Status InferQr(ShapeRuleContext& c);
absl::Status InferSvd(ShapeRuleContext& c);
absl::Status InferTriangularSolve(ShapeRuleContext& c);

// control.cc
absl::Status InferCall(ShapeRuleContext& c);
absl::Status InferCase(ShapeRuleContext& c);
absl::Status InferIf(ShapeRuleContext& c);
absl::Status InferMap(ShapeRuleContext& c);
absl::Status InferOptimizationBarrier(ShapeRuleContext& c);
absl::Status InferWhile(ShapeRuleContext& c);

// custom_call.cc
absl::Status InferCustomCall(ShapeRuleContext& c);

// size.cc
absl::Status InferLikeOperand(ShapeRuleContext& c);
absl::Status InferShift(ShapeRuleContext& c);
absl::Status InferSize(ShapeRuleContext& c);

// dynamic.cc
absl::Status InferCompress(ShapeRuleContext& c);
absl::Status InferDynamicBroadcastInDim(ShapeRuleContext& c);
absl::Status InferDynamicConv(ShapeRuleContext& c);
absl::Status InferDynamicGather(ShapeRuleContext& c);
absl::Status InferDynamicIota(ShapeRuleContext& c);
absl::Status InferDynamicPad(ShapeRuleContext& c);
absl::Status InferDynamicReduceWindow(ShapeRuleContext& c);
absl::Status InferDynamicReshape(ShapeRuleContext& c);
absl::Status InferDynamicRngBitGenerator(ShapeRuleContext& c);
absl::Status InferDynamicTopK(ShapeRuleContext& c);
absl::Status InferGetDimensionSize(ShapeRuleContext& c);
absl::Status InferRealDynamicSlice(ShapeRuleContext& c);
absl::Status InferShapeAssertion(ShapeRuleContext& c);

}  // namespace jitc
