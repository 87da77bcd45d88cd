"Stands for an array while a function is traced. Its property `value` is the graph's array."
abstract type TracedArray{T, N} <: AbstractArray{TracedNumber{T}, N} end

struct ComputedArray{T, N} <: TracedArray{T, N}
    value::Value
    size::NTuple{N, Union{Int, Nothing}}
end

"A traced number if `value` has no dimensions, otherwise a traced array."
function traced(value::Value)
    (; eltype, size) = ArrayType(value)
    return isempty(size) ? TracedNumber{eltype}(value) : ComputedArray{eltype, length(size)}(value, size)
end

Base.copy(x::TracedArray) = traced(x.value)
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

# A traced number makes a broadcast with a plain array one traced op, rather than one for each element.
struct TracedNumberStyle <: Broadcast.AbstractArrayStyle{0} end
TracedNumberStyle(::Val{N}) where {N} = N == 0 ? TracedNumberStyle() : TracedStyle()
Base.BroadcastStyle(::Type{<:TracedNumber}) = TracedNumberStyle()
Base.BroadcastStyle(::TracedStyle, ::Broadcast.Style{Tuple}) = TracedStyle()

# Each array that is met is added to `arrays`.
elements(x::AbstractArray, arrays) = traced_number(last(push!(arrays, value_of(x))))
elements(x::Tuple, arrays) = elements(collect(x), arrays)
elements(x::Ref, _) = x[]
elements(x::Broadcast.Broadcasted, arrays) = x.f(map(argument -> elements(argument, arrays), x.args)...)
elements(x, _) = x

has_known_size(broadcast::Broadcast.Broadcasted) = all(has_known_size, broadcast.args)

# Base cannot compare sizes that vary, so `copy` leaves that to the library.
function Broadcast.instantiate(broadcast::Broadcast.Broadcasted{TracedStyle})
    return has_known_size(broadcast) ? (@invoke Broadcast.instantiate(broadcast::Broadcast.Broadcasted)) : broadcast
end

any_operand(test, x::Broadcast.Broadcasted) = any(argument -> any_operand(test, argument), x.args)
any_operand(test, x) = test(x)

"Whether a broadcast of plain arrays has operands that no array of the graph can stand for."
function needs_loop(broadcast)
    any_operand(x -> x isa TracedArray, broadcast) && return false
    return BROADCAST[] !== nothing || any_operand(x -> x isa Tuple || x isa AbstractArray && eltype(x) ∉ ELEMENT_TYPES, broadcast)
end

function Base.copy(broadcast::Broadcast.Broadcasted{TracedStyle})
    needs_loop(broadcast) && return collect(broadcast[i] for i in CartesianIndices(axes(broadcast)))
    dims, arrays = has_known_size(broadcast) ? reverse(size(broadcast)) : nothing, Value[]
    value = Base.ScopedValues.with(() -> value_of(elements(broadcast, arrays)), BROADCAST => gensym())
    dims === nothing && return traced(first(Ops.broadcast_together(value.graph, [value; arrays])))
    rank = length(size(ArrayType(value)))
    return traced(Ops.broadcast_in_dim(value, dims, (length(dims) - rank):(length(dims) - 1)))
end

function Base.map(f, x::TracedArray, others::TracedArray...)
    problem = DimensionMismatch("traced arrays of different sizes cannot be mapped together")
    require(allequal(ndims, (x, others...)), problem)
    foreach(other -> require_same_size(x, other, problem), others)
    return f.(x, others...)
end

for f in (:+, :-), (A, B) in ((TracedArray, TracedArray), (TracedArray, Array), (Array, TracedArray))
    @eval function Base.$f(a::$A, b::$B)
        require_same_size(a, b, DimensionMismatch($"the operands of $f differ in size"))
        return $f.(a, b)
    end
end
Base.:-(x::TracedArray) = .-x
Base.:*(a::Number, x::TracedArray) = a .* x
Base.:*(x::TracedArray, a::Number) = x .* a
Base.:/(x::TracedArray, a::Number) = x ./ a
Base.:\(a::Number, x::TracedArray) = a .\ x

# Base takes an array of `Real`s to be its own conjugate.
for f in (:conj, :real, :imag)
    @eval Base.$f(x::TracedArray{<:Complex}) = $f.(x)
end
Base.isreal(x::TracedArray{<:Complex}) = all(isreal, x)
Base.zero(x::TracedArray) = traced(Ops.full_like(x.value, 0))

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
