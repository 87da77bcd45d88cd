#include <memory>

#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/large_stack.h"

using namespace jitc;
using namespace jitc::capi;

jitc_error* jitc_context_options_create(jitc_context_options** out_options) {
  return Create(out_options, [] { return new jitc_context_options; });
}

void jitc_context_options_release(jitc_context_options* options) { delete options; }

jitc_error* jitc_context_options_set_thread_count(jitc_context_options* options,
                                                  size_t thread_count) {
  return Guard([&] {
    JITC_REQUIRE(options);
    if (thread_count > ThreadPool::kMaxThreads) {
      return InvalidArgument("{} threads pass the limit of {}", thread_count,
                             ThreadPool::kMaxThreads);
    }
    options->options.thread_count = thread_count;
    return absl::OkStatus();
  });
}

jitc_error* jitc_context_options_set_log(jitc_context_options* options, jitc_log_callback log,
                                         void* user_data, jitc_release_callback release) {
  return Guard([&] {
    const std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(options);
    options->options.log = [log, owned](LogLevel level, const std::string& message) {
      if (log == nullptr) return;
      const jitc_log_level severity = level == LogLevel::kInfo ? JITC_LOG_INFO : JITC_LOG_WARNING;
      RunOnOwnStack([&] { log(owned.get(), severity, message.c_str()); });
    };
    return absl::OkStatus();
  });
}

jitc_error* jitc_context_create(const jitc_context_options* options, jitc_context** out_context) {
  return Create(out_context, [&] {
    return new jitc_context{Context(options ? options->options : ContextOptions())};
  });
}

void jitc_context_release(jitc_context* context) { delete context; }

size_t jitc_context_thread_count(const jitc_context* context) {
  return context ? context->context.thread_count() : 0;
}
