"Statistics of traced arrays. Julia loads this once both Jitc and Statistics are in use."
module JitcStatisticsExt

using Jitc: TracedArray, TracedMatrix, TracedVector, plain_eltype, reduced_dims, require, require_same_size, reshaped, along
using LinearAlgebra: diag, dot
using Statistics: Statistics, cor, cov, mean, median, middle, quantile, std, var

count_of(x, dims) = reduce(*, [size(x, dim) for dim in reduced_dims(x, dims)]; init = 1)

Statistics.mean(x::TracedArray; dims = :) = sum(float(x); dims) ./ count_of(x, dims)
Statistics.mean(f, x::TracedArray; dims = :) = mean(f.(x); dims)

function Statistics.var(x::TracedArray; corrected::Bool = true, mean = nothing, dims = :)
    centre = @something mean Statistics.mean(x; dims)
    return sum(abs2, x .- centre; dims) ./ max(count_of(x, dims) - corrected, 0)
end
Statistics.std(x::TracedArray; settings...) = sqrt.(var(x; settings...))
Statistics.varm(x::TracedArray, mean::Number; settings...) = var(x; mean, settings...)
Statistics.stdm(x::TracedArray, mean::Number; settings...) = std(x; mean, settings...)

centred(x, dims) = x .- mean(x; dims)

Statistics.cov(x::TracedVector; corrected::Bool = true) = var(x; corrected)
function Statistics.cov(x::TracedVector, y::TracedVector; corrected::Bool = true)
    return dot(centred(y, :), centred(x, :)) / (length(x) - corrected)
end
Statistics.cov(x::TracedMatrix; settings...) = cov(x, x; settings...)
function Statistics.cov(x::TracedMatrix, y::TracedMatrix; dims::Int = 1, corrected::Bool = true)
    dims in (1, 2) || throw(ArgumentError("a matrix has no dimension $dims"))
    a, b = centred(x, dims), centred(y, dims)
    return (dims == 1 ? transpose(a) * conj(b) : a * b') / (size(x, dims) - corrected)
end

# Rounding could take a correlation past 1.
bounded(r) = plain_eltype(r) <: Real ? clamp.(r, -1, 1) : r

Statistics.cor(x::TracedVector, y::TracedVector) = bounded(cov(x, y) / (std(x) * std(y)))
function Statistics.cor(x::TracedMatrix; dims::Int = 1)
    spread, n = vec(std(x; dims)), size(x, 3 - dims)
    return ifelse.((1:n) .== (1:n)', 1, bounded(cov(x; dims) ./ (spread .* spread')))
end

Statistics.middle(x::TracedArray) = minimum(x) / 2 + maximum(x) / 2

function Statistics.median(x::TracedArray; dims::Union{Integer, Colon} = :)
    dims isa Colon && return only(median(vec(x); dims = 1))
    n = size(x, dims)
    require(n > 0, ArgumentError("an empty array has no median"))
    sorted = float(sort(x; dims))
    low, high, largest = (along(sorted, dims, i) for i in ((n + 1) ÷ 2, n ÷ 2 + 1, n))
    # NaNs are sorted last.
    middles = ifelse.(isnan.(largest), largest, ifelse.(low .== high, low, low ./ 2 .+ high ./ 2))
    return reshaped(middles, ntuple(dim -> dim == dims ? 1 : size(x, dim), ndims(x)))
end

function quantiles(x::TracedVector, p)
    require(all((p .>= 0) .& (p .<= 1)), ArgumentError("a probability must be between 0 and 1"))
    require(!any(isnan, x), ArgumentError("an array that holds a NaN has no quantiles"))
    sorted, n = sort(x), length(x)
    position = 1 .+ p .* (n - 1)
    below = clamp.(floor.(Int, position), 1, max(n - 1, 1))
    a, b, share = sorted[below], sorted[min.(below .+ 1, n)], position .- below
    return ifelse.(isfinite.(a) .& isfinite.(b), a .+ share .* (b .- a), (1 .- share) .* a .+ share .* b)
end
Statistics.quantile(x::TracedVector, p::Union{Real, AbstractVector}) = quantiles(x, p)
Statistics.quantile(x::TracedVector, p::Tuple) = map(p -> quantiles(x, p), p)

end
