#include "graph/array_ops.h"

#include <cmath>

#include "passes/specialize/specialize.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using ArrayFunction = absl::FunctionRef<Value(Builder&, const Values&)>;

// Builds `function` once for the arguments' shapes and once for unknown ones.
void CheckResult(const std::vector<Literal>& arguments, ArrayFunction function,
                 const Literal& expected) {
  std::vector<TensorType> types;
  types.reserve(arguments.size());
  for (const Literal& argument : arguments) types.push_back(argument.type());
  std::vector<TensorType> unknown = types;
  for (TensorType& type : unknown) type.dims.assign(type.rank(), kUnknownDim);
  for (const std::vector<TensorType>& declared : {types, unknown}) {
    const GraphPtr graph =
        MakeGraph(declared, [&](Builder& b, const Values& x) { return Values{function(b, x)}; });
    CHECK_THAT(Unwrap(Interpret(*Unwrap(Specialize(graph, types)).graph, arguments)),
               AllClose(expected, {.ulps = 2}));
  }
}

Literal Matrix() { return Floats(F32({2, 3}), {1, 5, 3, 4, 2, 6}); }

TEST_CASE("elementwise ops broadcast as NumPy does", "[array_ops]") {
  const auto add = [](Builder& b, const Values& x) { return Elementwise(b, Op::kAdd, x); };
  CheckResult({Ints(I32({2, 1}), {10, 20}), Ints(I32({3}), {1, 2, 3})}, add,
              Ints(I32({2, 3}), {11, 12, 13, 21, 22, 23}));
  CheckResult({Ints(I32({2}), {1, 2}), Ints(I32({1}), {5})}, add, Ints(I32({2}), {6, 7}));
  CheckResult(
      {Matrix()},
      [](Builder& b, const Values& x) {
        return Elementwise(b, Op::kMinimum, {ScalarLike(b, x[0], 3), x[0]});
      },
      Floats(F32({2, 3}), {1, 3, 3, 3, 2, 3}));
}

TEST_CASE("matmul takes vectors and broadcasts batches", "[array_ops]") {
  const auto matmul = [](Builder& b, const Values& x) { return Matmul(b, x[0], x[1]); };
  const Literal columns = Floats(F32({2, 3, 1}), {1, 0, 0, 1, 1, 1});
  const Literal vector = Floats(F32({3}), {1, 2, 3});
  CheckResult({Matrix(), vector}, matmul, Floats(F32({2}), {20, 26}));
  CheckResult({vector, columns}, matmul, Floats(F32({2, 1}), {1, 6}));
  CheckResult({Matrix(), columns}, matmul, Floats(F32({2, 2, 1}), {1, 4, 9, 12}));
}

TEST_CASE("reductions take negative axes and keep dimensions", "[array_ops]") {
  const auto check = [](auto reduce, const Dims& axes, bool keep_dims, const Literal& expected) {
    CheckResult(
        {Matrix()}, [&](Builder& b, const Values& x) { return reduce(b, x[0], axes, keep_dims); },
        expected);
  };
  check(ReduceSum, {-1}, true, Floats(F32({2, 1}), {9, 12}));
  check(ReduceProduct, {0}, false, Floats(F32({3}), {4, 10, 18}));
  check(ReduceMax, {1, 0}, true, Floats(F32({1, 1}), {6}));
  check(ReduceMin, {1}, false, Floats(F32({2}), {1, 2}));
  check(ReduceMean, {0, -1}, false, Floats(F32(), {3.5}));
}

TEST_CASE("a half-precision mean does not overflow", "[array_ops]") {
  CheckResult(
      {Floats(F16({2}), {60000, 60000})},
      [](Builder& b, const Values& x) { return ReduceMean(b, x[0], {0}); }, Floats(F16(), {60000}));
}

TEST_CASE("argmax and argmin pick the first extreme or the first NaN", "[array_ops]") {
  const Literal rows = Floats(F32({3, 3}), {2, 7, 7, 1, NAN, NAN, -INFINITY, -INFINITY, -INFINITY});
  CheckResult(
      {rows}, [](Builder& b, const Values& x) { return ArgMax(b, x[0], -1); },
      Ints(I32({3}), {1, 1, 0}));
  CheckResult(
      {rows}, [](Builder& b, const Values& x) { return ArgMin(b, x[0], 1, true, DType::kI64); },
      Ints(I64({3, 1}), {0, 1, 0}));
}

TEST_CASE("cumsum, softmax and layer norm", "[array_ops]") {
  CheckResult(
      {Matrix()}, [](Builder& b, const Values& x) { return CumSum(b, x[0], -1, true); },
      Floats(F32({2, 3}), {9, 8, 3, 12, 8, 6}));
  CheckResult(
      {Floats(F32({2, 2}), {1000, 1000, 0, -INFINITY})},
      [](Builder& b, const Values& x) { return Softmax(b, x[0], -1); },
      Floats(F32({2, 2}), {0.5, 0.5, 1, 0}));
  CheckResult(
      {Floats(F32({2, 2}), {1, 7, 8, 2}), Floats(F32({2}), {5, 10})},
      [](Builder& b, const Values& x) { return LayerNorm(b, x[0], {-1}, x[1], {}, 16); },
      Floats(F32({2, 2}), {-3, 6, 3, -6}));
}

TEST_CASE("array ops report errors under their own names", "[array_ops]") {
  const auto error = [](ArrayFunction function) {
    Builder b;
    CHECK_FALSE(function(b, {b.Parameter(I32({2, 3})), b.Parameter(I32({2}))}));
    return std::string(b.status().message());
  };
  CHECK(
      error([](Builder& b, const Values& x) { return Elementwise(b, Op::kAdd, x); }) ==
      "add(tensor<2x3xi32>, tensor<2xi32>): sizes 3 and 2 do not broadcast: one of them must be 1");
  CHECK(error([](Builder& b, const Values& x) { return ReduceSum(b, x[0], {-3}); }) ==
        "sum(tensor<2x3xi32>): axis -3 is out of range");
  CHECK(error([](Builder& b, const Values& x) { return ReduceMax(b, x[0], {1, -1}, true); }) ==
        "max(tensor<2x3xi32>): axis -1 is given twice");
  CHECK(error([](Builder& b, const Values& x) { return Softmax(b, x[0], 0); }) ==
        "softmax(tensor<2x3xi32>): the element type cannot be i32");
  CHECK(error([](Builder& b, const Values& x) {
          return Matmul(b, x[0], x[1]);
        }).starts_with("matmul(tensor<2x3xi32>, tensor<2xi32>)"));
}

}  // namespace
}  // namespace jitc
