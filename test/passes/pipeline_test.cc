#include "passes/pipeline.h"

#include "passes/analysis/core.h"
#include "test/passes/pass_testing.h"

namespace jitc {
namespace {

using enum Op;

// On small whole numbers, where an FMA changes nothing.
std::string Optimized(DType dtype, GraphBody body) {
  const GraphPtr graph = MakeGraph(std::vector<TensorType>(3, {dtype, {16}}), body);
  return OpNames(*RunChecked(Optimize, graph, {.low = -9, .high = 9, .whole = true}));
}

Value Product(Builder& b, const Values& x) { return b.Apply(kMultiply, {x[0], x[1]}); }

TEST_CASE("a product whose only user is a sum becomes an FMA", "[fma]") {
  const auto add = [](Builder& b, const Values& x) { return b.Add(kAdd, {x[2], Product(b, x)}); };
  CHECK(Optimized(DType::kF32, add) == "mul_add");
  CHECK(Optimized(DType::kF16, add) == "multiply add");
  CHECK(Optimized(DType::kI32, add) == "multiply add");
  CHECK(Optimized(DType::kF64, [](Builder& b, const Values& x) {
          return b.Add(kSubtract, {Product(b, x), x[2]});
        }) == "negate mul_add");
  CHECK(Optimized(DType::kF64, [](Builder& b, const Values& x) {
          return b.Add(kSubtract, {x[2], Product(b, x)});
        }) == "negate mul_add");
}

TEST_CASE("a product that is shared or behind a barrier is rounded", "[fma]") {
  CHECK(Optimized(DType::kF32, [](Builder& b, const Values& x) {
          return b.Add(kSubtract, {Product(b, x), Product(b, {x[1], x[0]})});
        }) == "multiply subtract");
  CHECK(Optimized(DType::kF32, [](Builder& b, const Values& x) {
          return Values{b.Apply(kAdd, {Product(b, x), x[2]}), Product(b, x)};
        }) == "multiply add");
  CHECK(Optimized(DType::kF32, [](Builder& b, const Values& x) {
          return b.Add(kAdd, {b.Apply(kOptimizationBarrier, {Product(b, x)}), x[2]});
        }) == "multiply add");
}

TEST_CASE("the observer sees each pass and the final graph", "[pipeline]") {
  std::string names;
  GraphPtr last;
  const GraphPtr result = Unwrap(Optimize(Combiner(kAdd, DType::kF32),
                                          [&](std::string_view name, const GraphPtr& graph, auto) {
                                            names += fmt::format("{};", name);
                                            last = graph;
                                          }));
  CHECK(names ==
        "decompose;simplify;commute-arg-extremes;initial-values;hoist-invariants;form-fmas;"
        "normalize-bools;remove-"
        "barriers;");
  CHECK(last == result);
}

TEST_CASE("an op outside the core is reported with its place", "[pipeline]") {
  const auto error = [](Op op, const TensorType& type) {
    const absl::Status status = CheckIsCore(*MakeGraph({F32()}, [&](Builder& b, const Values& x) {
      return CountedLoop(b, 2, x, [&](Builder& body, const Values& s) {
        const Value operand =
            body.Convert(body.Slice(body.Reshape(s[1], {1}), {0}, type.dims), type.dtype);
        body.set_location({.line = 12, .column = 1});
        body.Apply(op, {operand});
        return Values{s[1]};
      });
    }));
    return fmt::format("{}: {}", LocationOf(status).line,
                       status.ToString(absl::StatusToStringMode::kWithNoExtraData));
  };
  CHECK(error(kSine, F32({1})) == "0: OK");
  CHECK(error(kLgamma, F32({1})) == "12: UNIMPLEMENTED: lgamma is not supported in this form");
  CHECK(error(kSine, C64({1})) == "0: UNIMPLEMENTED: convert is not supported on complex numbers");
  CHECK(error(kSine, F32({0})) == "0: UNIMPLEMENTED: slice is not supported on empty arrays");
}

TEST_CASE("no pass recurses over a long chain", "[pipeline]") {
  const GraphPtr graph = MakeGraph({F32({2})}, [](Builder& b, const Values& x) {
    Value chain = x[0];
    for (int i = 0; i < 50'000; ++i) chain = b.Concatenate({chain, b.Apply(kSine, {x[0]})}, 0);
    return Values{b.Slice(chain, {0}, {1}), b.Slice(chain, {100'000}, {100'002})};
  });
  CHECK(Unwrap(Optimize(graph))->results()[1].node->op == kSine);
}

}  // namespace
}  // namespace jitc
