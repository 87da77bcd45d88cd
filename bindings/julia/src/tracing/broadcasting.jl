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
elements(x::Tuple, arrays) = elements([x...], arrays)
elements(x::Ref, _) = x[]
elements(x::Broadcast.Broadcasted, arrays) = x.f(map(argument -> elements(argument, arrays), x.args)...)
elements(x, _) = x

has_known_size(broadcast::Broadcast.Broadcasted) = all(has_known_size, broadcast.args)

# `.&&` and `.||` evaluate both sides, which is harmless where nothing can throw.
for (f, op) in (Broadcast.andand => &, Broadcast.oror => |), B in (Any, Broadcast.Broadcasted)
    A = Union{TracedArray, Broadcast.Broadcasted{TracedStyle}}
    @eval Broadcast.broadcasted(::typeof($f), a::$A, b::$B) = Broadcast.broadcasted($op, a, b)
end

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
    value = with(BROADCAST => gensym()) do
        element = elements(broadcast, arrays)
        element isa Number || throw(ArgumentError("a traced broadcast must give numbers, not a $(nameof(typeof(element)))"))
        value_of(element)
    end
    dims === nothing && return traced(first(Ops.broadcast_together(value.graph, [value; arrays])))
    return traced(Ops.broadcast_in_dim(value, dims, (length(dims) - rank(ArrayType(value))):(length(dims) - 1)))
end

Broadcast.materialize!(x::TracedArray, source::Broadcast.Broadcasted) = broadcast_into!(x, Broadcast.materialize(source))
Broadcast.materialize!(x::TracedArray, source) = broadcast_into!(x, source)
Base.copyto!(::AbstractArray, ::Broadcast.Broadcasted{<:Union{TracedStyle, TracedNumberStyle}}) = throw(plain_destination())

broadcast_into!(x::TracedArray, source::Number) = fill!(x, source)
broadcast_into!(x::TracedArray, source::Tuple) = broadcast_into!(x, [source...])
function broadcast_into!(x::TracedArray{T}, source::AbstractArray) where {T}
    for dim in 1:ndims(source)
        fits = (size(source, dim) == 1) | (size(source, dim) == size(x, dim))
        require(fits, DimensionMismatch("the right side of `.=` does not fit the left in dimension $dim"))
    end
    kept = converted(T, source)
    ndims(kept) > ndims(x) && (kept = reshaped(kept, size(kept)[1:ndims(x)]))
    return store!(x, traced(Ops.broadcast_to(kept.value, size_values(size(x)))))
end

function Base.map(f, x::TracedArray, others::AbstractArray...)
    problem = DimensionMismatch("traced arrays of different sizes cannot be mapped together")
    require(allequal(ndims, (x, others...)), problem)
    foreach(other -> require_same_size(x, other, problem), others)
    return f.(x, others...)
end

function Base.map!(f, destination::TracedArray, x::TracedArray)
    require_same_size(destination, x, DimensionMismatch("traced arrays of different sizes cannot be mapped together"))
    return destination .= f.(x)
end
Base.map!(f, destination::TracedArray, x::TracedArray, y::AbstractArray) = map!(identity, destination, map(f, x, y))

function Base.replace(x::TracedArray, substitutions::Pair...)
    return map(a -> foldr(((old, new), rest) -> ifelse(isequal(a, old), new, rest), substitutions; init = a), x)
end
