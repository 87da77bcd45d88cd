// What a routine is given for one matrix of a batch.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/cpu/hardware.h"
#include "runtime/cpu/linear_algebra/matrix.h"
#include "runtime/cpu/linear_algebra/routine.h"
#include "runtime/cpu/linear_algebra/team.h"

namespace jitc::cpu {

// Hands out scratch memory in whole cache lines. Without any, it only counts.
class Arena {
 public:
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  bool is_counting() const { return memory_ == nullptr; }
  int64_t size() const { return size_; }

  template <typename T>
  T* Take(int64_t count) {
    T* const start = is_counting() ? nullptr : reinterpret_cast<T*>(memory_ + size_);
    size_ += Lines(count * sizeof(T)) * kCacheLineBytes;
    return start;
  }

  // Rows are an odd number of lines apart, so that they do not compete for the same cache sets.
  template <typename T>
  [[gnu::noinline]] Matrix<T> TakeMatrix(int64_t rows, int64_t columns) {
    const int64_t stride = (Lines(columns * sizeof(T)) | 1) * (kCacheLineBytes / sizeof(T));
    return {Take<T>(rows * stride), rows, columns, stride};
  }

 private:
  static int64_t Lines(int64_t bytes) { return (bytes + kCacheLineBytes - 1) / kCacheLineBytes; }

  std::byte* memory_;
  int64_t size_ = 0;
};

struct Job {
  template <typename T>
  T* Array(int index) const {
    return reinterpret_cast<T*>(arrays[index]);
  }
  template <typename T>
  Matrix<T> MatrixAt(int index, int64_t rows, int64_t columns) const {
    return {Array<T>(index), rows, columns, columns};
  }

  const RoutinePlan& plan;
  Team team;
  Arena arena;
  std::byte* arrays[RoutinePlan::kMaxArrays] = {};  // The operands, then the results.
};

// Each first takes all its scratch memory, and stops there if the arena is only counting.
template <typename T>
struct Routines {
  static void Cholesky(Job& job);
  static void Eigh(Job& job);
  static void HouseholderProduct(Job& job);
  static void Lu(Job& job);
  static void Qr(Job& job);
  static void Svd(Job& job);
  static void TriangularSolve(Job& job);
};

#define JITC_INSTANTIATE_ROUTINE(name)                \
  template void Routines<float>::name(Job&);          \
  template void Routines<double>::name(Job&);         \
  template void Routines<Complex<float>>::name(Job&); \
  template void Routines<Complex<double>>::name(Job&)

}  // namespace jitc::cpu
