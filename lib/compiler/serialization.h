// Executables as bytes that other processes, machines and releases can load. The format is in
// docs/specialisation-and-caching.md.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "artifact/artifact.h"
#include "compiler/context.h"
#include "runtime/executable.h"
#include "support/status.h"

namespace jitc {

absl::StatusOr<std::string> Serialize(const Artifact& artifact);

// Compiles the stored graph if `device` cannot use the stored code. Of `tools`, only the paths
// apply.
absl::StatusOr<std::unique_ptr<Executable>> Deserialize(std::string_view bytes,
                                                        const Context& context,
                                                        const std::shared_ptr<Device>& device,
                                                        const BackendOptions& tools);

}  // namespace jitc
