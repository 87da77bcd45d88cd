# Traced arrays that are made of others' elements, in another arrangement.

function reshaped(x::TracedArray, sizes::Tuple)
    problem = DimensionMismatch("the new size must hold as many elements as the array")
    count(n -> n isa Colon, sizes) <= 1 || throw(DimensionMismatch("only one dimension can be left to `:`"))
    given = reduce(*, map(as_int, filter(n -> !(n isa Colon), sizes)); init = 1)
    sizes = map(n -> n isa Colon ? length(x) ÷ max(given, 1) : as_int(n), sizes)
    has_known_size(x) && sizes isa Dims && require(prod(sizes) == length(x), problem)
    return traced(Ops.reshape_to(x.value, size_values(sizes)))
end

# Each of Base's signatures needs its own method, or a call would be ambiguous.
for Part in (Int, Integer, Union{Int, Colon}, Union{Integer, Colon}, Union{Size, Colon})
    @eval Base.reshape(x::TracedArray, sizes::Tuple{Vararg{$Part}}) = reshaped(x, sizes)
    @eval Base.reshape(x::TracedArray, sizes::$Part...) = reshaped(x, sizes)
end
Base.reshape(x::TracedArray, sizes::Tuple{Integer, Vararg{Integer}}) = reshaped(x, sizes)
Base.reshape(x::TracedArray, sizes::Tuple{Int, Vararg{Int}}) = reshaped(x, sizes)
Base.reshape(x::TracedArray{<:Any, 1}, ::Colon) = x
Base.reshape(x::TracedArray{<:Any, 1}, ::Tuple{Colon}) = x

function Base.dropdims(x::TracedArray; dims)
    allunique(dims) && issubset(dims, 1:ndims(x)) || throw(ArgumentError("$x has no distinct dimensions $dims"))
    foreach(dim -> require(size(x, dim) == 1, ArgumentError("a dimension that is dropped must be of size 1")), dims)
    return reshaped(x, Tuple(size(x, dim) for dim in 1:ndims(x) if dim ∉ dims))
end

Base.permutedims(x::TracedArray, order) = traced(Ops.transpose(x.value, [axis(x, dim) for dim in reverse(order)]))
Base.transpose(x::TracedArray{T, 1}) where {T} = reshape(x, 1, length(x))
Base.transpose(x::TracedArray{T, 2}) where {T} = permutedims(x, (2, 1))
for N in 1:2
    @eval Base.adjoint(x::TracedArray{T, $N}) where {T} = conj(transpose(x))
end

function Base.reverse(x::TracedArray; dims = :)
    reversed = dims isa Colon ? (1:ndims(x)) : dims
    return traced(Ops.reverse(x.value, [axis(x, dim) for dim in reversed]))
end

function concatenated(parts, dim::Integer)
    rank = max(dim, map(ndims, parts)...)
    widened(x::Value) = Ops.reshape_to(x, size_values(ntuple(dim -> size(traced(x), dim), rank)))
    values = [ndims(part) == rank ? x : widened(x) for (part, x) in zip(parts, promoted(parts...))]
    return traced(Ops.concatenate(TRACED_GRAPH[], values, rank - dim))
end

Base.cat(x::TracedArray, others::Union{AbstractArray, Number}...; dims::Integer) = concatenated((x, others...), dims)
for (f, dim) in (:vcat => 1, :hcat => 2)
    Plain = Union{Array, AbstractRange, Number}
    @eval Base.$f(x::TracedArray, others::TracedArray...) = concatenated((x, others...), $dim)
    @eval Base.$f(x::TracedArray, others::Union{TracedArray, $Plain}...) = concatenated((x, others...), $dim)
    @eval Base.$f(a::$Plain, x::TracedArray, others::Union{TracedArray, $Plain}...) = concatenated((a, x, others...), $dim)
end

# Base keeps the calls in which no size is traced.
for fixed in 0:3
    Sizes = Tuple{fill(Integer, fixed)..., TracedNumber, Vararg{Size}}
    names = [Symbol(:n, i) for i in 1:fixed]
    parameters = [[:($name::Integer) for name in names]; :(n::TracedNumber); :(others::Size...)]
    sizes = :(($(names...), n, others...))
    @eval Base.fill(x::Number, sizes::$Sizes) = traced(Ops.broadcast_to(scalar_value(x), size_values(sizes)))
    @eval Base.fill(x::Number, $(parameters...)) = fill(x, $sizes)
    for (f, element) in (:zeros => zero, :ones => one)
        @eval Base.$f(::Type{T}, sizes::$Sizes) where {T} = fill($element(T), sizes)
        @eval Base.$f(::Type{T}, $(parameters...)) where {T} = fill($element(T), $sizes)
        @eval Base.$f(sizes::$Sizes) = $f(Float64, sizes)
        @eval Base.$f($(parameters...)) = $f(Float64, $sizes)
    end
end

function scalar_value(x::Number)
    value = value_of(x)
    isempty(size(ArrayType(value))) || throw(ArgumentError("an element of a broadcast cannot fill an array"))
    return value
end
