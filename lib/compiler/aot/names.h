#pragma once

#include <string>

#include "support/status.h"

namespace jitc::aot {

// Whether C and C++ programs can call a function of this name, and it hides none that they need.
absl::Status CheckModelName(const std::string& name);

}  // namespace jitc::aot
