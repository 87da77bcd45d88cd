/// Arrays as DLPack tensors, which NumPy, PyTorch, JAX and others exchange without a copy.
/// These structs have the layout of DLPack 1's, so cast a pointer to or from its DLTensor,
/// DLManagedTensorVersioned and DLManagedTensor. A tensor names no stream: order the work on it
/// with jitc_event_record() and jitc_event_order_before().
#ifndef JITC_DLPACK_H_
#define JITC_DLPACK_H_

#include "jitc/base.h"
#include "jitc/device.h"
#include "jitc/error.h"
#include "jitc/executable.h"
#include "jitc/function.h"
#include "jitc/type.h"

/// DLPack's codes for the devices and the elements that jitc takes.
enum { JITC_DL_CPU = 1, JITC_DL_CUDA = 2, JITC_DL_CUDA_HOST = 3, JITC_DL_CUDA_MANAGED = 13 };
enum {
  JITC_DL_INT = 0,
  JITC_DL_UINT = 1,
  JITC_DL_FLOAT = 2,
  JITC_DL_BFLOAT = 4,
  JITC_DL_COMPLEX = 5,
  JITC_DL_BOOL = 6,
  JITC_DL_F8E3M4 = 7,
  JITC_DL_F8E4M3 = 8,
  JITC_DL_F8E4M3B11FNUZ = 9,
  JITC_DL_F8E4M3FN = 10,
  JITC_DL_F8E4M3FNUZ = 11,
  JITC_DL_F8E5M2 = 12,
  JITC_DL_F8E5M2FNUZ = 13,
  JITC_DL_F8E8M0FNU = 14,
  JITC_DL_F4E2M1FN = 17
};

typedef struct jitc_dl_tensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t dtype_code;
  uint8_t dtype_bits;
  uint16_t dtype_lanes;
  int64_t* shape;
  int64_t* strides;  ///< In elements. NULL is dense and row-major.
  uint64_t byte_offset;
} jitc_dl_tensor;

typedef struct jitc_dl_managed_tensor {
  uint32_t major_version;
  uint32_t minor_version;
  void* manager_context;
  void (*deleter)(struct jitc_dl_managed_tensor* self);
  uint64_t flags;
  jitc_dl_tensor tensor;
} jitc_dl_managed_tensor;

typedef struct jitc_dl_unversioned_tensor {
  jitc_dl_tensor tensor;
  void* manager_context;
  void (*deleter)(struct jitc_dl_unversioned_tensor* self);
} jitc_dl_unversioned_tensor;

/// The tensor's element type, or 0 if jitc has none like it. DLPack packs elements of fewer than 8
/// bits, and jitc does not, so pass those as bytes and bitcast them in the graph.
JITC_API jitc_dtype jitc_dl_tensor_dtype(const jitc_dl_tensor* tensor);

/// Describes a tensor, with any strides, for jitc_function_run(). It must be on `device`. The view
/// borrows the tensor's memory, shape and strides.
JITC_API jitc_error* jitc_dl_tensor_view(const jitc_dl_tensor* tensor, const jitc_device* device,
                                         jitc_view* out_view);

/// As jitc_executable_launch(), on borrowed tensors. Each must have exactly the type in the
/// signature, be dense and row-major, and be on the executable's device.
JITC_API jitc_error* jitc_executable_launch_dlpack(const jitc_executable* executable,
                                                   jitc_launch_state* state,
                                                   const jitc_dl_tensor* const* inputs,
                                                   size_t input_count,
                                                   const jitc_dl_tensor* const* outputs,
                                                   size_t output_count);

/// Shares the buffer's memory as an array of this type, which must fit in it. The memory lasts
/// until the buffer has been released and the tensor's deleter has been called, once, on any
/// thread. Queued work is not waited for. Elements of fewer than 8 bits are flagged as padded.
JITC_API jitc_error* jitc_buffer_to_dlpack(const jitc_buffer* buffer, jitc_dtype dtype,
                                           const int64_t* dims, size_t rank,
                                           jitc_dl_managed_tensor** out_tensor);
/// The same as a DLManagedTensor, for a consumer that predates DLPack 1.
JITC_API jitc_error* jitc_buffer_to_dlpack_unversioned(const jitc_buffer* buffer, jitc_dtype dtype,
                                                       const int64_t* dims, size_t rank,
                                                       jitc_dl_unversioned_tensor** out_tensor);

#endif  // JITC_DLPACK_H_
