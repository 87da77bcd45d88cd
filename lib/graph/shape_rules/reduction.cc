// Shape rules of the ops that combine or order elements along dimensions.
#include "absl/algorithm/container.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

bool IsPromotable(DType from, DType to) {
  const bool same_kind = from == to || (IsInteger(from) && IsInteger(to)) ||
                         (IsFloat(from) && IsFloat(to)) || (IsComplex(from) && IsComplex(to));
  return same_kind && BitWidth(from) <= BitWidth(to);
}

}  // namespace

absl::Status YieldCombined(ShapeRuleContext& c, int index, ValueSpan inputs, const Dims& dims) {
  const Values& parameters = c.regions[index]->parameters();
  const size_t count = inputs.size();
  absl::InlinedVector<TensorType, 4> scalars(2 * count);
  for (size_t i = 0; i < count; ++i) {
    DType dtype = inputs[i].dtype();
    if (i < parameters.size() && IsPromotable(dtype, parameters[i].dtype())) {
      dtype = parameters[i].dtype();
    }
    scalars[i].dtype = scalars[count + i].dtype = dtype;
    c.results.push_back({dtype, dims});
  }
  return RequireSignature(c, index, "combiner", scalars, absl::MakeSpan(scalars).first(count));
}

absl::StatusOr<Dims> ReductionInputShape(ValueSpan operands) {
  JITC_REQUIRE(!operands.empty() && operands.size() % 2 == 0,
               "the op needs inputs, then as many initial values");
  const size_t count = operands.size() / 2;
  for (size_t i = 0; i < count; ++i) {
    const TensorType scalar{operands[i].dtype()};
    JITC_REQUIRE(operands[count + i].type() == scalar, "initial value {} must be a {}", i,
                 ToString(scalar));
  }
  return ShapeRuleContext::CommonShape(operands.first(count), "inputs");
}

absl::Status InferReduce(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Dims dims, ReductionInputShape(c.operands));
  JITC_RETURN_IF_ERROR(c.RequireAxes({Attr::kDimensions}, dims.size()));
  Dims kept;
  for (int64_t i = 0; i < dims.size(); ++i) {
    if (!absl::c_linear_search(c.attrs.Ints(Attr::kDimensions), i)) kept.push_back(dims[i]);
  }
  return YieldCombined(c, 0, c.operands.first(c.operands.size() / 2), kept);
}

absl::Status InferScan(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Dims dims, ReductionInputShape(c.operands));
  JITC_RETURN_IF_ERROR(c.RequireDimension(dims.size()));
  return YieldCombined(c, 0, c.operands.first(c.operands.size() / 2), dims);
}

// The dimension may count from the end, and is the last by default.
absl::Status InferSort(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Dims dims, c.CommonShape(c.operands));
  const int rank = dims.size();
  const int64_t dimension = c.attrs.Has(Attr::kDimension) ? c.attrs.Int(Attr::kDimension) : -1;
  c.attrs.Set(
      {Attr::kDimension, dimension < 0 && dimension >= -rank ? dimension + rank : dimension});
  JITC_RETURN_IF_ERROR(c.RequireDimension(rank));
  Types pairs;
  for (Value input : c.operands) {
    pairs.insert(pairs.end(), 2, {input.dtype()});
    c.results.push_back({input.dtype(), dims});
  }
  return RequireSignature(c, 0, "comparator", pairs, {TensorType{DType::kBool}});
}

absl::Status InferTopK(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(c.RequireAttribute(Attr::kK));
  Dims dims = c.type(0).dims;
  JITC_REQUIRE(!dims.empty(), "the operand cannot be a scalar");
  const int64_t k = c.attrs.Int(Attr::kK);
  JITC_REQUIRE(k >= 0 && (dims.back() == kUnknownDim || k <= dims.back()),
               "k must be from 0 to the size of the last dimension, but is {}", k);
  JITC_REQUIRE(dims.back() <= INT32_MAX, "the last dimension is too long for i32 indices");
  dims.back() = k;
  c.results = {{c.type(0).dtype, dims}, {DType::kI32, dims}};
  return absl::OkStatus();
}

}  // namespace jitc
