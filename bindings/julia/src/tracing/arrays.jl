"Stands for an array while a function is traced."
struct TracedArray{T, N} <: AbstractArray{TracedNumber{T}, N}
    value::Value
    size::NTuple{N, Int}
end

"A traced number if `value` has no dimensions, otherwise a traced array."
function traced(value::Value)
    (; eltype, size) = ArrayType(value)
    return isempty(size) ? TracedNumber{eltype}(value) : TracedArray{eltype, length(size)}(value, size)
end

Base.size(x::TracedArray) = x.size
Base.show(io::IO, x::TracedArray) = print(io, "a traced ", ArrayType(x.value))
Base.show(io::IO, ::MIME"text/plain", x::TracedArray) = show(io, x)

value_of(x::Union{TracedArray, TracedNumber}) = x.value
value_of(x::Union{AbstractArray, Number}) = Ops.constant(TRACED_GRAPH[], x)

"The values of arrays, converted to their common element type."
function promoted(arrays...)
    T = promote_type((plain_type(eltype(x)) for x in arrays)...)
    return [Ops.convert(value_of(x), T) for x in arrays]
end

"Julia's dimension `dim` of `x`, as jitc counts it."
axis(x, dim::Integer) = ndims(x) - dim

# Broadcasting. With their dimensions reversed, Julia's rules are those of NumPy, which jitc follows.

struct TracedStyle <: Broadcast.BroadcastStyle end
Base.BroadcastStyle(::Type{<:TracedArray}) = TracedStyle()
Base.BroadcastStyle(::TracedStyle, ::Broadcast.AbstractArrayStyle) = TracedStyle()

elements(x::AbstractArray) = traced_number(value_of(x))
elements(x::Ref) = x[]
elements(x::Broadcast.Broadcasted) = x.f(map(elements, x.args)...)
elements(x) = x

function Base.copy(broadcast::Broadcast.Broadcasted{TracedStyle})
    value = Base.ScopedValues.with(() -> value_of(elements(broadcast)), BROADCAST => gensym())
    dims, rank = reverse(size(broadcast)), length(size(ArrayType(value)))
    return traced(Ops.broadcast_in_dim(value, dims, (length(dims) - rank):(length(dims) - 1)))
end

function Base.map(f, x::TracedArray, others::TracedArray...)
    allequal(size, (x, others...)) || throw(DimensionMismatch("traced arrays of different sizes cannot be mapped together"))
    return f.(x, others...)
end

# Base takes an array of `Real`s to be its own conjugate.
for f in (:conj, :real, :imag)
    @eval Base.$f(x::TracedArray{<:Complex}) = $f.(x)
end
Base.isreal(x::TracedArray{<:Complex}) = all(isreal, x)
Base.zero(x::TracedArray) = traced(Ops.full_like(x.value, 0))

# Reductions.

"`x` in the type that Base accumulates it in, which for small integers is as wide as an `Int`."
accumulated(op, x::TracedArray{T}) where {T} = Ops.convert(x.value, typeof(op(one(T), one(T))))
summands(x) = accumulated(Base.add_sum, x)
factors(x) = accumulated(Base.mul_prod, x)
ordered(x::TracedArray{T}) where {T} = T <: Complex ? throw(ArgumentError("complex numbers have no order")) : x.value
conditions(x::TracedArray{T}) where {T} = T === Bool ? x.value : throw(ArgumentError("an array of $T is no condition"))

function reduced_dims(x, dims)
    dims isa Colon && return 1:ndims(x)
    all(>=(1), dims) || throw(ArgumentError("dimensions are counted from 1, but were given as $dims"))
    return intersect(1:ndims(x), dims)
end

function check_not_empty(f, x, dims)
    any(dim -> size(x, dim) == 0, dims) && throw(ArgumentError("an empty array has no $f"))
    return nothing
end

for (f, op, operand) in (
        (:sum, :sum, summands), (:prod, :product, factors), (:maximum, :max, ordered),
        (:minimum, :min, ordered), (:any, :max, conditions), (:all, :min, conditions),
    )
    @eval function Base.$f(x::TracedArray; dims = :)
        reduced = reduced_dims(x, dims)
        $(operand === ordered) && check_not_empty($f, x, reduced)
        return traced(Ops.$op($operand(x), sort([axis(x, dim) for dim in reduced]), !(dims isa Colon)))
    end
    @eval Base.$f(f::Function, x::TracedArray; dims = :) = $f(f.(x); dims)
end

function Base.cumsum(x::TracedArray; dims::Integer = only(1:ndims(x)))
    return traced(isempty(reduced_dims(x, dims)) ? summands(x) : Ops.cumsum(summands(x), axis(x, dims), false))
end

"Integers that are ordered as Base orders the floats `x`: -0.0 below 0.0. NaNs become `nan_key(I)`."
function order_keys(x::TracedArray{T}, nan_key) where {T <: AbstractFloat}
    I = signed(Base.uinttype(T))
    bits = traced(Ops.bitcast(x.value, I))
    return ifelse.(isnan.(x), nan_key(I), ifelse.(bits .< 0, xor.(bits, typemax(I)), bits))
end
order_keys(x::TracedArray, _) = x

for (f, nan_key) in (:argmax => typemax, :argmin => typemin)
    @eval function Base.$f(x::TracedArray{T, 1}) where {T}
        check_not_empty($f, x, 1)
        return traced(Ops.$f(ordered(order_keys(x, $nan_key)), 0, false, Int)) + 1
    end
end

# Shapes.

Base.reshape(x::TracedArray, size::Dims) = traced(Ops.reshape(x.value, reverse(size)))
Base.permutedims(x::TracedArray, order) = traced(Ops.transpose(x.value, [axis(x, dim) for dim in reverse(order)]))
Base.transpose(x::TracedArray{T, 1}) where {T} = reshape(x, 1, length(x))
Base.transpose(x::TracedArray{T, 2}) where {T} = permutedims(x, (2, 1))
for N in 1:2
    @eval Base.adjoint(x::TracedArray{T, $N}) where {T} = conj(transpose(x))
end

function Base.cat(x::TracedArray, others::AbstractArray...; dims::Integer)
    rank = max(dims, ndims(x), ndims.(others)...)
    parts = promoted((reshape(part, ntuple(dim -> size(part, dim), rank)) for part in (x, others...))...)
    return traced(Ops.concatenate(x.value.graph, parts, rank - dims))
end
Base.vcat(x::TracedArray, others::TracedArray...) = cat(x, others...; dims = 1)
Base.hcat(x::TracedArray, others::TracedArray...) = cat(x, others...; dims = 2)

function Base.getindex(x::TracedArray, indices::Union{Integer, Colon, OrdinalRange{Int}}...)
    length(indices) == ndims(x) || return vec(x)[only(indices)]
    checkbounds(x, indices...)
    ranges = reverse(map(i -> i isa Integer ? (i:i) : i, to_indices(x, indices)))
    lows = [isempty(range) ? 0 : minimum(range) - 1 for range in ranges]
    highs = [isempty(range) ? 0 : maximum(range) for range in ranges]
    value = Ops.slice(x.value, lows, highs; strides = abs.(step.(ranges)))
    value = Ops.reverse(value, [i - 1 for (i, range) in enumerate(ranges) if step(range) < 0])
    kept = [length(range) for (range, i) in zip(ranges, reverse(indices)) if !(i isa Integer)]
    return traced(Ops.reshape(value, kept))
end

# Products. Reversing the dimensions transposes each factor, so they change places.

function product(a, b)
    ndims(a) == 1 && return product(reshape(a, :, 1), b)
    left, right = promoted(a, b)
    if eltype(ArrayType(left)) === Bool
        left, right = Ops.convert(left, Int), Ops.convert(right, Int)
    end
    return traced(Ops.matmul(right, left))
end
for (A, B) in ((TracedArray, TracedArray), (TracedArray, Array), (Array, TracedArray)), M in 1:2, N in 1:2
    @eval Base.:*(a::$A{<:Any, $M}, b::$B{<:Any, $N}) = product(a, b)
end
