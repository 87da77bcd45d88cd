# Reductions and scans of traced arrays. Base's `sum`, `maximum`, `reduce` and so on call `mapreduce`.

struct NoInit end

ordered(x::TracedArray{T}) where {T} = T <: Complex ? throw(ArgumentError("complex numbers have no order")) : x
conditions(x::TracedArray{T}) where {T} = T === Bool ? x : throw(ArgumentError("an array of $T is no condition"))

function reduced_dims(x, dims)
    dims isa Colon && return 1:ndims(x)
    all(>=(1), dims) || throw(ArgumentError("dimensions are counted from 1, but were given as $dims"))
    return intersect(1:ndims(x), dims)
end

function check_not_empty(f, x, dims)
    foreach(dim -> require(size(x, dim) >= 1, ArgumentError("an empty array cannot be reduced with $f")), dims)
    return nothing
end

"The ops that reduce and scan with `op` in type `T`, or `nothing` if only a loop can."
function library_ops(op, T::Type)
    (op === max || T === Bool && op === |) && return (Ops.max, Ops.cummax)
    (op === min || T === Bool && op in (&, *, Base.mul_prod)) && return (Ops.min, Ops.cummin)
    op in (+, Base.add_sum) && return (Ops.sum, Ops.cumsum)
    return op in (*, Base.mul_prod) ? (Ops.product, Ops.cumprod) : nothing
end

"`x` in the type that Base accumulates it in. A sum of small integers is as wide as an `Int`."
function accumulated(op, x::TracedArray{T}, init) where {T}
    op in (max, min) && ordered(x)
    return converted(result_type(op, init isa NoInit ? one(T) : init, one(T)), x)
end

function Base.mapreduce(f, op, x::TracedArray, others::AbstractArray...; dims = :, init = NoInit())
    x = f === identity && isempty(others) ? x : map(f, x, others...)
    reduced = reduced_dims(x, dims)
    if library_ops(op, plain_eltype(x)) === nothing || !(init isa Union{Number, NoInit})
        return dims isa Colon ? folded(op, vec(x), init) : folded_along(op, x, reduced, init)
    end
    init isa NoInit && op in (max, min) && check_not_empty(op, x, reduced)
    x = accumulated(op, x, init)
    ops = library_ops(op, plain_eltype(x))
    ops === nothing && throw(ArgumentError("the `init` of a reduction with $op must be a Bool"))
    result = traced(first(ops)(x.value, sort([axis(x, dim) for dim in reduced]), !(dims isa Colon)))
    init isa NoInit && return result
    return dims isa Colon ? op(init, result) : converted(typeof(init), op.(init, result))
end

for (f, op) in (:any => |, :all => &, :count => Base.add_sum), Test in (Function, Any)
    @eval Base.$f(test::$Test, x::TracedArray; settings...) = reduce($op, conditions(test.(x)); settings...)
end
for f in (:any, :all, :count)
    @eval Base.$f(x::TracedArray; settings...) = $f(identity, x; settings...)
end

Base.extrema(x::TracedArray) = (minimum(x), maximum(x))
Base.extrema(f, x::TracedArray) = extrema(f.(x))

function Base.accumulate(op, x::TracedArray; dims::Union{Integer, Nothing} = nothing, init = NoInit())
    dims === nothing && return reshaped(accumulate(op, vec(x); dims = 1, init), size(x))
    library_ops(op, plain_eltype(x)) === nothing && return accumulated_in_order(op, x, only(reduced_dims(x, dims)), init)
    x = accumulated(op, x, init)
    isempty(reduced_dims(x, dims)) || (x = traced(last(library_ops(op, plain_eltype(x)))(x.value, axis(x, dims), false)))
    return init isa NoInit ? x : op.(init, x)
end

for (f, op) in (:cumsum => Base.add_sum, :cumprod => Base.mul_prod)
    @eval Base.$f(x::TracedArray; dims::Integer = only(1:ndims(x))) = accumulate($op, x; dims)
end

function Base.diff(x::TracedArray; dims::Integer = only(1:ndims(x)))
    dims in 1:ndims(x) || throw(ArgumentError("$x has no dimension $dims"))
    return along(x, dims, 2:size(x, dims)) - along(x, dims, 1:(size(x, dims) - 1))
end

"Integers that are ordered as Base orders the floats `x`: -0.0 below 0.0. NaNs become `nan_key(I)`."
function order_keys(x::TracedArray{T}, nan_key) where {T <: AbstractFloat}
    I = signed(Base.uinttype(T))
    bits = traced(Ops.bitcast(stop_gradient(x).value, I))
    return ifelse.(isnan.(x), nan_key(I), ifelse.(bits .< 0, xor.(bits, typemax(I)), bits))
end
order_keys(x::TracedArray, _) = x

no_cartesian_index(remedy) = ArgumentError("a CartesianIndex cannot be traced: use $remedy")

for (f, find, nan_key) in ((:argmax, :findmax, typemax), (:argmin, :findmin, typemin))
    @eval function Base.$f(x::TracedArray; dims = :)
        ndims(x) == 1 && dims isa Colon || throw(no_cartesian_index($"`$f(vec(x))` or `mapslices($f, x; dims)`"))
        check_not_empty($f, x, 1)
        return traced(Ops.$f(ordered(order_keys(x, $nan_key)).value, 0, false, Int)) + 1
    end
    @eval Base.$f(f, x::TracedArray) = x[$f(f.(vec(x)))]
    @eval Base.$find(x::TracedArray; dims = :) = (i = $f(x; dims); (x[i], i))
    @eval Base.$find(f, x::TracedArray; dims = :) = $find(f.(x); dims)
end
