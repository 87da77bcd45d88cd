#include <memory>

#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

absl::StatusOr<std::byte*> PartOf(const jitc_buffer* buffer, size_t offset, size_t size) {
  JITC_REQUIRE(buffer);
  if (offset > buffer->size || size > buffer->size - offset) {
    return InvalidArgument("{} bytes at offset {} do not fit in a buffer of {}", size, offset,
                           buffer->size);
  }
  return buffer->data + offset;
}

absl::Status Copy(Device& device, CopyKind kind, void* to, const void* from, size_t size,
                  const jitc_stream* stream) {
  JITC_RETURN_IF_ERROR(CheckSameDevice(stream, device));
  if (size == 0) return absl::OkStatus();
  JITC_REQUIRE(to);
  JITC_REQUIRE(from);
  if (stream != nullptr) return device.Copy(kind, to, from, size, stream->stream.get());
  JITC_RETURN_IF_ERROR(device.Copy(kind, to, from, size, nullptr));
  return device.Synchronize(nullptr);
}

}  // namespace

jitc_error* jitc_buffer_create(const jitc_device* device, size_t size, jitc_buffer** out_buffer) {
  return Create(out_buffer, [&]() -> absl::StatusOr<jitc_buffer*> {
    JITC_REQUIRE(device);
    JITC_ASSIGN_OR_RETURN(void* data, device->device->Allocate(size));
    const std::shared_ptr<void> memory(
        data, [owner = device->device, size](void* freed) { owner->Free(freed, size); });
    return new jitc_buffer{device->device, static_cast<std::byte*>(data), size, memory};
  });
}

void jitc_buffer_release(jitc_buffer* buffer) { delete buffer; }

void* jitc_buffer_data(const jitc_buffer* buffer) { return buffer ? buffer->data : nullptr; }

size_t jitc_buffer_size(const jitc_buffer* buffer) { return buffer ? buffer->size : 0; }

jitc_error* jitc_buffer_write(const jitc_buffer* to, size_t offset, const void* from, size_t size,
                              const jitc_stream* stream) {
  return Guard([&]() -> absl::Status {
    JITC_ASSIGN_OR_RETURN(std::byte * start, PartOf(to, offset, size));
    return Copy(*to->device, CopyKind::kHostToDevice, start, from, size, stream);
  });
}

jitc_error* jitc_buffer_read(const jitc_buffer* from, size_t offset, void* to, size_t size,
                             const jitc_stream* stream) {
  return Guard([&]() -> absl::Status {
    JITC_ASSIGN_OR_RETURN(const std::byte* start, PartOf(from, offset, size));
    return Copy(*from->device, CopyKind::kDeviceToHost, to, start, size, stream);
  });
}

jitc_error* jitc_buffer_copy(const jitc_buffer* to, size_t to_offset, const jitc_buffer* from,
                             size_t from_offset, size_t size, const jitc_stream* stream) {
  return Guard([&]() -> absl::Status {
    JITC_ASSIGN_OR_RETURN(std::byte * target, PartOf(to, to_offset, size));
    JITC_ASSIGN_OR_RETURN(const std::byte* source, PartOf(from, from_offset, size));
    if (to->device != from->device) {
      return InvalidArgument("the buffers belong to different device handles");
    }
    if (to == from && to_offset < from_offset + size && from_offset < to_offset + size) {
      return InvalidArgument("the ranges to copy overlap");
    }
    return Copy(*to->device, CopyKind::kDeviceToDevice, target, source, size, stream);
  });
}
