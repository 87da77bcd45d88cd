// The bytes of jax.export's `Exported.serialize()`: a flatbuffer that holds a portable artifact and
// says how to call it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "artifact/types.h"
#include "formats/stablehlo/reader.h"
#include "support/status.h"

namespace jitc::stablehlo {

struct JaxExport {
  std::string_view bytecode;
  // A module for several platforms first takes the index of the one whose code is to run.
  std::optional<int64_t> platform_index;
  // For each argument of the function, its type if JAX dropped it from the module as unused.
  std::vector<std::optional<TensorType>> dropped_arguments;
};

// The format has no magic number, but starts as neither text nor bytecode can.
bool LooksLikeJaxExport(std::string_view bytes);

// The result refers to `bytes`.
absl::StatusOr<JaxExport> DecodeJaxExport(std::string_view bytes);

// Gives `module`, read from the export's bytecode, the arguments that `Exported.call` takes.
absl::StatusOr<Module> WithExportedSignature(Module module, const JaxExport& exported);

}  // namespace jitc::stablehlo
