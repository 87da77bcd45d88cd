// The boundary between statuses and exceptions inside, and jitc_error outside.
#pragma once

#include <utility>

#include "jitc/error.h"
#include "support/memory_reserve.h"
#include "support/status.h"

namespace jitc::capi {

// `status` is not OK. These two work even when memory has run out.
jitc_error* MakeError(const absl::Status& status) noexcept;
jitc_error* CurrentExceptionError() noexcept;

// Runs `body`, which returns a Status.
template <typename Body>
jitc_error* Guard(const Body& body) noexcept {
  try {
    const absl::Status status = body();
    return status.ok() ? nullptr : MakeError(status);
  } catch (...) {
    return CurrentExceptionError();
  }
}

// Stores the new handle that `make` returns in a StatusOr, or null.
template <typename Handle, typename Make>
jitc_error* Create(Handle** out, const Make& make) noexcept {
  return Guard([&]() -> absl::Status {
    if (out == nullptr) return InvalidArgument("the pointer that receives the handle is null");
    *out = nullptr;
    JITC_RETURN_IF_ERROR(CheckMemory());
    JITC_ASSIGN_OR_RETURN(*out, absl::StatusOr<Handle*>(make()));
    return absl::OkStatus();
  });
}

// Releases `error`, which may be null.
absl::Status TakeStatus(jitc_error* error);

absl::Status NullArgumentError(const char* name);

}  // namespace jitc::capi

#define JITC_REQUIRE(pointer) \
  if ((pointer) == nullptr) return jitc::capi::NullArgumentError(#pointer)
