// The stored modules that tests read.
#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "catch2/catch.hpp"

namespace jitc {

inline std::string Fixture(const std::string& name) {
  const std::ifstream file("test/formats/stablehlo/fixtures/" + name, std::ios::binary);
  REQUIRE(file);
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace jitc
