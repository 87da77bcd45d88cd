"""
Something of the library's. The garbage collector releases it, or `close` does: at once, or when
the calls that are using it return.
"""
abstract type Handle end

# A handle's state is the sum of these.
const CLOSED = 1
const ONE_USE = 2

macro handle(name, release, fields...)
    return esc(
        quote
            Base.@__doc__ mutable struct $name <: Handle
                @atomic pointer::Ptr{Cvoid}
                @atomic state::Int
                $(fields...)
                $name(pointer::Ptr{Cvoid}, $(fields...)) =
                    finalizer(close, new(pointer, 0, $((field.args[1] for field in fields)...)))
            end
            release(::Type{$name}, pointer) = $release(pointer)
        end,
    )
end

function release_if_unused(handle::Handle, state::Int)
    state == CLOSED || return nothing
    pointer = @atomicswap handle.pointer = C_NULL
    pointer == C_NULL || release(typeof(handle), pointer)
    return nothing
end

Base.close(handle::Handle) = release_if_unused(handle, @atomic handle.state |= CLOSED)

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, handle::Handle)
    (@atomic handle.state) & CLOSED == 0 || throw(ArgumentError("this $(typeof(handle)) has been closed"))
    return @atomic handle.pointer
end

handle_of(handle::Handle) = handle
handle_of(_) = nothing

begin_use(handle::Handle) = @atomic handle.state += ONE_USE
end_use(handle::Handle) = release_if_unused(handle, @atomic handle.state -= ONE_USE)
begin_use(::Nothing) = nothing
end_use(::Nothing) = nothing

"Calls `f()`. Neither the collector nor `close` frees any of `items` meanwhile."
function keeping(f, items)
    foreach(begin_use ∘ handle_of, items)
    try
        return GC.@preserve items f()
    finally
        foreach(end_use ∘ handle_of, items)
    end
end

"Calls a C function, and keeps the handles among its arguments until it returns."
with_handles(f, arguments...) = keeping(() -> f(arguments...), arguments)

"Calls a C function whose last parameter receives a result of type `T`."
function output(::Type{T}, f, arguments...) where {T}
    result = Ref{T}()
    with_handles(f, arguments..., result)
    return result[]
end

created(f, arguments...) = output(Ptr{Cvoid}, f, arguments...)

function take_bytes(bytes::Ptr{Cvoid})
    data = unsafe_string(pointer(C.jitc_bytes_data(bytes)), C.jitc_bytes_size(bytes))
    C.jitc_bytes_release(bytes)
    return data
end

"A string that `handle` owns, or `nothing`."
function borrowed_string(f, handle, arguments...)
    return keeping((handle,)) do
        text = f(handle, arguments...)
        text == C_NULL ? nothing : unsafe_string(text)
    end
end

pointers(::Type{T}, items) where {T} = Ptr{Cvoid}[Base.unsafe_convert(Ptr{Cvoid}, item::T) for item in items]
ints(items) = Int64[item for item in items]
ints(::Nothing) = C_NULL
