# Traced arrays that are made of others' elements, in another arrangement.

function reshaped(x::Union{TracedArray, TracedNumber}, sizes::Tuple)
    sizes isa Dims && sizes === known_size(x) && return traced(x.value)
    problem = DimensionMismatch("the new size must hold as many elements as the array")
    count(n -> n isa Colon, sizes) <= 1 || throw(DimensionMismatch("only one dimension can be left to `:`"))
    given = reduce(*, map(as_int, filter(n -> !(n isa Colon), sizes)); init = 1)
    sizes = map(n -> n isa Colon ? length(x) ÷ max(given, 1) : as_int(n), sizes)
    has_known_size(x) && sizes isa Dims && require(prod(sizes) == length(x), problem)
    return traced(Ops.reshape_to(x.value, size_values(sizes)))
end

reshaped_view(x::TracedArray, sizes::Tuple, structure = :dense) = TracedView(x -> reshaped(x, sizes), store_reshaped!, x, structure)
store_reshaped!(x::TracedArray, new::TracedArray) = store!(x, reshaped(new, size(x)))

# Each of Base's signatures needs its own method, or a call would be ambiguous.
for Part in (Int, Integer, Union{Int, Colon}, Union{Integer, Colon}, Union{Size, Colon})
    @eval Base.reshape(x::TracedArray, sizes::Tuple{Vararg{$Part}}) = reshaped_view(x, sizes)
    @eval Base.reshape(x::TracedArray, sizes::$Part...) = reshaped_view(x, sizes)
end
Base.reshape(x::TracedArray, sizes::Tuple{Integer, Vararg{Integer}}) = reshaped_view(x, sizes)
Base.reshape(x::TracedArray, sizes::Tuple{Int, Vararg{Int}}) = reshaped_view(x, sizes)
Base.reshape(x::TracedArray{<:Any, 1}, ::Colon) = x
Base.reshape(x::TracedArray{<:Any, 1}, ::Tuple{Colon}) = x

function without_dims(x::TracedArray, dims)
    allunique(dims) && issubset(dims, 1:ndims(x)) || throw(ArgumentError("$x has no distinct dimensions $dims"))
    foreach(dim -> require(size(x, dim) == 1, ArgumentError("a dimension that is dropped must be of size 1")), dims)
    return reshaped(x, Tuple(size(x, dim) for dim in 1:ndims(x) if dim ∉ dims))
end
Base.dropdims(x::TracedArray; dims) = TracedView(x -> without_dims(x, dims), store_reshaped!, x)

Base.permutedims(x::TracedArray, order) = traced(Ops.transpose(x.value, [axis(x, dim) for dim in reverse(order)]))

function Base.PermutedDimsArray(x::TracedArray, order)
    order = Tuple(order)
    return TracedView(x -> permutedims(x, order), (x, new) -> store!(x, permutedims(new, invperm(order))), x)
end

"A view of the transpose of `x`, with `f` of each element."
function flipped(f, x::TracedVector)
    return TracedView(x -> reshaped(f(x), (1, length(x))), (x, new) -> store_reshaped!(x, f(new)), x, :row)
end

function flipped(f, x::TracedMatrix)
    kind = structure(x)
    kind === :row && return TracedView(x -> reshaped(f(x), (length(x),)), (x, new) -> store_reshaped!(x, f(new)), x)
    kind === :diagonal && return Diagonal(f(parent(x)))
    kind = get((upper = :lower, lower = :upper, hermitian = :hermitian), kind, :dense)
    return TracedView(x -> permutedims(f(x)), (x, new) -> store!(x, permutedims(f(new))), x, kind)
end

for A in (TracedVector, TracedMatrix)
    @eval Base.transpose(x::$A) = flipped(identity, x)
    @eval Base.adjoint(x::$A) = flipped(conj, x)
end

function Base.repeat(x::TracedArray; inner = (), outer = ())
    rank = max(ndims(x), length(inner), length(outer))
    counts = [(get(Tuple(inner), dim, 1), size(x, dim), get(Tuple(outer), dim, 1)) for dim in 1:rank]
    foreach(n -> require(n >= 0, ArgumentError("a count of repetitions cannot be negative")), (inner..., outer...))
    spaced = reshaped(x, Tuple(n for (_, own, _) in counts for n in (1, own, 1)))
    repeated = Ops.broadcast_to(spaced.value, size_values(Tuple(Iterators.flatten(counts))))
    return reshaped(traced(repeated), Tuple(map(prod, counts)))
end
Base.repeat(x::TracedArray, count::Size, counts::Size...) = repeat(x; outer = (count, counts...))

for Shifts in (Integer, TracedNumber, Dims, Tuple{Vararg{Size}})
    @eval Base.circshift(x::TracedArray, shifts::$Shifts) = foldl(rotated, enumerate(shifts); init = traced(x.value))
end

function rotated(x::TracedArray, (dim, shift))
    n = size(x, dim)
    (dim > ndims(x) || shift === 0) && return x
    kept = n - mod(shift, max(n, 1))
    kept isa Int || return along(x, dim, mod.(counting(n) .+ (kept - 1), max(n, 1)) .+ 1)
    return concatenated((along(x, dim, (kept + 1):n), along(x, dim, 1:kept)), dim)
end

function Base.reverse(x::TracedArray; dims = :)
    reversed = dims isa Colon ? (1:ndims(x)) : dims
    return traced(Ops.reverse(x.value, [axis(x, dim) for dim in reversed]))
end
