#include <string_view>

#include "test/capi/fixture.h"

namespace jitc::tool {
namespace {

TEST_CASE_METHOD(Api, "the first error sticks, with its position") {
  jitc_value* x = Parameter({2});
  jitc_graph_set_location(g, "model.c", 7, 3);
  jitc_value* bad = jitc_op_binary(g, JITC_OP_ADD, x, Parameter({3}));
  CHECK(bad == nullptr);
  CHECK(jitc_op_unary(g, 9999, x) == nullptr);

  jitc_executable* executable = nullptr;
  for (jitc_error* error : {jitc_graph_check(g), jitc_graph_finish(g, &bad, 1),
                            jitc_graph_compile(g, device.get(), nullptr, &executable)}) {
    CHECK(jitc_error_code(error) == JITC_INVALID_ARGUMENT);
    CHECK(fmt::format("{}:{}:{}", jitc_error_file(error), jitc_error_line(error),
                      jitc_error_column(error)) == "model.c:7:3");
    CHECK_THAT(Message(error), Contains("tensor<2xf32>") && Contains("tensor<3xf32>"));
  }
  CHECK(jitc_type_rank(jitc_value_type(x)) == 1);
}

TEST_CASE_METHOD(Api, "a bad argument to the builder names the call and the cause") {
  const Api other;
  jitc_value* x = Parameter({2});
  jitc_value* results[] = {x, x};
  const int64_t huge[] = {int64_t{1} << 40, int64_t{1} << 40};
  const auto expect = [&](const std::string& text) {
    CHECK_THAT(Message(jitc_graph_check(g)), Contains(text));
  };

  SECTION("null value") {
    jitc_op_softmax(g, nullptr, 0);
    expect("jitc_op_softmax: a value is null");
  }
  SECTION("null list") {
    jitc_op_reshape(g, x, nullptr, 1);
    expect("is null");
  }
  SECTION("long list") {
    jitc_op_reshape(g, x, huge, SIZE_MAX);
    expect("rank limit");
  }
  SECTION("foreign value") {
    jitc_op_matmul(g, x, other.Parameter({2}));
    expect("another graph");
  }
  SECTION("foreign attributes") {
    jitc_op_dot_general(g, x, x, other.Lists({}));
    expect("another graph");
  }
  SECTION("unknown dtype") {
    jitc_op_convert(g, x, 0);
    expect("0 is not a jitc_dtype");
  }
  SECTION("a number that an integer cannot hold") {
    const auto [dtype, number] = GENERATE(table<jitc_dtype, double>(
        {{JITC_I32, 0.5}, {JITC_U8, 256}, {JITC_U8, -1}, {JITC_I64, 0x1p63}, {JITC_BOOL, 2}}));
    jitc_op_scalar_like(g, jitc_op_convert(g, x, dtype), number);
    expect("is not a value of");
  }
  SECTION("a sum of bools") {
    jitc_op_cumsum(g, jitc_op_convert(g, x, JITC_BOOL), 0, false);
    expect("cannot add up bools");
  }
  SECTION("wrong arity") {
    jitc_op_unary(g, JITC_OP_ADD, x);
    expect("is not a jitc_unary_op");
  }
  SECTION("unknown comparison") {
    jitc_op_compare(g, 6, x, x);
    expect("6 is not a jitc_comparison");
  }
  SECTION("wrong kind of attribute") {
    Lists({{JITC_ATTR_K, {1}}});
    expect("holds a list");
  }
  SECTION("missing attributes") {
    jitc_op_gather(g, x, Index(0), nullptr);
    expect("gather");
  }
  SECTION("short constant") {
    Array({3}, {1, 2});
    expect("takes 12 bytes");
  }
  SECTION("huge constant") {
    jitc_op_constant(g, JITC_I64, huge, 2, huge, 8);
    expect("elements");
  }
  SECTION("null region") {
    jitc_op_call(g, nullptr, &x, 1, results, 1);
    expect("a region is null");
  }
  SECTION("unfinished region") {
    jitc_op_call(g, other.g, &x, 1, results, 1);
    expect("before jitc_graph_finish");
  }
  SECTION("failed region") {
    jitc_op_scalar(other.g, 99, 0);
    jitc_op_map(g, other.g, &x, 1);
    expect("99 is not a jitc_dtype");
  }
  SECTION("unknown name") {
    jitc_graph_add_op(g, "frob", &x, 1, nullptr, nullptr, 0, results, 1);
    expect("'frob'");
  }
  SECTION("wrong result count") {
    jitc_graph_add_op(g, "abs", &x, 1, nullptr, nullptr, 0, results, 2);
    expect("has 1 results, not 2");
    CHECK((results[0] == nullptr && results[1] == nullptr));
  }
}

TEST_CASE_METHOD(Api, "a finished graph does not change") {
  jitc_value* x = Parameter({2, JITC_UNKNOWN_DIM}, JITC_BF16);
  CHECK(jitc_graph_parameter_count(g) == 0);
  Check(jitc_graph_finish(g, &x, 1));
  CHECK(Parameter({}) == nullptr);
  CHECK_THAT(Message(jitc_graph_finish(g, &x, 1)), Contains("finished already"));
  Check(jitc_graph_check(g));

  const jitc_type* type = jitc_graph_result_type(g, 0);
  CHECK(jitc_graph_parameter_count(g) == 1);
  CHECK(jitc_graph_parameter_name(g, 0) == std::string("x"));
  CHECK(jitc_dtype_name(jitc_type_dtype(type)) == std::string("bf16"));
  CHECK(List(jitc_type_dims(type), jitc_type_dims(type) + jitc_type_rank(type)) == List{2, -1});
  CHECK(jitc_type_byte_size(type) == 0);
  CHECK(jitc_graph_result_type(g, 1) == nullptr);
}

TEST_CASE_METHOD(Api, "printed text reads back, and bad text has a position") {
  jitc_value* y = jitc_op_softmax(g, Parameter({4}), 0);
  Check(jitc_graph_finish(g, &y, 1));
  const auto text = Make<jitc_bytes>(jitc_graph_print, g);
  const auto read = Make<jitc_graph>(jitc_graph_parse, jitc_bytes_data(text.get()),
                                     jitc_bytes_size(text.get()), nullptr);
  CHECK(jitc_bytes_data(Make<jitc_bytes>(jitc_graph_print, read.get()).get()) ==
        std::string(jitc_bytes_data(text.get())));

  const std::string_view bad = "func.func @main() -> tensor<f32> {\n  return %a : tensor<f32>\n}";
  jitc_graph* none = g;
  const Owned<jitc_error> error(jitc_graph_parse(bad.data(), bad.size(), "bad.mlir", &none));
  CHECK(none == nullptr);
  CHECK(jitc_error_file(error.get()) == std::string("bad.mlir"));
  CHECK(jitc_error_line(error.get()) == 2);
}

TEST_CASE("the values of constants are permanent") {
  STATIC_REQUIRE(JITC_F32 == 12);
  STATIC_REQUIRE(JITC_C128 == 15);
  STATIC_REQUIRE(JITC_OP_TANH == 45);
  STATIC_REQUIRE(JITC_OP_ZETA == 1020);
  STATIC_REQUIRE(JITC_ATTR_UNIT_DIAGONAL == 18);
  STATIC_REQUIRE(JITC_ATTR_WINDOW_REVERSAL == 1024);
  STATIC_REQUIRE(JITC_STAGE_PTX == 7);
}

}  // namespace
}  // namespace jitc::tool
