#pragma once

#include <tuple>

// Within a struct, names the members that the codec stores. It does not compile unless that is all
// of them, so a new member cannot be forgotten.
#define JITC_FIELDS(...)           \
  static auto Fields(auto& self) { \
    auto& [__VA_ARGS__] = self;    \
    return std::tie(__VA_ARGS__);  \
  }
