# Loops and conditionals that stay so in the compiled code. Outside a trace they run as plain Julia.

"""
Traces `f(arguments...)` in a new scope, with a parameter for each leaf that is selected.
Gives the scope, whose graph is not finished, and the result.
"""
function trace_part(f, kind::Symbol, arguments::Tuple; selects = is_leaf, types = map(ArrayType, leaf_values(arguments, selects)))
    scope, pending = Scope(kind), copy(types)
    return scope, within(scope) do
            # Only the body of a loop has its own copy of its arguments.
            stand_in(_) = traced(add_parameter(scope.graph, popfirst!(pending)), kind === :nested ? scope : nothing)
            check_result(f(map_leaves(stand_in, arguments, selects)...))
    end
end

finish!(scope::Scope, result) = within(() -> finish!(scope.graph, leaf_values(result)), scope)

copied(tree) = map_leaves(copy, tree)

"The element types that hold the leaves of both trees, which must be alike in all else."
function common_eltypes(expected, actual, what::String)
    return map(filter(pair -> any(is_leaf, pair) || !isequal(pair...), corresponding(expected, actual, what))) do (a, b)
        is_leaf(a) && is_leaf(b) || throw(ArgumentError("$what must be $a, but is $b"))
        fits(m, n) = m === nothing || n === nothing || m == n
        ndims(a) == ndims(b) && all(map(fits, known_size(a), known_size(b))) ||
            throw(DimensionMismatch("$what must be of size $(known_size(a)), but is of size $(known_size(b))"))
        promote_type(plain_eltype(a), plain_eltype(b))
    end
end

with_eltypes(types, tree) = (pending = copy(types); map_leaves(x -> converted(popfirst!(pending), x), tree))

function condition_of(x)
    x isa Union{Bool, TracedNumber{Bool}} || throw(ArgumentError("a condition must be one Bool, but is $x"))
    return x
end

"""
    branch(condition, on_true, on_false)

`condition ? on_true() : on_false()`, for a condition that may be traced. Only one of the two runs.
Their results must be laid out alike, and their element types are promoted.
"""
branch(condition::Bool, on_true, on_false) = copied(condition ? on_true() : on_false())

function branch(condition::TracedNumber{Bool}, on_true, on_false)
    predicate = whole_value(condition)
    parts = [trace_part(f, :nested, ()) for f in (on_true, on_false)]
    types = common_eltypes(last(parts[1]), last(parts[2]), "the result of the second branch")
    graphs = [finish!(scope, within(() -> with_eltypes(types, result), scope)) for (scope, result) in parts]
    return take_leaves!(Ops.if_(current_graph(), predicate, graphs..., ()), last(parts[1]))
end

"""
    while_loop(condition, body, state; limit)

Replaces `state` by `body(state)` for as long as `condition(state)`, and gives the last state. That
is an array, a number, or tuples and named tuples of those. `body` may write to its state, which is
a copy, and may read any outer value.

A gradient needs a `limit`: the most steps that the loop takes. More are an error.
"""
function while_loop(condition, body, state; limit::Union{Integer, Nothing} = nothing)
    is_tracing() || return plain_loop(condition, body, state, something(limit, typemax(Int)))
    scope, next = trace_part(body, :nested, (state,))
    types = common_eltypes(state, next, "the state that a loop's body gives")
    # A state such as `0` takes the type that the body makes of it.
    types == map(plain_eltype, leaves(state)) || return while_loop(condition, body, with_eltypes(types, state); limit)
    regions = (
        finish!(trace_part(condition_of ∘ condition, :nested, (state,))...),
        finish!(scope, within(() -> with_eltypes(types, next), scope)),
    )
    graph, start = current_graph(), leaf_values(state)
    final = limit === nothing ? Ops.while_(graph, regions..., start) : Ops.bounded_while(graph, regions..., limit, start)
    return take_leaves!(final, state)
end

function plain_loop(condition, body, state, limit::Integer)
    steps = 0
    while condition(state)
        (steps += 1) <= limit || throw(ArgumentError("the loop takes more than its limit of $limit steps"))
        state = body(copied(state))
    end
    return copied(state)
end

"""
    for_loop(body, range, state)

Replaces `state` by `body(i, state)` for each `i` in a range of integers, whose ends may be traced.
`body` is traced once, however many steps there are. The state is as for [`while_loop`](@ref).
"""
function for_loop(body, range::Union{OrdinalRange{<:Integer}, TracedRange}, state)
    count, start, stride = length(range), first(range), step(range)
    count === 0 && return copied(state)
    T = plain_eltype(range)
    advance((done, state)) = (done + 1, body(T(start + done * stride), state))
    return last(while_loop(((done, _),) -> done < count, advance, (0, state)))
end
