#pragma once

#include <source_location>
#include <utility>

#include "support/status.h"

namespace jitc {

// Throws, which fails a test, unless `status` is OK.
void RequireOk(const absl::Status& status,
               std::source_location caller = std::source_location::current());

template <typename T>
T Unwrap(absl::StatusOr<T> result, std::source_location caller = std::source_location::current()) {
  RequireOk(result.status(), caller);
  return *std::move(result);
}

}  // namespace jitc
