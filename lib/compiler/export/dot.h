#pragma once

#include <string>

#include "formats/stablehlo/printer.h"
#include "lower/outline.h"
#include "lower/program.h"

namespace jitc {

// A Graphviz graph of the ops, in which kernels and the regions of loops and cases are clusters.
std::string PrintDot(const Outline& outline, const Program& program, const PrintOptions& options);

}  // namespace jitc
