@handle Allocation C.jitc_buffer_release

"""
    Buffer(device, type::ArrayType)
    Buffer(device, array)

An array in a device's memory. `copyto!` and `Array` move data in and out, and wait for it.
"""
struct Buffer
    memory::Allocation
    type::ArrayType
    on_host::Bool
    padding::Int  # Spare bytes in the allocation,
    offset::Int   # of which this many come before the array.
end

const BUFFER_ALIGNMENT = 64
const HOST_BYTES_BETWEEN_COLLECTIONS = 2^30

# The collector cannot see how large buffers are, so it must be told when to run. A GPU reports that
# it is full; the host would swap or kill the process instead.
function collect_when_full(f)
    try
        return f()
    catch exception
        exception isa JitcError && exception.code === :resource_exhausted || rethrow()
    end
    GC.gc()
    return f()
end

function collect_when_grown(device::Device)
    memory_in_use(device) - device.bytes_after_collection[] > HOST_BYTES_BETWEEN_COLLECTIONS || return nothing
    GC.gc()
    device.bytes_after_collection[] = memory_in_use(device)
    return nothing
end

function aligned_buffer(device::Device, type::ArrayType, alignment::Int)
    padding = alignment > BUFFER_ALIGNMENT ? alignment : 0
    device.on_host && collect_when_grown(device)
    memory = Allocation(collect_when_full(() -> created(C.jitc_buffer_create, device, sizeof(type) + padding)))
    return Buffer(memory, type, device.on_host, padding, bytes_to_align(C.jitc_buffer_data(memory), alignment))
end

Buffer(device::Device, type::ArrayType) = aligned_buffer(device, type, 1)
Buffer(device::Device, x::Union{AbstractArray, Number}) = copyto!(Buffer(device, ArrayType(x)), dense(x))

ArrayType(buffer::Buffer) = buffer.type
Base.Array(buffer::Buffer) = copyto!(allocate(buffer.type), buffer)
Base.close(buffer::Buffer) = close(buffer.memory)
Base.pointer(buffer::Buffer) = with_handles(C.jitc_buffer_data, buffer.memory) + buffer.offset
Base.sizeof(buffer::Buffer) = Int(with_handles(C.jitc_buffer_size, buffer.memory)) - buffer.padding
handle_of(buffer::Buffer) = buffer.memory

function check_type(expected::ArrayType, x, what)
    actual = ArrayType(x)
    actual == expected || throw(DimensionMismatch("$what is $actual, not $expected"))
    return nothing
end

function Base.copyto!(to::Buffer, from::Array)
    check_type(to.type, from, "the source")
    with_handles(C.jitc_buffer_write, to.memory, to.offset, from, sizeof(from), C_NULL)
    return to
end

function Base.copyto!(to::Array, from::Buffer)
    check_type(from.type, to, "the destination")
    with_handles(C.jitc_buffer_read, from.memory, from.offset, to, sizeof(to), C_NULL)
    return to
end

"With a `stream`, the copy is only queued."
function Base.copyto!(to::Buffer, from::Buffer; stream::Union{Stream, Nothing} = nothing)
    check_type(to.type, from, "the source")
    with_handles(C.jitc_buffer_copy, to.memory, to.offset, from.memory, from.offset, sizeof(from), something(stream, C_NULL))
    return to
end
