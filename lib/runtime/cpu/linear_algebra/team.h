// The threads that work on one matrix, and the routines that they have for their processor.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "absl/functional/function_ref.h"

#include "runtime/cpu/abi.h"
#include "runtime/cpu/contraction/tile.h"
#include "runtime/cpu/linear_algebra/vector_routines.h"

namespace jitc::cpu {

// How work is shared depends on the number of threads, so no result may depend on it. `work` counts
// the multiplications of a product that would take as long.
struct Team {
  // Calls `body` for each task, starting them in order. It is given a team of one.
  void ForEach(int64_t tasks, double work,
               absl::FunctionRef<void(const Team& member, int64_t task)> body) const;
  // Gives each member one part of [0, extent), which starts at a multiple of `granule`.
  void Split(int64_t extent, int64_t granule, double work,
             absl::FunctionRef<void(const Team& member, int64_t start, int64_t limit)> body) const;

  // Once it is, results may hold anything.
  bool is_cancelled() const { return cancel_flag->load(std::memory_order_relaxed); }

  template <typename T>
  const RowRoutines<T>& For() const {
    if constexpr (std::is_same_v<T, float>) {
      return vectors->f32;
    } else if constexpr (std::is_same_v<T, double>) {
      return vectors->f64;
    } else if constexpr (std::is_same_v<T, Complex<float>>) {
      return vectors->c64;
    } else {
      return vectors->c128;
    }
  }

  const VectorRoutines* vectors = nullptr;
  TileFinder find_tile = nullptr;
  const std::atomic<bool>* cancel_flag = nullptr;
  const Workers* workers = nullptr;
  int64_t size = 1;
  // Each member has so many bytes of its own, one after another. A product overwrites them.
  std::byte* buffer = nullptr;
  int64_t buffer_bytes = 0;
};

// The least work that pays for one more member.
inline constexpr double kWorkPerMember = 100'000;
// The work of reading an element from an outer cache.
inline constexpr int64_t kWorkPerAccess = 6;

}  // namespace jitc::cpu
