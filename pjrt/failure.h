// Errors. Within the plugin they are the C++ header's exceptions, which stop at its edges.
#ifndef JITC_PJRT_FAILURE_H_
#define JITC_PJRT_FAILURE_H_

#include <fmt/format.h>

#include <string>
#include <utility>

#include "jitc/jitc.hpp"
#include "pjrt/abi.h"

namespace jitc::pjrt {

// PJRT's error.
struct Failure {
  const abi::Error_FunctionTable* functions;
  abi::Error_Code code;
  std::string message;
};

template <typename... Arguments>
[[noreturn]] void Fail(jitc_code code, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw Error(code, fmt::format(format, std::forward<Arguments>(arguments)...));
}

// What the caller's callbacks make their errors with.
extern abi::MakeFailure make_failure;

// Frees a callback's error and throws it, unless it is null.
void CheckCallback(Failure* failure);

// The exception that is being handled, for PJRT's caller or for jitc.
Failure* CurrentFailure() noexcept;
jitc_error* CurrentError() noexcept;

template <typename Action>
Failure* FailureOf(Action action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return CurrentFailure();
  }
}

template <typename Action>
jitc_error* ErrorOf(Action action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return CurrentError();
  }
}

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_FAILURE_H_
