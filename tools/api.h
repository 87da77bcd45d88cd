// The C API with owning handles, and with errors as exceptions that end the command.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "fmt/format.h"

#include "jitc/jitc.h"

namespace jitc::tool {

// Bad input. what() is the whole line to print.
class Failure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Failure("jitc: error: " + fmt::format(format, std::forward<Args>(args)...));
}

struct Release {
  void operator()(jitc_buffer* handle) const { jitc_buffer_release(handle); }
  void operator()(jitc_bytes* handle) const { jitc_bytes_release(handle); }
  void operator()(jitc_context* handle) const { jitc_context_release(handle); }
  void operator()(jitc_context_options* handle) const { jitc_context_options_release(handle); }
  void operator()(jitc_device* handle) const { jitc_device_release(handle); }
  void operator()(jitc_error* handle) const { jitc_error_release(handle); }
  void operator()(jitc_executable* handle) const { jitc_executable_release(handle); }
  void operator()(jitc_function* handle) const { jitc_function_release(handle); }
  void operator()(jitc_graph* handle) const { jitc_graph_release(handle); }
  void operator()(jitc_launch_state* handle) const { jitc_launch_state_release(handle); }
  void operator()(jitc_options* handle) const { jitc_options_release(handle); }
  void operator()(jitc_weights* handle) const { jitc_weights_release(handle); }
  void operator()(jitc_profile* handle) const { jitc_profile_release(handle); }
  void operator()(jitc_stream* handle) const { jitc_stream_release(handle); }
};

template <typename T>
using Owned = std::unique_ptr<T, Release>;

inline void Check(jitc_error* error) {
  if (error == nullptr) return;
  const Owned<jitc_error> owned(error);
  if (jitc_error_line(error) == 0) Fail("{}", jitc_error_message(error));
  throw Failure(fmt::format("{}:{}:{}: error: {}", jitc_error_file(error), jitc_error_line(error),
                            jitc_error_column(error), jitc_error_message(error)));
}

// Calls a function whose last parameter receives a new handle.
template <typename T, typename Function, typename... Args>
Owned<T> Make(Function create, Args... args) {
  T* handle = nullptr;
  Check(create(args..., &handle));
  return Owned<T>(handle);
}

}  // namespace jitc::tool
