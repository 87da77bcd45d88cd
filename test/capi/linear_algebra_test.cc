#include "test/capi/fixture.h"

namespace jitc::tool {
namespace {

TEST_CASE_METHOD(Api, "solves and factorisations give their results in order") {
  jitc_value* a = Array({2, 2}, {0, 2, 4, 0});
  jitc_value* b = Array({2}, {6, 8});
  std::vector<jitc_value*> y(2);
  SECTION("solves") {
    CHECK(Evaluate({jitc_op_solve(g, a, b), jitc_op_least_squares(g, a, b), jitc_op_inverse(g, a),
                    jitc_op_determinant(g, a)}) == Numbers{2, 3, 2, 3, 0, 0.25, 0.5, 0, -8});
  }
  SECTION("lu") {
    jitc_op_lu(g, a, y.data(), &y[1]);
    CHECK(Evaluate(y) == Numbers{4, 0, 0, 2, 1, 0});
  }
  SECTION("log_determinant") {
    jitc_op_log_determinant(g, Array({2, 2}, {0, 1, 1, 0}), y.data(), &y[1]);
    CHECK(Evaluate(y) == Numbers{-1, 0});
  }
  SECTION("qr") {
    jitc_op_qr(g, a, false, y.data(), &y[1]);
    CHECK(Evaluate(y) == Numbers{0, -1, -1, 0, -4, 0, 0, -2});
  }
  SECTION("values without their vectors") {
    jitc_op_eigh(g, a, true, y.data(), nullptr);
    jitc_op_svd(g, a, false, nullptr, &y[1], nullptr);
    CHECK(Evaluate(y) == Numbers{-4, 4, 4, 2});
  }
  SECTION("an error") {
    jitc_op_svd(g, b, false, y.data(), nullptr, &y[1]);
    CHECK(y == std::vector<jitc_value*>(2));
    CHECK_THAT(Message(jitc_graph_check(g)), Contains("must be a matrix"));
  }
}

}  // namespace
}  // namespace jitc::tool
