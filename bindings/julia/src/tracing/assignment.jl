# Writing to traced arrays. A write gives the array new contents, which its views then read.

plain_destination() = ArgumentError("a traced value cannot be stored in a plain array or variable: make the array with `similar`")

"Gives `x` the contents of `new`, which has its element type and size."
function store!(x::ComputedArray{T, N}, new::TracedArray{T, N}) where {T, N}
    BROADCAST[] === nothing || throw(ArgumentError("a function that is broadcast cannot write to an array"))
    x.writer === current_scope() ||
        throw(ArgumentError("a loop, a branch or a transformed function cannot write to an array from outside it: copy it first"))
    x.contents = new.value
    x.size = size(ArrayType(x.contents))
    return x
end
store!(x::TracedView, new::TracedArray) = (x.write(x.parent, new); x)
store!(x::TracedArray, ::TracedArray) = throw(ArgumentError("$x cannot be written to"))

function Base.fill!(x::TracedArray{T}, element) where {T}
    # This spares a mask from being turned into positions.
    structure(x) === :indexed && return (x.write(x.parent, converted(T, element)); x)
    return store!(x, filled(converted(T, element), size(x)))
end

Base.similar(x::TracedArray) = zero(x)
Base.similar(x::TracedArray, T::Type) = filled(zero(plain_type(T)), size(x))

# Each of Base's signatures needs its own method, or a call would be ambiguous.
extent(n::Size) = n
extent(axis::Base.OneTo) = length(axis)
for Sizes in (Dims, Tuple{Vararg{Size}}, (Tuple{Part, Vararg{Part}} for Part in (Int, Integer, Union{Integer, Base.OneTo}))...)
    @eval Base.similar(x::TracedArray, T::Type, sizes::$Sizes) = filled(zero(plain_type(T)), map(extent, sizes))
end
for Part in (Integer, Size)
    @eval Base.similar(x::TracedArray, n::$Part, others::$Part...) = similar(x, eltype(x), (n, others...))
    @eval Base.similar(x::TracedArray, T::Type, n::$Part, others::$Part...) = similar(x, T, (n, others...))
end

function Base.copyto!(x::TracedArray, source::AbstractArray)
    if (length(x) == length(source)) === true
        return store!(x, reshaped(converted(eltype(x), source), size(x)))
    end
    return setindex!(x, source, 1:length(source))
end
Base.copyto!(::Array, ::TracedArray) = throw(plain_destination())
function Base.copyto!(x::TracedArray, to::Integer, source::AbstractArray, from::Integer, count::Integer)
    return setindex!(x, source[from:(from + count - 1)], to:(to + count - 1))
end
for (Destination, Source) in ((TracedVector, AbstractVector), (TracedArray, AbstractArray))
    @eval function Base.copy!(x::$Destination, source::$Source)
        require_same_size(x, source, DimensionMismatch("a traced array cannot be resized"))
        return copyto!(x, source)
    end
end

for (f, pure) in (:sort! => :sort, :reverse! => :reverse, :clamp! => :((x, low, high) -> clamp.(x, low, high)))
    @eval Base.$f(x::TracedArray, arguments...; settings...) = x .= $pure(x, arguments...; settings...)
end
for (f, reduction) in (:sum! => sum, :prod! => prod, :maximum! => maximum, :minimum! => minimum)
    @eval function Base.$f(result::TracedArray, x::TracedArray)
        require_known_size(result)
        return result .= $reduction(x; dims = findall(dim -> size(result, dim) == 1, 1:ndims(x)))
    end
end
Base.cumsum!(destination::TracedArray, x::TracedArray; settings...) = copy!(destination, cumsum(x; settings...))

function Base.setindex!(x::TracedArray, new, indices::Index...)
    (indices isa Tuple{Vararg{Number}}) == (new isa Number) ||
        throw(ArgumentError("one element takes a number, and several take an array: perhaps use `.=`"))
    count_element(x, indices)
    return assign!(x, new, indices)
end
Base.setindex!(x::TracedArray, new, index::CartesianIndex) = setindex!(x, new, Tuple(index)...)

"Writes `new`, which is an array or one number for all, to `x[indices...]`."
function assign!(x::TracedArray{T}, new, indices::Tuple) where {T}
    new = converted(T, new)
    if new isa Number && length(indices) == 1 && is_mask(only(indices))
        require_fitting_mask(x, only(indices))
        return store!(x, ifelse.(reshaped(converted(Bool, only(indices)), size(x)), new, x))
    end
    old = indexed(x, indices)
    new isa TracedArray && (new = fitted(new, old))
    target = indexed_as(x, indices)
    length(indices) == 1 && only(indices) isa AbstractArray && (indices = (vec(only(indices)),))
    is_block = has_known_size(target) && has_known_size(old) && all(i -> i isa Union{Size, Colon, AbstractUnitRange{Int}}, indices)
    updated = is_block ? with_block(target, new, indices) : with_scattered(target, new, indices)
    return store!(x, reshaped(updated, size(x)))
end

"`new` in the size of `place`. As in Base, a vector fits any place of its length, and dimensions of size 1 do not count."
function fitted(new::TracedArray, place::TracedArray)
    problem = DimensionMismatch("the array that is assigned does not fit its place")
    require(length(new) == length(place), problem)
    if ndims(new) > 1 && ndims(place) > 1
        given, wanted = (filter(n -> n !== 1, size(x)) for x in (new, place))
        length(given) == length(wanted) || throw(problem)
        foreach((m, n) -> require(m == n, problem), given, wanted)
    end
    return reshaped(new, size(place))
end

function with_block(x::TracedArray, new, indices)
    sizes = ntuple(dim -> indices[dim] isa Colon ? size(x, dim) : indices[dim] isa Number ? 1 : length(indices[dim]), ndims(x))
    starts = map(i -> i isa Colon ? 0 : as_int(first(i)) - 1, indices)
    block = new isa Number ? filled(new, sizes) : reshaped(new, sizes)
    return traced(Ops.dynamic_update_slice(x.value, block.value, size_values(starts)))
end

# A position may repeat, and the last write to it counts. Scattering the writes' numbers finds that one.
function with_scattered(x::TracedArray, new, indices)
    places = indexed(reshaped(positions(x), size(x)), indices)
    places = reshaped(places .- 1, (1, length(places)))
    later = Graph(Ops.maximum, ArrayType(Int), ArrayType(Int))
    attributes = (window_dims = (), collapsed_dims = [0], index_map = [0], index_vector_dim = 1)
    none = filled(0, (length(x),))
    winners = traced(only(Ops.scatter(current_graph(), [none.value], [positions(places).value], places.value, later; attributes...)))
    written = new isa Number ? new : gathered(vcat(zero(eltype(new)), vec(new)), 1, winners.value)
    return reshaped(ifelse.(winners .> 0, written, vec(x)), size(x))
end
