// The builder's linear algebra, and with it the reference's factorisations, against their
// definitions.
#include "graph/linear_algebra.h"

#include <cmath>

#include "graph/array_ops.h"
#include "passes/specialize/specialize.h"
#include "test/support/factorizations.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using Literals = std::vector<Literal>;
using Formula = absl::FunctionRef<Values(Builder&, const Values&)>;

constexpr Tolerance kClose = {.absolute = 1e-12};

// Builds `formula` once for the arguments' shapes and once for unknown ones.
Literals Evaluate(const Literals& arguments, Formula formula) {
  std::vector<TensorType> types;
  for (const Literal& argument : arguments) types.push_back(argument.type());
  std::vector<TensorType> unknown = types;
  for (TensorType& type : unknown) type.dims.assign(type.rank(), kUnknownDim);
  const auto evaluate = [&](const std::vector<TensorType>& declared) {
    return Unwrap(
        Interpret(*Unwrap(Specialize(MakeGraph(declared, formula), types)).graph, arguments));
  };
  const Literals results = evaluate(types);
  CHECK_THAT(evaluate(unknown), AllClose(results));
  return results;
}

Literal Identities(const TensorType& type) {
  const int64_t n = type.dims.back();
  std::vector<double> elements(type.element_count());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = i % n == i / n % n;
  return Floats(type, elements);
}

TEST_CASE("LU swaps in the greatest pivots, and goes past a column of zeros", "[linalg]") {
  const auto lu = [](Builder& b, const Values& x) { return Lu(b, x[0]); };
  CHECK_THAT(Evaluate({Floats(F32({3, 2}), {1, 3, 4, 4, 2, 6})}, lu),
             AllClose({Floats(F32({3, 2}), {4, 4, 0.5, 4, 0.25, 0.5}), Ints(I32({3}), {1, 2, 0})}));
  CHECK_THAT(Evaluate({Floats(F32({2, 2}), {0, 1, 0, 2})}, lu),
             AllClose({Floats(F32({2, 2}), {0, 1, 0, 2}), Ints(I32({2}), {0, 1})}));
}

TEST_CASE("solutions and inverses satisfy their equations", "[linalg]") {
  const DType dtype = GENERATE(DType::kF64, DType::kC128);
  const Literal a = RandomLiteral({dtype, {2, 4, 4}}, 1);
  const Literal b = RandomLiteral({dtype, {2, 4, 3}}, 2);
  const Literals results = Evaluate({a, b}, [](Builder& g, const Values& x) {
    return Values{Matmul(g, x[0], Solve(g, x[0], x[1])), Matmul(g, x[0], Inverse(g, x[0]))};
  });
  CHECK_THAT(results, AllClose({b, Identities(a.type())}, kClose));
}

TEST_CASE("a solve takes a vector, broadcasts batches and keeps its type", "[linalg]") {
  const auto solve = [](Builder& b, const Values& x) { return Values{Solve(b, x[0], x[1])}; };
  const Literal one = Floats(F16({2, 2}), {0, 2, 4, 0});
  const Literal two = Floats(F16({2, 2, 2}), {0, 2, 4, 0, 1, 0, 0, 1});
  CHECK_THAT(Evaluate({two, Floats(F16({2}), {6, 8})}, solve),
             AllClose(Floats(F16({2, 2}), {2, 3, 6, 8})));
  CHECK_THAT(Evaluate({one, Floats(F16({2, 2, 1}), {6, 8, 2, 4})}, solve),
             AllClose(Floats(F16({2, 2, 1}), {2, 3, 1, 1})));
}

TEST_CASE("a determinant counts its swaps", "[linalg]") {
  const Literal a = Floats(F64({3, 2, 2}), {1, 2, 3, 4, 4, 1, 2, 3, 1, 2, 2, 4});
  const Literals results = Evaluate({a}, [](Builder& b, const Values& x) {
    Values all = LogDeterminant(b, x[0]);
    all.push_back(Determinant(b, x[0]));
    return all;
  });
  CHECK_THAT(results, AllClose({Floats(F64({3}), {-1, 1, 0}),
                                Floats(F64({3}), {std::log(2), std::log(10), -INFINITY}),
                                Floats(F64({3}), {-2, 10, 0})},
                               kClose));
}

TEST_CASE("QR and SVD multiply back, with orthonormal vectors", "[linalg]") {
  const DType dtype = GENERATE(DType::kF64, DType::kC128);
  const Dims shape = GENERATE(Dims{2, 5, 3}, Dims{3, 5}, Dims{3, 0});
  const bool full = GENERATE(false, true);
  CAPTURE(dtype, shape, full);
  const Literal a = RandomLiteral({dtype, shape}, 3);
  const Literals qr = Evaluate({a}, [&](Builder& b, const Values& x) {
    const Values factors = Qr(b, x[0], full);
    return Values{Matmul(b, factors[0], factors[1]),
                  Matmul(b, AdjointOf(b, factors[0]), factors[0])};
  });
  CHECK_THAT(qr, AllClose({a, Identities(qr[1].type())}, kClose));
  const Literals svd = Evaluate(
      {a}, [&](Builder& b, const Values& x) { return Factorized(b, Op::kSvd, x[0], full); });
  CHECK_THAT(svd,
             AllClose({svd[0], a, Identities(svd[2].type()), Identities(svd[3].type())}, kClose));
}

TEST_CASE("eigenvalues ascend, and come from one triangle", "[linalg]") {
  const Literal a = Complexes(C128({2, 2}), {{2, 9}, NAN, {0, 1}, 2});
  const Literals results =
      Evaluate({a}, [](Builder& b, const Values& x) { return Factorized(b, Op::kEigh, x[0]); });
  CHECK_THAT(results, AllClose({Floats(F64({2}), {1, 3}),
                                Complexes(a.type(), {2, {0, -1}, {0, 1}, 2}), Identities(a.type())},
                               kClose));
}

TEST_CASE("least squares gives the shortest of the best solutions", "[linalg]") {
  const auto fit = [](Builder& b, const Values& x) { return Values{LeastSquares(b, x[0], x[1])}; };
  const Literal target = Floats(F64({3}), {1, 2, 6});
  CHECK_THAT(Evaluate({Floats(F64({3, 2}), {1, 0, 1, 1, 1, 2}), target}, fit),
             AllClose(Floats(F64({2}), {0.5, 2.5}), kClose));
  CHECK_THAT(Evaluate({Floats(F64({3, 2}), {1, 1, 1, 1, 1, 1}), target}, fit),
             AllClose(Floats(F64({2}), {1.5, 1.5}), kClose));
}

TEST_CASE("linear algebra names what is wrong with its operands", "[linalg]") {
  const auto refusal = [](const TensorType& a, const TensorType& target) {
    Builder b;
    Solve(b, b.Parameter(a), b.Parameter(target));
    return std::string(b.status().message());
  };
  CHECK_THAT(refusal(I32({2, 2}), I32({2})), Catch::Contains("floats or complex"));
  CHECK_THAT(refusal(F32({2}), F32({2})), Catch::Contains("must be a matrix"));
  CHECK_THAT(refusal(F32({2, 3}), F32({2})), Catch::Contains("must be square"));
  CHECK_THAT(refusal(F32({2, 2}), F32({3})), Catch::Contains("as many rows"));
  CHECK_THAT(refusal(F32({2, 2}), F32()), Catch::Contains("as many rows"));
  CHECK_THAT(refusal(F32({2, 2, 2}), F32({3, 2, 1})), Catch::Contains("do not broadcast"));
}

}  // namespace
}  // namespace jitc
