#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"

namespace jitc::cpu {

// Transposing a system with its triangle on the right puts that on the left.
template <typename T>
void Routines<T>::TriangularSolve(Job& job) {
  const RoutinePlan& plan = job.plan;
  const Matrix<T> b = job.MatrixAt<T>(1, plan.rows, plan.columns);
  const Matrix<T> result = job.MatrixAt<T>(2, plan.rows, plan.columns);
  const Matrix<T> x = plan.is_left_side ? result : job.arena.TakeMatrix<T>(plan.columns, plan.rows);
  if (job.arena.is_counting()) return;

  Matrix<T> triangle = job.MatrixAt<T>(0, x.rows, x.rows);
  const bool transposes = plan.transposes == plan.is_left_side;
  if (transposes) triangle = triangle.Transposed();
  if (plan.conjugates) triangle = triangle.Conjugated();
  Blocks<T>::Copy(job.team, x, plan.is_left_side ? b : b.Transposed());
  Blocks<T>::Solve(job.team, triangle, plan.is_lower != transposes, plan.has_unit_diagonal, x);
  if (!plan.is_left_side) Blocks<T>::Copy(job.team, result, x.Transposed());
}

JITC_INSTANTIATE_ROUTINE(TriangularSolve);

}  // namespace jitc::cpu
