# The graphs that are being traced: a jitted function's, and those of the loops and callees within it.

"""
A graph under construction. Its `kind` says how it uses a value of an outer scope:

- `:nested` uses the value itself, as the body of a loop can.
- `:closed` and `:differentiated` take it as one more parameter, which `captures` records.
"""
struct Scope
    graph::Graph
    kind::Symbol
    outer::Union{Scope, Nothing}
    captures::Vector{Pair{Value, Value}}  # Each outer value, and what stands for it here.
end

const SCOPE = ScopedValue{Union{Scope, Nothing}}(nothing)

"The identity of the innermost broadcast that is being traced."
const BROADCAST = ScopedValue{Union{Symbol, Nothing}}(nothing)

is_tracing() = SCOPE[] !== nothing

escaped() = ArgumentError("a traced value cannot be used outside the function, loop or branch that made it")
current_scope() = @something SCOPE[] throw(escaped())
current_graph() = current_scope().graph

function Scope(kind::Symbol, name::AbstractString = "", outer = SCOPE[])
    graph = kind === :nested ? Graph(C.jitc_graph_create_nested(outer.graph, name)) : empty_graph(name)
    return Scope(graph, kind, outer, [])
end

within(f, scope::Scope) = with(f, SCOPE => scope, BROADCAST => nothing)

is_differentiated(::Nothing) = false
is_differentiated(scope::Scope) = scope.kind === :differentiated || is_differentiated(scope.outer)

is_inexact(T::Type) = T <: Union{AbstractFloat, Complex, BFloat16} || T in NARROW_FLOATS
is_inexact(value::Value) = is_inexact(eltype(ArrayType(value)))

"`value`, which may belong to an outer scope, as an operand for the ops of `scope`."
function reach(value::Value, scope::Scope = current_scope())
    value.graph === scope.graph && return value
    outer = reach(value, @something scope.outer throw(escaped()))
    scope.kind === :nested && return Value(scope.graph, outer.pointer)
    for (captured, inner) in scope.captures
        captured === outer && return inner
    end
    inner = add_parameter(scope.graph, ArrayType(outer))
    # Nothing wants this derivative, which might not exist, or might make a NaN of a zero tangent.
    if scope.kind === :differentiated && !is_differentiated(scope.outer) && is_inexact(inner)
        inner = Ops.stop_gradient(inner)
    end
    push!(scope.captures, outer => inner)
    return inner
end

captured_values(scope::Scope) = Value[first(capture) for capture in scope.captures]

function explain_traced_condition(io::IO, error::TypeError)
    error.got isa TracedNumber && error.expected === Bool || return nothing
    return print(io, "\nA traced value is not known until the call: use `ifelse`, `&`, `|`, `Jitc.branch` or `Jitc.while_loop`.")
end
