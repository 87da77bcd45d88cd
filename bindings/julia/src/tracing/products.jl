# Products and norms.

"Reversing the dimensions transposes each factor, so they change places."
function matmul(a, b)
    left, right = promoted(a, b)
    if eltype(ArrayType(left)) === Bool
        left, right = Ops.convert(left, Int), Ops.convert(right, Int)
    end
    return traced(Ops.matmul(right, left))
end

function product(a, b)
    ndims(a) == 1 && return matmul(reshape(a, :, 1), b)
    structure(a) === :row && return ndims(b) == 1 ? matmul(vec(a), b) : transpose(matmul(vec(a), b))
    # The Q of a tall matrix also multiplies one that is as short as its R.
    structure(a) === :orthogonal && (size(b, 1) == size(parent(a), 2)) === true && return matmul(parent(a), b)
    :diagonal in (structure(a), structure(b)) || return matmul(a, b)
    require(size(a, 2) == size(b, 1), DimensionMismatch("the factors of a product do not fit"))
    return structure(a) === :diagonal ? diag(a) .* b : a .* transpose(diag(b))
end

# LinearAlgebra has methods for its wrappers, with which one for any matrix would be ambiguous.
const PLAIN_MATRICES = (
    AbstractMatrix, Diagonal, LinearAlgebra.AbstractTriangular,
    Adjoint{<:Any, <:AbstractVector}, Transpose{<:Any, <:AbstractVector},
    Adjoint{<:Number, <:AbstractVector}, Transpose{<:Real, <:AbstractVector},
)
for Traced in (TracedVector, TracedMatrix)
    for Other in (TracedVector, TracedMatrix, AbstractVector, PLAIN_MATRICES...)
        @eval Base.:*(a::$Traced, b::$Other) = product(a, b)
        Other <: TracedArray || @eval Base.:*(a::$Other, b::$Traced) = product(a, b)
    end
end

# LinearAlgebra chooses the cheaper order, for which it must know the sizes.
function Base.:*(a::TracedMatrix, b::TracedMatrix, c::TracedMatrix)
    return all(has_known_size, (a, b, c)) ? (@invoke *(a::AbstractMatrix, b::AbstractMatrix, c::AbstractMatrix)) : (a * b) * c
end

function Base.:^(a::TracedMatrix, n::Integer)
    require_square(a)
    n < 0 && return inv(a)^-n
    n <= 1 && return n == 0 ? one(a) : copy(a)
    half = a^(n ÷ 2)
    return isodd(n) ? half * half * a : half * half
end

for (Destination, A, B) in ((TracedVector, AbstractVecOrMat, AbstractVector), (TracedMatrix, AbstractVecOrMat, AbstractVecOrMat))
    @eval LinearAlgebra.mul!(c::$Destination, a::$A, b::$B, α::Number, β::Number) = add_product!(c, a, b, α, β)
end

function add_product!(c::TracedArray, a, b, α::Number, β::Number)
    ab = a * b
    require_same_size(c, ab, DimensionMismatch("the product does not fit its destination"))
    # A β of zero ignores whatever was there, even a NaN.
    return c .= (α, β) === (true, false) ? ab : ab .* α .+ ifelse.(iszero(β), zero(eltype(c)), c .* β)
end
LinearAlgebra.axpy!(α::Number, x::AbstractArray, y::TracedArray) = copy!(y, y + α * x)
LinearAlgebra.rmul!(x::TracedArray, α::Number) = x .*= α
LinearAlgebra.lmul!(α::Number, x::TracedArray) = x .= α .* x

for (A, B) in ARRAY_PAIRS
    @eval function LinearAlgebra.dot(a::$A, b::$B)
        require(length(a) == length(b), DimensionMismatch("the operands of `dot` differ in length"))
        return reduce(+, conj.(vec(a)) .* vec(b))
    end
    @eval function Base.isapprox(a::$A, b::$B; atol::Real = 0, rtol::Real = default_rtol(a, b, atol))
        distance = norm(a - b)
        return ifelse(isfinite(distance), distance <= max(atol, rtol * max(norm(a), norm(b))), all(isapprox.(a, b; atol, rtol)))
    end
end
LinearAlgebra.dot(x::AbstractVector, a::TracedMatrix, y::AbstractVector) = dot(x, a * y)

for (A, B) in ((TracedVector, TracedVector), (TracedVector, AbstractVector), (AbstractVector, TracedVector))
    @eval function LinearAlgebra.cross(a::$A, b::$B)
        require((length(a) == 3) & (length(b) == 3), DimensionMismatch("a cross product takes vectors of length 3"))
        return circshift(a, -1) .* circshift(b, 1) .- circshift(a, 1) .* circshift(b, -1)
    end
end

function kronecker(a, b)
    blocks = reshape(a, 1, size(a, 1), 1, size(a, 2)) .* reshape(b, size(b, 1), 1, size(b, 2), 1)
    return reshaped(blocks, ntuple(dim -> size(a, dim) * size(b, dim), max(ndims(a), ndims(b))))
end
for M in 1:2, N in 1:2, (A, B) in ((TracedArray, TracedArray), (TracedArray, Array), (Array, TracedArray))
    @eval Base.kron(a::$A{<:Any, $M}, b::$B{<:Any, $N}) = kronecker(a, b)
end

function LinearAlgebra.norm(x::TracedArray, p::Real = 2)
    sizes = abs.(float(x))
    T = plain_eltype(sizes)
    p == 0 && return T(count(!iszero, x))
    p == 1 && return sum(sizes)
    extreme = p > 0 ? maximum(sizes; init = zero(T)) : minimum(sizes)
    isinf(p) && return extreme
    # The powers of unscaled elements could overflow, or vanish.
    scale = stop_gradient(ifelse(isfinite(extreme) & (extreme > 0), extreme, one(T)))
    total = p == 2 ? sqrt(sum(abs2, sizes / scale)) : sum((sizes / scale) .^ T(p))^inv(T(p))
    # A root has no derivative at 0.
    return ifelse(iszero(extreme), zero(T), scale * total)
end

LinearAlgebra.normalize(x::TracedArray, p::Real = 2) = x / norm(x, p)
LinearAlgebra.normalize!(x::TracedArray, p::Real = 2) = x ./= norm(x, p)

function LinearAlgebra.opnorm(a::TracedMatrix, p::Real = 2)
    p in (1, 2, Inf) || throw(ArgumentError("the p of an operator norm must be 1, 2 or Inf"))
    return p == 2 ? first(svdvals(a)) : maximum(sum(abs, float(a); dims = p == 1 ? 1 : 2))
end
