"""
    Graph(build, types::ArrayType...; name)
    parse(Graph, model; file)

A function from arrays to arrays. `build` takes a `Value` for each type, and returns one or several
that it made with [`Ops`](@ref). A `model` is StableHLO, as text or bytecode, or the bytes of ONNX.
"""
@handle Graph C.jitc_graph_release

"An array that a graph computes."
struct Value
    graph::Graph
    pointer::Ptr{Cvoid}
end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, value::Value)
    Base.unsafe_convert(Ptr{Cvoid}, value.graph)  # Throws if the value has gone with its graph.
    return value.pointer
end

ArrayType(value::Value) = GC.@preserve value ArrayType(C.jitc_value_type(value))

"Wraps what an op returned, or throws the error that it met."
function added(graph::Graph, pointer::Ptr{Cvoid})
    pointer == C_NULL || return Value(graph, pointer)
    C.jitc_graph_check(graph)
    throw(ArgumentError("the graph is finished"))
end
added(graph::Graph, results::Vector) = [added(graph, pointer) for pointer in results]

"Starts a graph, to be given parameters and then finished."
empty_graph(name::AbstractString = "") = Graph(C.jitc_graph_create(name))

function add_parameter(graph::Graph, type::ArrayType, name::AbstractString = "")
    dims = shape(type)
    return added(graph, C.jitc_graph_add_parameter(graph, name, dtype_code(type.eltype), dims, length(dims)))
end

function finish!(graph::Graph, results)
    C.jitc_graph_finish(graph, pointers(Value, results), length(results))
    return graph
end
finish!(graph::Graph, result::Value) = finish!(graph, [result])

function Graph(build::Function, types::ArrayType...; name::AbstractString = "")
    graph = empty_graph(name)
    return finish!(graph, build((add_parameter(graph, type) for type in types)...))
end

function Base.parse(::Type{Graph}, source::Union{String, Vector{UInt8}}; file::AbstractString = "")
    return Graph(created(C.jitc_graph_parse, Vector{UInt8}(source), sizeof(source), file))
end

"Reads a file of StableHLO or ONNX. An ONNX model's external data are read from its folder."
load(path::AbstractString) = Graph(created(C.jitc_graph_load, path))

"Reads StableHLO for several devices, as the graph that each of them runs."
function parse_partitioned(source::Union{String, Vector{UInt8}}, replicas::Integer, partitions::Integer; file::AbstractString = "")
    return Graph(created(C.jitc_graph_parse_partitioned, Vector{UInt8}(source), sizeof(source), file, replicas, partitions))
end

function tile(graph::Graph, tiling_at, type::ArrayType, i::Integer, partition::Integer, dim::Integer)
    return keeping((graph,)) do
        tiling, axis = tiling_at(graph, i - 1), length(size(type)) - dim
        (position = C.jitc_tiling_position(tiling, partition, axis) + 1, count = C.jitc_tiling_count(tiling, axis))
    end
end

"Along one dimension: which tile `partition` holds, and of how many equal ones. Partitions count from 0, as ranks do."
parameter_tile(graph::Graph, i, partition, dim) = tile(graph, C.jitc_graph_parameter_tiling, parameter_types(graph)[i], i, partition, dim)
result_tile(graph::Graph, i, partition, dim) = tile(graph, C.jitc_graph_result_tiling, result_types(graph)[i], i, partition, dim)

"Dimensions that have one name in a graph must turn out to be of one size."
function name_dimension!(x::Value, dim::Integer, name::AbstractString)
    C.jitc_graph_name_dimension(x.graph, x, -dim, name)
    return C.jitc_graph_check(x.graph)
end

"Gives the ops that are added from now on a position, which their errors quote."
set_location!(graph::Graph, file, line, column = 1) = C.jitc_graph_set_location(graph, file, line, column)

parameter_types(graph::Graph) = types_of(graph, C.jitc_graph_parameter_count, C.jitc_graph_parameter_type)
result_types(graph::Graph) = types_of(graph, C.jitc_graph_result_count, C.jitc_graph_result_type)
parameter_name(graph::Graph, i::Integer) = borrowed_string(C.jitc_graph_parameter_name, graph, i - 1)
result_name(graph::Graph, i::Integer) = borrowed_string(C.jitc_graph_result_name, graph, i - 1)

"The index of the first parameter of that name, or `nothing`."
find_parameter(graph::Graph, name::AbstractString) = julia_index(with_handles(C.jitc_graph_find_parameter, graph, name))

"The index of the first result of that name, or `nothing`."
find_result(graph::Graph, name::AbstractString) = julia_index(with_handles(C.jitc_graph_find_result, graph, name))

julia_index(index::Integer) = index < 0 ? nothing : index + 1

"The graph as StableHLO text."
Base.print(io::IO, graph::Graph) = print(io, take_bytes(created(C.jitc_graph_print, graph)))
