// Trains a classifier data-parallel: `mpirun -n 2 example_train_mpi`. Each rank finds the gradient
// on its share of the points, and jitc sums them through a table of three functions on MPI. Rank 0
// then trains alone on all the points, and compares the weights.
#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <string.h>

#include "check.h"

enum { kSamples = 240, kFeatures = 4, kSteps = 200 };

// jitc_collectives.permute. MPI ends the job if a call fails, so none is checked.
static jitc_error* permute(void* user_data, int32_t source, int32_t target, const void* from,
                           void* to, size_t size, void* stream) {
  (void)stream;
  if (size > INT_MAX) return jitc_error_create(JITC_RESOURCE_EXHAUSTED, "MPI counts with an int");
  MPI_Sendrecv(from, target < 0 ? 0 : (int)size, MPI_BYTE, target < 0 ? MPI_PROC_NULL : target, 0,
               to, source < 0 ? 0 : (int)size, MPI_BYTE, source < 0 ? MPI_PROC_NULL : source, 0,
               *(MPI_Comm*)user_data, MPI_STATUS_IGNORE);
  return NULL;
}

// Member i gets the bytes at `from + i * stride`. A group can be any ranks in any order, so this
// pairs them off; MPI's own collectives would need a communicator for each group.
static jitc_error* among_all(void* user_data, const jitc_group* group, const char* from,
                             size_t stride, char* to, size_t size) {
  jitc_error* error = NULL;
  for (size_t step = 0; step < group->size && error == NULL; ++step) {
    const size_t source = (group->position + group->size - step) % group->size;
    const size_t target = (group->position + step) % group->size;
    error = permute(user_data, group->ranks[source], group->ranks[target], from + target * stride,
                    to + source * size, size, NULL);
  }
  return error;
}

static jitc_error* all_gather(void* user_data, const jitc_group* group, const void* from, void* to,
                              size_t size, void* stream) {
  (void)stream;
  return among_all(user_data, group, from, 0, to, size);
}

static jitc_error* all_to_all(void* user_data, const jitc_group* group, const void* from, void* to,
                              size_t size, void* stream) {
  (void)stream;
  return among_all(user_data, group, from, size, to, size);
}

// (weights, points, labels), for `count` points
static void add_parameters(jitc_graph* g, int count, jitc_value** parameters) {
  parameters[0] = jitc_graph_add_parameter(g, "weights", JITC_F32, (int64_t[]){kFeatures, 1}, 2);
  parameters[1] = jitc_graph_add_parameter(g, "points", JITC_F32, (int64_t[]){count, kFeatures}, 2);
  parameters[2] = jitc_graph_add_parameter(g, "labels", JITC_F32, (int64_t[]){count, 1}, 2);
}

// (weights, points, labels) -> (the mean squared error, its gradient for the weights)
static jitc_graph* build_gradient(int count) {
  jitc_graph* g = jitc_graph_create("loss");
  jitc_value* p[3];
  add_parameters(g, count, p);
  jitc_value* guesses = jitc_op_unary(g, JITC_OP_TANH, jitc_op_matmul(g, p[1], p[0]));
  jitc_value* errors = jitc_op_binary(g, JITC_OP_SUBTRACT, guesses, p[2]);
  jitc_value* squares = jitc_op_binary(g, JITC_OP_MULTIPLY, errors, errors);
  jitc_value* loss = jitc_op_mean(g, squares, (int64_t[]){0, 1}, 2, false);
  check(jitc_graph_finish(g, &loss, 1));

  jitc_graph* gradient;
  check(jitc_graph_value_and_grad(g, (int64_t[]){0}, 1, &gradient));
  jitc_graph_release(g);
  return gradient;
}

static jitc_value* sum_over_ranks(jitc_graph* g, jitc_value* x, int rank_count) {
  jitc_graph* add = jitc_graph_create("add");
  jitc_value* a = jitc_graph_add_parameter(add, "a", JITC_F32, NULL, 0);
  jitc_value* b = jitc_graph_add_parameter(add, "b", JITC_F32, NULL, 0);
  jitc_value* sum = jitc_op_binary(add, JITC_OP_ADD, a, b);
  check(jitc_graph_finish(add, &sum, 1));

  int64_t ranks[kSamples];
  for (int i = 0; i < rank_count; ++i) ranks[i] = i;
  sum = jitc_op_all_reduce(g, x, add, ranks, rank_count, /*group_size=*/rank_count);
  jitc_graph_release(add);
  return sum;
}

// (weights, this rank's points, their labels) -> the next weights, the same on every rank
static jitc_graph* build_step(int rank_count) {
  jitc_graph* g = jitc_graph_create("step");
  jitc_value *p[3], *found[2];
  add_parameters(g, kSamples / rank_count, p);
  jitc_graph* gradient = build_gradient(kSamples / rank_count);
  jitc_op_call(g, gradient, p, 3, found, 2);
  jitc_graph_release(gradient);
  jitc_value* rate = jitc_op_scalar(g, JITC_F32, -0.5 / rank_count);
  jitc_value* next = jitc_op_fma(g, rate, sum_over_ranks(g, found[1], rank_count), p[0]);
  check(jitc_graph_finish(g, &next, 1));
  return g;
}

static float points[kSamples][kFeatures];
static float labels[kSamples];

static void train(jitc_device* device, MPI_Comm communicator, float* weights) {
  int rank, rank_count;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &rank_count);
  if (kSamples % rank_count != 0) {
    check(jitc_error_create(JITC_INVALID_ARGUMENT, "the ranks cannot share the points evenly"));
  }

  jitc_graph* graph = build_step(rank_count);
  jitc_executable* step;
  check(jitc_graph_compile(graph, device, NULL, &step));
  jitc_launch_state* state;
  check(jitc_launch_state_create(device, &state));
  const jitc_collectives table = {sizeof table, all_gather, all_to_all, permute};
  check(jitc_launch_state_set_collectives(state, rank, &table, &communicator, NULL));

  const int count = kSamples / rank_count;
  float next[kFeatures];
  const void* inputs[] = {weights, points[rank * count], &labels[rank * count]};
  const size_t sizes[] = {sizeof next, count * sizeof points[0], count * sizeof labels[0]};
  void* outputs[] = {next};
  for (int i = 0; i < kSteps; ++i) {
    check(jitc_executable_launch(step, state, inputs, sizes, 3, outputs, sizes, 1));
    memcpy(weights, next, sizeof next);
  }
  jitc_launch_state_release(state);
  jitc_executable_release(step);
  jitc_graph_release(graph);
}

int main(int argc, char** argv) {
  // Only the thread that launches calls the table, but jitc has others.
  int provided, rank, rank_count;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);

  // The first feature grows with the index, so no rank's share is like the whole.
  for (int i = 0; i < kSamples; ++i) {
    float* point = points[i];
    point[0] = 2.0f * (float)i / kSamples - 1;
    point[1] = sinf((float)i);
    point[2] = cosf(3.0f * (float)i);
    point[3] = 1;
    labels[i] = 2 * point[0] - point[1] + 0.5f * point[2] > 0.25f ? 1 : -1;
  }

  jitc_device* device = open_cpu();
  float together[kFeatures] = {0}, alone[kFeatures] = {0};
  train(device, MPI_COMM_WORLD, together);
  bool agree = true;
  if (rank == 0) {
    train(device, MPI_COMM_SELF, alone);
    for (int i = 0; i < kFeatures; ++i) {
      printf("weight %d: %8.4f together, %8.4f alone\n", i, together[i], alone[i]);
      agree = agree && fabsf(together[i] - alone[i]) < 1e-4f && alone[i] != 0;
    }
    printf("%d ranks %s with one\n", rank_count, agree ? "agree" : "disagree");
  }
  jitc_device_release(device);
  MPI_Finalize();
  return !agree;
}
