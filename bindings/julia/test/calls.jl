# Calls of jitted functions: trees of arguments and results, writes to arguments, and threads.

@testset "containers that hold arrays are traced" begin
    traces = Ref(0)
    function layer(model, x)
        traces[] += 1
        return (; y = model.activation.(model.weights[1] * x .+ model.shift), sizes = (model.size, nothing), parts = [x, 2x])
    end
    f, x = jit(layer; device = INTERPRETER), [1.0, -2.0]
    for (w, shift) in (([1.0 2; 3 4], 1), ([0.0 1; 1 0], 5))
        model = (; weights = [w], shift, activation = abs, size = (2, 2))
        @test f(model, x) == layer(model, x)
    end
    @test traces[] == 3
    @test jit(x -> nothing)(x) === nothing
    @test_throws "cannot return a Dict" jit(x -> Dict(1 => x))(x)
end

@testset "a function writes to its arguments on $name" for name in ("cpu", "cuda")
    device = Device(name)
    step! = jit((x, v) -> (x .+= v; (x, sum(x))); device, fast_compile = true)
    x, v = [1.0, 2.0], [10.0, 20.0]
    @test step!(x, v)[1] === x == [11, 22] && v == [10, 20]
    memory = zeros(4)
    @test step!(view(memory, 4:-2:1), v)[2] == 30 && memory == [0, 20, 0, 10]
    buffer = Buffer(device, x)
    @test step!(buffer, v)[1] === buffer && Array(buffer) == [21, 42]
    @test_throws "shares memory" step!(x, x)
    @test_throws "can only be called" Jitc.launch!((x, fill(0.0)), step!, x, v)
end

@testset "an array whose size varies is written to" begin
    f(x) = (y = similar(x); y .= 1; y[2:end] = x[1:(end - 1)]; x[x .< 0] .= 0; x[end] = 7; y)
    traced = jit(f; varying = [(1, 1)], fast_compile = true)
    for x in ([1, -2, 3, 4, -5], [-1, 2, 3, -4, 5, 6])
        expected = copy(x)
        @test traced(x) == f(expected) && x == expected
    end
end

@testset "bad writes are errors" begin
    x = ones(3)
    @test_throws DimensionMismatch jit(x -> x .= [1, 2])(x)
    @test_throws DimensionMismatch jit(x -> x[1:2] = x)(x)
    @test_throws DimensionMismatch jit(m -> m[:, :] = m')(ones(2, 3))
    @test_throws BoundsError jit(x -> x[x[1:2] .> 0] .= 0)(x)
    @test_throws BoundsError jit(x -> x[4] = 0)(x)
    @test_throws "perhaps use `.=`" jit(x -> x[1:2] = 0)(x)
    @test_throws "broadcast cannot write" jit(x -> (a -> x[1] = 0).(x))(x)
    @test_throws "cannot be converted" jit(x -> x .= im .* x)(x)
    kept = Ref{Any}()
    jit(x -> kept[] = x)(x)
    @test_throws "outside the function" jit(y -> y + kept[])(x)
end

@testset "a jitted function is part of the trace that calls it" begin
    twice = jit(x -> 2x)
    @test jit(x -> twice(twice(x)); device = INTERPRETER)([1, 2]) == [4, 8]
    @test isempty(twice.traces)
end

@testset "tasks share a jitted function while it is traced for new sizes" begin
    traces = Threads.Atomic{Int}(0)
    f = jit((x, a) -> (Threads.atomic_add!(traces, 1); yield(); (a * x, sum(x))); device = INTERPRETER)
    tasks = [Threads.@spawn all(n -> f(fill(i, n), i) == (fill(i^2, n), i * n), repeat(1:8, 5)) for i in 1:4]
    @test all(fetch, tasks)
    @test traces[] == 8
end
