#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/container/inlined_vector.h"

#include "capi/constants.h"
#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

uint8_t CodeOf(DType dtype) {
  if (dtype == DType::kBool) return JITC_DL_BOOL;
  if (dtype == DType::kBF16) return JITC_DL_BFLOAT;
  if (IsInteger(dtype)) return IsSigned(dtype) ? JITC_DL_INT : JITC_DL_UINT;
  if (dtype == DType::kF4E2M1FN) return JITC_DL_F4E2M1FN;
  // Both list the 8-bit floats in the order of their names.
  if (IsNarrow(dtype))
    return JITC_DL_F8E3M4 + static_cast<int>(dtype) - static_cast<int>(DType::kF8E3M4);
  return IsComplex(dtype) ? JITC_DL_COMPLEX : JITC_DL_FLOAT;
}

std::optional<DType> DTypeOf(const jitc_dl_tensor& tensor) {
  for (int i = 0; i < kDTypeCount && tensor.dtype_lanes == 1; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (!IsSubByte(dtype) && CodeOf(dtype) == tensor.dtype_code &&
        8 * SizeOf(dtype) == tensor.dtype_bits)
      return dtype;
  }
  return std::nullopt;
}

// A stride that is never stepped along may be anything.
bool IsRowMajor(const TensorType& type, const int64_t* strides) {
  if (strides == nullptr || type.element_count() == 0) return true;
  const Dims wanted = RowMajorStrides(type.dims);
  for (int i = 0; i < type.rank(); ++i) {
    if (type.dims[i] != 1 && strides[i] != wanted[i]) return false;
  }
  return true;
}

bool IsOn(const Device& device, const jitc_dl_tensor& tensor) {
  if (tensor.device_type == JITC_DL_CUDA_HOST || tensor.device_type == JITC_DL_CUDA_MANAGED) {
    return true;
  }
  if (device.kind() == DeviceKind::kCpu) return tensor.device_type == JITC_DL_CPU;
  return tensor.device_type == JITC_DL_CUDA && tensor.device_id == device.ordinal();
}

// The messages of these two continue a sentence that names the array.
absl::StatusOr<TensorType> TypeOn(const Device& device, const jitc_dl_tensor* tensor) {
  if (tensor == nullptr) return InvalidArgument("is null");
  const std::optional<DType> dtype = DTypeOf(*tensor);
  if (!dtype && tensor->dtype_bits < 8)
    return InvalidArgument("has elements of fewer than 8 bits; pass its bytes, and bitcast them");
  if (!dtype) return InvalidArgument("has an element type that jitc lacks");
  if (tensor->ndim < 0 || tensor->ndim > kMaxRank || (tensor->ndim > 0 && !tensor->shape)) {
    return InvalidArgument("has no valid shape");
  }
  if (IsOn(device, *tensor))
    return TensorType{*dtype, Dims(tensor->shape, tensor->shape + tensor->ndim)};
  return InvalidArgument("is on another device: DLPack's type {}, number {}", tensor->device_type,
                         tensor->device_id);
}

absl::Status CheckTensor(const jitc_dl_tensor* tensor, const TensorType& wanted,
                         const Device& device) {
  JITC_ASSIGN_OR_RETURN(const TensorType given, TypeOn(device, tensor));
  if (given != wanted) return InvalidArgument("is a {}", ToString(given));
  if (!IsRowMajor(given, tensor->strides)) return InvalidArgument("is not dense and row-major");
  return absl::OkStatus();
}

void* FirstElement(const jitc_dl_tensor& tensor) {
  return tensor.data != nullptr ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset
                                : nullptr;
}

struct Arrays {
  absl::InlinedVector<void*, 8> data;
  absl::InlinedVector<size_t, 8> sizes;
};

absl::StatusOr<Arrays> Unpack(std::string_view noun, const jitc_dl_tensor* const* tensors,
                              size_t count, const std::vector<TensorType>& types,
                              const Device& device) {
  if (count != types.size()) {
    return InvalidArgument("the executable takes {} {}s, but was given {}", types.size(), noun,
                           count);
  }
  if (count > 0) JITC_REQUIRE(tensors);
  Arrays arrays;
  for (size_t i = 0; i < count; ++i) {
    if (const absl::Status status = CheckTensor(tensors[i], types[i], device); !status.ok()) {
      return InvalidArgument("{} {} ({}) {}", noun, i, ToString(types[i]),
                             std::string(status.message()));
    }
    arrays.data.push_back(FirstElement(*tensors[i]));
    arrays.sizes.push_back(types[i].byte_size());
  }
  return arrays;
}

// `Managed` is either of DLPack's two owning structs.
template <typename Managed>
struct SharedTensor {
  static void Delete(Managed* self) {
    if (self != nullptr) delete static_cast<SharedTensor*>(self->manager_context);
  }

  Managed managed;
  Dims shape;
  Dims strides;
  std::shared_ptr<void> memory;
};

template <typename Managed>
absl::StatusOr<Managed*> Share(const jitc_buffer* buffer, jitc_dtype dtype, const int64_t* dims,
                               size_t rank, Managed header) {
  JITC_REQUIRE(buffer);
  JITC_ASSIGN_OR_RETURN(const TensorType type, ToTensorType(dtype, dims, rank));
  if (!type.is_static() || type.byte_size() > buffer->size) {
    return InvalidArgument("a {} does not fit in a buffer of {} bytes", ToString(type),
                           buffer->size);
  }
  if (IsSubByte(type.dtype)) {
    if constexpr (std::is_same_v<Managed, jitc_dl_managed_tensor>) {
      constexpr uint64_t kIsPadded = 4;
      header.minor_version = 1;
      header.flags = kIsPadded;
    } else {
      return InvalidArgument("before DLPack 1.1, a tensor cannot give each {} a byte",
                             Name(type.dtype));
    }
  }
  auto* shared =
      new SharedTensor<Managed>{header, type.dims, RowMajorStrides(type.dims), buffer->memory};
  shared->managed.manager_context = shared;
  shared->managed.deleter = SharedTensor<Managed>::Delete;
  shared->managed.tensor = {
      .data = buffer->data,
      .device_type = buffer->device->kind() == DeviceKind::kCpu ? JITC_DL_CPU : JITC_DL_CUDA,
      .device_id = buffer->device->ordinal(),
      .ndim = type.rank(),
      .dtype_code = CodeOf(type.dtype),
      .dtype_bits = static_cast<uint8_t>(IsSubByte(type.dtype) ? BitWidth(type.dtype)
                                                               : 8 * SizeOf(type.dtype)),
      .dtype_lanes = 1,
      .shape = shared->shape.data(),
      .strides = shared->strides.data()};
  return &shared->managed;
}

}  // namespace

jitc_dtype jitc_dl_tensor_dtype(const jitc_dl_tensor* tensor) {
  const std::optional<DType> dtype = tensor ? DTypeOf(*tensor) : std::nullopt;
  return dtype ? FromDType(*dtype) : 0;
}

jitc_error* jitc_dl_tensor_view(const jitc_dl_tensor* tensor, const jitc_device* device,
                                jitc_view* out_view) {
  return Guard([&]() -> absl::Status {
    JITC_REQUIRE(device);
    JITC_REQUIRE(out_view);
    const absl::StatusOr<TensorType> type = TypeOn(*device->device, tensor);
    if (!type.ok()) return InvalidArgument("the tensor {}", std::string(type.status().message()));
    *out_view = {.data = FirstElement(*tensor),
                 .dtype = FromDType(type->dtype),
                 .rank = type->dims.size(),
                 .dims = tensor->shape,
                 .strides = tensor->strides,
                 .size = SIZE_MAX};
    return absl::OkStatus();
  });
}

jitc_error* jitc_executable_launch_dlpack(const jitc_executable* executable,
                                          jitc_launch_state* state,
                                          const jitc_dl_tensor* const* inputs, size_t input_count,
                                          const jitc_dl_tensor* const* outputs,
                                          size_t output_count) {
  // The plain launch has the words for these.
  if (executable == nullptr || executable->loaded == nullptr) {
    return jitc_executable_launch(executable, state, nullptr, nullptr, 0, nullptr, nullptr, 0);
  }
  return Guard([&]() -> absl::Status {
    const Signature& signature = executable->artifact->signature;
    const Device& device = executable->loaded->device();
    JITC_ASSIGN_OR_RETURN(const Arrays in,
                          Unpack("input", inputs, input_count, signature.parameters, device));
    JITC_ASSIGN_OR_RETURN(const Arrays out,
                          Unpack("output", outputs, output_count, signature.results, device));
    return TakeStatus(jitc_executable_launch(executable, state, in.data.data(), in.sizes.data(),
                                             input_count, out.data.data(), out.sizes.data(),
                                             output_count));
  });
}

jitc_error* jitc_buffer_to_dlpack(const jitc_buffer* buffer, jitc_dtype dtype, const int64_t* dims,
                                  size_t rank, jitc_dl_managed_tensor** out_tensor) {
  return Create(out_tensor, [&] {
    return Share(buffer, dtype, dims, rank, jitc_dl_managed_tensor{.major_version = 1});
  });
}

jitc_error* jitc_buffer_to_dlpack_unversioned(const jitc_buffer* buffer, jitc_dtype dtype,
                                              const int64_t* dims, size_t rank,
                                              jitc_dl_unversioned_tensor** out_tensor) {
  return Create(out_tensor,
                [&] { return Share(buffer, dtype, dims, rank, jitc_dl_unversioned_tensor{}); });
}
