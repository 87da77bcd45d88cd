# Derivatives and batches, against formulas and finite differences.

interpreted(f, arguments...) = jit(f; device = INTERPRETER)(arguments...)

function finite_differences(f, x::Array)
    nudged(i, h) = (y = copy(x); y[i] += h; f(y))
    return [(nudged(i, 1.0e-6) - nudged(i, -1.0e-6)) / 2.0e-6 for i in CartesianIndices(x)]
end

@testset "the gradient of $name" for (name, f) in (
        "broadcasts and reductions" => A -> sum(tanh.(A) ./ maximum(A; dims = 1)) + norm(A) * std(A),
        "indexing and writes" => A -> (B = copy(A); B[2, :] .*= A[:, 1]; B[[1, 1, 5]] = A[3, :] .^ 2; sum(abs2, B)),
        "sorting and scans" => A -> dot(sort(vec(A)), cumsum(vec(A))) + median(A) * argmax(A[:, 1]),
        "factorisations" => A -> sum(A \ A[:, 1] .^ 2) + logdet(A) + sum(cholesky(A' * A).U) + eigmax(Symmetric(A)) + sum(svdvals(A)),
        "a loop" => A -> sum(for_loop((i, v) -> tanh.(A * v / 5) .+ A[i, 1], 1:3, A[:, 2])),
        "a branch" => A -> branch(A[1] > 0, () -> sum(sin, A), () -> sum(sqrt, -A)),
    )
    A = [4 1 0.5; -1 3 0.25; 0.75 2 5]
    @test only(interpreted(A -> gradient(f, A), A)) ≈ finite_differences(f, A) rtol = 1.0e-6
end

@testset "gradients are laid out as the arguments" begin
    model, x = (; w = [1.0f0 2; 3 4], scale = 2.0, depth = 3), Float32[1, -1]
    loss(model, x, g) = (model.scale * model.depth * sum(g, model.w * x), model.w * x)
    expected = ((12.0, [-1, -1]), ((; w = [-12 12; -12 12], scale = 6, depth = nothing), [-48, -72], nothing))
    @test value_and_gradient(loss, model, x, abs2) == expected
    @test interpreted((model, x) -> value_and_gradient(loss, model, x, abs2), model, x) == expected
    @test interpreted(x -> gradient(norm, x), zeros(2)) == ([0, 0],)
    @test_throws "one float" gradient(x -> 2x, x)
    @test_throws "only floats" gradient(abs2, 3)
    @test_throws "copy it first" gradient(x -> sum(x .*= 2), x)
end

@testset "transformations compose, and take closures" begin
    x, A = [1.0, 2.0], [1.0 2; 3 4]
    derivative(f, x) = only(gradient(f, x))
    @test interpreted(a -> derivative(a -> a * derivative(b -> a * b^2, a), a), 3.0) == 54
    @test interpreted((A, x) -> hessian(x -> x' * A * x, x), A, x) == A + A'
    @test interpreted((A, x) -> jacobian(x -> A * x .^ 2, x), A, x) == A .* 2x'
    @test interpreted((A, x) -> vjp(x -> (A * x, 1), (x,), (x, nothing)), A, x) == (A' * x,)
    @test interpreted((c, x) -> jvp(x -> sqrt(c) * x + x, (x,), (x,)), 0.0, x) == (x, x)
    @test interpreted((A, x) -> vmap(column -> derivative(w -> dot(w, column)^2, x))(A), A, x) == 2A .* (x' * A)
    @test interpreted(A -> derivative(A -> sum(vmap(prod)(A)), A), A) == [3 4; 1 2]
    @test derivative(jit(x -> sum(x .* stop_gradient(x))), x) == x
    @test_throws DimensionMismatch jvp(sum, (x,), (ones(3),))

    any_length = jit(x -> derivative(x -> mean(abs2, x), x); varying = [(1, 1)])
    @test all(n -> any_length(ones(n)) ≈ fill(2 / n, n), 5:7) && length(any_length.traces) == 1
end

@testset "vmap maps over any dimension" begin
    A, x = numbers(2, 3), Float32[1, 2, 3]
    @test vmap(dot; dims = (1, nothing))(A, x) == A * x
    @test interpreted(vmap((column, a) -> (; scaled = a * column, one = 1)), A, x) == (scaled = A .* x', one = [1, 1, 1])
    @test jit(vmap(sum); device = INTERPRETER, varying = [(1, 2)])(A) == vec(sum(A; dims = 1))
    @test interpreted(vmap(v -> (v = copy(v); v[v .< 0] .= 0; v)), A) == max.(A, 0)
    @test_throws DimensionMismatch vmap(+)(x, ones(2))
    @test_throws "no dimension 3" vmap(sum; dims = 3)(A)
end

@testset "rules and recomputation" begin
    x = [1.0, -2.0]
    clipped = Jitc.with_vjp(copy, (_, cotangent) -> (clamp.(cotangent, -3, 3),))
    @test clipped(x) == x && interpreted(x -> gradient(x -> sum(abs2, clipped(x)), x), x) == ([2, -3],)
    straight = Jitc.with_jvp((x, n) -> round.(x ./ n), ((x, n), (t, _)) -> (round.(x ./ n), t ./ n))
    @test interpreted(x -> (gradient(x -> sum(straight(x, 2)), x), jvp(x -> straight(x, 2), (x,), (x,))), x) == (([0.5, 0.5],), ([0, -1], x / 2))
    @test only(interpreted(x -> gradient(x -> sum(Jitc.recompute(y -> y .* sin.(x))(2x)), x), x)) ≈ 2 .* (sin.(x) .+ x .* cos.(x))
    @test_throws "as an argument" jit(x -> Jitc.with_vjp(y -> x .* y, (_, c) -> (c,))(x))(x)
end

@testset "graphs are transformed" begin
    graph, x = Graph((x, s) -> Ops.sum(Ops.multiply(Ops.square(x), s), [0], false), VECTOR, ArrayType(Float32)), Float32[1, 2, 3]
    run(graph, inputs...) = map(Jitc.unboxed, Specializer(graph, INTERPRETER)(inputs...))
    @test run(vjp(graph), x, 2.0f0, 10.0f0) == (40x, 140)
    @test run(jvp(graph), x, 2.0f0, x, 1.0f0) == (28, 70)
    @test run(value_and_gradient(graph; parameters = [2]), x, 2.0f0) == (28, 14)
    @test run(vmap(graph; dims = (1, nothing)), [x'; 2x'], 2.0f0) == ([28, 112],)
end
