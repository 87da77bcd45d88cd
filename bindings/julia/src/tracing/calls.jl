# A call of a trace. What its results are like is in the type of its plan, so that after one dynamic
# dispatch the call allocates only them.

"A result of the compiled code that is a new array, or a number."
struct NewResult{T, N}
    size::NTuple{N, Int}
end

"A result of the compiled code that parameter `I` is donated to."
struct InPlace{I, T, N} end

"Stands for result `I` of the compiled code, or for parameter `I`, in what a function returns."
struct ResultAt{I} end
struct ParameterAt{I} end

struct Plan{Results <: Tuple, Written <: Tuple, Tree}
    results::Results
    written::Written  # `ParameterAt => ResultAt`, for each argument that the function writes to.
    tree::Tree
end

"The results of a graph that returns `result`, and gives the `written` parameters their new contents."
function plan_results(@nospecialize(result), written::Vector{Pair{Int, Any}})
    values = Value[x.value for (_, x) in written]
    function place(x)
        x isa Factors && return map(place, children(x))
        is_container(x) && return map_children(place, x)
        is_leaf(x) || return x
        index = findfirst(entry -> last(entry) === x, written)
        return index === nothing ? ResultAt{length(push!(values, whole_value(x)))}() : ParameterAt{first(written[index])}()
    end
    tree = place(result)
    results = map(enumerate(map(ArrayType, values))) do (i, type)
        T, N = eltype(type), rank(type)
        !is_known(type) ? SizedLater{T, N}() : i <= length(written) ? InPlace{first(written[i]), T, N}() : NewResult{T, N}(size(type))
    end
    return values, Plan(Tuple(results), Tuple(ParameterAt{index}() => ResultAt{i}() for (i, (index, _)) in enumerate(written)), tree)
end

donor(::InPlace{I}) where {I} = I
donations(plan::Plan) = [donor(result) => i for (i, result) in enumerate(plan.results) if result isa InPlace]

not_in_place(result) = result
not_in_place(::InPlace{I, T, N}) where {I, T, N} = SizedLater{T, N}()
without_donations(plan::Plan) = Plan(map(not_in_place, plan.results), plan.written, plan.tree)

filled_in(::ResultAt{I}, outputs, _) where {I} = unboxed(outputs[I])
filled_in(::ParameterAt{I}, _, inputs) where {I} = inputs[I]
filled_in(x, outputs, inputs) = is_container(x) ? map_children(child -> filled_in(child, outputs, inputs), x) : x

unboxed(x::Base.RefValue) = x[]
unboxed(x::Array) = ndims(x) == 0 ? x[] : x

function call(plan::Plan, trace, inputs::Tuple)
    isempty(plan.written) || foreach(((place, _),) -> check_unshared(place, inputs), plan.written)
    f = trace.compiled
    is_direct = f.device.on_host && f.promises.alignment == 1 && !any(x -> x isa Buffer, inputs)
    is_direct && return returned(plan, run_on_host(plan, f, inputs), inputs)
    # This way is compiled only if it is taken.
    return returned(plan, invokelatest(f, inputs...), inputs)
end

function returned(plan::Plan, outputs::Tuple, inputs::Tuple)
    foreach(plan.written) do (parameter, result)
        argument, contents = filled_in(parameter, outputs, inputs), filled_in(result, outputs, inputs)
        argument === contents || copyto!(argument, contents)
    end
    return filled_in(plan.tree, outputs, inputs)
end

# The trace took each argument to have its own memory.
function check_unshared(::ParameterAt{I}, inputs::NTuple{N, Any}) where {I, N}
    shares(a, b) = a isa AbstractArray && b isa AbstractArray ? Base.mightalias(a, b) : a isa Buffer && a === b
    any(map((x, i) -> i != I && shares(inputs[I], x), inputs, ntuple(identity, Val(N)))) || return nothing
    throw(ArgumentError("an argument that a jitted function writes to shares memory with another"))
end

host_input(x::Number) = Ref(x)
host_input(x::AbstractArray) = layout(x) === nothing ? argument(x, 1) : x

host_output(result::NewResult{T, N}, _) where {T, N} = N == 0 ? Ref{T}() : Array{T, N}(undef, result.size)
host_output(::InPlace{I, T, N}, inputs) where {I, T, N} = inputs[I] isa Array ? inputs[I] : Array{T, N}(undef, size(inputs[I]))
host_output(::SizedLater, _) = nothing

sized(output, _, _) = output
sized(::Nothing, ::SizedLater{T, N}, allocated) where {T, N} = allocated::Array{T, N}

# Nothing can close a trace's specializer, so keeping it from the collector is enough.
function run_on_host(plan::Plan, f::Specializer, given::Tuple)
    inputs = map(host_input, given)
    outputs = map(result -> host_output(result, inputs), plan.results)
    room = ViewNumbers(+(0, map(rank, inputs)..., map(rank, outputs)...))
    GC.@preserve inputs outputs room begin
        from, to = Ref(map(x -> c_view!(room, x), inputs)), Ref(map(x -> c_view!(room, x), outputs))
        run(allocator, user_data) =
            C.jitc_function_run(f.handle, C_NULL, from, length(inputs), to, length(outputs), allocator, user_data, C_NULL, 0)
        if !any(isnothing, outputs)
            run(C_NULL, C_NULL)
            return outputs
        end
        results = Results(Any[map(something, outputs, plan.results)...], f.results, f.device, 1, nothing)
        allocating(run, results)
        return map(sized, outputs, plan.results, ntuple(i -> results.arrays[i], Val(length(outputs))))
    end
end
