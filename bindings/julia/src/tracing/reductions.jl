# Reductions and scans of traced arrays.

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
    foreach(dim -> require(size(x, dim) >= 1, ArgumentError("an empty array has no $f")), dims)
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

Base.count(x::TracedArray; dims = :) = sum(traced(conditions(x)); dims)
Base.count(f::Function, x::TracedArray; dims = :) = count(f.(x); dims)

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
