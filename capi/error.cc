#include "capi/error.h"

#include <new>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "llvm/Support/ErrorHandling.h"

#include "compiler/large_stack.h"

struct jitc_error {
  jitc_code code;
  std::string message;
  jitc::Location location;
};

namespace jitc::capi {
namespace {

// Never freed. The message is short enough to need no allocation.
jitc_error out_of_memory = {JITC_RESOURCE_EXHAUSTED, "out of memory"};

// Past the reserve, LLVM's containers would abort where the standard ones throw. This copy of LLVM
// is private.
[[gnu::constructor]] void ThrowWhenLlvmLacksMemory() {
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

// Any other is internal.
constexpr std::pair<jitc_code, absl::StatusCode> kCodes[] = {
    {JITC_INVALID_ARGUMENT, absl::StatusCode::kInvalidArgument},
    {JITC_UNSUPPORTED, absl::StatusCode::kUnimplemented},
    {JITC_RESOURCE_EXHAUSTED, absl::StatusCode::kResourceExhausted},
    {JITC_UNAVAILABLE, absl::StatusCode::kUnavailable},
    {JITC_CANCELLED, absl::StatusCode::kCancelled},
};

jitc_code CodeOf(const absl::Status& status) {
  for (const auto [code, status_code] : kCodes) {
    if (status_code == status.code()) return code;
  }
  return JITC_INTERNAL;
}

absl::Status MakeStatus(jitc_code wanted, const std::string& message) {
  for (const auto [code, status_code] : kCodes) {
    if (code == wanted) return {status_code, message};
  }
  return absl::InternalError(message);
}

}  // namespace

jitc_error* MakeError(const absl::Status& status) noexcept {
  try {
    return new jitc_error{CodeOf(status), std::string(status.message()), LocationOf(status)};
  } catch (...) {
    return &out_of_memory;
  }
}

jitc_error* CurrentExceptionError() noexcept {
  try {
    return MakeError(CurrentExceptionStatus());
  } catch (...) {
    return &out_of_memory;
  }
}

absl::Status TakeStatus(jitc_error* error) {
  if (error == nullptr) return absl::OkStatus();
  const absl::Cleanup release = [error] { jitc_error_release(error); };
  return MakeStatus(error->code, error->message);
}

absl::Status NullArgumentError(const char* name) { return InvalidArgument("`{}` is null", name); }

}  // namespace jitc::capi

jitc_error* jitc_error_create(jitc_code code, const char* message) {
  return jitc::capi::Guard([&] { return jitc::capi::MakeStatus(code, message ? message : ""); });
}

jitc_code jitc_error_code(const jitc_error* error) { return error ? error->code : JITC_OK; }

const char* jitc_error_message(const jitc_error* error) {
  return error ? error->message.c_str() : "";
}

const char* jitc_error_file(const jitc_error* error) {
  return error && error->location.file ? error->location.file->c_str() : "";
}

int32_t jitc_error_line(const jitc_error* error) { return error ? error->location.line : 0; }

int32_t jitc_error_column(const jitc_error* error) { return error ? error->location.column : 0; }

void jitc_error_release(jitc_error* error) {
  if (error != &jitc::capi::out_of_memory) delete error;
}
