@handle FunctionHandle C.jitc_function_release

"""
    Specializer(graph, device = default_device(); static = (), options...)

The C API's function: a graph with unknown dimensions or `static` parameters, compiled when it is
called, once for each class of sizes, pattern of strides and set of static values. It reads strided
views in place, and its results' sizes may depend on data. Other keywords are those of
[`Options`](@ref).

Called with a dictionary or a named tuple of inputs, it returns the results in the same form. One
without a name goes by its index: "1", "2" and so on.
"""
struct Specializer
    handle::FunctionHandle
    device::Device
    results::Vector{ArrayType}
    promises::Promises
    parameter_names::Vector{String}
    result_names::Vector{String}
end

function Specializer(graph::Graph, device::Device = default_device(); settings...)
    options = for_graph(Options(; settings...), graph)
    handle = FunctionHandle(created(C.jitc_function_create, graph, device, options))
    results = result_types(graph)
    parameter_names = [parameter_name(graph, i) for i in eachindex(parameter_types(graph))]
    result_names = [isempty(result_name(graph, i)) ? string(i) : result_name(graph, i) for i in eachindex(results)]
    return Specializer(handle, device, results, options.promises, parameter_names, result_names)
end

Base.close(f::Specializer) = close(f.handle)

"Calls `c_function` with the handle and the lists that describe `inputs`, of which some may be only types."
function with_inputs(c_function, f::Specializer, inputs)
    types = [x isa ArrayType ? x : ArrayType(x) for x in inputs]
    is_read(i, x) = x isa Argument || i in f.promises.static && !(x isa ArrayType)
    data = Argument[is_read(i, x) ? argument(x, 1) : UInt8[] for (i, x) in enumerate(inputs)]
    for i in intersect(f.promises.static, eachindex(data))
        check_place(data[i], true, lazy"static input $i")
    end
    return keeping((f.handle, data...)) do
        c_function(
            f.handle, addresses(data), byte_sizes(data), Int32[dtype_code(eltype(type)) for type in types],
            Csize_t[length(size(type)) for type in types], Int64[dim for type in types for dim in shape(type)],
            length(inputs),
        )
    end
end

"The results' types, whose dimensions `fill_dims(dims, count)` writes."
function with_result_dims(fill_dims, f::Specializer)
    dims = zeros(Int64, dim_count(f.results))
    fill_dims(dims, length(dims))
    return [ArrayType(eltype(type), julia_size(splice!(dims, 1:rank(type)))) for type in f.results]
end

function ask_types(c_function, f::Specializer, inputs)
    return with_result_dims((room...) -> with_inputs((lists...) -> c_function(lists..., room...), f, inputs), f)
end

"""
The types of a call's results, with `nothing` for a dimension that data decide. An `ArrayType` may
stand for any input that is not static.
"""
result_types(f::Specializer, inputs...) = ask_types(C.jitc_function_result_dims, f, inputs)

"As `result_types`, but a dimension that data decide is the most that it can be, if it has a bound."
result_bounds(f::Specializer, inputs...) = ask_types(C.jitc_function_result_bounds, f, inputs)

"Compiles for exactly these sizes. An `ArrayType` may stand for any input that is not static."
function specialize(f::Specializer, inputs...)
    pointer = with_inputs((lists...) -> created(C.jitc_function_specialize, lists...), f, inputs)
    return Executable(pointer, f.device, f.promises)
end

"Launches on dense outputs that are known to have the results' types."
function fill_results!(outputs, f::Specializer, arguments, state)
    with_inputs(f, arguments) do handle, lists...
        with_state(state) do c_state
            keeping(outputs) do
                C.jitc_function_call(handle, c_state, lists..., addresses(outputs), byte_sizes(outputs), length(outputs))
            end
        end
    end
    return outputs
end

"Launches on arrays with any strides, and replaces each `nothing` in `outputs` by a new array."
function run!(outputs::Vector{Any}, f::Specializer, arguments::Tuple, state, dims::Vector{Int64} = zeros(Int64, dim_count(f.results)))
    results = Results(outputs, f.results, f.device, f.promises.alignment, nothing)
    # These need no callback, and the library can make use of their alignment.
    for (i, type) in zip(eachindex(outputs), f.results)
        outputs[i] === nothing && is_known(type) && (outputs[i] = new_result(results, type))
    end
    room, given = ViewNumbers(sum(map(rank, arguments); init = 0) + dim_count(outputs)), Tuple(outputs)
    keeping((f.handle, room, arguments...)) do
        from = collect(CView, map(x -> c_view!(room, x), arguments))
        run_on_views(given, f, from, room, results, state, dims)
    end
    return outputs
end

function run_on_views(outputs::Tuple, f::Specializer, from, room, results, state, dims)
    return keeping(outputs) do
        to = collect(CView, map(x -> c_view!(room, x), outputs))
        with_state(state) do c_state
            allocating(results) do allocator, user_data
                C.jitc_function_run(f.handle, c_state, from, length(from), to, length(outputs), allocator, user_data, dims, length(dims))
            end
        end
    end
end

function check_room(bound::ArrayType, x, what)
    type = ArrayType(x)
    fits = rank(type) == rank(bound)
    return check_type(fits ? ArrayType(eltype(bound), something.(size(bound), size(type))) : bound, x, what)
end

"""
    launch!(outputs, f::Specializer, inputs...; state)

Inputs and outputs may be strided views. An output that is `nothing` is allocated, in the device's
memory. Where data decide a result's size, its output is dense and has the size that
[`result_bounds`](@ref) gives. Returns the results, which share the outputs' memory.
"""
function launch!(outputs::Tuple{Vararg{Union{AbstractArray, Buffer, Nothing}}}, f::Specializer, inputs...; state = nothing)
    arguments = map(x -> view_or_copy(x, f.promises.alignment), inputs)
    check_places(arguments, f.device, "input", f.promises.static)
    check_places(outputs, f.device, "output")
    if all(is_known, f.results) && (outputs..., arguments...) isa Tuple{Vararg{Argument}}
        check_types(f.results, outputs, "output")
        return fill_results!(outputs, f, arguments, state)
    end
    filled, dims = collect(Any, outputs), zeros(Int64, dim_count(f.results))
    try
        run!(filled, f, arguments, state, dims)
    catch
        # The library checks the outputs too, but would give their sizes in its own order.
        for (i, (bound, x)) in enumerate(zip(result_bounds(f, arguments...), outputs))
            x === nothing || check_room(bound, x, lazy"output $i")
        end
        rethrow()
    end
    return ntuple(i -> take_result!(dims, filled[i]), length(outputs))
end

function (f::Specializer)(inputs::Vararg{Any, N}) where {N}
    (; device, promises) = f
    outputs = Any[nothing for _ in f.results]
    if device.on_host
        arguments = map(x -> view_or_copy(x, promises.alignment), inputs)
        check_places(arguments, device, "input")
        return Tuple(run!(outputs, f, arguments, nothing))
    end
    return with_uploaded(device, inputs, promises) do arguments
        check_places(arguments, device, "input", promises.static)
        collect_when_full() do
            try
                Tuple(map(Array, run!(fill!(outputs, nothing), f, arguments, nothing)))
            finally
                foreach(x -> x === nothing || close(x), outputs)
            end
        end
    end
end

function in_order(names::Vector{String}, inputs)
    given = Dict{String, Any}(string(name) => x for (name, x) in pairs(inputs))
    for name in keys(given)
        name in names || throw(ArgumentError("the graph has no parameter '$name'"))
    end
    return map(enumerate(names)) do (i, name)
        isempty(name) && throw(ArgumentError("parameter $i has no name"))
        get(() -> throw(ArgumentError("there is no input for '$name'")), given, name)
    end
end

(f::Specializer)(inputs::AbstractDict) = Dict(zip(f.result_names, f(in_order(f.parameter_names, inputs)...)))
(f::Specializer)(inputs::NamedTuple) = (; zip(Symbol.(f.result_names), f(in_order(f.parameter_names, inputs)...))...)
