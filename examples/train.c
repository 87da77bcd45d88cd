// Trains a small classifier by gradient descent. jitc derives the gradient from the loss, and draws
// the first weights. The whole loop is one launch.
#include <math.h>

#include "check.h"

enum { kSamples = 256, kInputs = 2, kHidden = 16, kClasses = 2, kSteps = 500 };
enum { kFirstLayer, kBias, kSecondLayer, kWeightCount };

static const int64_t kShapes[kWeightCount][2] = {
    {kInputs, kHidden}, {1, kHidden}, {kHidden, kClasses}};

static void add_weights(jitc_graph* g, jitc_value** weights) {
  for (int i = 0; i < kWeightCount; ++i) {
    weights[i] = jitc_graph_add_parameter(g, NULL, JITC_F32, kShapes[i], 2);
  }
}

// The points, and for each a 1 under its class.
static void add_data(jitc_graph* g, jitc_value** data) {
  data[0] = jitc_graph_add_parameter(g, "points", JITC_F32, (int64_t[]){kSamples, kInputs}, 2);
  data[1] = jitc_graph_add_parameter(g, "labels", JITC_F32, (int64_t[]){kSamples, kClasses}, 2);
}

static jitc_value* predict(jitc_graph* g, jitc_value* const* weights, jitc_value* points) {
  jitc_value* sums = jitc_op_matmul(g, points, weights[kFirstLayer]);
  jitc_value* hidden =
      jitc_op_unary(g, JITC_OP_TANH, jitc_op_binary(g, JITC_OP_ADD, sums, weights[kBias]));
  return jitc_op_softmax(g, jitc_op_matmul(g, hidden, weights[kSecondLayer]), 1);
}

// (weights..., points, labels) -> (the cross-entropy, its gradient for each weight...)
static jitc_graph* build_gradient(void) {
  jitc_graph* g = jitc_graph_create("loss");
  jitc_value *weights[kWeightCount], *data[2];
  add_weights(g, weights);
  add_data(g, data);
  jitc_value* logs = jitc_op_unary(g, JITC_OP_LOG, predict(g, weights, data[0]));
  jitc_value* scores = jitc_op_binary(g, JITC_OP_MULTIPLY, logs, data[1]);
  jitc_value* loss =
      jitc_op_unary(g, JITC_OP_NEGATE, jitc_op_mean(g, scores, (int64_t[]){0, 1}, 2, false));
  check(jitc_graph_finish(g, &loss, 1));

  jitc_graph* gradient;
  const int64_t chosen[] = {kFirstLayer, kBias, kSecondLayer};
  check(jitc_graph_value_and_grad(g, chosen, kWeightCount, &gradient));
  jitc_graph_release(g);
  return gradient;
}

// The loop's state is the weights, then the number of the step.
static jitc_graph* start_region(jitc_graph* outer, jitc_value** state) {
  jitc_graph* g = jitc_graph_create_nested(outer, NULL);
  add_weights(g, state);
  state[kWeightCount] = jitc_graph_add_parameter(g, "step", JITC_I32, NULL, 0);
  return g;
}

static jitc_graph* build_condition(jitc_graph* outer) {
  jitc_value* state[kWeightCount + 1];
  jitc_graph* g = start_region(outer, state);
  jitc_value* more =
      jitc_op_compare(g, JITC_LT, state[kWeightCount], jitc_op_scalar_int(g, JITC_I32, kSteps));
  check(jitc_graph_finish(g, &more, 1));
  return g;
}

// `data` are values of `outer`, which a nested graph may use.
static jitc_graph* build_step(jitc_graph* outer, jitc_value* const* data) {
  jitc_value *state[kWeightCount + 1], *found[1 + kWeightCount];
  jitc_graph* g = start_region(outer, state);
  jitc_graph* gradient = build_gradient();
  jitc_value* arguments[] = {state[0], state[1], state[2], data[0], data[1]};
  jitc_op_call(g, gradient, arguments, kWeightCount + 2, found, 1 + kWeightCount);
  jitc_graph_release(gradient);
  for (int i = 0; i < kWeightCount; ++i) {
    state[i] = jitc_op_fma(g, jitc_op_scalar(g, JITC_F32, -1), found[1 + i], state[i]);
  }
  state[kWeightCount] =
      jitc_op_binary(g, JITC_OP_ADD, state[kWeightCount], jitc_op_scalar_int(g, JITC_I32, 1));
  check(jitc_graph_finish(g, state, kWeightCount + 1));
  return g;
}

// (points, labels) -> the class that the trained network gives each point
static jitc_graph* build_training(void) {
  jitc_graph* g = jitc_graph_create("train");
  jitc_value *data[2], *state[kWeightCount + 1];
  add_data(g, data);
  for (int i = 0; i < kWeightCount; ++i) {
    jitc_value* key = jitc_op_random_key(g, jitc_op_scalar_int(g, JITC_I32, i));
    jitc_value* sizes[] = {jitc_op_scalar_int(g, JITC_I64, kShapes[i][0]),
                           jitc_op_scalar_int(g, JITC_I64, kShapes[i][1])};
    state[i] = jitc_op_random_normal(g, key, JITC_F32, sizes, 2);
  }
  state[kWeightCount] = jitc_op_scalar_int(g, JITC_I32, 0);
  jitc_graph* condition = build_condition(g);
  jitc_graph* step = build_step(g, data);
  jitc_op_while(g, condition, step, state, kWeightCount + 1, state);
  jitc_graph_release(condition);
  jitc_graph_release(step);
  jitc_value* classes = jitc_op_argmax(g, predict(g, state, data[0]), 1, false, JITC_I32);
  check(jitc_graph_finish(g, &classes, 1));
  return g;
}

int main(void) {
  // Two rings, which no straight line separates.
  float points[kSamples][kInputs];
  float labels[kSamples][kClasses] = {0};
  for (int i = 0; i < kSamples; ++i) {
    const float radius = 0.5f + (float)(i % kClasses) + 0.2f * sinf(3.0f * (float)i);
    points[i][0] = radius * cosf((float)i);
    points[i][1] = radius * sinf((float)i);
    labels[i][i % kClasses] = 1;
  }

  jitc_device* device = open_cpu();
  jitc_graph* graph = build_training();
  jitc_executable* executable;
  check(jitc_graph_compile(graph, device, NULL, &executable));

  int32_t classes[kSamples];
  const void* inputs[] = {points, labels};
  void* outputs[] = {classes};
  const size_t sizes[] = {sizeof points, sizeof labels, sizeof classes};
  check(jitc_executable_launch(executable, NULL, inputs, sizes, 2, outputs, &sizes[2], 1));

  int right = 0;
  for (int i = 0; i < kSamples; ++i) right += classes[i] == i % kClasses;
  printf("%d of %d points are classified rightly\n", right, kSamples);
  jitc_executable_release(executable);
  jitc_graph_release(graph);
  jitc_device_release(device);
  return right != kSamples;
}
