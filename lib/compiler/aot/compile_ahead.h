#pragma once

#include <string>
#include <string_view>

#include "compiler/context.h"

namespace jitc::aot {

// Writes `name`.h and lib`name`.a into `folder`, which it makes if need be. `targets` is one
// target, or several levels of x86-64 with commas between them.
absl::Status CompileAhead(const Context& context, const GraphPtr& graph, std::string_view targets,
                          const CompileOptions& options, const std::string& name,
                          const std::string& folder);

}  // namespace jitc::aot
