# Results that are allocated during a call, once the library knows their sizes.

mutable struct Results
    const arrays::Vector{Any}  # `nothing` or a `SizedLater` for each that is still to be allocated.
    const types::Vector{ArrayType}
    const device::Device
    const alignment::Int
    failure::Any
end

function new_result(results::Results, type::ArrayType)
    (; device, alignment) = results
    return device.on_host ? allocate(type, alignment) : aligned_buffer(device, type, alignment)
end

"A result whose size is known only at the call. It is allocated as a plain `Array`, which is quicker than `nothing`."
struct SizedLater{T, N} end

size_at(dims::Ptr{Int64}, rank) = reverse(ntuple(dim -> unsafe_load(dims, dim), rank))

function result_address(::SizedLater{T, N}, results::Results, i::Int, dims::Ptr{Int64}) where {T, N}
    results.arrays[i] = array = Array{T, N}(undef, size_at(dims, Val(N)))
    return Ptr{Cvoid}(pointer(array))
end

function result_address(given, results::Results, i::Int, dims::Ptr{Int64})
    type = ArrayType(eltype(results.types[i]), size_at(dims, rank(results.types[i])))
    # An empty output has no address, and so looks like one that is missing.
    given === nothing || (check_type(type, given, lazy"output $i"); return C_NULL)
    results.arrays[i] = array = new_result(results, type)
    return Ptr{Cvoid}(pointer(array))
end

function allocate_result(user_data::Ptr{Cvoid}, index::Csize_t, dims::Ptr{Int64}, ::Csize_t, ::Csize_t)
    results, i = unsafe_pointer_to_objref(user_data)::Results, Int(index) + 1
    try
        return result_address(results.arrays[i], results, i, dims)::Ptr{Cvoid}
    catch exception
        results.failure = exception
        return C_NULL
    end
end

"Calls `run(allocator, user_data)`, and throws whatever the allocator could not."
function allocating(run::F, results::Results) where {F}
    allocator = @cfunction(allocate_result, Ptr{Cvoid}, (Ptr{Cvoid}, Csize_t, Ptr{Int64}, Csize_t, Csize_t))
    try
        GC.@preserve results run(allocator, pointer_from_objref(results))
    catch
        results.failure === nothing && rethrow()
    end
    results.failure === nothing || throw(results.failure)
    return nothing
end

"Removes the first `rank` of `dims`, and gives them as a size."
take_size!(dims, rank) = reverse(ntuple(_ -> popfirst!(dims), rank))

"The array whose dimensions are next in `dims`. It lies densely at the start of `x`, and shares its memory."
function take_result!(dims::Vector{Int64}, x::AbstractArray{<:Any, N}) where {N}
    actual = take_size!(dims, Val(N))
    actual == size(x) && return x
    (; root, offset) = layout(x)
    return Base.wrap(Array, memoryref(root isa Array ? root.ref : memoryref(root), offset + 1), actual)
end

function take_result!(dims::Vector{Int64}, x::Buffer)
    type = ArrayType(eltype(x.type), take_size!(dims, rank(x)))
    type == x.type && return x
    return Buffer(x.memory, type, x.on_host, x.padding + sizeof(x) - sizeof(type), x.offset)
end
