#pragma once

#include <cstdint>

namespace jitc::cpu {

// Several dimensions, counted through as one in row-major order.
struct Axes {
  static constexpr int kCapacity = 8;

  int64_t count = 0;
  int64_t extents[kCapacity] = {};
  int64_t strides[kCapacity] = {};  // In bytes.
};

// Walks through the offsets of Axes without dividing.
class Odometer {
 public:
  Odometer(const Axes& axes, int64_t position) : axes_(axes) {
    for (int64_t d = axes.count - 1; position != 0 && d >= 0; --d) {
      digits_[d] = position % axes.extents[d];
      offset_ += digits_[d] * axes.strides[d];
      position /= axes.extents[d];
    }
  }

  int64_t Next() {
    const int64_t current = offset_;
    for (int64_t d = axes_.count - 1; d >= 0; --d) {
      offset_ += axes_.strides[d];
      if (++digits_[d] < axes_.extents[d]) break;
      offset_ -= digits_[d] * axes_.strides[d];
      digits_[d] = 0;
    }
    return current;
  }

 private:
  const Axes& axes_;
  int64_t digits_[Axes::kCapacity] = {};
  int64_t offset_ = 0;
};

}  // namespace jitc::cpu
