#include "pjrt/buffer.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "pjrt/client.h"
#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {

Buffer::Buffer(Device& device, Shape shape, std::shared_ptr<Storage> storage)
    : device_(device), shape_(std::move(shape)), storage_(std::move(storage)) {}

std::shared_ptr<Storage> Buffer::Hold() const {
  const std::lock_guard lock(mutex_);
  if (!storage_) Fail(JITC_INVALID_ARGUMENT, "the buffer has been deleted or donated");
  return storage_;
}

bool Buffer::Donate() {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Storage> storage = std::move(storage_);
  return storage.use_count() == 2 && !storage->is_lent();
}

void Buffer::Delete() {
  std::shared_ptr<Storage> storage;  // Lent memory goes back after the lock is released.
  const std::lock_guard lock(mutex_);
  storage.swap(storage_);
}

bool Buffer::is_deleted() const {
  const std::lock_guard lock(mutex_);
  return !storage_;
}

void Buffer::AddExternalHold() {
  std::shared_ptr<Storage> storage = Hold();
  const std::lock_guard lock(mutex_);
  external_hold_ = std::move(storage);
  ++external_hold_count_;
}

void Buffer::RemoveExternalHold() {
  std::shared_ptr<Storage> storage;
  const std::lock_guard lock(mutex_);
  if (external_hold_count_ == 0)
    Fail(JITC_INVALID_ARGUMENT, "the buffer has no external reference");
  if (--external_hold_count_ == 0) storage.swap(external_hold_);
}

namespace {

bool IsOnHost(const Device& device) { return device.processor().handle().uses_host_memory(); }

Device& Destination(const Client& client, Device* device, const MemorySpace* memory) {
  if (memory != nullptr) return *memory->device;
  return device != nullptr ? *device : *client.local_devices().front();
}

void RequireDense(const Shape& shape, const abi::Buffer_MemoryLayout* layout) {
  if (!shape.IsDense(shape.Strides(layout))) {
    Fail(JITC_UNSUPPORTED, "jitc keeps every array dense and row-major");
  }
}

bool CanShare(const Device& device, const Shape& shape, const void* data,
              std::span<const int64_t> strides) {
  return IsOnHost(device) && shape.byte_size != 0 && shape.IsDense(strides) &&
         reinterpret_cast<uintptr_t>(data) % kAlignment == 0;
}

Buffer* CopyFromHost(Device& device, const Shape& shape, const void* data,
                     std::span<const int64_t> strides) {
  std::shared_ptr<Storage> storage = device.processor().Allocate(shape.byte_size);
  if (IsOnHost(device)) {
    CopyElements(shape, data, strides, storage->data(), shape.DenseStrides());
  } else if (shape.IsDense(strides)) {
    storage->block().Write(0, data, shape.byte_size);
  } else {
    std::vector<char> dense(shape.byte_size);
    CopyElements(shape, data, strides, dense.data(), shape.DenseStrides());
    storage->block().Write(0, dense.data(), dense.size());
  }
  return new Buffer(device, shape, std::move(storage));
}

void CopyToHost(const Buffer& buffer, void* data, std::span<const int64_t> strides) {
  const std::shared_ptr<Storage> storage = buffer.Hold();
  const Shape& shape = buffer.shape();
  if (IsOnHost(buffer.device())) {
    CopyElements(shape, storage->data(), shape.DenseStrides(), data, strides);
  } else if (shape.IsDense(strides)) {
    storage->block().Read(0, data, shape.byte_size);
  } else {
    std::vector<char> dense(shape.byte_size);
    storage->block().Read(0, dense.data(), dense.size());
    CopyElements(shape, dense.data(), shape.DenseStrides(), data, strides);
  }
}

Buffer* CopyToDevice(const Buffer& buffer, Device& device) {
  const Shape& shape = buffer.shape();
  const Integers dense = shape.DenseStrides();
  if (IsOnHost(buffer.device())) return CopyFromHost(device, shape, buffer.Hold()->data(), dense);
  if (&device == &buffer.device()) {
    std::shared_ptr<Storage> storage = device.processor().Allocate(shape.byte_size);
    storage->block().CopyFrom(0, buffer.Hold()->block(), 0, shape.byte_size);
    return new Buffer(device, shape, std::move(storage));
  }
  std::vector<char> staged(shape.byte_size);
  CopyToHost(buffer, staged.data(), dense);
  return CopyFromHost(device, shape, staged.data(), dense);
}

void FromHost(abi::Client_BufferFromHostBuffer& call) {
  Device& device = Destination(*call.client, call.device, call.memory);
  const Shape shape = Shape::Of(call.type, {call.dims, call.num_dims});
  RequireDense(shape, call.device_layout);
  const Integers strides =
      call.num_byte_strides == 0
          ? shape.DenseStrides()
          : Integers(call.byte_strides, call.byte_strides + call.num_byte_strides);
  if (strides.size() != shape.dims.size()) {
    Fail(JITC_INVALID_ARGUMENT, "{} strides for {}", strides.size(), shape.ToString());
  }
  const bool may_share =
      call.host_buffer_semantics == abi::HostBufferSemantics::kImmutableZeroCopy ||
      call.host_buffer_semantics == abi::HostBufferSemantics::kMutableZeroCopy;
  if (may_share && CanShare(device, shape, call.data, strides)) {
    const Signal unused;
    call.done_with_host_buffer = unused.NewEvent();
    call.buffer =
        new Buffer(device, shape,
                   std::make_shared<Storage>(const_cast<void*>(call.data), shape.byte_size,
                                             [unused] { unused.Raise(); }));
  } else {
    call.buffer = CopyFromHost(device, shape, call.data, strides);
    call.done_with_host_buffer = Event::Ready();
  }
}

void View(abi::Client_CreateViewOfDeviceBuffer& call) {
  Device& device =
      Destination(*call.client, call.device, Has(call, call.memory) ? call.memory : nullptr);
  if (!IsOnHost(device)) Fail(JITC_UNSUPPORTED, "jitc cannot borrow another library's GPU memory");
  const Shape shape = Shape::Of(call.element_type, {call.dims, call.num_dims});
  const Integers strides = shape.Strides(call.layout);
  void* data = call.device_buffer_ptr;
  const auto give_back = [data, callback = call.on_delete_callback,
                          argument = call.on_delete_callback_arg] {
    if (callback != nullptr) callback(data, argument);
  };
  if (CanShare(device, shape, data, strides)) {
    call.buffer =
        new Buffer(device, shape, std::make_shared<Storage>(data, shape.byte_size, give_back));
  } else {
    call.buffer = CopyFromHost(device, shape, data, strides);
    give_back();
  }
}

void ToHost(abi::Buffer_ToHostBuffer& call) {
  const Shape& shape = call.src->shape();
  call.event = nullptr;
  if (call.dst == nullptr) {  // The caller asks how much room it needs.
    call.dst_size = shape.byte_size;
  } else {
    const Integers strides = shape.Strides(call.host_layout);
    auto end = static_cast<int64_t>(jitc_dtype_size(shape.dtype));
    for (size_t i = 0; i < strides.size(); ++i) end += (shape.dims[i] - 1) * strides[i];
    if (shape.byte_size != 0 &&
        (end > call.dst_size || std::ranges::any_of(strides, [](int64_t s) { return s < 0; }))) {
      Fail(JITC_INVALID_ARGUMENT, "{} does not fit in {} bytes", shape.ToString(), call.dst_size);
    }
    CopyToHost(*call.src, call.dst, strides);
  }
  call.event = Event::Ready();
}

void ServeTransfers(Table table) {
  table.Serve([](abi::Client_BufferFromHostBuffer& call) { FromHost(call); });
  table.Serve([](abi::Client_CreateViewOfDeviceBuffer& call) { View(call); });
  table.Serve([](abi::Client_CreateUninitializedBuffer& call) {
    Device& device = Destination(*call.client, call.device, call.memory);
    const Shape shape = Shape::Of(call.shape_element_type, {call.shape_dims, call.shape_num_dims});
    RequireDense(shape, call.shape_layout);
    call.buffer = new Buffer(device, shape, device.processor().Allocate(shape.byte_size));
  });
  table.Serve([](abi::Buffer_ToHostBuffer& call) { ToHost(call); });
  table.Serve([](abi::Buffer_CopyToDevice& call) {
    call.dst_buffer = CopyToDevice(*call.buffer, *call.dst_device);
  });
  table.Serve([](abi::Buffer_CopyToMemory& call) {
    call.dst_buffer = CopyToDevice(*call.buffer, *call.dst_memory->device);
  });
}

}  // namespace

void ServeBuffers(Table table) {
  ServeTransfers(table);
  table.Serve([](abi::Buffer_Destroy& call) { delete call.buffer; });
  table.Serve([](abi::Buffer_Delete& call) { call.buffer->Delete(); });
  table.Serve([](abi::Buffer_IsDeleted& call) { call.is_deleted = call.buffer->is_deleted(); });
  table.Serve(
      [](abi::Buffer_ElementType& call) { call.type = call.buffer->shape().element_type(); });
  table.Serve([](abi::Buffer_Dimensions& call) {
    Lend(call.buffer->shape().dims, call.dims, call.num_dims);
  });
  table.Serve([](abi::Buffer_UnpaddedDimensions& call) {
    Lend(call.buffer->shape().dims, call.unpadded_dims, call.num_dims);
  });
  table.Serve(
      [](abi::Buffer_DynamicDimensionIndices& call) { ZeroFrom(call, call.dynamic_dim_indices); });
  table.Serve([](abi::Buffer_OnDeviceSizeInBytes& call) {
    call.on_device_size_in_bytes = call.buffer->shape().byte_size;
  });
  table.Serve([](abi::Buffer_Device& call) { call.device = &call.buffer->device(); });
  table.Serve([](abi::Buffer_Memory& call) { call.memory = call.buffer->device().memory(); });
  table.Serve([](abi::Buffer_IsOnCpu& call) { call.is_on_cpu = IsOnHost(call.buffer->device()); });
  table.Serve(
      [](abi::Buffer_ReadyEvent& call) { call.event = call.buffer->device().processor().done(); });
  table.Serve([](abi::Buffer_UnsafePointer& call) {
    call.buffer_pointer = reinterpret_cast<uintptr_t>(call.buffer->Hold()->data());
  });
  table.Serve([](abi::Buffer_OpaqueDeviceMemoryDataPointer& call) {
    call.device_memory_ptr = call.buffer->Hold()->data();
  });
  table.Serve(
      [](abi::Buffer_IncreaseExternalReferenceCount& call) { call.buffer->AddExternalHold(); });
  table.Serve(
      [](abi::Buffer_DecreaseExternalReferenceCount& call) { call.buffer->RemoveExternalHold(); });
}

}  // namespace jitc::pjrt
