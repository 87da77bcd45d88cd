// Shape rules of the factorisations, and of the triangular solve.
#include <algorithm>
#include <initializer_list>

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

absl::Status RequireSquareMatrices(const TensorType& a) {
  JITC_REQUIRE(a.rank() >= 2 && Compatible(a.dims[a.rank() - 2], a.dims.back()),
               "the last two dimensions of the first operand must have one size");
  return absl::OkStatus();
}

struct Matrices {
  Dims batch;
  int64_t rows;
  int64_t columns;

  int64_t diagonal() const {
    return rows == kUnknownDim || columns == kUnknownDim ? kUnknownDim : std::min(rows, columns);
  }
  // An array of shape `each` for every matrix.
  TensorType Each(DType dtype, std::initializer_list<int64_t> each) const {
    TensorType type{dtype, batch};
    type.dims.insert(type.dims.end(), each);
    return type;
  }
};

absl::StatusOr<Matrices> MatricesOf(const TensorType& a) {
  JITC_REQUIRE(a.rank() >= 2, "the first operand must be a matrix, or a batch of them");
  return Matrices{Dims(a.dims.begin(), a.dims.end() - 2), a.dims[a.rank() - 2], a.dims.back()};
}

}  // namespace

absl::Status InferCholesky(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(RequireSquareMatrices(c.type(0)));
  return c.Yield(c.type(0).dtype, c.type(0).dims);
}

absl::Status InferTriangularSolve(ShapeRuleContext& c) {
  const TensorType& a = c.type(0);
  const TensorType& b = c.type(1);
  JITC_RETURN_IF_ERROR(RequireSquareMatrices(a));
  const bool left_side = c.attrs.Flag(Attr::kLeftSide);
  TensorType expected = a;
  expected.dims[a.rank() - (left_side ? 1 : 2)] = kUnknownDim;
  JITC_REQUIRE(Compatible(b, expected), "with the matrix on the {}, the second operand must be {}",
               left_side ? "left" : "right", ToString(expected));
  return c.Yield(b.dtype, Refine(b.dims, expected.dims));
}

absl::Status InferEigh(ShapeRuleContext& c) {
  const TensorType& a = c.type(0);
  JITC_RETURN_IF_ERROR(RequireSquareMatrices(a));
  JITC_ASSIGN_OR_RETURN(const Matrices m, MatricesOf(a));
  const int64_t n = Refine(m.rows, m.columns);
  c.results = {m.Each(RealType(a.dtype), {n})};
  if (c.attrs.Flag(Attr::kVectors)) c.results.push_back(m.Each(a.dtype, {n, n}));
  return absl::OkStatus();
}

absl::Status InferHouseholderProduct(ShapeRuleContext& c) {
  const TensorType& a = c.type(0);
  JITC_ASSIGN_OR_RETURN(const Matrices m, MatricesOf(a));
  const TensorType expected = m.Each(a.dtype, {kUnknownDim});
  JITC_REQUIRE(Compatible(c.type(1), expected), "the scales must be a {}", ToString(expected));
  const auto at_most = [](int64_t x, int64_t y) { return y == kUnknownDim || x <= y; };
  JITC_REQUIRE(at_most(m.columns, m.rows) && at_most(c.type(1).dims.back(), m.columns),
               "there can be no more scales than columns, and no more columns than rows");
  return c.Yield(a.dtype, a.dims);
}

absl::Status InferLu(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Matrices m, MatricesOf(c.type(0)));
  c.results = {c.type(0), m.Each(DType::kI32, {m.diagonal()}), m.Each(DType::kI32, {m.rows})};
  return absl::OkStatus();
}

absl::Status InferQr(ShapeRuleContext& c) {
  JITC_ASSIGN_OR_RETURN(const Matrices m, MatricesOf(c.type(0)));
  c.results = {c.type(0), m.Each(c.type(0).dtype, {m.diagonal()})};
  return absl::OkStatus();
}

absl::Status InferSvd(ShapeRuleContext& c) {
  const DType dtype = c.type(0).dtype;
  JITC_ASSIGN_OR_RETURN(const Matrices m, MatricesOf(c.type(0)));
  c.results = {m.Each(RealType(dtype), {m.diagonal()})};
  const auto vectors = c.attrs.Enum<Vectors>(Attr::kVectors);
  if (vectors == Vectors::kNone) return absl::OkStatus();
  const bool full = vectors == Vectors::kFull;
  c.results.push_back(m.Each(dtype, {m.rows, full ? m.rows : m.diagonal()}));
  c.results.push_back(m.Each(dtype, {full ? m.columns : m.diagonal(), m.columns}));
  return absl::OkStatus();
}

}  // namespace jitc
