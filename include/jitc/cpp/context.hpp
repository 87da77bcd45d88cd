/// Contexts, devices and what the host lends them.
#ifndef JITC_CPP_CONTEXT_HPP_
#define JITC_CPP_CONTEXT_HPP_

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "jitc/cpp/handle.hpp"

namespace jitc {
inline namespace cpp {

namespace detail {

template <typename T>
void Delete(void* object) {
  delete static_cast<T*>(object);
}

}  // namespace detail

/// These three callbacks must not throw.
using Logger = std::function<void(jitc_log_level level, const char* message)>;
using ParallelFor = std::function<void(size_t count, jitc_task_callback task, void* task_data)>;
struct Allocator {
  std::function<void*(size_t size, size_t alignment)> allocate;
  std::function<void(void* data, size_t size)> deallocate;
};

class ContextOptions : public Handle<jitc_context_options, jitc_context_options_release> {
 public:
  ContextOptions() : Handle(Make(jitc_context_options_create)) {}

  ContextOptions& SetThreadCount(size_t count) {
    return Did(jitc_context_options_set_thread_count(get(), count));
  }
  ContextOptions& SetCallingThreadOnly(bool enabled = true) {
    return Did(jitc_context_options_set_calling_thread_only(get(), enabled));
  }
  ContextOptions& SetCacheLimit(jitc_cache cache, uint64_t bytes) {
    return Did(jitc_context_options_set_cache_limit(get(), cache, bytes));
  }
  ContextOptions& SetCacheDir(const std::string& path) {
    return Did(jitc_context_options_set_cache_dir(get(), path.c_str()));
  }
  ContextOptions& SetPerfMap(bool enabled = true) {
    return Did(jitc_context_options_set_perf_map(get(), enabled));
  }
  ContextOptions& SetGdbSymbols(bool enabled = true) {
    return Did(jitc_context_options_set_gdb_symbols(get(), enabled));
  }

  ContextOptions& SetLog(Logger log) {
    const auto call = [](void* self, jitc_log_level level, const char* message) noexcept {
      (*static_cast<Logger*>(self))(level, message);
    };
    return Did(jitc_context_options_set_log(get(), call, new Logger(std::move(log)),
                                            detail::Delete<Logger>));
  }
  ContextOptions& SetParallelFor(ParallelFor loop) {
    const auto call = [](void* self, size_t count, jitc_task_callback task, void* data) noexcept {
      (*static_cast<ParallelFor*>(self))(count, task, data);
    };
    return Did(jitc_context_options_set_parallel_for(get(), call, new ParallelFor(std::move(loop)),
                                                     detail::Delete<ParallelFor>));
  }
  ContextOptions& SetAllocator(Allocator allocator) {
    const auto allocate = [](void* self, size_t size, size_t alignment) noexcept {
      return static_cast<Allocator*>(self)->allocate(size, alignment);
    };
    const auto deallocate = [](void* self, void* data, size_t size) noexcept {
      static_cast<Allocator*>(self)->deallocate(data, size);
    };
    return Did(jitc_context_options_set_allocator(get(), allocate, deallocate,
                                                  new Allocator(std::move(allocator)),
                                                  detail::Delete<Allocator>));
  }

 private:
  ContextOptions& Did(jitc_error* error) {
    Check(error);
    return *this;
  }
};

/// The arguments of a custom call.
struct Call {
  std::vector<Type> input_types() const {
    return detail::Types(handle, jitc_call_input_count(handle), jitc_call_input_type);
  }
  std::vector<Type> output_types() const {
    return detail::Types(handle, jitc_call_output_count(handle), jitc_call_output_type);
  }
  size_t input_size(size_t index) const {
    return jitc_type_byte_size(jitc_call_input_type(handle, index));
  }
  size_t output_size(size_t index) const {
    return jitc_type_byte_size(jitc_call_output_type(handle, index));
  }
  template <typename T = void>
  const T* input(size_t index) const {
    return static_cast<const T*>(jitc_call_input(handle, index));
  }
  template <typename T = void>
  T* output(size_t index) const {
    return static_cast<T*>(jitc_call_output(handle, index));
  }
  std::string_view config() const {
    return {jitc_call_config(handle), jitc_call_config_size(handle)};
  }
  void* stream() const { return jitc_call_stream(handle); }

  const jitc_call* handle;
};

/// What it throws becomes the launch's error.
using CustomCall = std::function<void(Call)>;

class Context : public Handle<jitc_context, jitc_context_release> {
 public:
  Context() : Handle(Make(jitc_context_create, nullptr)) {}
  explicit Context(const ContextOptions& options)
      : Handle(Make(jitc_context_create, options.get())) {}

  size_t thread_count() const { return jitc_context_thread_count(get()); }
  size_t CountDevices(const std::string& kind) const {
    size_t count = 0;
    Check(jitc_context_count_devices(get(), kind.c_str(), &count));
    return count;
  }
  uint64_t CacheStatistic(jitc_cache cache, jitc_statistic statistic) const {
    return jitc_context_cache_statistic(get(), cache, statistic);
  }
  void ClearCaches() const { Check(jitc_context_clear_caches(get())); }
  void RegisterCustomCall(const std::string& name, const std::string& kind,
                          CustomCall function) const {
    Check(jitc_context_register_custom_call(get(), name.c_str(), kind.c_str(), Run,
                                            new CustomCall(std::move(function)),
                                            detail::Delete<CustomCall>));
  }

 private:
  static jitc_error* Run(void* function, const jitc_call* call) noexcept {
    return detail::Caught([&] { (*static_cast<CustomCall*>(function))({call}); });
  }
};

/// Copies share one handle.
class Device {
 public:
  Device(const Context& context, const std::string& name) {
    jitc_device* device = nullptr;
    Check(jitc_device_open(context.get(), name.c_str(), &device));
    handle_.reset(device, jitc_device_release);
  }

  jitc_device* get() const { return handle_.get(); }
  const char* target() const { return jitc_device_target(get()); }
  const char* description() const { return jitc_device_description(get()); }
  bool uses_host_memory() const { return jitc_device_uses_host_memory(get()); }
  size_t memory_in_use() const { return jitc_device_memory_in_use(get()); }
  size_t peak_memory() const { return jitc_device_peak_memory(get()); }
  void Synchronize() const { Check(jitc_device_synchronize(get())); }

 private:
  std::shared_ptr<jitc_device> handle_;
};

class Stream : public Handle<jitc_stream, jitc_stream_release> {
 public:
  /// The device's default stream, wherever a stream is taken.
  Stream() : Handle(nullptr) {}
  explicit Stream(const Device& device) : Handle(Make(jitc_stream_create, device.get())) {}
  Stream(const Device& device, void* native)
      : Handle(Make(jitc_stream_wrap, device.get(), native)) {}

  void* native() const { return jitc_stream_native(get()); }
  void Synchronize() const { Check(jitc_stream_synchronize(get())); }
};

/// The work that has been queued on a stream so far.
class Event : public Handle<jitc_event, jitc_event_release> {
 public:
  explicit Event(const Device& device, const Stream& stream = {})
      : Handle(Make(jitc_event_record, device.get(), stream.get())) {}

  void OrderBefore(const Stream& stream) const {
    Check(jitc_event_order_before(get(), stream.get()));
  }
};

struct DeleteTensor {
  template <typename Tensor>
  void operator()(Tensor* tensor) const {
    tensor->deleter(tensor);
  }
};
using ManagedTensor = std::unique_ptr<jitc_dl_managed_tensor, DeleteTensor>;
using UnversionedTensor = std::unique_ptr<jitc_dl_unversioned_tensor, DeleteTensor>;

class Buffer : public Handle<jitc_buffer, jitc_buffer_release> {
 public:
  Buffer(const Device& device, size_t size)
      : Handle(Make(jitc_buffer_create, device.get(), size)) {}

  void* data() const { return jitc_buffer_data(get()); }
  size_t size() const { return jitc_buffer_size(get()); }
  void Write(size_t offset, const void* from, size_t size, const Stream& stream = {}) const {
    Check(jitc_buffer_write(get(), offset, from, size, stream.get()));
  }
  void Read(size_t offset, void* to, size_t size, const Stream& stream = {}) const {
    Check(jitc_buffer_read(get(), offset, to, size, stream.get()));
  }
  void CopyFrom(size_t offset, const Buffer& from, size_t from_offset, size_t size,
                const Stream& stream = {}) const {
    Check(jitc_buffer_copy(get(), offset, from.get(), from_offset, size, stream.get()));
  }
  ManagedTensor ToDlpack(jitc_dtype dtype, Dims dims) const {
    jitc_dl_managed_tensor* tensor = nullptr;
    Check(jitc_buffer_to_dlpack(get(), dtype, dims.data(), dims.size(), &tensor));
    return ManagedTensor(tensor);
  }
  UnversionedTensor ToDlpackUnversioned(jitc_dtype dtype, Dims dims) const {
    jitc_dl_unversioned_tensor* tensor = nullptr;
    Check(jitc_buffer_to_dlpack_unversioned(get(), dtype, dims.data(), dims.size(), &tensor));
    return UnversionedTensor(tensor);
  }
};

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_CONTEXT_HPP_
