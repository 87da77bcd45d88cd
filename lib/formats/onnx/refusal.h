// An op's translation is a formula, and any step of it may find the file at fault. So within this
// folder errors are thrown, and ReadOnnx turns them back into a status.
#pragma once

#include <utility>

#include "support/status.h"

namespace jitc::onnx {

struct Refusal {
  absl::Status status;
};

[[noreturn]] inline void Refuse(absl::Status status) { throw Refusal{std::move(status)}; }

template <typename... Args>
void Require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) Refuse(InvalidArgument(format, std::forward<Args>(args)...));
}

template <typename T>
T OrRefuse(absl::StatusOr<T> result) {
  if (!result.ok()) Refuse(std::move(result).status());
  return *std::move(result);
}

}  // namespace jitc::onnx
