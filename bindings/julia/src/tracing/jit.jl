"The most traces that a jitted function keeps. The one that was used longest ago gives way."
const MAX_TRACES = 512

mutable struct Trace
    const compiled::Specializer
    const returns_tuple::Bool
    last_use::Int
end

"An argument's position and one of its dimensions, and the name that this has, if any."
const VaryingDim = Pair{Tuple{Int, Int}, Union{String, Nothing}}

"What `jit` returns."
struct Jitted{F} <: Function
    f::F
    device::Device
    varying::Vector{VaryingDim}
    settings::Base.Pairs
    traces::Dict{Any, Trace}
    uses::Base.RefValue{Int}
    lock::ReentrantLock
end

"""
    jit(f; device, varying = (), options...)

A function like `f` that runs as compiled code. `f` is traced once for each set of argument types
and sizes. It may use broadcasting, reductions, `*`, indexing, reshapes and concatenation, and must
return an array, a number or a tuple of those. It cannot mutate arrays or branch on their values:
use `ifelse`.

`varying` lists dimensions whose sizes one trace leaves open, each as `(argument, dim)` or
`(argument, dim) => name`. Those with one name must be equal. To `f`, such a size is a traced number.

Arrays, `Buffer`s and numbers are the compiled code's parameters, and strided views are not
copied. Any other argument, such as a `Val` or a function, is passed to `f` as it is, and is
specialised on: `f` is traced again when its contents change. `options` count only the parameters,
whereas `varying` counts all arguments.
"""
function jit(f; device::Device = default_device(), varying = (), settings...)
    close(Options(; settings...))  # Reports a bad one now.
    dims = VaryingDim[entry isa Pair ? first(entry) => string(last(entry)) : entry => nothing for entry in varying]
    return Jitted(f, device, dims, deepcopy(settings), Dict{Any, Trace}(), Ref(0), ReentrantLock())
end

is_traced(argument) = argument isa Union{AbstractArray, Number, Buffer}

"What a trace depends on of an array or a number. Unlike an `ArrayType`, it is quick to hash."
struct TracedType{T, N}
    size::NTuple{N, Int}
end

function TracedType(::Type{T}, size::Dims{N}, position::Int, varying) where {T, N}
    varies(dim) = any(entry -> first(entry) == (position, dim), varying)
    return TracedType{T, N}(ntuple(dim -> varies(dim) ? Int(C.JITC_UNKNOWN_DIM) : size[dim], Val(N)))
end
TracedType(x, position, varying) = TracedType(eltype(x), map(Int, size(x)), position, varying)
TracedType(x::Buffer, position, varying) = TracedType(eltype(x.type), size(x.type), position, varying)

ArrayType(type::TracedType{T}) where {T} = ArrayType(T, julia_size(reverse(type.size)))

"The graph of `f` for these arguments, and whether it returned a tuple."
function trace(f, arguments, varying)
    graph = empty_graph(string(f))
    values = [is_traced(x) ? add_parameter(graph, ArrayType(TracedType(x, i, varying))) : nothing for (i, x) in enumerate(arguments)]
    for ((i, dim), name) in varying
        exists = get(values, i, nothing) !== nothing && dim in 1:rank(arguments[i])
        exists || throw(ArgumentError("argument $i has no dimension $dim that could vary"))
        name === nothing || name_dimension!(values[i], dim, name)
    end
    return Base.ScopedValues.with(TRACED_GRAPH => graph) do
        result = f((value === nothing ? x : traced(value) for (value, x) in zip(values, arguments))...)
        results = result isa Tuple ? result : (result,)
        finish!(graph, map(value_of, results)), result isa Tuple
    end
end

"Equal to another only if `x` had the same type and contents, which may be changed later."
function snapshot(x, seen = Base.IdSet{Any}())
    (isbits(x) || x isa Union{String, Symbol, Type, Module}) && return (typeof(x), x)
    x isa Array && isbitstype(eltype(x)) && return (typeof(x), copy(x))
    if ismutable(x)
        x in seen && return objectid(x)
        push!(seen, x)
    end
    parts = if x isa Union{Array, Memory}
        Any[isassigned(x, i) ? snapshot(x[i], seen) : nothing for i in CartesianIndices(x)]
    else
        Any[isdefined(x, i) ? snapshot(getfield(x, i), seen) : nothing for i in 1:nfields(x)]
    end
    return (typeof(x), parts)
end

function new_trace(jitted::Jitted, arguments)
    graph, returns_tuple = trace(jitted.f, arguments, jitted.varying)
    compiled = Specializer(graph, jitted.device; jitted.settings...)
    # It is left to the collector, since another thread may be about to call it.
    length(jitted.traces) < MAX_TRACES || delete!(jitted.traces, first(argmin(entry -> last(entry).last_use, collect(jitted.traces))))
    return Trace(compiled, returns_tuple, 0)
end

function trace_for(jitted::Jitted, arguments)
    positions = ntuple(identity, length(arguments))
    key = map((x, i) -> is_traced(x) ? TracedType(x, i, jitted.varying) : snapshot(x), arguments, positions)
    return @lock jitted.lock begin
        found = get!(() -> new_trace(jitted, arguments), jitted.traces, key)
        found.last_use = jitted.uses[] += 1
        found
    end
end

# These are as for a `Specializer`. The results are arrays, even those that `f` gives as numbers.
for f in (:specialize, :result_types, :result_bounds)
    @eval $f(jitted::Jitted, arguments...) = $f(trace_for(jitted, arguments).compiled, filter(is_traced, arguments)...)
end

function launch!(outputs::Tuple, jitted::Jitted, arguments...; state = nothing)
    return launch!(outputs, trace_for(jitted, arguments).compiled, filter(is_traced, arguments)...; state)
end

unboxed(x::Array) = ndims(x) == 0 ? x[] : x

function (jitted::Jitted)(arguments::Vararg{Any, N}) where {N}
    (; compiled, returns_tuple) = trace_for(jitted, arguments)
    results = compiled(filter(is_traced, arguments)...)
    return returns_tuple ? map(unboxed, results) : unboxed(only(results))
end
