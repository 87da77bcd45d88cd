# Transformations of functions. Each traces its function to a closed graph, has the library transform
# that, and calls the result. Outer values that the function uses are its last parameters.

is_inexact_leaf(x) = is_leaf(x) && is_inexact(plain_eltype(x))

"Calls `f(arguments...)` in the current trace, or as compiled code if there is none."
traced_call(f, arguments...) = is_tracing() ? f(arguments...) : jit(Base.splat(f))(arguments)

"`f` as a graph of the inexact leaves of `arguments`. Also gives its operands, and what `f` returned."
function differentiable(f, arguments::Tuple)
    operands = leaf_values(arguments, is_inexact_leaf)
    isempty(operands) && throw(ArgumentError("only floats and complex numbers have derivatives, and no argument holds any"))
    scope, result = trace_part(f, :differentiated, arguments; selects = is_inexact_leaf)
    return finish!(scope, result), [operands; captured_values(scope)], result
end

called(graph::Graph, operands) = Ops.call(current_graph(), graph, operands)

"`tree` with the next of `values` for each inexact leaf, and `nothing` for all else."
take_derivatives!(values::Vector{Value}, tree) = map_tree(x -> is_inexact_leaf(x) ? traced(popfirst!(values)) : nothing, tree)

"The values in `derivatives` for the inexact leaves of `tree`, whose values are `like`. `nothing` is zero."
function derivative_values(tree, derivatives, like::Vector{Value}, what::String)
    pairs = filter(is_inexact_leaf ∘ first, corresponding(tree, derivatives, what))
    return map(pairs, like) do (_, derivative), value
        derivative === nothing && return Ops.full_like(value, 0)
        x = traced(value)
        problem = DimensionMismatch("$what must be $x, but is $(is_leaf(derivative) ? outline(derivative) : derivative)")
        require(is_leaf(derivative) && ndims(derivative) == ndims(x), problem)
        foreach(dim -> require(size(x, dim) == size(derivative, dim), problem), 1:ndims(x))
        converted(eltype(x), derivative).value
    end |> Vector{Value}
end

"""
    value_and_gradient(f, arguments...)

`f(arguments...)`, and a tuple of its gradients: one for each argument, laid out as that is, with
`nothing` for what is no float. `f` gives a float, or a tuple that starts with one.
"""
function value_and_gradient(f, arguments...)
    return traced_call(arguments...) do arguments...
        graph, operands, result = differentiable(f, arguments)
        loss = result isa Union{Tuple, NamedTuple} && !isempty(result) ? first(result) : result
        loss isa Number && is_inexact_leaf(loss) && !is_a(loss, Complex) ||
            throw(ArgumentError("a gradient needs a function that gives one float, but it gave $loss"))
        values = called(value_and_gradient(graph; parameters = eachindex(leaves(arguments, is_inexact_leaf))), operands)
        take_leaves!(values, result), take_derivatives!(values, arguments)
    end
end

"""
    gradient(f, arguments...)

The tuple of gradients that [`value_and_gradient`](@ref) gives.
"""
gradient(f, arguments...) = last(value_and_gradient(f, arguments...))

"""
    vjp(f, arguments::Tuple, cotangent)

Reverse mode: a cotangent for each argument, from one that is laid out as the result of `f`.
"""
function vjp(f, arguments::Tuple, cotangent)
    return traced_call(arguments, cotangent) do arguments, cotangent
        graph, operands, result = differentiable(f, arguments)
        seeds = derivative_values(result, cotangent, filter(is_inexact, called(graph, operands)), "the cotangent")
        take_derivatives!(called(vjp(graph), [operands; seeds]), arguments)
    end
end

"""
    jvp(f, arguments::Tuple, tangents::Tuple)

Forward mode: `f(arguments...)`, and its derivative in the direction of `tangents`.
"""
function jvp(f, arguments::Tuple, tangents::Tuple)
    return traced_call(arguments, tangents) do arguments, tangents
        graph, operands, result = differentiable(f, arguments)
        count = length(leaves(arguments, is_inexact_leaf))
        seeds = derivative_values(arguments, tangents, operands[1:count], "the tangents")
        unmoved = Value[Ops.full_like(value, 0) for value in operands[(count + 1):end] if is_inexact(value)]
        values = called(jvp(graph), [operands; seeds; unmoved])
        take_leaves!(values, result), take_derivatives!(values, result)
    end
end

"The matrix of the derivatives of `vec(f(x))` by `vec(x)`, in forward mode."
function jacobian(f, x::AbstractArray)
    return traced_call(x) do x
        column(direction) = (change = last(jvp(f, (x,), (reshaped(direction, size(x)),))); reshaped(change, (length(change),)))
        vmap(column)(identity_matrix(plain_eltype(x), length(x)))
    end
end

"The matrix of the second derivatives of `f(x)`, which is a float."
hessian(f, x::AbstractArray) = jacobian(x -> only(gradient(f, x)), x)

"""
    vmap(f; dims = :last)

A function that applies `f` to each slice of its array arguments in one dimension, and stacks the
results in a new last dimension. `dims` is that dimension, or a tuple with an entry for each
argument, in which `nothing` gives every call the whole argument.
"""
vmap(f; dims = :last) = (arguments...) -> traced_call((arguments...) -> call_mapped(f, arguments, dims), arguments...)

function call_mapped(f, arguments::Tuple, dims)
    dims isa Tuple || (dims = map(_ -> dims, arguments))
    length(dims) == length(arguments) || throw(ArgumentError("`dims` has $(length(dims)) entries, for $(length(arguments)) arguments"))
    is_array(x) = is_leaf(x) && ndims(x) > 0
    mapped = map((x, dim) -> dim === nothing ? nothing : x, arguments, dims)
    batches = [
        (traced(value_of(x)), dim === :last ? ndims(x) : dim)
            for (tree, dim) in zip(mapped, dims) for x in leaves(tree, is_array)
    ]
    isempty(batches) && throw(ArgumentError("`vmap` needs an array to map over"))
    for (x, dim) in batches
        dim in 1:ndims(x) || throw(ArgumentError("$x has no dimension $dim to map over"))
        require(size(x, dim) == size(first(batches)...), DimensionMismatch("the dimensions that are mapped over differ in size"))
    end
    types = [ArrayType(plain_eltype(x), Tuple(n for (other, n) in enumerate(x.size) if other != dim)) for (x, dim) in batches]
    scope, result = trace_part(:closed, mapped; selects = is_array, types) do slices...
        f(map((slice, whole, dim) -> dim === nothing ? whole : slice, slices, arguments, dims)...)
    end
    graph, shared = finish!(scope, result), captured_values(scope)
    count = something((x.size[dim] for (x, dim) in batches)..., Some(nothing))
    batched = vmap(graph; dims = [map(last, batches); fill(nothing, length(shared))], size = count)
    return take_leaves!(called(batched, [[x.value for (x, _) in batches]; shared]), result)
end

"`tree`, as a constant: no derivative passes through it."
stop_gradient(tree) = map_leaves(x -> traced(Ops.stop_gradient(whole_value(x))), tree, is_traced_float)
stop_gradient(x::TracedNumber) = is_traced_float(x) ? traced_number(Ops.stop_gradient(x.value)) : x

is_traced_float(x) = is_inexact_leaf(x) && eltype(x) <: TracedNumber

"A function like `f`, for which reverse mode keeps only the arguments, and computes the rest again."
function recompute(f)
    return function (arguments...)
        is_tracing() || return f(arguments...)
        scope, result = trace_part(f, :closed, arguments; selects = is_inexact_leaf)
        graph = finish!(scope, result)
        operands = [leaf_values(arguments, is_inexact_leaf); captured_values(scope)]
        return take_leaves!(Ops.recompute(current_graph(), graph, operands), result)
    end
end
