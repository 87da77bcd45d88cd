#include "graph/three_fry.h"

#include <array>

namespace jitc::terms {

Terms ThreeFry(Term key, Term counter) {
  constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  const std::array<Term, 3> keys = {Low(key), High(key), Low(key) ^ High(key) ^ 0x1BD11BDA};
  const auto subkey = [&](int index, int offset) {
    const Term word = offset == 0 ? keys[index % 3] : keys[index % 3] + offset;
    return counter.rank() == 0 ? word : Broadcast(word, counter.dims());
  };
  Term x = Low(counter) + subkey(0, 0);
  Term y = High(counter) + subkey(1, 0);
  for (int group = 0; group < 5; ++group) {
    for (const int rotation : kRotations[group % 2]) {
      x = x + y;
      y = x ^ ((y << rotation) | (y >> (32 - rotation)));
    }
    x = x + subkey(group + 1, 0);
    y = y + subkey(group + 2, group + 1);
  }
  return {x, y};
}

}  // namespace jitc::terms
