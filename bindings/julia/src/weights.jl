@handle Weights C.jitc_weights_release

add_weights!(weights::Weights, path::AbstractString) = with_handles(C.jitc_weights_map_file, weights, path)
add_weights!(weights::Weights, sources::Union{AbstractVector, Tuple}) = foreach(source -> add_weights!(weights, source), sources)
add_weights!(weights::Weights, arrays::Union{AbstractDict, NamedTuple}) = add_weights!(weights, collect(pairs(arrays)))

function add_weights!(weights::Weights, (name, x)::Pair)
    array = x isa Buffer ? Array(x) : argument(x, 1)
    dims = shape(ArrayType(array))
    return with_handles(C.jitc_weights_add, weights, string(name), dtype_code(eltype(array)), dims, length(dims), array, sizeof(array))
end

"""
    bind(graph, weights; inputs)

This graph, with a constant for each parameter that has a weight of its name. `weights` is a
dictionary or named tuple of arrays, the path of a safetensors file, or a list of those. Arrays are
copied. A file is mapped: nothing may write to it while anything that was made from it is in use.

If `inputs` names the parameters that stay, every other one that has a name needs a weight.
"""
function Base.bind(graph::Graph, sources; inputs = nothing)
    weights = Weights(created(C.jitc_weights_create))
    try
        add_weights!(weights, sources)
        names = String[string(name) for name in something(inputs, ())]
        list = inputs === nothing ? C_NULL : [Base.unsafe_convert.(Cstring, names); Cstring(C_NULL)]
        return GC.@preserve names Graph(created(C.jitc_graph_bind_weights, graph, weights, list, length(names)))
    finally
        close(weights)
    end
end
