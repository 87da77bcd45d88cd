#include "graph/linear_algebra.h"

#include "capi/editor.h"

using namespace jitc;
using namespace jitc::capi;

jitc_value* jitc_op_solve(jitc_graph* graph, jitc_value* a, jitc_value* b) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return Solve(e.builder(), e.Operand(a), e.Operand(b)); });
}

jitc_value* jitc_op_inverse(jitc_graph* graph, jitc_value* a) {
  return AddValue(graph, __func__, [&](Editor& e) { return Inverse(e.builder(), e.Operand(a)); });
}

jitc_value* jitc_op_determinant(jitc_graph* graph, jitc_value* a) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return Determinant(e.builder(), e.Operand(a)); });
}

jitc_value* jitc_op_least_squares(jitc_graph* graph, jitc_value* a, jitc_value* b) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return LeastSquares(e.builder(), e.Operand(a), e.Operand(b)); });
}

void jitc_op_lu(jitc_graph* graph, jitc_value* a, jitc_value** out_factors,
                jitc_value** out_permutation) {
  AddEach(graph, __func__, {out_factors, out_permutation},
          [&](Editor& e) { return Lu(e.builder(), e.Operand(a)); });
}

void jitc_op_log_determinant(jitc_graph* graph, jitc_value* a, jitc_value** out_sign,
                             jitc_value** out_log) {
  AddEach(graph, __func__, {out_sign, out_log},
          [&](Editor& e) { return LogDeterminant(e.builder(), e.Operand(a)); });
}

void jitc_op_qr(jitc_graph* graph, jitc_value* a, bool full, jitc_value** out_q,
                jitc_value** out_r) {
  AddEach(graph, __func__, {out_q, out_r},
          [&](Editor& e) { return Qr(e.builder(), e.Operand(a), full); });
}

void jitc_op_eigh(jitc_graph* graph, jitc_value* a, bool lower, jitc_value** out_values,
                  jitc_value** out_vectors) {
  AddEach(graph, __func__, {out_values, out_vectors},
          [&](Editor& e) { return Eigh(e.builder(), e.Operand(a), lower); });
}

void jitc_op_svd(jitc_graph* graph, jitc_value* a, bool full, jitc_value** out_u,
                 jitc_value** out_s, jitc_value** out_vh) {
  AddEach(graph, __func__, {out_u, out_s, out_vh},
          [&](Editor& e) { return Svd(e.builder(), e.Operand(a), full); });
}
