#include <memory>
#include <utility>

#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

struct jitc_event {
  std::shared_ptr<Device> device;
  std::unique_ptr<Event> event;  // Null if there was no work to wait for.
};

absl::Status capi::CheckSameDevice(const jitc_stream* stream, const Device& device) {
  if (stream == nullptr || stream->device.get() == &device) return absl::OkStatus();
  return InvalidArgument("the stream belongs to another device handle");
}

jitc_error* jitc_context_count_devices(const jitc_context* context, const char* kind,
                                       size_t* out_count) {
  return Guard([&] {
    JITC_REQUIRE(out_count);
    *out_count = 0;
    JITC_REQUIRE(context);
    JITC_REQUIRE(kind);
    const absl::StatusOr<int> count = context->context.CountDevices(kind);
    *out_count = count.value_or(0);
    return count.status();
  });
}

jitc_error* jitc_device_open(const jitc_context* context, const char* name,
                             jitc_device** out_device) {
  return Create(out_device, [&]() -> absl::StatusOr<jitc_device*> {
    JITC_REQUIRE(context);
    JITC_REQUIRE(name);
    JITC_ASSIGN_OR_RETURN(std::shared_ptr<Device> device, context->context.OpenDevice(name));
    return new jitc_device{context->context, std::move(device)};
  });
}

void jitc_device_release(jitc_device* device) { delete device; }

const char* jitc_device_target(const jitc_device* device) {
  return device ? device->device->target().c_str() : nullptr;
}

const char* jitc_device_description(const jitc_device* device) {
  return device ? device->device->description().c_str() : nullptr;
}

bool jitc_device_uses_host_memory(const jitc_device* device) {
  return device && device->device->kind() == DeviceKind::kCpu;
}

size_t jitc_device_memory_in_use(const jitc_device* device) {
  return device ? device->device->memory().in_use() : 0;
}

size_t jitc_device_peak_memory(const jitc_device* device) {
  return device ? device->device->memory().peak() : 0;
}

jitc_error* jitc_device_synchronize(const jitc_device* device) {
  return Guard([&] {
    JITC_REQUIRE(device);
    return device->device->Synchronize(nullptr);
  });
}

jitc_error* jitc_stream_create(const jitc_device* device, jitc_stream** out_stream) {
  return Create(out_stream, [&]() -> absl::StatusOr<jitc_stream*> {
    JITC_REQUIRE(device);
    JITC_ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, device->device->CreateStream());
    return new jitc_stream{device->device, std::move(stream)};
  });
}

jitc_error* jitc_stream_wrap(const jitc_device* device, void* native_stream,
                             jitc_stream** out_stream) {
  return Create(out_stream, [&]() -> absl::StatusOr<jitc_stream*> {
    JITC_REQUIRE(device);
    JITC_ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream,
                          device->device->WrapStream(native_stream));
    return new jitc_stream{device->device, std::move(stream)};
  });
}

void jitc_stream_release(jitc_stream* stream) { delete stream; }

void* jitc_stream_native(const jitc_stream* stream) {
  return stream ? stream->stream->native_handle() : nullptr;
}

jitc_error* jitc_stream_synchronize(const jitc_stream* stream) {
  return Guard([&] {
    JITC_REQUIRE(stream);
    return stream->device->Synchronize(stream->stream.get());
  });
}

jitc_error* jitc_event_record(const jitc_device* device, const jitc_stream* stream,
                              jitc_event** out_event) {
  return Create(out_event, [&]() -> absl::StatusOr<jitc_event*> {
    JITC_REQUIRE(device);
    JITC_RETURN_IF_ERROR(CheckSameDevice(stream, *device->device));
    JITC_ASSIGN_OR_RETURN(std::unique_ptr<Event> event,
                          device->device->RecordEvent(stream ? stream->stream.get() : nullptr));
    return new jitc_event{device->device, std::move(event)};
  });
}

jitc_error* jitc_event_order_before(const jitc_event* event, const jitc_stream* stream) {
  return Guard([&] {
    JITC_REQUIRE(event);
    JITC_RETURN_IF_ERROR(CheckSameDevice(stream, *event->device));
    if (event->event == nullptr) return absl::OkStatus();
    return event->event->OrderBefore(stream ? stream->stream.get() : nullptr);
  });
}

void jitc_event_release(jitc_event* event) { delete event; }
