// Random choices that are the same on every platform, as the standard distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

#include "artifact/types.h"

namespace jitc::random {

// C++ leaves the order of a call's arguments open, so no call may roll in two of them.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  uint64_t Bits() { return bits_(); }
  int64_t Below(uint64_t limit) { return static_cast<int64_t>(bits_() % limit); }
  // Both ends are included.
  int64_t Between(int64_t low, int64_t high) { return low + Below(high - low + 1); }
  bool OneIn(int count) { return Below(count) == 0; }

  template <typename List>
  auto From(const List& list) {
    return std::data(list)[Below(std::size(list))];
  }
  template <typename T>
  T OneOf(std::initializer_list<T> list) {
    return From(list);
  }

  Dims Permutation(int64_t count) {
    Dims order(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t place = Below(i + 1);
      order[i] = order[place];
      order[place] = i;
    }
    return order;
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace jitc::random
