#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/types/span.h"

#include "artifact/artifact.h"
#include "codegen/cpu/target.h"
#include "support/status.h"

namespace jitc::aot {

// What a kernel is called in the library, where those of other models and levels may be too.
std::string LinkedName(std::string_view model, size_t variant, std::string_view kernel);

// An object file of a model's entry points, its constants and the tables of runtime/aot/model.h.
// The variants have one signature, and the best comes first. `processor` calls the model.
absl::StatusOr<std::string> MakeModelObject(std::string_view name,
                                            absl::Span<const Artifact* const> variants,
                                            const cpu::Target& processor);

}  // namespace jitc::aot
