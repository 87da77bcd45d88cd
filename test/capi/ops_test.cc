// Each function must pass its arguments on in the right places. What ops compute is tested
// elsewhere.
#include <functional>
#include <set>

#include "formats/stablehlo/reader.h"
#include "graph/op.h"
#include "test/capi/fixture.h"

namespace jitc::tool {
namespace {

using Function = std::function<jitc_value*(jitc_graph*, jitc_value* const*)>;

Owned<jitc_graph> Region(int scalar_count, const Function& body) {
  Owned<jitc_graph> region(jitc_graph_create(nullptr));
  std::vector<jitc_value*> scalars(scalar_count);
  for (jitc_value*& x : scalars)
    x = jitc_graph_add_parameter(region.get(), nullptr, JITC_F32, nullptr, 0);
  jitc_value* result = body(region.get(), scalars.data());
  Check(jitc_graph_finish(region.get(), &result, 1));
  return region;
}

Owned<jitc_graph> Unary(jitc_unary_op op) {
  return Region(1, [&](jitc_graph* g, jitc_value* const* x) { return jitc_op_unary(g, op, x[0]); });
}

Owned<jitc_graph> Binary(jitc_binary_op op) {
  return Region(
      2, [&](jitc_graph* g, jitc_value* const* x) { return jitc_op_binary(g, op, x[0], x[1]); });
}

Owned<jitc_graph> Comparison(jitc_comparison op) {
  return Region(
      2, [&](jitc_graph* g, jitc_value* const* x) { return jitc_op_compare(g, op, x[0], x[1]); });
}

TEST_CASE("every plain elementwise op of the op table has a constant") {
  std::set<Op> seen;
  for (int32_t code = 1; code < 1100; code = code == 99 ? 1001 : code + 1) {
    for (const jitc_dtype dtype : {JITC_F32, JITC_I32, JITC_C64}) {
      const Api api;
      jitc_value* x = api.Parameter({}, dtype);
      jitc_value* y =
          code < 1000 ? jitc_op_unary(api.g, code, x) : jitc_op_binary(api.g, code, x, x);
      if (!Message(jitc_graph_finish(api.g, &y, 1)).empty()) continue;
      const auto text = Make<jitc_bytes>(jitc_graph_print, api.g);
      seen.insert(
          ReadStableHlo(jitc_bytes_data(text.get()), "").value().graph->results()[0].node->op);
    }
  }
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& op = Info(static_cast<Op>(i));
    if (!op.Has(kElementwise) || !op.attributes.empty() || op.arity > 2) continue;
    CAPTURE(op.name);
    CHECK(seen.contains(op.op));
  }
}

TEST_CASE_METHOD(Api, "elementwise ops broadcast") {
  jitc_value* column = Array({2, 1}, {1, 5});
  jitc_value* row = Array({2}, {2, 4});
  jitc_value* three = jitc_op_scalar_like(g, row, 3);
  jitc_value* less = jitc_op_compare(g, JITC_LT, column, row);
  SECTION("binary") {
    CHECK(Evaluate({jitc_op_binary(g, JITC_OP_SUBTRACT, column, row)}) == Numbers{-1, -3, 3, 1});
  }
  SECTION("select") {
    CHECK(Evaluate({jitc_op_select(g, less, row, three)}) == Numbers{2, 4, 3, 3});
  }
  SECTION("clamp") {
    CHECK(Evaluate({jitc_op_clamp(g, three, column, Array({}, {4}))}) == Numbers{3, 4});
  }
  SECTION("fma") { CHECK(Evaluate({jitc_op_fma(g, column, row, three)}) == Numbers{5, 7, 13, 23}); }
}

TEST_CASE_METHOD(Api, "scalars, conversions and orders") {
  jitc_value* minus_zero = jitc_op_scalar(g, JITC_F32, -0.0);
  jitc_value* zero = jitc_op_scalar(g, JITC_F32, 0);
  CHECK(Evaluate({jitc_op_compare(g, JITC_LT, minus_zero, zero),
                  jitc_op_compare_total_order(g, JITC_LT, minus_zero, zero),
                  jitc_op_bitcast(g, minus_zero, JITC_U32),
                  jitc_op_reduce_precision(g, Array({}, {1.375}), 5, 1),
                  jitc_op_unary(g, JITC_OP_ROUND, Array({}, {2.5})),
                  jitc_op_unary(g, JITC_OP_ROUND_EVEN, Array({}, {2.5})),
                  jitc_op_get_dimension_size(g, Array({2, 3}, {7}), 1)}) ==
        Numbers{0, 1, 0x80000000, 1.5, 3, 2, 3});
}

TEST_CASE_METHOD(Api, "data movement") {
  jitc_value* x = Array({2, 3}, {1, 2, 3, 4, 5, 6});
  jitc_value* pair = Array({2}, {8, 9});
  jitc_value* starts[] = {Index(1), Index(1)};
  const auto list = [](const List& values) { return values.data(); };
  const auto check = [&](jitc_value* value, const Numbers& expected) {
    CHECK(Evaluate({value}) == expected);
  };

  SECTION("iota") { check(jitc_op_iota(g, JITC_I8, list({2, 2}), 2, 0), {0, 0, 1, 1}); }
  SECTION("broadcast") {
    check(jitc_op_broadcast_in_dim(g, pair, list({2, 2}), 2, list({0}), 1), {8, 8, 9, 9});
  }
  SECTION("concatenate") {
    jitc_value* parts[] = {x, jitc_op_reshape(g, pair, list({2, 1}), 2)};
    check(jitc_op_concatenate(g, parts, 2, 1), {1, 2, 3, 8, 4, 5, 6, 9});
  }
  SECTION("dynamic slice") { check(jitc_op_dynamic_slice(g, x, starts, list({1, 2}), 2), {5, 6}); }
  SECTION("update") {
    check(jitc_op_dynamic_update_slice(g, x, Array({1, 1}, {0}), starts, 2), {1, 2, 3, 4, 0, 6});
  }
  SECTION("pad") {
    check(jitc_op_pad(g, pair, Array({}, {0}), list({2}), list({0}), list({1}), 1),
          {0, 0, 8, 0, 9});
  }
  SECTION("crop") {
    check(jitc_op_pad(g, pair, Array({}, {0}), list({0}), list({-1}), nullptr, 1), {8});
  }
  SECTION("reverse") { check(jitc_op_reverse(g, x, list({1}), 1), {3, 2, 1, 6, 5, 4}); }
  SECTION("slice") {
    check(jitc_op_slice(g, x, list({1, 0}), list({2, 3}), list({1, 2}), 2), {4, 6});
  }
  SECTION("transpose") { check(jitc_op_transpose(g, x, list({1, 0}), 2), {1, 4, 2, 5, 3, 6}); }

  jitc_attributes* rows = Lists(
      {{JITC_ATTR_WINDOW_DIMS, {0}}, {JITC_ATTR_COLLAPSED_DIMS, {0}}, {JITC_ATTR_INDEX_MAP, {0}}});
  jitc_attributes_set_int(rows, JITC_ATTR_INDEX_VECTOR_DIM, 0);
  SECTION("gather") {
    jitc_attributes_set_ints(rows, JITC_ATTR_SIZES, list({1, 3}), 2);
    check(jitc_op_gather(g, x, Index(1), rows), {4, 5, 6});
  }
  SECTION("scatter") {
    jitc_value* updates = Array({3}, {10});
    jitc_op_scatter(g, &x, &updates, 1, Index(1), rows, Binary(JITC_OP_ADD).get(), &x);
    check(x, {1, 2, 3, 14, 15, 16});
  }
}

TEST_CASE_METHOD(Api, "ops that combine elements") {
  const Owned<jitc_graph> add = Binary(JITC_OP_ADD);
  jitc_value* x = Array({4}, {3, 1, 4, 2});
  jitc_value* zero = Array({}, {0});
  jitc_attributes* pairs = Lists({{JITC_ATTR_SIZES, {2}}, {JITC_ATTR_STRIDES, {2}}});
  const int64_t first = 0;
  std::vector<jitc_value*> y(10);
  jitc_op_reduce(g, &x, &zero, 1, &first, 1, add.get(), &y[0]);
  jitc_op_reduce_window(g, &x, &zero, 1, pairs, add.get(), &y[1]);
  jitc_op_scan(g, &x, &zero, 1, 0, true, add.get(), &y[2]);
  y[3] = jitc_op_select_and_scatter(g, x, Array({2}, {7, 8}), zero, pairs,
                                    Comparison(JITC_GE).get(), add.get());
  jitc_op_sort(g, &x, 1, 0, Comparison(JITC_LT).get(), &y[4]);
  jitc_op_top_k(g, x, 1, &y[5], &y[6]);
  y[7] = jitc_op_dot_general(
      g, x, x, Lists({{JITC_ATTR_LHS_CONTRACTING, {0}}, {JITC_ATTR_RHS_CONTRACTING, {0}}}));
  y[8] = jitc_op_convolution(g, Array({1, 1, 3}, {1, 2, 3}), Array({1, 1, 2}, {1, 10}),
                             Lists({{JITC_ATTR_INPUT_LAYOUT, {0, 1, 2}},
                                    {JITC_ATTR_KERNEL_LAYOUT, {0, 1, 2}},
                                    {JITC_ATTR_OUTPUT_LAYOUT, {0, 1, 2}}}));
  y[9] = jitc_op_map(g, Unary(JITC_OP_NEGATE).get(), &y[1], 1);
  CHECK(Evaluate(y) ==
        Numbers{10, 4, 6, 10, 7, 6, 2, 7, 0, 8, 0, 1, 2, 3, 4, 4, 2, 30, 21, 32, -4, -6});
}

TEST_CASE_METHOD(Api, "linear algebra, transforms and random bits") {
  jitc_value* lower = jitc_op_cholesky(g, Array({2, 2}, {4, 2, 2, 10}), true);
  jitc_value* solved =
      jitc_op_triangular_solve(g, lower, Array({2, 1}, {4, 6}), true, true, false, JITC_TRANSPOSE);
  const int64_t two = 2;
  jitc_value* spectrum =
      jitc_op_unary(g, JITC_OP_REAL, jitc_op_fft(g, Array({2}, {5, 3}), JITC_RFFT, &two, 1));
  jitc_value* state = jitc_op_iota(g, JITC_U64, &two, 1, 0);
  jitc_value* bits = nullptr;
  jitc_op_rng_bit_generator(g, JITC_RNG_THREE_FRY, state, JITC_U32, &two, 1, &state, &bits);
  CHECK(jitc_type_dtype(jitc_value_type(state)) == JITC_U64);
  CHECK(jitc_type_dtype(jitc_value_type(bits)) == JITC_U32);
  CHECK(Evaluate({lower, solved, spectrum}) == Numbers{2, 0, 1, 3, 1, 2, 8, 2});
}

TEST_CASE_METHOD(Api, "control flow, and ops by name") {
  const Owned<jitc_graph> negate = Unary(JITC_OP_NEGATE);
  const Owned<jitc_graph> square = Unary(JITC_OP_SQUARE);
  const Owned<jitc_graph> small = Region(1, [](jitc_graph* r, jitc_value* const* x) {
    return jitc_op_compare(r, JITC_LT, x[0], jitc_op_scalar(r, JITC_F32, 50));
  });
  const jitc_graph* branches[] = {negate.get(), square.get()};
  jitc_value* x = Array({}, {3});
  std::vector<jitc_value*> y(5);
  jitc_op_call(g, negate.get(), &x, 1, &y[0], 1);
  jitc_op_case(g, Index(1), branches, 2, &x, 1, &y[1], 1);
  jitc_op_if(g, jitc_op_scalar(g, JITC_BOOL, 1), negate.get(), square.get(), &x, 1, &y[2], 1);
  jitc_op_while(g, small.get(), square.get(), &x, 1, &y[3]);
  jitc_graph_add_op(g, "optimization_barrier", &x, 1, nullptr, nullptr, 0, &y[4], 1);
  CHECK(Evaluate(y) == Numbers{-3, 9, -3, 81, 3});
}

TEST_CASE_METHOD(Api, "array operations") {
  jitc_value* x = Array({1, 2}, {2, 4});
  const int64_t last = -1;
  jitc_value* together[] = {x, Array({}, {7})};
  jitc_op_broadcast_together(g, together, 2, together);
  CHECK(Evaluate({jitc_op_sum(g, x, &last, 1, false), jitc_op_product(g, x, &last, 1, false),
                  jitc_op_max(g, x, &last, 1, true), jitc_op_min(g, x, &last, 1, true),
                  jitc_op_mean(g, x, &last, 1, false), jitc_op_argmax(g, x, last, false, JITC_I64),
                  jitc_op_argmin(g, x, last, false, JITC_I32), jitc_op_cumsum(g, x, last, false),
                  jitc_op_matmul(g, x, Array({2}, {1, 10})),
                  jitc_op_softmax(g, jitc_op_full_like(g, x, 9), last),
                  jitc_op_layer_norm(g, x, &last, 1, nullptr, Array({}, {5}), 0), together[1]}) ==
        Numbers{6, 8, 4, 2, 3, 1, 0, 2, 6, 42, 0.5, 0.5, 4, 6, 7, 7});
}

}  // namespace
}  // namespace jitc::tool
