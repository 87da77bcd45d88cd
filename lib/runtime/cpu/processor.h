#pragma once

#include <string>
#include <string_view>

namespace jitc::cpu {

// What this processor lacks of a level of its own architecture, such as "x86-64-v3", as a list for
// people. Empty if it can run that level's code.
std::string FeaturesMissingFor(std::string_view level);

}  // namespace jitc::cpu
