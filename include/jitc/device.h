/// Devices, with their memory and their queues of work.
///
/// Buffers, streams, events, launch states and executables belong to the device handle that they
/// were made from, and work only with each other. Buffers and streams are optional: a launch takes
/// plain pointers, to ordinary memory on the CPU and to any library's device memory on CUDA.
#ifndef JITC_DEVICE_H_
#define JITC_DEVICE_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/error.h"

typedef struct jitc_device jitc_device;
typedef struct jitc_stream jitc_stream;
typedef struct jitc_event jitc_event;
typedef struct jitc_buffer jitc_buffer;

/// Counts the devices of `kind`: "cpu", "cuda" or "reference". A missing driver is an error that
/// says why, and counts as 0.
JITC_API jitc_error* jitc_context_count_devices(const jitc_context* context, const char* kind,
                                                size_t* out_count);

/// Opens a device by name:
///   "cpu"         this machine's processors, with all their features
///   "cpu:ARCH"    the same, using only the features of ARCH, such as x86-64-v3
///   "cuda"        the first NVIDIA GPU; "cuda:1" is the second
///   "cuda:sm_NN"  the first GPU, running code for that compute capability
///   "reference"   a slow, plain interpreter, to check results against
JITC_API jitc_error* jitc_device_open(const jitc_context* context, const char* name,
                                      jitc_device** out_device);
JITC_API void jitc_device_release(jitc_device* device);

/// The target that its executables are compiled for, such as "cuda:sm_90".
JITC_API const char* jitc_device_target(const jitc_device* device);
/// The processor's model, for people to read.
JITC_API const char* jitc_device_description(const jitc_device* device);
/// If true, launches take ordinary pointers, and work is finished when its call returns.
JITC_API bool jitc_device_uses_host_memory(const jitc_device* device);

/// The bytes that jitc has allocated on the device for buffers and workspaces: now, and at most.
JITC_API size_t jitc_device_memory_in_use(const jitc_device* device);
JITC_API size_t jitc_device_peak_memory(const jitc_device* device);

/// Waits for the work on the device's default stream, and returns any error that it met.
JITC_API jitc_error* jitc_device_synchronize(const jitc_device* device);

/// A stream runs its work in order, and independently of other streams.
JITC_API jitc_error* jitc_stream_create(const jitc_device* device, jitc_stream** out_stream);
/// Borrows a CUstream or cudaStream_t of the device's primary context. The caller keeps it alive
/// for as long as it gives jitc work for it.
JITC_API jitc_error* jitc_stream_wrap(const jitc_device* device, void* native_stream,
                                      jitc_stream** out_stream);
/// Work that is queued still runs.
JITC_API void jitc_stream_release(jitc_stream* stream);
/// The CUstream, or NULL on a device that uses host memory.
JITC_API void* jitc_stream_native(const jitc_stream* stream);
/// Waits for the stream's work, and returns any error that it met.
JITC_API jitc_error* jitc_stream_synchronize(const jitc_stream* stream);

/// An event stands for the work that has been queued so far on `stream`, or on the default stream
/// if that is NULL. It may outlive the stream, and threads may share it.
///
/// A stream that is being captured into a CUDA graph queues no work, so its event stands for none,
/// and it waits for no event. Order the launch of that graph instead.
JITC_API jitc_error* jitc_event_record(const jitc_device* device, const jitc_stream* stream,
                                       jitc_event** out_event);
/// Makes later work on `stream`, or on the default stream if that is NULL, wait for the event's.
/// The calling thread does not wait.
JITC_API jitc_error* jitc_event_order_before(const jitc_event* event, const jitc_stream* stream);
/// Streams that wait for it still do.
JITC_API void jitc_event_release(jitc_event* event);

/// Allocates `size` uninitialised bytes of the device's memory, aligned to 64.
JITC_API jitc_error* jitc_buffer_create(const jitc_device* device, size_t size,
                                        jitc_buffer** out_buffer);
/// Waits for queued work that may be using the buffer.
JITC_API void jitc_buffer_release(jitc_buffer* buffer);
/// The address to launch with. Only a device that uses host memory lets the caller access it.
JITC_API void* jitc_buffer_data(const jitc_buffer* buffer);
JITC_API size_t jitc_buffer_size(const jitc_buffer* buffer);

/// These copy `size` bytes; offsets are in bytes too. With a NULL `stream` they use the default
/// stream and wait. Otherwise they only queue the copy: leave the host memory alone until the
/// stream has been synchronised.
JITC_API jitc_error* jitc_buffer_write(const jitc_buffer* to, size_t offset, const void* from,
                                       size_t size, const jitc_stream* stream);
JITC_API jitc_error* jitc_buffer_read(const jitc_buffer* from, size_t offset, void* to, size_t size,
                                      const jitc_stream* stream);
/// The two ranges must not overlap.
JITC_API jitc_error* jitc_buffer_copy(const jitc_buffer* to, size_t to_offset,
                                      const jitc_buffer* from, size_t from_offset, size_t size,
                                      const jitc_stream* stream);

#endif  // JITC_DEVICE_H_
