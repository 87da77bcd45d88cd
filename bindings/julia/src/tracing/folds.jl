# Reductions and scans with any function. They are loops, since it need not be associative.

"Folds the slices of `x` in its last dimension. For a vector, the state may be any tree."
function folded(op, x::TracedArray, init)
    dim = ndims(x)
    step(i, state) = dim == 1 ? op(state, x[i]) : op.(state, along(x, dim, i))
    init isa NoInit || return for_loop(step, 1:size(x, dim), init)
    check_not_empty(op, x, dim)
    return for_loop(step, 2:size(x, dim), along(x, dim, 1))
end

function folded_along(op, x::TracedArray, dims, init)
    kept = setdiff(1:ndims(x), dims)
    count_of(chosen) = reduce(*, [size(x, dim) for dim in chosen]; init = 1)
    lanes = reshaped(permutedims(x, [kept; dims]), (count_of(kept), count_of(dims)))
    result = folded(op, lanes, init isa NoInit ? init : filled(init, (count_of(kept),)))
    init isa NoInit || (result = converted(typeof(init), result))
    return reshaped(result, ntuple(dim -> dim in dims ? 1 : size(x, dim), ndims(x)))
end

Base.mapfoldl(f, op, x::TracedArray; init = NoInit()) = folded(op, vec(map(f, x)), init)
Base.mapfoldr(f, op, x::TracedArray; init = NoInit()) = folded((a, b) -> op(b, a), reverse(vec(map(f, x))), init)

function accumulated_in_order(op, x::TracedArray, dim::Integer, init)
    size(x, dim) === 0 && return copy(x)
    at(i) = ntuple(other -> other == dim ? i : (:), ndims(x))
    start = init isa NoInit ? along(x, dim, 1) : op.(init, along(x, dim, 1))
    T = promote_type(plain_eltype(start), plain_eltype(op.(start, along(x, dim, 1))))
    _, result = for_loop(2:size(x, dim), (start, assign!(similar(x, T), start, at(1)))) do i, (previous, result)
        next = op.(previous, along(x, dim, i))
        (next, assign!(result, next, at(i)))
    end
    return result
end

function Base.mapslices(f, x::TracedArray; dims)
    sliced_dims = reduced_dims(x, dims)
    others = setdiff(1:ndims(x), sliced_dims)
    order = [sliced_dims; others]
    mapped = foldl((g, _) -> vmap(g), others; init = f)(permutedims(x, order))
    result_rank = ndims(mapped) - length(others)
    result_rank <= length(sliced_dims) || throw(DimensionMismatch("the function's result has more dimensions than its slice"))
    own, shared = size(mapped)[1:result_rank], size(mapped)[(result_rank + 1):end]
    padding = ntuple(_ -> 1, length(sliced_dims) - result_rank)
    return permutedims(reshaped(converted(eltype(mapped), mapped), (own..., padding..., shared...)), invperm(order))
end
