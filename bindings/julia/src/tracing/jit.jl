"What `jit` returns."
struct Jitted{F} <: Function
    f::F
    device::Device
    options::Options
    compiled::Dict{Any, Tuple{Executable, Bool}}  # And whether the function returned a tuple.
    lock::ReentrantLock
end

"""
    jit(f; device, options...)

A function like `f` that runs as compiled code. `f` is traced once for each set of argument types
and sizes. It may use broadcasting, reductions, `*`, slices, reshapes and concatenation, and must
return an array, a number or a tuple of those. It cannot mutate arrays or branch on their values:
use `ifelse`.

Arrays and numbers are the compiled code's parameters, and an `Array` is not copied. Any other
argument, such as a `Val` or a function, is passed to `f` as it is, and is specialised on: `f`
is traced again when its contents change.
"""
jit(f; device::Device = default_device(), options...) = Jitted(f, device, Options(; options...), Dict{Any, Tuple{Executable, Bool}}(), ReentrantLock())

is_traced(argument) = argument isa Union{AbstractArray, Number}

"The graph of `f` for these arguments, and whether it returned a tuple."
function trace(f, arguments...)
    graph = empty_graph(string(f))
    return Base.ScopedValues.with(TRACED_GRAPH => graph) do
        result = f((is_traced(x) ? traced(add_parameter(graph, ArrayType(x))) : x for x in arguments)...)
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

function compiled(jitted::Jitted, arguments)
    key = map(x -> is_traced(x) ? ArrayType(x) : snapshot(x), arguments)
    return @lock jitted.lock get!(jitted.compiled, key) do
        graph, returns_tuple = trace(jitted.f, arguments...)
        Executable(graph, jitted.device; jitted.options), returns_tuple
    end
end

"The executable that a call with these arguments runs, for use with `launch!`."
specialize(jitted::Jitted, arguments...) = first(compiled(jitted, arguments))

function (jitted::Jitted)(arguments...)
    executable, returns_tuple = compiled(jitted, arguments)
    results = map(x -> ndims(x) == 0 ? x[] : x, executable(filter(is_traced, arguments)...))
    return returns_tuple ? results : only(results)
end
