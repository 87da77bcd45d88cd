# Indexing of traced arrays. The library would clamp an index that is out of bounds, so each is checked.

const FixedIndex = Union{Signed, Unsigned, Colon, OrdinalRange{Int}}
const Index = Union{Integer, TracedNumber, Colon, AbstractArray{<:Integer}, TracedArray}

"Stands for the array in a `BoundsError`, which could not describe one whose size varies."
struct Outside
    dim::Int
end
Base.summary(io::IO, place::Outside) = print(io, "an index outside dimension ", place.dim, " of a traced array")
out_of_bounds(dim) = BoundsError(Outside(dim))

function Base.getindex(x::TracedArray, indices::Index...)
    count_element(x, indices)
    return indexed(x, indices)
end
Base.getindex(x::TracedArray, index::CartesianIndex) = x[Tuple(index)...]

# A plain array becomes a constant if one of its first indices is traced.
for fixed in 0:3
    names = [Symbol(:i, i) for i in 1:fixed]
    parameters = [:($name::Union{Integer, Colon, Array{<:Integer}, AbstractRange{<:Integer}}) for name in names]
    Plain = Union{Array{<:Number}, AbstractRange{<:Number}}
    @eval function Base.getindex(x::$Plain, $(parameters...), index::Union{TracedNumber, TracedArray}, others::Index...)
        return indexed(traced(value_of(x)), ($(names...), index, others...))
    end
end

function indexed(x::TracedArray, indices::Tuple)
    if length(indices) != ndims(x)
        length(indices) == 1 || return indexed(indexed_as(x, indices), indices)
        index = only(indices)
        is_mask(index) && ndims(index) > 1 || return indexed(vec(x), indices)
        require_fitting_mask(x, index)
        return indexed(vec(x), (vec(index),))
    end
    has_known_size(x) && indices isa Tuple{Vararg{FixedIndex}} && return fixed_slice(x, indices)
    # From the last, so that the dimensions which are still to be indexed keep their numbers.
    return foldl((part, dim) -> along(part, dim, indices[dim]), ndims(x):-1:1; init = traced(x.value))
end

"A view of `x` with a dimension for each index. Those that are added or dropped at the end are of size 1."
function indexed_as(x::TracedArray, indices::Tuple)
    rank = length(indices)
    rank == 1 && return vec(x)
    foreach(dim -> require(size(x, dim) == 1, out_of_bounds(dim)), (rank + 1):ndims(x))
    rank > 0 || throw(ArgumentError("$x needs an index"))
    return reshape(x, ntuple(dim -> size(x, dim), rank))
end

function Base.view(x::TracedArray, indices::Index...)
    indices isa Tuple{Vararg{Integer}} && return element_view(indexed_as(x, indices), indices)
    kept = map(i -> i isa Union{ComputedArray, TracedView, Array, BitArray} ? copy(i) : i, indices)
    read, write = x -> indexed(x, kept), (x, new) -> assign!(x, new, kept)
    # `x[mask] .= 0` never reads its view, and so needs no size that data decide.
    kept isa Tuple{TracedArray{Bool}} && return TracedView{plain_eltype(x), 1}(x, read, write, :indexed, (nothing,), nothing, nothing)
    return TracedView(read, write, x, :indexed)
end
element_view(x::TracedArray, indices) = (require_known_size(x); checkbounds(x, indices...); SubArray(x, indices))
Base.selectdim(x::TracedArray, dim::Integer, index) = view(x, ntuple(other -> other == dim ? index : (:), max(ndims(x), dim))...)

is_mask(index) = index isa Union{AbstractArray{Bool}, TracedArray{Bool}}

function require_fitting_mask(x::TracedArray, mask)
    require(ndims(mask) in (1, ndims(x)), out_of_bounds(1))
    return require_same_size(ndims(mask) == 1 ? vec(x) : x, mask, out_of_bounds(1))
end

function fixed_slice(x::TracedArray, indices)
    checkbounds(x, indices...)
    ranges = reverse(map(i -> i isa Integer ? (i:i) : i, to_indices(x, indices)))
    lows = [isempty(range) ? 0 : minimum(range) - 1 for range in ranges]
    highs = [isempty(range) ? 0 : maximum(range) for range in ranges]
    value = Ops.slice(x.value, lows, highs; strides = abs.(step.(ranges)))
    value = Ops.reverse(value, [i - 1 for (i, range) in enumerate(ranges) if step(range) < 0])
    kept = [length(range) for (range, i) in zip(ranges, reverse(indices)) if !(i isa Integer)]
    return traced(Ops.reshape(value, kept))
end

"`x` with `index` in dimension `dim`, and `:` in the others."
along(x, _, ::Colon) = x
along(_, _, ::Bool) = throw(ArgumentError("a Bool is no index"))
along(x, dim, r::OrdinalRange{Int}) = sliced(x, dim, first(r), step(r), last(r))
along(x, dim, r::TracedRange) = sliced(x, dim, r.start, r.step, r.stop)

function along(x, dim, index::Size)
    i, extent = as_int(index), size(x, dim)
    i isa Int && extent isa Int && return without_dims(sliced(x, dim, i, 1, i), dim)
    require((i >= 1) & (i <= extent), out_of_bounds(dim))
    return gathered(x, dim, value_of(i - 1))
end

function along(x, dim, index::AbstractArray)
    is_mask(index) && return masked(x, dim, index)
    plain_type(eltype(index)) <: Integer || throw(ArgumentError("$index is no index"))
    indices = traced(Ops.convert(value_of(index), Int))
    require(all((indices .>= 1) .& (indices .<= size(x, dim))), out_of_bounds(dim))
    # A gather needs an element to take, even if it takes none.
    if !(size(x, dim) isa Int && size(x, dim) > 0)
        high = [Int(other == dim) for other in ndims(x):-1:1]
        x = traced(Ops.pad(x.value, Ops.scalar_like(x.value, 0), zero(high), high))
    end
    return gathered(x, dim, Ops.subtract(indices.value, 1))
end

function masked(x, dim, mask)
    ndims(mask) == 1 || throw(ArgumentError("a mask of several dimensions must be the only index, and match the array"))
    require(length(mask) == size(x, dim), out_of_bounds(dim))
    mask isa TracedArray || return along(x, dim, findall(mask))
    return traced(Ops.compress(x.value, mask.value, axis(x, dim)))
end

function sliced(x, dim, start, step, stop)
    final = abs(step) == 1 ? stop : start + (stop - start) ÷ step * step
    low, high = step > 0 ? (start, stop) : (stop, start)
    least, most = step > 0 ? (start, final) : (final, start)
    require((high < low) | ((least >= 1) & (most <= size(x, dim))), out_of_bounds(dim))
    # To the library, a negative position counts from the end.
    ends = (start = value_of(max(low, 1) - 1), stop = value_of(max(high, 0)))
    value = Ops.slice_range(x.value, axis(x, dim), max(step, 1); ends...)
    return traced(step > 0 ? value : Ops.slice_range(value, axis(x, dim), step))
end

"The slices of `x` at `positions`, which count from 0, and whose dimensions replace `dim`."
function gathered(x, dim, positions::Value)
    at, index_rank = axis(x, dim), length(size(ArrayType(positions)))
    attributes = (
        window_dims = [0:(at - 1); (at + index_rank):(ndims(x) + index_rank - 2)],
        collapsed_dims = [at], index_map = [at], index_vector_dim = index_rank,
    )
    sizes = ntuple(other -> other == dim ? 1 : size(x, other), ndims(x))
    sizes isa Dims && return traced(Ops.gather(x.value, positions; sizes = reverse(sizes), attributes...))
    graph, known = current_graph(), reverse!([n isa Int ? n : C.JITC_UNKNOWN_DIM for n in sizes])
    list = Ops.concatenate(graph, [Ops.reshape(n, [1]) for n in size_values(sizes)], 0)
    dims = [known[1:at]; shape(ArrayType(positions)); known[(at + 2):end]]
    return traced(only(Ops.op(graph, "dynamic_gather", [x.value, positions, list]; shape = dims, attributes...)))
end

function Base.findall(x::TracedArray)
    ndims(x) == 1 || throw(no_cartesian_index("`findall(vec(x))`"))
    return traced(Ops.add(Ops.nonzero(conditions(x).value, Int), 1))
end
Base.findall(f::Function, x::TracedArray) = findall(f.(x))
Base.findall(f::Base.Fix2{typeof(in)}, x::TracedArray) = findall(f.(x))
Base.filter(f, x::TracedArray) = x[conditions(f.(x))]
