"""
Every op of the C API, under its name there: `Ops.add(x, 1)`, `Ops.gather(x, indices; sizes = ...)`.
Shapes and axes are jitc's: row-major, and counted from 0. Enumerations are symbols.
"""
module Ops

using ..Jitc: C, ArrayType, Graph, Value
using ..Jitc: added, code, dense, dtype_code, ints, pointers, result_types, shape

function common_length(; lists...)
    lengths = Base.unique(length(list) for list in values(lists) if list !== nothing)
    length(lengths) == 1 || throw(ArgumentError("$(join(keys(lists), ", ")) differ in length"))
    return lengths[1]
end

operand(::Value, x::Value) = x
operand(like::Value, x::Number) = constant(like.graph, Base.convert(eltype(ArrayType(like)), x))

const ENUM_ATTRIBUTES = (
    algorithm = C.RngAlgorithm, direction = C.Comparison, fft_type = C.FftType, transpose = C.Transpose,
)

function add_attributes(graph::Graph, attributes)
    list = C.jitc_graph_add_attributes(graph)
    for (name, value) in attributes
        key = code(C.Attribute, name)
        value isa Symbol && (value = code(ENUM_ATTRIBUTES[name], value))
        value isa Type && (value = dtype_code(value))
        if value isa Integer
            C.jitc_attributes_set_int(list, key, value)
        elseif value isa AbstractString
            C.jitc_attributes_set_text(list, key, value)
        else
            C.jitc_attributes_set_ints(list, key, ints(value), length(value))
        end
    end
    return list
end

"A copy of a Julia array or number."
function constant(graph::Graph, x::Union{AbstractArray, Number})
    data, dims = dense(x), shape(ArrayType(x))
    return added(graph, C.jitc_op_constant(graph, dtype_code(eltype(x)), dims, length(dims), data, sizeof(data)))
end

"Any op, by its StableHLO name without the dialect. Returns `count` results."
function op(graph::Graph, name::AbstractString, operands; regions = (), count = 1, attributes...)
    results = fill(C_NULL, count)
    GC.@preserve regions C.jitc_graph_add_op(
        graph, name, pointers(Value, operands), length(operands), add_attributes(graph, attributes),
        pointers(Graph, regions), length(regions), results, count,
    )
    return added(graph, results)
end

"A call of a function that `Jitc.register_custom_call` names, with a result for each of `types`."
function custom_call(graph::Graph, name::AbstractString, operands, types; config::String = "")
    results = fill(C_NULL, length(types))
    C.jitc_op_custom_call(
        graph, name, pointers(Value, operands), length(operands), Vector{UInt8}(config), sizeof(config),
        Int32[dtype_code(eltype(type)) for type in types], Csize_t[length(size(type)) for type in types],
        Int64[dim for type in types for dim in shape(type)], results, length(results),
    )
    return added(graph, results)
end

"An array of `type` from the host, and the next token."
function recv(token::Value, channel, type::ArrayType)
    dims, next = shape(type), [C_NULL]
    array = C.jitc_op_recv(token.graph, token, channel, dtype_code(eltype(type)), dims, length(dims), next)
    return added(token.graph, [array, next[1]])
end

include("generated/ops.jl")

end
