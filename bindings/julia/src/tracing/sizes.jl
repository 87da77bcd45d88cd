# A size that varies between calls is a traced number, and a range that ends in one is traced too.

const Size = Union{Integer, TracedNumber{<:Integer}}

has_known_size(_) = true
has_known_size(x::TracedArray) = !(nothing in known_size(x))

"The size of `x`, with `nothing` for a dimension that varies."
known_size(x) = size(x)
known_size(x::TracedArray) = x.size

function Base.size(x::Union{ComputedArray, TracedView}, dim::Integer)
    dim >= 1 || throw(BoundsError(x.size, dim))
    known = get(x.size, dim, 1)
    return known === nothing ? Int(traced(Ops.get_dimension_size(x.value, axis(x, dim)))) : known
end
Base.size(x::Union{ComputedArray, TracedView}) = ntuple(dim -> size(x, dim), ndims(x))
Base.length(x::TracedArray) = reduce(*, size(x))
Base.firstindex(::TracedArray) = 1
Base.firstindex(::TracedArray, _) = 1
Base.lastindex(x::TracedArray) = length(x)
Base.lastindex(x::TracedArray, dim) = size(x, dim)

one_to(n::Integer) = Base.OneTo(n)
one_to(n::TracedNumber) = 1:n
Base.axes(x::TracedArray, dim::Integer) = one_to(size(x, dim))
Base.eachindex(x::TracedArray{<:Any, 1}) = axes(x, 1)

function require_known_size(arrays...)
    for x in arrays
        has_known_size(x) || throw(ArgumentError("this operation needs a fixed size, but was given $x"))
    end
    return nothing
end
Base.axes(x::TracedArray) = (require_known_size(x); map(Base.OneTo, size(x)))

"Throws `problem` unless `condition` holds. If that is traced, the call throws a `JitcError` like it."
require(condition::Bool, problem::Exception) = condition || throw(problem)
function require(condition::TracedNumber{Bool}, problem::Exception)
    Ops.op(current_graph(), "shape_assertion", [condition.value]; count = 0, message = describe(problem))
    return C.jitc_graph_check(current_graph())
end

function require_same_size(a, b, problem)
    return foreach(dim -> require(size(a, dim) == size(b, dim), problem), 1:max(ndims(a), ndims(b)))
end

"A size or a position as an `Int`, traced or not."
as_int(n::Integer) = Int(n)
function as_int(n::TracedNumber{T}) where {T}
    T <: Integer && T !== Bool || throw(ArgumentError("a size, an index or the end of a range cannot be $n"))
    isempty(size(ArrayType(n.value))) || throw(ArgumentError("an element of a broadcast cannot be a size or an index"))
    return Int(T === UInt64 ? min(n, UInt64(typemax(Int))) : n)
end

"Sizes as values, in jitc's order."
size_values(sizes) = Value[value_of(as_int(n)) for n in reverse(sizes)]

"`start:step:stop`. It joins the graph only if it is used as an array, and not as an index."
struct TracedRange{T} <: TracedArray{T, 1}
    start::Size
    step::Int
    stop::Size
end

function traced_range(T::Type, start, step, stop)
    step isa Integer && step != 0 || throw(ArgumentError("the step of a range must be a fixed integer other than 0"))
    start isa Size && stop isa Size || throw(ArgumentError("the ends of a traced range must be integers"))
    return TracedRange{T}(as_int(start), step, as_int(stop))
end

range_type(parts...) = promote_type(map(plain_type ∘ typeof, parts)...)
for (A, B) in ((TracedNumber, TracedNumber), (TracedNumber, Integer), (Integer, TracedNumber))
    @eval (::Colon)(start::$A, stop::$B) = traced_range(range_type(start, stop), start, 1, stop)
    @eval (::Colon)(start::$A, step::Integer, stop::$B) = traced_range(range_type(start, step, stop), start, step, stop)
end

known_size(::TracedRange) = (nothing,)
Base.show(io::IO, ::TracedRange) = print(io, "a traced range")
Base.step(r::TracedRange{T}) where {T} = T(r.step)
Base.first(r::TracedRange{T}) where {T} = T(r.start)

function Base.size(r::TracedRange)
    span = r.stop - r.start + r.step
    return (max(r.step == 1 ? span : span ÷ r.step, 0),)
end

function Base.last(r::TracedRange{T}) where {T}
    count = length(r)
    return T(ifelse(count == 0, r.start - sign(r.step), r.start + (count - 1) * r.step))
end

function contents(r::TracedRange{T}) where {T}
    return Ops.convert(Ops.add(Ops.multiply(Ops.arange(Int, length(r).value), r.step), value_of(r.start)), T)
end
