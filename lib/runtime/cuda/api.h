// The part of the CUDA Driver API that jitc uses. It is declared here and loaded at run time, so
// that building needs no toolkit and running needs no GPU. A test compares it with cuda.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/status.h"

namespace jitc::cuda {

using Result = int;
using DeviceId = int;
using DevicePointer = uint64_t;
using ContextHandle = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using GraphExecHandle = struct OpaqueGraphExec*;
using ModuleHandle = struct OpaqueModule*;
using NodeHandle = struct OpaqueNode*;
using PoolHandle = struct OpaquePool*;
using StreamHandle = struct OpaqueStream*;

// X(our name, NVIDIA's name, value)
#define JITC_CUDA_CONSTANTS(X)                                                  \
  X(kSuccess, CUDA_SUCCESS, 0)                                                  \
  X(kErrorOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                             \
  X(kErrorNoDevice, CUDA_ERROR_NO_DEVICE, 100)                                  \
  X(kErrorInvalidPtx, CUDA_ERROR_INVALID_PTX, 218)                              \
  X(kComputeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)  \
  X(kComputeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)  \
  X(kMaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(kJitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                   \
  X(kJitErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                    \
  X(kStreamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                              \
  X(kNotCapturing, CU_STREAM_CAPTURE_STATUS_NONE, 0)                            \
  X(kEventDisableTiming, CU_EVENT_DISABLE_TIMING, 2)                            \
  X(kAllocationPinned, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                        \
  X(kLocationDevice, CU_MEM_LOCATION_TYPE_DEVICE, 1)                            \
  X(kPoolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                \
  X(kMemoryTypeDevice, CU_MEMORYTYPE_DEVICE, 2)                                 \
  X(kPointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                    \
  X(kPointerOnDevice, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                   \
  X(kPointerIsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                      \
  X(kPointerDeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)              \
  X(kPointerRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)              \
  X(kPointerRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)

#define JITC_DEFINE_CONSTANT(name, nvidia_name, value) inline constexpr int name = value;
JITC_CUDA_CONSTANTS(JITC_DEFINE_CONSTANT)
#undef JITC_DEFINE_CONSTANT

// CUmemPoolProps
struct PoolProperties {
  int allocation_type;
  int handle_types;
  int location_type;
  int location_id;
  void* security_attributes;
  unsigned char reserved[64];
};

// CUDA_KERNEL_NODE_PARAMS_v2
struct KernelNodeParameters {
  FunctionHandle function;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void** arguments;
  void** extra;
  void* library_kernel;
  ContextHandle context;
};

// X(our name, the symbol, parameters...). Each returns a Result.
#define JITC_CUDA_FUNCTIONS(X)                                                                 \
  X(Init, cuInit, unsigned)                                                                    \
  X(GetErrorName, cuGetErrorName, Result, const char**)                                        \
  X(GetErrorString, cuGetErrorString, Result, const char**)                                    \
  X(DeviceGetCount, cuDeviceGetCount, int*)                                                    \
  X(DeviceGet, cuDeviceGet, DeviceId*, int)                                                    \
  X(DeviceGetName, cuDeviceGetName, char*, int, DeviceId)                                      \
  X(DeviceGetAttribute, cuDeviceGetAttribute, int*, int, DeviceId)                             \
  X(PrimaryCtxRetain, cuDevicePrimaryCtxRetain, ContextHandle*, DeviceId)                      \
  X(PrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, DeviceId)                                 \
  X(CtxPushCurrent, cuCtxPushCurrent_v2, ContextHandle)                                        \
  X(CtxPopCurrent, cuCtxPopCurrent_v2, ContextHandle*)                                         \
  X(CtxSynchronize, cuCtxSynchronize)                                                          \
  X(ModuleLoadData, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, int*, void**)    \
  X(ModuleUnload, cuModuleUnload, ModuleHandle)                                                \
  X(ModuleGetFunction, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)        \
  X(FuncSetAttribute, cuFuncSetAttribute, FunctionHandle, int, int)                            \
  X(LaunchKernel, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, StreamHandle, void**, void**)                                \
  X(MemPoolCreate, cuMemPoolCreate, PoolHandle*, const PoolProperties*)                        \
  X(MemPoolDestroy, cuMemPoolDestroy, PoolHandle)                                              \
  X(MemPoolSetAttribute, cuMemPoolSetAttribute, PoolHandle, int, void*)                        \
  X(MemAllocFromPoolAsync, cuMemAllocFromPoolAsync, DevicePointer*, size_t, PoolHandle,        \
    StreamHandle)                                                                              \
  X(MemFreeAsync, cuMemFreeAsync, DevicePointer, StreamHandle)                                 \
  X(MemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, DevicePointer, const void*, size_t, StreamHandle)   \
  X(MemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, void*, DevicePointer, size_t, StreamHandle)         \
  X(MemcpyDtoDAsync, cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, size_t, StreamHandle) \
  X(MemsetD8Async, cuMemsetD8Async, DevicePointer, unsigned char, size_t, StreamHandle)        \
  X(MemsetD32Async, cuMemsetD32Async, DevicePointer, unsigned, size_t, StreamHandle)           \
  X(PointerGetAttributes, cuPointerGetAttributes, unsigned, int*, void**, DevicePointer)       \
  X(StreamCreate, cuStreamCreate, StreamHandle*, unsigned)                                     \
  X(StreamDestroy, cuStreamDestroy_v2, StreamHandle)                                           \
  X(StreamGetCtx, cuStreamGetCtx, StreamHandle, ContextHandle*)                                \
  X(StreamIsCapturing, cuStreamIsCapturing, StreamHandle, int*)                                \
  X(StreamSynchronize, cuStreamSynchronize, StreamHandle)                                      \
  X(StreamWaitEvent, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                   \
  X(EventCreate, cuEventCreate, EventHandle*, unsigned)                                        \
  X(EventDestroy, cuEventDestroy_v2, EventHandle)                                              \
  X(EventRecord, cuEventRecord, EventHandle, StreamHandle)                                     \
  X(EventSynchronize, cuEventSynchronize, EventHandle)                                         \
  X(GraphCreate, cuGraphCreate, GraphHandle*, unsigned)                                        \
  X(GraphDestroy, cuGraphDestroy, GraphHandle)                                                 \
  X(GraphAddKernelNode, cuGraphAddKernelNode_v2, NodeHandle*, GraphHandle, const NodeHandle*,  \
    size_t, const KernelNodeParameters*)                                                       \
  X(GraphInstantiate, cuGraphInstantiateWithFlags, GraphExecHandle*, GraphHandle,              \
    unsigned long long)                                                                        \
  X(GraphExecDestroy, cuGraphExecDestroy, GraphExecHandle)                                     \
  X(GraphExecSetKernelNode, cuGraphExecKernelNodeSetParams_v2, GraphExecHandle, NodeHandle,    \
    const KernelNodeParameters*)                                                               \
  X(GraphLaunch, cuGraphLaunch, GraphExecHandle, StreamHandle)

struct Driver {
#define JITC_DECLARE_FUNCTION(name, symbol, ...) Result (*name)(__VA_ARGS__);
  JITC_CUDA_FUNCTIONS(JITC_DECLARE_FUNCTION)
#undef JITC_DECLARE_FUNCTION

  // `action` completes "cannot ...".
  absl::Status Check(Result result, std::string_view action) const {
    return result == kSuccess ? absl::OkStatus() : Error(result, action);
  }
  absl::Status Error(Result result, std::string_view action) const;
  // CUDA cannot be used in the child of a process that has loaded it.
  absl::Status CheckNotForked() const;

  uint32_t process = 0;
};

// Resolves the functions in `library`, which stays loaded.
absl::StatusOr<Driver> LoadDriver(const char* library);

// The machine's driver, loaded on first use. It needs Init.
absl::StatusOr<const Driver*> SystemDriver();

}  // namespace jitc::cuda
