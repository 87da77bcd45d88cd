# What a jitted function makes of its arguments: the parameters of its code, and the key of its trace.

"Whether the leaves of a container are parameters. One of numbers only, such as a size, is specialised on."
is_opened(_) = false
is_opened(x::Union{Tuple, NamedTuple, Vector}) = is_container(x) && any(holds_array, values(x))
is_opened(::Key) = true
holds_array(x) = is_leaf(x) ? !(x isa Number) : is_opened(x)

parameters(x) = is_leaf(x) ? (x,) : is_opened(x) ? all_parameters(Tuple(children(x))) : ()
all_parameters(arguments::Tuple) = joined(map(parameters, arguments)...)

"What a trace depends on of an array or a number. Unlike an `ArrayType`, it is quick to hash."
struct TracedType{T, N}
    size::NTuple{N, Int}
end

Base.hash(type::TracedType{T}, seed::UInt) where {T} = hash(type.size, seed + dtype_code(T))
ArrayType(type::TracedType{T}) where {T} = ArrayType(T, julia_size(reverse(type.size)))

function TracedType(::Type{T}, size::Dims{N}, position::Int, varying) where {T, N}
    varies(dim) = any(entry -> first(entry) == (position, dim), varying)
    return TracedType{T, N}(ntuple(dim -> varies(dim) ? Int(C.JITC_UNKNOWN_DIM) : size[dim], Val(N)))
end

"Equal for arguments that one trace serves."
function signature(x, position::Int, varying)
    is_leaf(x) && return TracedType(eltype(x), map(Int, size(x)), position, varying)
    return is_opened(x) ? map_children(member_signature, x) : snapshot(x)
end
signature(x::Buffer, position::Int, varying) = TracedType(eltype(x.type), size(x.type), position, varying)
member_signature(x) = signature(x, 0, ())

"What a trace depends on of any other argument."
struct Snapshot{T, Contents}
    contents::Contents
end
Snapshot(x, contents) = Snapshot{typeof(x), typeof(contents)}(contents)

Base.hash(snapshot::Snapshot{T}, seed::UInt) where {T} = hash(snapshot.contents, hash(T, seed))
Base.isequal(a::S, b::S) where {S <: Snapshot} = isequal(a.contents, b.contents)

"Equal to another only if `x` had the same type and contents, which may be changed later."
snapshot(x) = is_constant(x) ? Snapshot(x, x) : snapshot(x, Base.IdSet{Any}())
is_constant(x) = isbits(x) || x isa Union{String, Symbol, Type, Module}

function snapshot(x, seen::Base.IdSet{Any})
    is_constant(x) && return Snapshot(x, x)
    x isa Array && isbitstype(eltype(x)) && return Snapshot(x, copy(x))
    x isa Jitted && return Snapshot(x, snapshot(x.f, seen))
    if ismutable(x)
        x in seen && return objectid(x)
        push!(seen, x)
    end
    parts = if x isa Union{Array, Memory}
        Any[isassigned(x, i) ? snapshot(x[i], seen) : nothing for i in CartesianIndices(x)]
    else
        Any[isdefined(x, i) ? snapshot(getfield(x, i), seen) : nothing for i in 1:nfields(x)]
    end
    return Snapshot(x, parts)
end
