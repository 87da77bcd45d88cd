# What the launches of executables and specializers share.

"""
    LaunchState(device; stream)

A workspace and a stream, for one launch at a time.
"""
@handle LaunchState C.jitc_launch_state_release launching::Threads.Atomic{Bool} on_host::Bool

function LaunchState(device::Device; stream::Union{Stream, Nothing} = nothing)
    state = LaunchState(created(C.jitc_launch_state_create, device), Threads.Atomic{Bool}(false), device.on_host)
    with_handles(C.jitc_launch_state_set_stream, state, something(stream, C_NULL))
    return state
end

"Stops launches with `state`, from any thread, until it is called again with `false`."
cancel!(state::LaunchState, cancelled::Bool = true) = with_handles(C.jitc_launch_state_set_cancelled, state, cancelled)

"Calls `launch` with the C form of `state`, which no other launch may use meanwhile."
with_state(launch, ::Nothing) = launch(C_NULL)
function with_state(launch, state::LaunchState)
    Threads.atomic_xchg!(state.launching, true) && throw(ArgumentError("the launch state is in use by another launch"))
    try
        return with_handles(launch, state)
    finally
        state.launching[] = false
    end
end

const Argument = Union{Array, Buffer}

addresses(arrays) = Ptr{Cvoid}[pointer(x) for x in arrays]
byte_sizes(arrays) = Csize_t[sizeof(x) for x in arrays]

# The library checks only lengths in bytes.
function check_types(types, arrays, what)
    for (i, (type, x)) in enumerate(zip(types, arrays))
        sizeof(type) == sizeof(x) == 0 || check_type(type, x, lazy"$what $i")
    end
    return nothing
end

check_place(::Nothing, ::Bool, _) = nothing
function check_place(x::Union{AbstractArray, Buffer}, on_host::Bool, what)
    (x isa Buffer ? x.on_host == on_host || sizeof(x) == 0 : on_host || isempty(x)) && return nothing
    place = on_host ? "host memory, but is on a GPU" : "a GPU's Buffer, but is in host memory"
    throw(ArgumentError("$what must be in $place"))
end

"Static arrays are in host memory on any device."
function check_places(arrays, device::Device, what, static = ())
    for (i, x) in enumerate(arrays)
        check_place(x, device.on_host || i in static, lazy"$what $i")
    end
    return nothing
end

"`x` as an argument. If that takes a copy, the copy is aligned."
argument(x::Argument, ::Int) = x
function argument(x::Union{AbstractArray, Number}, alignment::Int)
    Base.require_one_based_indexing(x)
    return copyto!(allocate(ArrayType(x), alignment), x)
end

"Calls `f` with `inputs` in a GPU's memory, and then frees the copies that this took."
function with_uploaded(f, device::Device, inputs, (; static, alignment)::Promises)
    copies = Buffer[]
    function upload((i, input))
        x = argument(input, alignment)
        (x isa Buffer || i in static) && return x
        return copyto!(last(push!(copies, aligned_buffer(device, ArrayType(x), alignment))), x)
    end
    try
        return f(Tuple(upload(entry) for entry in enumerate(inputs)))
    finally
        foreach(close, copies)
    end
end

"Calls `launch(outputs, inputs)` in the device's memory, and returns the outputs as `Array`s."
function through_device(launch, device::Device, results, inputs, promises::Promises)
    (; alignment) = promises
    if device.on_host
        return launch(Tuple(allocate(type, alignment) for type in results), map(x -> argument(x, alignment), inputs))
    end
    return with_uploaded(device, inputs, promises) do arguments
        outputs = Buffer[]
        try
            foreach(type -> push!(outputs, aligned_buffer(device, type, alignment)), results)
            # A launch may be repeated, since it writes only these new outputs.
            map(Array, collect_when_full(() -> launch(Tuple(outputs), arguments)))
        finally
            foreach(close, outputs)
        end
    end
end
