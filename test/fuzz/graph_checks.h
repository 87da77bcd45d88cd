#pragma once

#include <string_view>

#include "support/status.h"

namespace jitc::fuzz {

// Bad input may be refused, but never as a bug in jitc, and never without a message.
void RequireNotInternal(const absl::Status& status);

// Reads any format. A refusal must have a position. What is accepted must read back from
// both forms and, if it has few ops, pass through Specialize and Optimize.
void CheckModule(std::string_view source);

}  // namespace jitc::fuzz
