# Matrices with a structure: diagonal, triangular and symmetric ones, and the parts of a matrix.

structure(::Diagonal) = :diagonal

read_only(_, _) = throw(ArgumentError("a structured matrix cannot be written to while it is traced"))

function require_square(a)
    require(size(a, 1) == size(a, 2), DimensionMismatch("the matrix must be square"))
    return a
end

"For each element of a matrix, how far above the diagonal it is."
diagonal_offsets(rows::Size, columns::Size) = transpose(counting(columns)) .- counting(rows)
diagonal_offsets(a::TracedMatrix) = diagonal_offsets(size(a)...)
identity_matrix(T::Type, n::Size) = converted(T, diagonal_offsets(n, n) .== 0)

LinearAlgebra.triu(a::TracedMatrix, k::Integer = 0) = ifelse.(diagonal_offsets(a) .>= k, a, zero(eltype(a)))
LinearAlgebra.tril(a::TracedMatrix, k::Integer = 0) = ifelse.(diagonal_offsets(a) .<= k, a, zero(eltype(a)))
LinearAlgebra.istriu(a::TracedMatrix, k::Integer = 0) = all(iszero, tril(a, k - 1))
LinearAlgebra.istril(a::TracedMatrix, k::Integer = 0) = all(iszero, triu(a, k + 1))
LinearAlgebra.isdiag(a::TracedMatrix) = istriu(a) & istril(a)
LinearAlgebra.issymmetric(a::TracedMatrix) = a == transpose(a)
LinearAlgebra.ishermitian(a::TracedMatrix) = a == a'

function LinearAlgebra.diag(a::TracedMatrix, k::Integer = 0)
    k == 0 && structure(a) === :diagonal && return copy(parent(a))
    rows, row, column = size(a, 1), max(-k, 0), max(k, 0)
    count, start = max(min(rows - row, size(a, 2) - column), 0), column * rows + row + 1
    rows isa Int && return a[start:(rows + 1):(start + (count - 1) * (rows + 1))]
    return a[start .+ (counting(count) .- 1) .* (rows + 1)]
end

LinearAlgebra.tr(a::TracedMatrix) = sum(diag(require_square(a)))
LinearAlgebra.diagm(v::TracedVector) = ifelse.(diagonal_offsets(length(v), length(v)) .== 0, v, zero(eltype(v)))
function LinearAlgebra.diagm((k, v)::Pair{<:Integer, <:TracedVector}, others::Pair{<:Integer, <:TracedVector}...)
    diagonals = (k => v, others...)
    n = reduce(max, [length(v) + abs(k) for (k, v) in diagonals])
    return sum(diagonals) do (k, v)
        padded = vcat(v, filled(zero(eltype(v)), (n - length(v),)))
        ifelse.(diagonal_offsets(n, n) .== k, k >= 0 ? padded : transpose(padded), zero(eltype(v)))
    end
end

LinearAlgebra.Diagonal(v::TracedVector) = TracedView(diagm, read_only, v, :diagonal)
LinearAlgebra.Diagonal(a::TracedMatrix) = Diagonal(diag(a))

with_diagonal(a::TracedMatrix, diagonal) = ifelse.(diagonal_offsets(a) .== 0, diagonal, a)

for (Wrapper, part, kind) in ((:UpperTriangular, triu, :upper), (:LowerTriangular, tril, :lower))
    @eval LinearAlgebra.$Wrapper(a::TracedMatrix) = TracedView($part, read_only, require_square(a), $(QuoteNode(kind)))
    @eval function LinearAlgebra.$(Symbol(:Unit, Wrapper))(a::TracedMatrix)
        return TracedView(a -> with_diagonal($part(a), one(eltype(a))), read_only, require_square(a), $(QuoteNode(kind)))
    end
end

function mirrored(flip, a::TracedMatrix, triangle::Symbol)
    triangle in (:U, :L) || throw(ArgumentError("the triangle must be :U or :L"))
    return TracedView(read_only, require_square(a), flip === adjoint || plain_eltype(a) <: Real ? :hermitian : :dense) do a
        whole = ifelse.((triangle === :U ? (>=) : (<=)).(diagonal_offsets(a), 0), a, flip(a))
        flip === adjoint ? with_diagonal(whole, real(a)) : whole
    end
end
LinearAlgebra.Symmetric(a::TracedMatrix, triangle::Symbol = :U) = mirrored(transpose, a, triangle)
LinearAlgebra.Hermitian(a::TracedMatrix, triangle::Symbol = :U) = mirrored(adjoint, a, triangle)

Base.:+(a::TracedMatrix, scaling::UniformScaling) = with_diagonal(require_square(a), a .+ scaling.λ)
Base.:-(scaling::UniformScaling, a::TracedMatrix) = -a + scaling
Base.:+(a::Matrix, scaling::UniformScaling{<:TracedNumber}) = traced(value_of(a)) + scaling
Base.one(a::TracedMatrix{T}) where {T} = identity_matrix(T, size(require_square(a), 1))
