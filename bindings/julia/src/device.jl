"""
    Device(name = "cpu", context = default_context())

`name` is `cpu`, `cpu:ARCH`, `cuda`, `cuda:N` or `reference`.
"""
@handle Device C.jitc_device_release on_host::Bool bytes_after_collection::Threads.Atomic{Int}

function Device(name::AbstractString = "cpu", context::Context = default_context())
    pointer = created(C.jitc_device_open, context, name)
    return Device(pointer, C.jitc_device_uses_host_memory(pointer), Threads.Atomic{Int}(0))
end

const default_device = OncePerProcess{Device}(() -> Device())

target(device::Device) = borrowed_string(C.jitc_device_target, device)
description(device::Device) = borrowed_string(C.jitc_device_description, device)
uses_host_memory(device::Device) = device.on_host
memory_in_use(device::Device) = Int(with_handles(C.jitc_device_memory_in_use, device))
peak_memory(device::Device) = Int(with_handles(C.jitc_device_peak_memory, device))
synchronize(device::Device) = with_handles(C.jitc_device_synchronize, device)

"""
    Stream(device)
    Stream(device, native::Ptr)

A queue of work: a new one, or the caller's own `CUstream`.
"""
@handle Stream C.jitc_stream_release

Stream(device::Device) = Stream(created(C.jitc_stream_create, device))
Stream(device::Device, native::Ptr) = Stream(created(C.jitc_stream_wrap, device, native))
native(stream::Stream) = with_handles(C.jitc_stream_native, stream)
synchronize(stream::Stream) = with_handles(C.jitc_stream_synchronize, stream)
