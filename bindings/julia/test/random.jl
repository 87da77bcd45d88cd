using Jitc: bernoulli, categorical, fold_in, random_key

@testset "samples have their distributions" begin
    function samples(seed)
        a, b, c, d, e, f = split(random_key(seed), 6)
        logits = log.([1.0, 3.0]) .+ zeros(2, 2000)
        return rand(a, Float32, 40, 50), randn(b, 2000), rand(c, 2:3:8, 2000), bernoulli(d, 0.2, 2000), categorical(e, logits), shuffle(f, 11:60)
    end
    uniform, normal, choices, coins, classes, shuffled = jit(samples; device = INTERPRETER)(1)
    @test uniform isa Matrix{Float32} && size(uniform) == (40, 50) && 0 <= minimum(uniform) && maximum(uniform) < 1
    @test all(isapprox.((mean(uniform), mean(coins), mean(classes)), (0.5, 0.2, 1.75); atol = 0.04))
    @test all(isapprox.((mean(normal), std(normal)), (0, 1); atol = 0.1))
    @test sort(unique(choices)) == [2, 5, 8] && sort(unique(classes)) == [1, 2]
    @test sort(shuffled) == 11:60 && !issorted(shuffled)
end

@testset "a key gives one sample, traced or not" begin
    key = random_key(7)
    noise(key, step) = rand(fold_in(key, step), 3)
    traced = jit(noise; device = INTERPRETER)
    @test traced(key, 1) == noise(key, 1) != traced(key, 2) != traced(last(split(key)), 2)
    @test length(traced.traces) == 1
    @test interpreted(key -> vmap(step -> noise(key, step))(1:2), key) == [noise(key, 1) noise(key, 2)]
    @test size(jit((key, x) -> randn(key, eltype(x), size(x)); device = INTERPRETER, varying = [(2, 1)])(key, ones(5))) == (5,)
    @test_throws "nothing to choose" rand(key, 1:0)
end
