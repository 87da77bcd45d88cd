# Sorting of traced vectors, in the order of `isless`.

"Integers that compare as `isless` and `isequal` compare the elements of `x`."
function sort_keys(x::TracedArray{T}) where {T}
    T <: Real || throw(ArgumentError("a traced array of $T cannot be sorted"))
    return order_keys(x, typemax)
end

"`keys` and `others`, each in the stable order of `keys`."
function sorted_by(keys::TracedArray, others::TracedArray...; rev::Bool = false)
    values = [x.value for x in (keys, others...)]
    scalars = [ArrayType(eltype(ArrayType(value))) for value in values for _ in 1:2]
    precedes = Graph((a, b, _...) -> Ops.compare(rev ? :gt : :lt, a, b), scalars...)
    return map(traced, Ops.sort(TRACED_GRAPH[], values, 0, precedes))
end

positions(x::TracedArray) = traced(Ops.add(Ops.arange(Int, value_of(length(x))), 1))

Base.sort(x::TracedArray{<:Any, 1}; rev::Bool = false) = last(sorted_by(sort_keys(x), x; rev))
Base.sortperm(x::TracedArray{<:Any, 1}; rev::Bool = false) = last(sorted_by(sort_keys(x), positions(x); rev))

# `Ops.unique` will not do: Base keeps the order of first appearance, and tells -0.0 from 0.0.
function Base.unique(array::TracedArray)
    x = vec(array)
    keys, order = sorted_by(sort_keys(x), positions(x))
    previous = traced(Ops.pad(keys.value, 0, [1], [-1]))
    is_first = (positions(x) .== 1) .| (keys .!= previous)
    return x[last(sorted_by(order, is_first))]
end
