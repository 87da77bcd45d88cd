# Sorting of traced arrays, in the order of `isless`.

"Integers that compare as `isless` and `isequal` compare the elements of `x`."
function sort_keys(x::TracedArray{T}) where {T}
    T <: Real || throw(ArgumentError("a traced array of $T cannot be sorted"))
    return order_keys(x, typemax)
end

"`keys` and `others`, each in the stable order of `keys`."
function sorted_by(keys::TracedArray, others::TracedArray...; rev::Bool = false, dims::Integer = 1)
    dims in 1:ndims(keys) || throw(ArgumentError("$keys has no dimension $dims"))
    values = [x.value for x in (keys, others...)]
    scalars = [ArrayType(eltype(ArrayType(value))) for value in values for _ in 1:2]
    precedes = Graph((a, b, _...) -> Ops.compare(rev ? :gt : :lt, a, b), scalars...)
    return map(traced, Ops.sort(current_graph(), values, axis(keys, dims), precedes))
end

"The linear indices of `x`, as a vector."
positions(x::TracedArray) = counting(length(x))
counting(n::Size) = traced(Ops.add(Ops.arange(Int, value_of(n)), 1))

for A in (TracedVector, TracedArray)
    @eval function Base.sort(x::$A; by = identity, rev::Bool = false, dims::Integer = only(1:ndims(x)))
        return last(sorted_by(sort_keys(by.(x)), x; rev, dims))
    end
end
function Base.sortperm(x::TracedArray; by = identity, rev::Bool = false, dims::Integer = only(1:ndims(x)))
    return last(sorted_by(sort_keys(by.(x)), reshaped(positions(x), size(x)); rev, dims))
end

Base.partialsort(x::TracedVector, k::Union{Integer, OrdinalRange}; order...) = sort(x; order...)[k]
Base.partialsortperm(x::TracedVector, k::Union{Integer, OrdinalRange}; order...) = sortperm(x; order...)[k]

function Base.issorted(x::TracedArray; by = identity, rev::Bool = false)
    keys = sort_keys(by.(vec(x)))
    return all((rev ? (>=) : (<=)).(keys[1:(end - 1)], keys[2:end]))
end

Base.allunique(x::TracedArray) = (sorted = sort(vec(x)); !any(isequal.(sorted[1:(end - 1)], sorted[2:end])))
Base.allequal(x::TracedArray) = all(isequal.(x[1:(end - 1)], x[2:end]))

function Base.invperm(p::TracedVector{T}) where {T}
    require(all(sort(p) .== positions(p)), ArgumentError("the vector is no permutation"))
    return converted(T, sortperm(p))
end

Base.searchsortedfirst(x::TracedVector, a::Number) = count(isless.(x, a)) + 1
Base.searchsortedlast(x::TracedVector, a::Number) = count(.!isless.(a, x))

# `Ops.unique` will not do: Base keeps the order of first appearance, and tells -0.0 from 0.0.
function Base.unique(array::TracedArray)
    x = vec(array)
    keys, order = sorted_by(sort_keys(x), positions(x))
    previous = traced(Ops.pad(keys.value, 0, [1], [-1]))
    is_first = (positions(x) .== 1) .| (keys .!= previous)
    return x[last(sorted_by(order, is_first))]
end
