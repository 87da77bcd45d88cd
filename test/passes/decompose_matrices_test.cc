#include <cmath>

#include "graph/linear_algebra.h"
#include "passes/decompose/decompose.h"
#include "test/passes/decompose_testing.h"
#include "test/support/factorizations.h"

namespace jitc {
namespace {

GraphPtr GraphOf(Op op, const TensorType& type, bool full = false) {
  return MakeGraph({type},
                   [&](Builder& b, const Values& x) { return Factorized(b, op, x[0], full); });
}

TEST_CASE("factorisations match the reference, unrolled or in loops", "[decompose]") {
  const Op op = GENERATE(Op::kLu, Op::kQr, Op::kEigh, Op::kSvd);
  const auto [dtype, shape, full] = GENERATE(table<DType, Dims, bool>({
      {DType::kF32, {1, 1}, false},
      {DType::kF32, {2, 2, 3, 3}, false},
      {DType::kF64, {4, 2}, true},
      {DType::kC64, {2, 2}, true},
      {DType::kC128, {2, 5, 5}, false},
      {DType::kF64, {10, 10}, true},
      {DType::kF32, {2, 7, 12}, true},
      {DType::kC64, {9, 4}, false},
      {DType::kF32, {0, 3, 3}, false},
      {DType::kF32, {2, 3, 0}, true},
  }));
  if (op == Op::kEigh && shape.back() != shape[shape.size() - 2]) return;
  CAPTURE(Name(op), dtype, shape, full);
  const GraphPtr graph = GraphOf(op, {dtype, shape}, full);
  CheckDecomposition(graph, RandomInputs(*graph, 1),
                     {.absolute = RealType(dtype) == DType::kF32 ? 2e-5 : 1e-13});
}

TEST_CASE("factorisations of halves round only their results", "[decompose]") {
  const GraphPtr graph = OneOp(Op::kQr, {BF16({3, 3})});
  CheckDecomposition(graph, RandomInputs(*graph, 2), {.ulps = 1});
}

TEST_CASE("spectra of matrices that are singular, huge, tiny or not finite", "[decompose]") {
  const Op op = GENERATE(Op::kEigh, Op::kSvd);
  const int64_t n = GENERATE(3, 6);
  const double element = GENERATE(0.0, 1.0, 1e37, 1e-37, INFINITY, NAN);
  CAPTURE(Name(op), n, element);
  const GraphPtr graph = GraphOf(op, F32({n, n}));
  std::vector<double> elements(n * n, std::isfinite(element) ? element : 1);
  elements[n] = element;
  const std::vector<Literal> inputs = {Floats(F32({n, n}), elements)};
  const std::vector<Literal> actual = InterpretDecomposed(graph, inputs);
  const std::vector<Literal> expected = Unwrap(Interpret(*graph, inputs));
  for (size_t i = 0; i < actual.size(); ++i) {
    const double size = i < 2 && std::isnormal(element) ? element : 1;
    CHECK_THAT(actual[i], AllClose(expected[i], {.absolute = 1e-5 * size}));
  }
}

TEST_CASE("a column of zeros stops neither LU nor QR", "[decompose]") {
  const Op op = GENERATE(Op::kLu, Op::kQr);
  CheckDecomposition(GraphOf(op, F32({3, 3})), {Floats(F32({3, 3}), {0, 1, 2, 0, 4, 1, 0, 2, 7})},
                     {.absolute = 1e-5});
}

TEST_CASE("a matrix's spectrum does not depend on the rest of its batch", "[decompose]") {
  const Op op = GENERATE(Op::kEigh, Op::kSvd);
  const std::vector<double> easy = {3, 1e-3, 0, 1e-3, 2, 1e-3, 0, 1e-3, 1};
  const auto first_results = [&](std::vector<double> other) {
    other.insert(other.begin(), easy.begin(), easy.end());
    std::vector<Literal> results =
        InterpretDecomposed(GraphOf(op, F32({2, 3, 3})), {Floats(F32({2, 3, 3}), other)});
    for (Literal& x : results) x = Literal::Copy(F32({x.type().element_count() / 2}), x.element(0));
    return results;
  };
  CHECK_THAT(first_results({1, 5, 7, 5, 2, 9, 7, 9, 3}), AllClose(first_results(easy)));
}

TEST_CASE("a factorisation's graph does not grow with its matrix", "[decompose]") {
  const Op op = GENERATE(Op::kCholesky, Op::kLu, Op::kQr, Op::kEigh, Op::kSvd);
  const auto size = [&](int64_t n) {
    const TensorType type = F32({n, n});
    return Unwrap(Decompose(op == Op::kCholesky ? OneOp(op, {type}) : GraphOf(op, type)))
        ->expanded_size();
  };
  CHECK(size(64) == size(2048));
}

TEST_CASE("vectors that are not used are not computed", "[decompose]") {
  const GraphPtr asked = MakeGraph({F32({9, 9})}, [](Builder& b, const Values& x) {
    return Values{Eigh(b, x[0], /*lower=*/true)[0], Svd(b, x[0], /*full=*/true)[1]};
  });
  const GraphPtr unasked = MakeGraph({F32({9, 9})}, [](Builder& b, const Values& x) {
    return Values{b.Apply(Op::kEigh, x, {{Attr::kLower, true}, {Attr::kVectors, Vectors::kNone}}),
                  b.Apply(Op::kSvd, x, {{Attr::kVectors, Vectors::kNone}})};
  });
  CHECK(StructurallyEqual(*Unwrap(Decompose(asked)), *Unwrap(Decompose(unasked))));
}

}  // namespace
}  // namespace jitc
