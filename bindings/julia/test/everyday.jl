# What a Julia user writes on the first day gives Base's result, in a graph that does not grow with the arrays.

close_to(a::Union{Tuple, NamedTuple}, b) = length(a) == length(b) && all(map(close_to, Tuple(a), Tuple(b)))
close_to(a, b) = eltype(a) == eltype(b) && size(a) == size(b) && (same_bytes(a, b) || isapprox(a, b; rtol = 1.0e-4))

# Julia's interpreter compares strings far sooner than arrays.
same_bytes(a, b) = a isa Array && b isa Array && sprint(write, a) == sprint(write, b)

"Two vectors, a square matrix, a tall one, and indices of the vectors, of which some repeat."
function everyday_inputs(n)
    rng = Xoshiro(n)
    return randn(rng, n), rand(rng, n) .+ 0.5, randn(rng, n, n) + n * I, randn(rng, Float32, n, 3), mod1.((1:n) .^ 2, n)
end

op_count(f, arguments...) = count('\n', string(first(Jitc.trace(f, Any[arguments...], ()))))

"Each line of `source` is the body of a function of those inputs."
function test_expressions(source::String)
    for line in filter(!isempty, strip.(split(source, '\n')))
        f = Core.eval(@__MODULE__, Meta.parse("(x, y, A, B, k) -> begin $line end"))
        @testset "$line" invokelatest(test_like_base, f)
    end
    return
end

const INPUTS, LARGER_INPUTS = everyday_inputs(18), everyday_inputs(24)

function test_like_base(f)
    ours, theirs = map(copy, INPUTS), map(copy, INPUTS)
    @test close_to(jit(f; device = INTERPRETER)(ours...), f(theirs...))
    @test close_to(ours, theirs)
    return @test op_count(f, INPUTS...) == op_count(f, LARGER_INPUTS...)
end

@testset "functions of numbers" test_expressions(
    """
    @. 2x^2 + sin(y) / 3
    clamp.(x, -1, 1), clamp.(1, x, y .+ 9)
    log2.(y), log10.(y), exp2.(x), exp10.(x), log.(3, y)
    round.(Int, 9x), floor.(Int32, 9x), trunc.(9x), ceil.(9x), round.(x; digits = 2)
    mod.(9x, y), div.(9x, y), fld.(9x, 2), mod1.(k, 3), isodd.(k), k .>> 1, k .<< 2
    muladd.(x, y, 1), fma.(x, y, x), deg2rad.(x), first.(sincos.(x))
    abs.(complex.(x, y)), angle.(cis.(x)), real(exp.(im .* x))
    float(k), Float32.(x), eltype(B)(0.5) .* B, x .+ eps(eltype(x))
    x == y, x ≈ x .+ 1.0e-12, isequal(x, x), 4 in k, iszero(x), x .≈ y
    (x .> 0) .&& (y .> 1), 0 .< x .< 1, minmax(x[1], 0), allunique(k), allequal(k), invperm(sortperm(x))
    ifelse(sum(x) > 0, x, y), replace(k, 1 => 0), map(+, x, y)
    """
)

@testset "writing to arrays" test_expressions(
    """
    x .= 2 .* y .+ 1
    x .+= y; x .*= 2; sum(x)
    z = similar(x); z .= x .* y; z
    z = similar(B, Float64, 2, 3); fill!(z, 2); z .+= B[1:2, :]
    z = zeros(eltype(x), size(A)); z .= x'; z[2, :] .= 7; z
    z = copy(x); z[1] = 0; z[end] = z[2]; (x, z)
    x[2:4] = y[1:3]; x[1:2:end] .= 0
    x[x .< 0] .= 0; A[A .> 1] .*= 2; x
    x[k] = y; A[k, 2] .= 1; A[:, k[3]] = y; x
    A[2:3, :] .-= x'; A[5] = 1; A[end, end] += 1
    v = view(A, :, 2); v .= x; A .*= 2; sum(v)
    @views x[2:end] .= x[1:(end - 1)]
    r = reshape(A, :); t = A'; r[2] = 9; t[3, :] .= 0; (t .+ 0, r .+ 0)
    z = x[:]; z .= 0; w = A[:, :]; w .= 0; (x, A)
    copyto!(x, y); copy!(y, 2y); map!(abs2, y, x); sort!(x); reverse!(y); clamp!(A, 0, 1)
    z = +x; z .= 0; w = convert(Vector{Float64}, y); w .= 0; view(A, 3) .= 1; sum!(x, A); B[2, 2, 1] = x[3, 1]
    mul!(y, A, x); mul!(x, A, y, 2, 3); axpy!(2, x, y); rmul!(B, 2)
    """
)

@testset "reductions" test_expressions(
    """
    sum(A; dims = 1), prod(y), maximum(abs, B; dims = 2), minimum(x; init = 0.0), sum(B; init = 1.0)
    mapreduce(abs2, +, x), mapreduce(*, +, x, y), mapreduce(abs, max, A; dims = 2), reduce(*, y)
    count(>(0), A; dims = 1), any(isnan, x), all(A .> -9; dims = 2), reduce(&, x .> 0)
    extrema(x), findmax(x), findmin(abs, x), argmax(abs, x), argmin(vec(A))
    cumsum(A; dims = 2), diff(x), diff(B; dims = 1), accumulate(+, k; init = 0.5)
    cumprod(y), accumulate(max, x), accumulate(min, A; dims = 1)
    foldl(-, x), foldr(-, x; init = 1), reduce(hypot, A; dims = 1, init = 0.0), reduce(xor, k)
    accumulate((a, b) -> 0.9a + b, x), accumulate(-, A; dims = 2, init = 1)
    mapslices(argmax, A; dims = 1), mapslices(v -> v ./ sum(abs, v), B; dims = 2)
    sum(view(A, 2:5, :); dims = 2), sum(@view x[2:end]), only(sum(x; dims = 1))
    """
)

@testset "arrangements" test_expressions(
    """
    [x; y], [1; 2; x], [x' y'] * [x; y], [x y], [A x; y' 1], stack([x, y]), stack((x, y); dims = 1), reduce(hcat, [x, y])
    repeat(x, 2), repeat(x, 1, 3), repeat(B; inner = (2, 1), outer = (1, 2))
    circshift(x, 3), circshift(A, (1, -2)), circshift(x, k[2]), reverse(A; dims = 2)
    permutedims(B), permutedims(x), PermutedDimsArray(B, (2, 1)), selectdim(A, 2, 3), vec(B)
    first(x, 3), last(x, 2), x[k], A[k, 2:3], [10, 20, 30][mod1.(k, 3)], collect(x), Matrix{Float64}(B)
    a, b = x; [a, b, a * b], [a b; 1 2] * y[1:2]
    sort(x; rev = true), sort(A; dims = 2), sort(x; by = abs), sortperm(x), partialsort(x, 1:3), issorted(x)
    searchsortedfirst(sort(x), 0), filter(>(0), x), findall(x .> 0), unique(k)
    """
)

@testset "LinearAlgebra" test_expressions(
    """
    dot(x, y), x ⋅ y, x' * y, x' * A * y, dot(x, A, y), dot(A, A), x * y', (2x' - y') * x, (x' * A)'
    norm(x), norm(B), norm(x, 1), norm(x, Inf), norm(k, 3), norm(1.0e200x), normalize(x), opnorm(A, 1)
    A * B, B' * x, A^3, ones(3, 2)' * B', ones(3)' * B[1, :], B * Diagonal([1, 2, 3])
    tr(A), diag(A), diag(B, -1), diagm(x), diagm(0 => x, -1 => y[2:end]), triu(A), tril(B, 1), kron(x, y), kron(B, B), cross(x[1:3], y[1:3])
    A + I, A - 2I, I - A, x[1] * I + A, one(A), Diagonal(x) * A, A * Diagonal(x), Diagonal(y) \\ x
    Symmetric(A) * x, UpperTriangular(A) * x, issymmetric(A + A'), istriu(A)
    UpperTriangular(A) \\ x, LowerTriangular(A)' \\ B, UnitLowerTriangular(A) \\ x, inv(LowerTriangular(A))
    F = cholesky(A' * A); F.L, F.U, F \\ x, logdet(F), inv(F)
    A \\ x, A \\ B, x' / A, B \\ x, inv(A), det(A), logdet(A), logabsdet(-A)
    L, U, p = F = lu(reverse(A; dims = 1)); L, U, p, F.P, F \\ x, det(F)
    Q, R = F = qr(B); abs.(R), abs.(Matrix(Q)), Q * R, abs.(Q' * B[:, 1])[1:3], F \\ B
    λ, V = eigen(Symmetric(A)); λ, V * Diagonal(λ) * V', eigvals(A + A'), eigmax(Symmetric(A, :L))
    U, S, V = svd(B); S, U * Diagonal(S) * V', svdvals(A), pinv(B), svd(A) \\ x, rank(B), cond(A), opnorm(B)
    Z = complex.(A, A'.^2 ./ 30); Z \\ x, det(Z), dot(Z, A), eigvals(Hermitian(Z)), cholesky(Z' * Z).U, Z[:, 1]' * Z[:, 2]
    """
)

@testset "Statistics" test_expressions(
    """
    mean(x), mean(B; dims = 1), mean(abs2, x), mean(k), mean(x .> 0)
    var(x), std(x), std(B; dims = 1), var(A; dims = 2, corrected = false), std(x; mean = 0.0)
    cov(x, y), cor(x, y), cov(B), cor(B), cov(A; dims = 2)
    median(x), median(k[2:end]), median(B; dims = 1), middle(x), quantile(x, 0.3), quantile(x, [0, 0.5, 1])
    """
)

@testset "going element by element is an error that says so" begin
    function total(x)
        s = 0.0
        for i in eachindex(x)
            s += x[i]
        end
        return s
    end
    x = INPUTS[1]
    for f in (total, x -> [2a for a in x], x -> sum(a for a in x), x -> foreach(i -> x[i] = 0, 1:18), x -> rot180(x * x'), Tuple)
        @test_throws "element by element" jit(f)(x)
    end
    @test jit(x -> Jitc.unrolled(() -> total(x) + sum(a for a in x)); device = INTERPRETER)(x) ≈ 2sum(x)
    @test_throws "use `ifelse`" jit(x -> sum(x) > 0 ? x : -x)(x)
    @test_throws "plain array" jit(x -> zeros(18) .= x)(x)
    @test_throws "plain array" jit(x -> zeros(18)[1] = x[1])(x)
    @test_throws "mapslices" jit(m -> argmax(m; dims = 1))(ones(2, 2))
    @test_throws "symmetric or Hermitian" jit(cholesky; device = INTERPRETER)([2.0 1; 0 2])
end
