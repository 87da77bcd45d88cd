# DLPack tensors are passed as pointers, which is how other packages hand them over.

# `tensor_offset` is where the `DLTensor`, which starts with its address, lies in what `share` gives.
function shared_tensor(share, buffer::Buffer, tensor_offset::Int)
    dims = shape(buffer.type)
    managed = created(share, buffer.memory, dtype_code(eltype(buffer.type)), dims, length(dims))
    data = Ptr{Ptr{Cvoid}}(managed + tensor_offset)
    unsafe_store!(data, unsafe_load(data) + buffer.offset)
    return managed
end

"A `DLManagedTensorVersioned` that shares the buffer's memory. Its consumer calls the deleter."
to_dlpack(buffer::Buffer) = shared_tensor(C.jitc_buffer_to_dlpack, buffer, 32)

"As `to_dlpack`, but a `DLManagedTensor`, for a consumer that predates DLPack 1."
to_unversioned_dlpack(buffer::Buffer) = shared_tensor(C.jitc_buffer_to_dlpack_unversioned, buffer, 0)

"The element type of a `DLTensor`, or `nothing` if jitc has no such type."
unsafe_dlpack_eltype(tensor::Ptr) = get(ELEMENT_TYPES, C.jitc_dl_tensor_dtype(tensor), nothing)

"As `launch!`, on pointers to `DLTensor`s."
function unsafe_launch_dlpack!(outputs, executable::Executable, inputs::Ptr...; state = nothing)
    return with_state(state) do raw_state
        with_handles(
            C.jitc_executable_launch_dlpack, executable.code, raw_state,
            collect(Ptr{Cvoid}, inputs), length(inputs), collect(Ptr{Cvoid}, outputs), length(outputs),
        )
    end
end

"""
The same for a `Specializer`, whose tensors may have any strides. Returns the results' types, which
tell how much of an output was filled where data decide that.
"""
function unsafe_launch_dlpack!(outputs, f::Specializer, inputs::Ptr...; state = nothing)
    view_of(tensor, device) = output(CView, C.jitc_dl_tensor_view, tensor, device)
    from = CView[view_of(x, i in f.promises.static ? default_device() : f.device) for (i, x) in enumerate(inputs)]
    to = CView[view_of(x, f.device) for x in outputs]
    return with_result_dims(f) do room...
        with_state(state) do raw_state
            with_handles(C.jitc_function_run, f.handle, raw_state, from, length(from), to, length(to), C_NULL, C_NULL, room...)
        end
    end
end

"""
    Event(device, stream = nothing)

The work that has been queued so far on `stream`, or on the default stream. A tensor names no
stream, so events order the work of the packages that share it.
"""
@handle Event C.jitc_event_release

function Event(device::Device, stream::Union{Stream, Nothing} = nothing)
    return Event(created(C.jitc_event_record, device, something(stream, C_NULL)))
end

"Makes later work on `stream`, or on the default stream, wait for the event's. The caller does not wait."
function order_before(event::Event, stream::Union{Stream, Nothing} = nothing)
    return with_handles(C.jitc_event_order_before, event, something(stream, C_NULL))
end
