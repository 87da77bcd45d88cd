#pragma once

#include <string_view>

#include "codegen/backend.h"
#include "support/status.h"

namespace jitc {

// The name of a target or device, taken apart: "cuda:sm_90" is the CUDA back end and "sm_90".
struct BackendChoice {
  const Backend* backend;
  std::string_view suffix;

  // The reference interpreter is the oracle for passes too, so it runs graphs that none has
  // touched.
  bool interprets() const { return backend->compile == nullptr; }
};

absl::StatusOr<BackendChoice> ChooseBackend(std::string_view name);

}  // namespace jitc
