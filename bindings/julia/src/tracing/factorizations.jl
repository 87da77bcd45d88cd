# Linear systems and factorisations. The library's matrices are row-major, so each is transposed on
# its way in and out.

row_major(a::TracedVector) = a.value
row_major(a::TracedMatrix) = permutedims(a).value
column_major(value::Value) = rank(ArrayType(value)) == 2 ? permutedims(traced(value)) : traced(value)

structure(::Union{UpperTriangular, UnitUpperTriangular}) = :upper
structure(::Union{LowerTriangular, UnitLowerTriangular}) = :lower

is_square(a) = (size(a, 1) == size(a, 2)) === true
require_same_rows(a, b) =
    require(size(a, 1) == size(b, 1), DimensionMismatch("the two sides of a system differ in their numbers of rows"))

function solved(a::AbstractMatrix, b::AbstractVecOrMat)
    require_same_rows(a, b)
    kind, T = structure(a), float(promote_type(plain_eltype(a), plain_eltype(b)))
    kind === :diagonal && return diag(a) .\ b
    left, right = converted(T, a), converted(T, b)
    if kind in (:upper, :lower)
        # Transposing both sides gives x' * a' = b', whose operands are the arrays as they are.
        columns = reshaped(right, (size(b, 1), size(b, 2)))
        solution = Ops.triangular_solve(left.value, columns.value, false, kind === :upper, false, :no_transpose)
        return reshaped(traced(solution), size(right))
    end
    solve = kind === :hermitian || is_square(a) ? Ops.solve : Ops.least_squares
    return column_major(solve(row_major(left), row_major(right)))
end

for Traced in (TracedVector, TracedMatrix), Other in (TracedMatrix, Matrix, Diagonal, UpperTriangular, LowerTriangular)
    @eval Base.:\(a::$Other, b::$Traced) = solved(a, b)
end
Base.:\(a::TracedMatrix, b::AbstractVecOrMat) = solved(a, b)
Base.:/(a::TracedMatrix, b::TracedMatrix) = copy((b' \ a')')

function Base.inv(a::TracedMatrix)
    structure(a) === :diagonal && return Diagonal(inv.(parent(a)))
    structure(a) in (:upper, :lower) && return a \ one(a)
    return traced(Ops.inverse(float(require_square(a)).value))
end

LinearAlgebra.det(a::TracedMatrix) = traced(Ops.determinant(float(require_square(a)).value))

function LinearAlgebra.logabsdet(a::TracedMatrix)
    sign, magnitude = map(traced, Ops.log_determinant(float(require_square(a)).value))
    return real(magnitude), sign
end
LinearAlgebra.logdet(a::TracedMatrix) = ((magnitude, sign) = logabsdet(a); magnitude + log(sign))

"""
A factorisation of a traced matrix, with the properties of LinearAlgebra's. It is a container of its
parts, so a jitted function that returns one gives a named tuple.
"""
struct Factors{Kind}
    parts::NamedTuple
end
Factors{Kind}(; parts...) where {Kind} = Factors{Kind}(NamedTuple(parts))

is_container(::Factors) = true
children(factors::Factors) = getfield(factors, :parts)
map_children(f::F, factors::Factors{Kind}) where {F, Kind} = Factors{Kind}(map(f, children(factors)))

Base.propertynames(factors::Factors) = keys(children(factors))
function Base.getproperty(factors::Factors{Kind}, name::Symbol) where {Kind}
    (Kind, name) === (:lu, :P) && return converted(eltype(factors.L), factors.p .== transpose(positions(factors.p)))
    return getproperty(children(factors), name)
end
Base.iterate(factors::Factors, state...) = iterate(children(factors), state...)

"`a` as floats. Unless its type makes it Hermitian, the call checks that it is, up to rounding."
function hermitian(a::TracedMatrix, f)
    x = float(require_square(a))
    structure(a) in (:hermitian, :diagonal) && return x
    tolerance = 64 * eps(real(plain_eltype(x))) * norm(x, Inf)
    require(!(norm(x - x', Inf) > tolerance), ArgumentError("a traced `$f` takes only symmetric or Hermitian matrices"))
    return x
end

function LinearAlgebra.cholesky(a::TracedMatrix; check::Bool = true)
    # The lower factor of the transpose is the transpose of the upper factor.
    U = UpperTriangular(traced(Ops.cholesky(hermitian(a, cholesky).value, true)))
    return Factors{:cholesky}(; L = U', U)
end
Base.:\(f::Factors{:cholesky}, b::AbstractVecOrMat) = UpperTriangular(f.U) \ (LowerTriangular(f.L) \ b)
LinearAlgebra.det(f::Factors{:cholesky}) = prod(abs2, diag(f.U))
LinearAlgebra.logdet(f::Factors{:cholesky}) = 2 * sum(log, real(diag(f.U)))

function LinearAlgebra.lu(a::TracedMatrix; check::Bool = true)
    packed, order = Ops.lu(row_major(float(a)))
    both, p, k = column_major(packed), converted(Int, traced(order)) .+ 1, min(size(a)...)
    L, U = with_diagonal(tril(both[:, 1:k]), one(eltype(both))), triu(both[1:k, :])
    return Factors{:lu}(; L, U, p)
end

function Base.:\(f::Factors{:lu}, b::AbstractVecOrMat)
    require_same_rows(f.L, b)
    return UpperTriangular(f.U) \ (LowerTriangular(f.L) \ along(traced(value_of(b)), 1, f.p))
end

function permutation_sign(p::TracedVector)
    inversions = count((p .> transpose(p)) .& (diagonal_offsets(length(p), length(p)) .> 0))
    return ifelse(isodd(inversions), -1, 1)
end
LinearAlgebra.det(f::Factors{:lu}) = (require_square(f.L); permutation_sign(f.p) * prod(diag(require_square(f.U))))

function LinearAlgebra.qr(a::TracedMatrix)
    rows = row_major(float(a))
    thin, R = map(column_major, Ops.qr(rows, false))
    # As in LinearAlgebra, Q is square, but `Matrix(Q)` has only as many columns as R has rows.
    full = is_square(thin) ? thin : column_major(first(Ops.qr(rows, true)))
    return Factors{:qr}(; Q = TracedView(_ -> full, read_only, thin, :orthogonal), R)
end

function Base.:\(f::Factors{:qr}, b::AbstractVecOrMat)
    thin = structure(f.Q) === :orthogonal ? parent(f.Q) : f.Q[:, 1:size(f.R, 1)]
    return (is_square(f.R) ? UpperTriangular(f.R) : f.R) \ (thin' * b)
end

function LinearAlgebra.eigen(a::TracedMatrix)
    values, vectors = map(column_major, Ops.eigh(row_major(hermitian(a, eigen)), true))
    return Factors{:eigen}(; values = real(values), vectors)
end
LinearAlgebra.eigvals(a::TracedMatrix) = eigen(a).values
LinearAlgebra.eigvecs(a::TracedMatrix) = eigen(a).vectors
LinearAlgebra.eigmax(a::TracedMatrix) = last(eigvals(a))
LinearAlgebra.eigmin(a::TracedMatrix) = first(eigvals(a))

function LinearAlgebra.svd(a::TracedMatrix; full::Bool = false)
    U, S, Vt = map(column_major, Ops.svd(row_major(float(a)), full))
    return Factors{:svd}(; U, S = real(S), V = Vt', Vt)
end
LinearAlgebra.svdvals(a::TracedMatrix) = svd(a).S

Base.inv(f::Union{Factors{:cholesky}, Factors{:lu}}) = f \ one(f.U)

"Which singular values are more than rounding errors."
function is_significant(values::TracedVector{T}, atol::Real, rtol) where {T}
    return values .> max(atol, something(rtol, atol > 0 ? 0 : length(values) * eps(T)) * first(values))
end

LinearAlgebra.rank(a::TracedMatrix; atol::Real = 0, rtol = nothing) = count(is_significant(svdvals(a), atol, rtol))

function pseudoinverse((U, S, V)::Factors{:svd}, atol::Real, rtol)
    k = length(S)
    return V[:, 1:k] * (ifelse.(is_significant(S, atol, rtol), inv.(S), zero(eltype(S))) .* U[:, 1:k]')
end
LinearAlgebra.pinv(a::TracedMatrix; atol::Real = 0, rtol = nothing) = pseudoinverse(svd(a), atol, rtol)
Base.:\(f::Factors{:svd}, b::AbstractVecOrMat) = pseudoinverse(f, 0, eps(eltype(f.S))) * b
LinearAlgebra.ldiv!(f::Union{Factors, TracedMatrix}, b::TracedArray) = copy!(b, f \ b)

function LinearAlgebra.cond(a::TracedMatrix, p::Real = 2)
    p == 2 || return opnorm(a, p) * opnorm(inv(a), p)
    values = svdvals(a)
    return ifelse(iszero(first(values)), typemax(eltype(values)), first(values) / last(values))
end
