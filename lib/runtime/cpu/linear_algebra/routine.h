// Factorisations and triangular solves, compiled with the library. Their operands and results are
// those of the ops in graph/op.h. A kernel for one is only a plan and a call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/cpu/contraction/tile.h"
#include "runtime/cpu/linear_algebra/vector_routines.h"

namespace jitc::cpu {

enum class Routine : int32_t {
  kCholesky,
  kEigh,
  kHouseholderProduct,
  kLu,
  kQr,
  kSvd,
  kTriangularSolve
};

// Generated code holds this as bytes, so it has no padding and no pointers.
struct RoutinePlan {
  static constexpr int kMaxArrays = 4;

  Routine routine = Routine::kCholesky;
  bool is_double = false, is_complex = false;
  bool is_lower = false, is_left_side = false, has_unit_diagonal = false;
  bool transposes = false, conjugates = false;  // The triangle of a solve.
  bool has_vectors = false, has_full_vectors = false;
  // The first argument is an i64: how many of the matrices matter.
  bool takes_count = false;
  int16_t unused = 0;
  int64_t rows = 1, columns = 1;  // Of the first operand, or of a solve's second.
  int64_t scale_count = 0;        // Of a Householder product.
  int64_t matrix_count = 1;
  // For each operand and result, the bytes that belong to one matrix of the batch.
  int64_t array_bytes[kMaxArrays] = {};

  // Roughly, in real multiplications for one matrix.
  double work() const;
  int64_t task_count() const;
  int64_t scratch_bytes() const;
};

// Runs tasks [start, limit), as a KernelFunction does. The operands come before the results.
void RunRoutine(const RoutinePlan& plan, VectorFinder find_vectors, TileFinder find_tile,
                void* const* arguments, int64_t start, int64_t limit,
                std::byte* scratch) asm("jitc_run_routine");
inline constexpr std::string_view kRunRoutineSymbol = "jitc_run_routine";

}  // namespace jitc::cpu
