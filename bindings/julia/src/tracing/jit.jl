"The most traces that a jitted function keeps. The one that was used longest ago gives way."
const MAX_TRACES = 512

mutable struct Trace
    const compiled::Specializer
    const plan::Plan
    @atomic last_use::Int
end

"An argument's position and one of its dimensions, and the name that this has, if any."
const VaryingDim = Pair{Tuple{Int, Int}, Union{String, Nothing}}

"What `jit` returns. Calls read `traces` without a lock, so it is replaced, and never changed."
mutable struct Jitted <: Function
    const f::Any
    const device::Device
    const varying::Vector{VaryingDim}
    const settings::NamedTuple
    const lock::ReentrantLock
    @atomic traces::Dict{Any, Trace}
    @atomic clock::Int  # How many traces have been made.
end

"""
    jit(f; device, varying = (), options...)

A function like `f` that runs as compiled code. `f` is traced once for each set of argument types
and sizes. It may return arrays and numbers, in tuples, named tuples and vectors, and may write to
its arguments. It cannot branch on their values: use `ifelse`, or [`branch`](@ref).

`varying` lists dimensions whose sizes one trace leaves open, each as `(argument, dim)` or
`(argument, dim) => name`. Those with one name must be equal. To `f`, such a size is a traced number.

Arrays, `Buffer`s and numbers are the compiled code's parameters, as are those in a tuple, a named
tuple or a vector that holds an array. Strided views are not copied. Any other argument, such as a
`Val` or a function, is passed to `f` as it is, and is specialised on: `f` is traced again when its
contents change. `options` count only the parameters, whereas `varying` counts all arguments.
"""
function jit(@nospecialize(f); device::Device = default_device(), varying = (), settings...)
    close(Options(; settings...))  # Reports a bad one now.
    dims = VaryingDim[entry isa Pair ? first(entry) => string(last(entry)) : entry => nothing for entry in varying]
    return Jitted(f, device, dims, deepcopy(NamedTuple(settings)), ReentrantLock(), Dict{Any, Trace}(), 0)
end

Base.show(io::IO, jitted::Jitted) = print(io, "jit(", jitted.f, ")")
Base.show(io::IO, ::MIME"text/plain", jitted::Jitted) = show(io, jitted)

"A finished graph of `f` for these arguments, and the `Plan` for calling it."
function trace(@nospecialize(f), arguments::Vector{Any}, varying)
    scope = Scope(:closed, string(f), nothing)
    return @with SCOPE => scope BROADCAST => nothing begin
        stand_ins = Any[]
        given = Any[stand_in!(stand_ins, x, position, varying) for (position, x) in enumerate(arguments)]
        for ((i, dim), name) in varying
            exists = get(given, i, nothing) isa TracedArray && dim in 1:ndims(given[i])
            exists || throw(ArgumentError("argument $i has no dimension $dim that could vary"))
            name === nothing || name_dimension!(given[i].value, dim, name)
        end
        before = Value[x.value for x in stand_ins]
        result = check_result(f(given...))
        values, plan = plan_results(result, Pair{Int, Any}[i => x for (i, x) in enumerate(stand_ins) if x.value !== before[i]])
        finish!(scope.graph, values), plan
    end
end

"`x` with a new parameter in the place of each leaf that is traced. Those are added to `stand_ins`."
function stand_in!(stand_ins::Vector{Any}, @nospecialize(x), position::Int, varying)
    is_opened(x) && return map_children(child -> stand_in!(stand_ins, child, 0, varying), x)
    is_leaf(x) || return x
    return last(push!(stand_ins, traced(add_parameter(current_graph(), ArrayType(signature(x, position, varying))))))
end

Base.@nospecializeinfer function new_trace(jitted::Jitted, @nospecialize arguments::Tuple)
    graph, plan = trace(jitted.f, Any[arguments...], jitted.varying)
    settings = jitted.device.on_host ? (; donate = donations(plan), jitted.settings...) : jitted.settings
    compiled = Specializer(graph, jitted.device; settings...)
    return Trace(compiled, haskey(jitted.settings, :donate) ? without_donations(plan) : plan, 0)
end

Base.@nospecializeinfer @noinline function add_trace!(jitted::Jitted, @nospecialize(key), @nospecialize(arguments::Tuple))
    @lock jitted.lock begin
        haskey(jitted.traces, key) && return jitted.traces[key]
        added = new_trace(jitted, arguments)
        traces = copy(jitted.traces)
        # It is left to the collector, since another thread may be about to call it.
        length(traces) < MAX_TRACES || delete!(traces, first(argmin(entry -> last(entry).last_use, collect(traces))))
        traces[key] = added
        @atomic jitted.clock += 1
        @atomic jitted.traces = traces
        return added
    end
end

function trace_for(jitted::Jitted, arguments::NTuple{N, Any}) where {N}
    key = map((x, position) -> signature(x, position, jitted.varying), arguments, ntuple(identity, Val(N)))
    found = @something get(@atomic(:acquire, jitted.traces), key, nothing) add_trace!(jitted, key, arguments)
    # Threads that share a trace only read it, until the next one is made.
    now = @atomic :monotonic jitted.clock
    (@atomic :monotonic found.last_use) == now || @atomic :monotonic found.last_use = now
    return found
end

function (jitted::Jitted)(arguments::Vararg{Any, N}) where {N}
    is_tracing() && return jitted.f(arguments...)
    found = trace_for(jitted, arguments)
    return call(found.plan, found, all_parameters(arguments))
end

# These are as for a `Specializer`. The results are a list of arrays, whatever `f` gives them as.
for f in (:specialize, :result_types, :result_bounds)
    @eval $f(jitted::Jitted, arguments...) = $f(specializer_for(jitted, arguments), all_parameters(arguments)...)
end

function launch!(outputs::Tuple, jitted::Jitted, arguments...; state = nothing)
    return launch!(outputs, specializer_for(jitted, arguments), all_parameters(arguments)...; state)
end

function specializer_for(jitted::Jitted, arguments::Tuple)
    (; compiled, plan) = trace_for(jitted, arguments)
    isempty(plan.written) || throw(ArgumentError("a jitted function that writes to its arguments can only be called"))
    return compiled
end
