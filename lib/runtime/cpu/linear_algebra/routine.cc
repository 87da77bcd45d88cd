#include "runtime/cpu/linear_algebra/routine.h"

#include <algorithm>
#include <cstring>

#include "runtime/cpu/linear_algebra/job.h"
#include "runtime/cpu/linear_algebra/product.h"

namespace jitc::cpu {
namespace {

// Scratch memory is planned before the number of threads is known.
constexpr double kMaxTeamSize = 16;

template <typename T>
void RunAs(Job& job) {
  using R = Routines<T>;
  // In the order of Routine.
  static constexpr void (*kRoutines[])(Job&) = {R::Cholesky, R::Eigh, R::HouseholderProduct, R::Lu,
                                                R::Qr,       R::Svd,  R::TriangularSolve};
  kRoutines[static_cast<int>(job.plan.routine)](job);
}

// Threads take whole matrices, unless there are too few to go round and each is worth sharing.
int64_t MaxTeamSize(const RoutinePlan& plan) {
  const auto size = static_cast<int64_t>(std::min(plan.work() / kWorkPerMember / 8, kMaxTeamSize));
  return size > 2 * (plan.matrix_count - 1) ? size : 1;
}

int64_t MatricesPerTask(const RoutinePlan& plan) {
  constexpr double kWorkPerColumn = 1000;  // What even the shortest costs.
  if (MaxTeamSize(plan) > 1) return plan.matrix_count;
  const double work = plan.work() + kWorkPerColumn * static_cast<double>(plan.columns);
  return static_cast<int64_t>(kWorkPerMember / work) + 1;
}

void Run(Job& job) {
  const RoutinePlan& plan = job.plan;
  const int64_t element_bytes = (plan.is_double ? 8 : 4) * (plan.is_complex ? 2 : 1);
  const int64_t extent = std::max(plan.rows, plan.columns);
  // Divide and conquer keeps a row of doubles there too.
  const int64_t row_bytes = (std::min(plan.rows, plan.columns) / 8 + 1) * kCacheLineBytes;
  job.team.buffer_bytes = std::max(ProductBufferBytes(extent, element_bytes), row_bytes);
  job.team.buffer = job.arena.Take<std::byte>(MaxTeamSize(plan) * job.team.buffer_bytes);
  if (plan.is_complex) {
    plan.is_double ? RunAs<Complex<double>>(job) : RunAs<Complex<float>>(job);
  } else {
    plan.is_double ? RunAs<double>(job) : RunAs<float>(job);
  }
}

}  // namespace

double RoutinePlan::work() const {
  // In the order of Routine, for a square matrix.
  static constexpr double kCubes[] = {1.0 / 6, 2.5, 2.0 / 3, 1.0 / 3, 2.0 / 3, 5, 0.5};
  const int64_t side = routine != Routine::kTriangularSolve ? std::min(rows, columns)
                       : is_left_side                       ? rows
                                                            : columns;
  return kCubes[static_cast<int>(routine)] * static_cast<double>(rows * columns) *
         static_cast<double>(side) * (is_complex ? 4 : 1);
}

int64_t RoutinePlan::task_count() const { return (matrix_count - 1) / MatricesPerTask(*this) + 1; }

int64_t RoutinePlan::scratch_bytes() const {
  Job job = {*this, {}, Arena()};
  Run(job);
  return job.arena.size();
}

void RunRoutine(const RoutinePlan& plan, VectorFinder find_vectors, TileFinder find_tile,
                void* const* arguments, int64_t start, int64_t limit, std::byte* scratch) {
  Team team = {.vectors = find_vectors(),
               .find_tile = find_tile,
               .cancel_flag = static_cast<const std::atomic<bool>*>(arguments[-1]),
               .workers = static_cast<const Workers*>(arguments[-2])};
  team.size = std::min<int64_t>(MaxTeamSize(plan), team.workers->count);
  int64_t count = plan.matrix_count;
  if (plan.takes_count) std::memcpy(&count, *arguments++, sizeof(count));
  const int64_t each = MatricesPerTask(plan);
  const int64_t end = std::min({limit * each, count, plan.matrix_count});
  for (int64_t matrix = start * each; matrix < end && !team.is_cancelled(); ++matrix) {
    Job job = {plan, team, Arena(scratch)};
    for (int i = 0; i < RoutinePlan::kMaxArrays && plan.array_bytes[i] > 0; ++i)
      job.arrays[i] = static_cast<std::byte*>(arguments[i]) + matrix * plan.array_bytes[i];
    Run(job);
  }
}

}  // namespace jitc::cpu
