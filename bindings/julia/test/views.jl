# Strided arrays as inputs and outputs.

const VIEWS = (
    m -> view(m, 2:4, :), m -> view(m, 6:-2:1, 7:-3:1), m -> view(m, :, 2:3), m -> view(m, 3:2, :), transpose,
    m -> view(m', 2:3, 1:2:5), m -> view(m, 2, :)', m -> PermutedDimsArray(view(reshape(m, 2, 3, 7), :, 2, :), (2, 1)),
    m -> reshape(view(m, 1:2:12), 2, 3), m -> reshape(view(m, :, 3:4), 3, 4),
    m -> view(PermutedDimsArray(reshape(m, 2, 3, 7), (3, 1, 2)), 2:6, 2, :),
)

@testset "views are read and written in place" begin
    graph = Graph(x -> Ops.add(x, x), ArrayType(Float32, nothing, nothing))
    on_cpu, on_gpu = Specializer(graph; fast_compile = true), Specializer(graph, GPU)
    for select in VIEWS
        m, actual, expected = numbers(6, 7), zeros(Float32, 6, 7), zeros(Float32, 6, 7)
        x = select(m)
        @test Jitc.view_or_copy(x, 1) === x
        select(expected) .= 2 .* x
        Jitc.launch!((select(actual),), on_cpu, x)
        @test actual == expected && Specializer(graph, INTERPRETER)(x) == (2x,)
    end
    @test on_gpu(numbers(2, 3)') == (2numbers(2, 3)',)
end

@testset "jit takes views with no copy, and no further trace" begin
    context, traces, m = Context(threads = 1), Ref(0), ones(80, 80)
    f = jit(x -> (traces[] += 1; sum(x)); device = Device("cpu", context), varying = [(1, 1), (1, 2)])
    @test all(n -> f(view(m, 1:n, 2:n)) == n * (n - 1), 19:20:79)
    @test compiles(context) == 1
    # A copy would be dense, whatever it was made of.
    @test f(m') == f(m) == 6400 && (traces[], compiles(context)) == (1, 3)
end

@testset "what has no strides is copied in, and is no output" begin
    z, twice = ComplexF32[1 + 2im 3; 4im 5], jit(x -> 2x; device = INTERPRETER)
    for x in (z', transpose(z), view(z, [2, 1], :), vec(transpose(z)), view(z, 2:2, 1, 1), trues(3), 1:3)
        @test twice(x) == 2x
    end
    @test_throws "has no strides" Jitc.launch!((similar(z)',), twice, z)
end

@testset "outputs may interleave with other arrays, but not overlap them" begin
    x, twice = collect(1.0:6.0), jit(x -> 2x)
    Jitc.launch!((view(x, 2:2:6),), twice, view(x, 1:2:5))
    @test x == [1, 2, 3, 6, 5, 10]
    @test_throws "overlap" Jitc.launch!((view(x, 3:-1:1),), twice, view(x, 1:3))
    @test_throws DimensionMismatch Jitc.launch!((view(x, 1:2:3),), twice, ones(3))
    @test_throws "must be in a GPU's Buffer" Jitc.launch!((view(x, 1:2:5),), jit(x -> 2x; device = GPU), Buffer(GPU, ones(3)))
end

@testset "a DLPack tensor may have strides on $name" for name in ("cpu", "cuda")
    device, m = Device(name), numbers(3, 3)
    input, output = Buffer(device, m), Buffer(device, ArrayType(m))
    from, to = Jitc.to_unversioned_dlpack.((input, output))
    f, transposed = Specializer(Graph(x -> Ops.add(x, x), ArrayType(m)), device), [1, 3]
    GC.@preserve transposed begin
        unsafe_store!(Ptr{Ptr{Int}}(from + 32), pointer(transposed))  # Its strides.
        @test Jitc.unsafe_launch_dlpack!((to,), f, from) == [ArrayType(m)]
    end
    @test Array(output) == 2m'
    foreach(tensor -> ccall(unsafe_load(Ptr{Ptr{Cvoid}}(tensor + 56)), Cvoid, (Ptr{Cvoid},), tensor), (from, to))
end
