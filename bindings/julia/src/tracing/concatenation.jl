# Traced arrays that are joined, or filled with one number.

function concatenated(parts, dim::Integer)
    rank = max(dim, map(ndims, parts)...)
    widened(x::Value) = Ops.reshape_to(x, size_values(ntuple(dim -> size(traced(x), dim), rank)))
    values = [ndims(part) == rank ? x : widened(x) for (part, x) in zip(parts, promoted(parts...))]
    return traced(Ops.concatenate(current_graph(), values, rank - dim))
end

Base.cat(x::TracedArray, others::Union{AbstractArray, Number}...; dims::Integer) = concatenated((x, others...), dims)
function side_by_side(parts)
    joined = concatenated(parts, 2)
    is_row = any(part -> structure(part) === :row, parts) && all(part -> part isa Number || structure(part) === :row, parts)
    return is_row ? transpose(vec(joined)) : joined
end

function concatenated_rows(rows::Tuple{Vararg{Int}}, parts)
    sum(rows) == length(parts) || throw(ArgumentError("the rows do not hold as many blocks as were given"))
    return concatenated([concatenated(parts[(stop - count + 1):stop], 2) for (count, stop) in zip(rows, cumsum(rows))], 1)
end

# A traced array must be among the first parts, for Base's methods to give way.
let Plain = Union{Array, AbstractRange, Number, Adjoint{<:Any, <:Array}}
    signatures = [[:(x::TracedArray), :(others::TracedArray...)]]
    for leading in 0:3
        plain = [:($(Symbol(:a, i))::$Plain) for i in 1:leading]
        push!(signatures, [plain; :(x::TracedArray); :(others::Union{TracedArray, $Plain}...)])
    end
    for parameters in signatures
        parts = :(($((Symbol(:a, i) for i in 1:(length(parameters) - 2))...), x, others...))
        @eval Base.vcat($(parameters...)) = concatenated($parts, 1)
        @eval Base.hcat($(parameters...)) = side_by_side($parts)
        @eval Base.hvcat(rows::Tuple{Vararg{Int}}, $(parameters...)) = concatenated_rows(rows, $parts)
    end
end

for (f, dim) in (vcat => 1, hcat => 2), Parts in (TracedVector, TracedMatrix)
    @eval Base.reduce(::typeof($f), parts::AbstractVector{<:$Parts}) = concatenated(parts, $dim)
end

function Base.stack(parts::Union{Tuple{TracedArray, Vararg{TracedArray}}, AbstractVector{<:TracedArray}}; dims = :)
    x = first(parts)
    dim = dims isa Colon ? ndims(x) + 1 : dims
    dim in 1:(ndims(x) + 1) || throw(ArgumentError("arrays of $(ndims(x)) dimensions cannot be stacked in dimension $dim"))
    foreach(part -> require_same_size(x, part, DimensionMismatch("the arrays that are stacked differ in size")), parts)
    return concatenated([reshaped(part, (size(x)[1:(dim - 1)]..., 1, size(x)[dim:end]...)) for part in parts], dim)
end

filled(x::Number, sizes::Tuple) = traced(Ops.broadcast_to(whole_value(x), size_values(sizes)))

# With these, `zeros(eltype(x), n)` is a traced array.
Base.fill(x::TracedNumber, sizes::Tuple{Integer, Vararg{Integer}}) = filled(x, sizes)
Base.zeros(::Type{TracedNumber{T}}, sizes::Tuple{Integer, Vararg{Integer}}) where {T} = filled(zero(T), sizes)
Base.ones(::Type{TracedNumber{T}}, sizes::Tuple{Integer, Vararg{Integer}}) where {T} = filled(one(T), sizes)

# Base keeps the calls in which no size is traced.
for fixed in 0:3
    Sizes = Tuple{fill(Integer, fixed)..., TracedNumber, Vararg{Size}}
    names = [Symbol(:n, i) for i in 1:fixed]
    parameters = [[:($name::Integer) for name in names]; :(n::TracedNumber); :(others::Size...)]
    sizes = :(($(names...), n, others...))
    @eval Base.fill(x::Number, sizes::$Sizes) = filled(x, sizes)
    @eval Base.fill(x::Number, $(parameters...)) = fill(x, $sizes)
    for (f, element) in (:zeros => zero, :ones => one)
        @eval Base.$f(::Type{T}, sizes::$Sizes) where {T} = fill($element(T), sizes)
        @eval Base.$f(::Type{T}, $(parameters...)) where {T} = fill($element(T), $sizes)
        @eval Base.$f(sizes::$Sizes) = $f(Float64, sizes)
        @eval Base.$f($(parameters...)) = $f(Float64, $sizes)
    end
end
