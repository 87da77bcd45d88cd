#pragma once

#include <string>

#include "artifact/artifact.h"
#include "formats/stablehlo/printer.h"
#include "lower/outline.h"
#include "lower/program.h"

namespace jitc {

// The layout is in docs/inspecting-ir.md. `program` has the temporary_places of `artifact`.
std::string PrintJson(const Outline& outline, const Program& program, const Artifact& artifact,
                      const PrintOptions& options);

}  // namespace jitc
