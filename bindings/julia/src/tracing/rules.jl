# Derivatives that the user writes.

"The graph of `f`, which may use no traced value but its arguments: a rule would have to cover that too."
function self_contained(f, arguments::Tuple, types)
    scope, result = trace_part(f, :closed, arguments; types)
    graph = finish!(scope, result)
    isempty(scope.captures) ||
        throw(ArgumentError("a function with a custom rule, and the rule, must take every traced value as an argument"))
    return graph, result
end

inexact_only(tree) = map_tree(x -> is_inexact_leaf(x) ? x : nothing, tree)

"""
    with_vjp(f, rule)

A function like `f`, whose derivative is `rule(arguments::Tuple, cotangent)`. That
gives a tuple of cotangents, as [`vjp`](@ref) does, in which `nothing` is zero.
"""
function with_vjp(f, rule)
    return function (arguments...)
        is_tracing() || return f(arguments...)
        operands = leaf_values(arguments)
        types = map(ArrayType, operands)
        callee, result = self_contained(f, arguments, types)
        seed_types = filter(is_inexact ∘ eltype, result_types(callee))
        backward, _ = self_contained((arguments, inexact_only(result)), [types; seed_types]) do arguments, cotangent
            like = leaf_values(arguments, is_inexact_leaf)
            Tuple(map(traced, derivative_values(arguments, rule(arguments, cotangent), like, "the rule's cotangents")))
        end
        return take_leaves!(Ops.call_with_vjp(current_graph(), callee, backward, operands), result)
    end
end

"""
    with_jvp(f, rule)

A function like `f`, whose derivative is `rule(arguments::Tuple, tangents::Tuple)`.
That gives the result and its tangent, as [`jvp`](@ref) does, and is linear in `tangents`.
"""
function with_jvp(f, rule)
    return function (arguments...)
        is_tracing() || return f(arguments...)
        operands = leaf_values(arguments)
        types = map(ArrayType, operands)
        callee, result = self_contained(f, arguments, types)
        seed_types = filter(is_inexact ∘ eltype, types)
        forward, _ = self_contained((arguments, inexact_only(arguments)), [types; seed_types]) do arguments, tangents
            value, tangent = rule(arguments, tangents)
            common_eltypes(result, value, "the rule's result")
            value = with_eltypes(map(plain_eltype, leaves(result)), value)
            value, Tuple(map(traced, derivative_values(value, tangent, leaf_values(value, is_inexact_leaf), "the rule's tangent")))
        end
        return take_leaves!(Ops.call_with_jvp(current_graph(), callee, forward, operands), result)
    end
end
