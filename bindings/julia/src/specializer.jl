@handle FunctionHandle C.jitc_function_release

"""
    Specializer(graph, device = default_device(); static = (), options...)

The C API's function: a graph with unknown dimensions or `static` parameters, compiled when it is
called, once for each set of sizes and static values. Other keywords are those of [`Options`](@ref).
"""
struct Specializer
    handle::FunctionHandle
    device::Device
    results::Vector{ArrayType}
    promises::Promises
end

function Specializer(graph::Graph, device::Device = default_device(); settings...)
    options = Options(; settings...)
    handle = FunctionHandle(created(C.jitc_function_create, graph, device, options))
    return Specializer(handle, device, result_types(graph), options.promises)
end

Base.close(f::Specializer) = close(f.handle)

"Calls `c_function` with the handle and the lists that describe `inputs`, of which some may be only types."
function with_inputs(c_function, f::Specializer, inputs)
    types = [x isa ArrayType ? x : ArrayType(x) for x in inputs]
    data = Argument[x isa ArrayType ? UInt8[] : argument(x, f.promises.alignment) for x in inputs]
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

"The types of a call's results. An `ArrayType` may stand for any input that is not static."
function result_types(f::Specializer, inputs...)
    dims = zeros(Int64, sum(type -> length(size(type)), f.results; init = 0))
    with_inputs((lists...) -> C.jitc_function_result_dims(lists..., dims, length(dims)), f, inputs)
    return [ArrayType(eltype(type), Tuple(reverse!(splice!(dims, 1:length(size(type)))))) for type in f.results]
end

"Compiles ahead of a call. An `ArrayType` may stand for any input that is not static."
function specialize(f::Specializer, inputs...)
    pointer = with_inputs((lists...) -> created(C.jitc_function_specialize, lists...), f, inputs)
    return Executable(pointer, f.device, f.promises)
end

"Launches on outputs that are known to have the results' types."
function fill_results!(outputs, f::Specializer, arguments, state)
    check_places(arguments, f.device, "input", f.promises.static)
    check_places(outputs, f.device, "output")
    with_inputs(f, arguments) do handle, lists...
        with_state(state) do c_state
            keeping(outputs) do
                C.jitc_function_call(handle, c_state, lists..., addresses(outputs), byte_sizes(outputs), length(outputs))
            end
        end
    end
    return outputs
end

function launch!(outputs::Tuple{Vararg{Argument}}, f::Specializer, inputs...; state = nothing)
    arguments = map(x -> argument(x, f.promises.alignment), inputs)
    check_types(result_types(f, arguments...), outputs, "output")
    return fill_results!(outputs, f, arguments, state)
end

function (f::Specializer)(inputs...)
    arguments = map(x -> argument(x, f.promises.alignment), inputs)
    return through_device(f.device, result_types(f, arguments...), arguments, f.promises) do outputs, placed
        fill_results!(outputs, f, placed, nothing)
    end
end
