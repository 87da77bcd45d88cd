#pragma once

#include <vector>

#include "lower/task.h"

namespace jitc {

// Moves forward each kernel that is the last to read more temporary bytes than it writes, so that
// their memory is free sooner. It stays behind every earlier task that touches what it reads.
std::vector<Task> FreeMemoryEarly(const Graph& graph, std::vector<Task> tasks);

// Moves the assertions, and what they need, before all else. One that fails has then written no
// result that it did not depend on.
std::vector<Task> CheckFirst(std::vector<Task> tasks);

}  // namespace jitc
