#include <memory>

#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/large_stack.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

template <typename Change>
jitc_error* Set(jitc_context_options* options, const Change& change) {
  return Guard([&] {
    JITC_REQUIRE(options);
    change(options->options);
    return absl::OkStatus();
  });
}

}  // namespace

jitc_error* jitc_context_options_set_calling_thread_only(jitc_context_options* options,
                                                         bool enabled) {
  return Set(options, [&](ContextOptions& to) { to.calling_thread_only = enabled; });
}

jitc_error* jitc_context_options_set_perf_map(jitc_context_options* options, bool enabled) {
  return Set(options, [&](ContextOptions& to) { to.visibility.perf = enabled; });
}

jitc_error* jitc_context_options_set_gdb_symbols(jitc_context_options* options, bool enabled) {
  return Set(options, [&](ContextOptions& to) { to.visibility.gdb = enabled; });
}

jitc_error* jitc_context_options_set_parallel_for(jitc_context_options* options,
                                                  jitc_parallel_for_callback parallel_for,
                                                  void* user_data, jitc_release_callback release) {
  return Guard([&] {
    const std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(options);
    const ThreadPool::Scheduler scheduler = [=](size_t count, jitc_task_callback task, void* data) {
      parallel_for(owned.get(), count, task, data);
    };
    options->options.scheduler = parallel_for ? scheduler : nullptr;
    return absl::OkStatus();
  });
}

jitc_error* jitc_context_options_set_allocator(jitc_context_options* options,
                                               jitc_allocate_callback allocate,
                                               jitc_deallocate_callback deallocate, void* user_data,
                                               jitc_release_callback release) {
  return Guard([&] {
    const std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(options);
    if ((allocate == nullptr) != (deallocate == nullptr)) {
      return InvalidArgument("an allocator needs both `allocate` and `deallocate`");
    }
    const Allocator allocator = {
        [=](size_t size, size_t alignment) {
          void* data = nullptr;
          RunOnOwnStack([&] { data = allocate(owned.get(), size, alignment); });
          return data;
        },
        [=](void* data, size_t size) {
          RunOnOwnStack([&] { deallocate(owned.get(), data, size); });
        }};
    options->options.allocator = allocate ? allocator : Allocator();
    return absl::OkStatus();
  });
}
