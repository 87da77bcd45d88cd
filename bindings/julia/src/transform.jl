# Transformations of finished graphs. tracing/transformations.jl applies them to functions.

"Takes the parameters of `graph` and a cotangent for each inexact result, and gives one for each inexact parameter."
vjp(graph::Graph) = Graph(created(C.jitc_graph_vjp, graph))

"Takes the parameters of `graph` and a tangent for each inexact one, and gives the results and their tangents."
jvp(graph::Graph) = Graph(created(C.jitc_graph_jvp, graph))

"Gives the results of `graph`, then the gradient of the first for each of `parameters`."
function value_and_gradient(graph::Graph; parameters = findall(is_inexact ∘ eltype, parameter_types(graph)))
    return Graph(created(C.jitc_graph_value_and_grad, graph, ints(i - 1 for i in parameters), length(parameters)))
end

"""
    vmap(graph; dims = :last, size = nothing)

Runs `graph` for each member of a batch of `size`. Parameter `i` gains the batch as its dimension
`dims[i]`, or is shared if that is `nothing`. Every result gains it as its last dimension.
"""
function vmap(graph::Graph; dims = :last, size::Union{Integer, Nothing} = nothing)
    types = parameter_types(graph)
    dims isa Union{Tuple, AbstractVector} || (dims = fill(dims, length(types)))
    length(dims) == length(types) || throw(ArgumentError("`dims` has $(length(dims)) entries, for $(length(types)) parameters"))
    axes = map(types, dims) do type, dim
        dim === nothing && return C.JITC_NOT_MAPPED
        dim === :last && return 0
        dim in 1:(rank(type) + 1) || throw(ArgumentError("a batch of $type has no dimension $dim"))
        rank(type) + 1 - dim
    end
    return Graph(created(C.jitc_graph_vmap, graph, ints(axes), length(axes), something(size, C.JITC_UNKNOWN_DIM)))
end
