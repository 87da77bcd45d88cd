# Dimensions that vary, and sizes that depend on data.

"Whether `traced` gives what `f` does, or both throw. A traced function may throw only a clear error."
function like_base(traced, f, arguments...)
    expected, actual = attempt(f, arguments...), attempt(traced, arguments...)
    expected isa Exception && return actual isa Union{JitcError, typeof(expected)}
    actual isa Exception && throw(actual)
    return equal_results(actual, expected)
end

equal_results(a::Tuple, b::Tuple) = length(a) == length(b) && all(equal_results.(a, b))
equal_results(a, b) = eltype(a) == eltype(b) && size(a) == size(b) && isequal(a, b)

compiles(context) = Jitc.cache_statistics(context, :programs).misses

"Small whole numbers, whose sums are exact in any order."
numbers(size...) = reshape(Float32[mod(7i^2, 11) - 4.5 for i in 1:prod(size)] .* 2, size)

# The interpreter takes each size exactly, and the CPU takes a class of them.
const DEVICES_AND_SIZES = (INTERPRETER => (0, 1, 2, 3, 4, 9), Device() => (5, 6, 16))

@testset "vectors of any length: $name" for (name, f) in (
        "broadcasts" => x -> (2x .+ 1, x + x, -x / 2, (_ -> 1).(x), x .* x', map(max, x, -x), x .+ ones(Float32, 1, 2)),
        "reductions" => x -> (sum(x), sum(abs, x), count(>(0), x), any(x .> 0), all(x .> 0), cumsum(x), x * x'),
        "extremes" => x -> (maximum(x), argmin(x), first(x), last(x), x[end], x[(end + 1) ÷ 2]),
        "sizes" => x -> (length(x), size(x, 1)^2 - 1, size(x, 2), isempty(x), size(x') == (1, 3), x ./ length(x), [1, 2] * length(x), cld(length(x), 4)),
        "ranges" => x -> (x[2:end] - x[1:(end - 1)], x[1:2:end], x[end:-1:1], x[end:-3:2], x[begin:(end ÷ 2)], reverse(x)),
        "fixed ranges" => x -> (x[2:4], x[3], x[3:-2:1], x[[3, 1, 1]], x[9:8], @view x[(end - 2):end]),
        "ranges as arrays" => x -> (x .* eachindex(x), collect(length(x):-2:1), sum(1:length(x)), last(2:3:length(x))),
        "concatenation" => x -> (vcat(x, x[2:end]), hcat(x, 2x), [0; x; 1], vcat(x, [1.0, 2.0]), cat(x, x; dims = 3)),
        "reshapes" => x -> (reshape(x, 2, :), reshape(x, length(x) ÷ 2, 2), vec(reshape(x, :, 1, 2))),
        "new arrays" => x -> (zeros(length(x)), ones(Int32, 2, length(x)), fill(sum(x), size(x))),
        "masks" => x -> (x[x .> 0], findall(x .> 99), x[findall(<(0), x)], sum(filter(<(3), x)), length(x[x .> 0])),
        "what follows a mask" => x -> (y = x[x .> 0]; (y .- sum(y), y[2:end], vcat(y, x), y[y .> 2], y * y', reverse(y))),
        "sorting" => x -> (unique(x), sort(unique(x)), sortperm(x; rev = true)),
    )
    for (device, lengths) in DEVICES_AND_SIZES
        traced = jit(f; device, varying = [(1, 1)], fast_compile = true)
        for n in lengths
            @test like_base(traced, f, numbers(n))
        end
    end
end

@testset "matrices of any size: $name" for (name, f) in (
        "products" => m -> (m' * m, sum(m; dims = 2), m .- sum(m; dims = 1), permutedims(m), dropdims(sum(m; dims = 1); dims = 1)),
        "slices" => m -> (m[2:end, end:-2:1], m[end, :], m[:, 2], m[end - 1, 1], m[end], m[2:2:end], m[[1 2; 2 1], :]),
        "shapes" => m -> (vec(m), reshape(m, size(m, 2), :), hcat(m, m), vcat(m, sum(m; dims = 1))),
        "masks" => m -> (m[m .> 0], m[vec(sum(m; dims = 2)) .> 0, :], m[:, vec(sum(m; dims = 1)) .< 0], unique(m)),
    )
    for (device, sizes) in (INTERPRETER => ((0, 3), (3, 0), (1, 2), (3, 4)), Device() => ((3, 5), (2, 9)))
        traced = jit(f; device, varying = [(1, 1), (1, 2)], fast_compile = true)
        for size in sizes
            @test like_base(traced, f, numbers(size...))
        end
    end
end

@testset "an index may be data" begin
    for f in ((c, n) -> c[:, 1:n], (c, n) -> c[2, n:-2:2], (c, n) -> c[:, n], (c, n) -> c[:, 1:n]' * c[:, 1:n], (_, n) -> zeros(n, 2)),
            varying in ((), [(1, 2)])
        traced = jit(f; varying, fast_compile = true)
        @test all(n -> like_base(traced, f, numbers(2, 6), n), -1:8)
    end
    @test_throws "BoundsError" jit((c, n) -> c[1:n])([1, 2], typemax(UInt64))
    @test_throws "an index outside dimension 1" jit(getindex)([1, 2], [1, 3])
    @test_throws "BoundsError" jit(getindex; varying = [(2, 1)])([1, 2], [true])
end

@testset "unique and sort treat zeros and NaNs as Base does" begin
    f(x) = (unique(x), sort(x), sortperm(x), sort(x; rev = true))
    for x in ([NaN, 0.0, -0.0, Inf, -NaN, 0.0, -1.0], [true, false, true], UInt8[200, 3, 200])
        @test like_base(jit(f; device = INTERPRETER), f, x)
    end
end

@testset "one trace serves every length, and one compile a class of them" begin
    context, traces = Context(threads = 1), Ref(0)
    f = jit(x -> (traces[] += 1; sum(x[2:end])); device = Device("cpu", context), varying = [(1, 1)])
    @test all(n -> f(collect(1:n)) == sum(2:n), (5, 11, 16, 17, 50, 80))
    @test (traces[], compiles(context)) == (1, 2)

    attend = jit((cache, n) -> sum(cache[:, 1:n]; dims = 2); device = Device("cpu", context))
    @test all(n -> attend(ones(2, 40), n) == fill(n, 2, 1), 0:8:40)
    @test compiles(context) == 3
end

@testset "options bound or specialise a dimension" begin
    graph = Graph(x -> Ops.add(x, x), ArrayType(Float32, 2, nothing))
    for (option, count) in ((:bound_dims => [(1, 2) => 90]) => 1, (:specialize_dims => [(1, 2)]) => 3)
        context = Context(threads = 1)
        f = Specializer(graph, Device("cpu", context); (option,)...)
        @test all(n -> f(numbers(2, n)) == (2numbers(2, n),), (5, 6, 90))
        @test compiles(context) == count
    end
    @test_throws "past its bound" Specializer(graph; bound_dims = [(1, 2) => 4])(numbers(2, 5))
    @test_throws "no parameter 1 with a dimension 3" Specializer(graph; specialize_dims = [(1, 3)])
    mktempdir() do folder
        Jitc.compile_ahead(graph, "twice", folder; options = Options(bound_dims = [(1, 2) => 8]))
        @test isfile(folder, "twice.h")
    end
end

@testset "dimensions with one name must be equal" begin
    f = jit((g, a, b) -> g.(a, b); varying = [(2, 1) => :rows, (3, 1) => :rows])
    @test f(+, [1, 2], [3, 4]) == [4, 6]
    @test_throws "rows" f(+, [1, 2], [3])
    unnamed = jit((a, b) -> a .+ b; varying = [(1, 1), (2, 1)])
    @test unnamed([1, 2], [3]) == [4, 5]
    @test_throws JitcError unnamed([1, 2], [1, 2, 3])
    @test_throws "differ in size" jit(+; varying = [(1, 1), (2, 1)])([1, 2], [3])
    @test_throws "no dimension 2" jit(sum; varying = [(1, 2)])([1, 2])
end

@testset "masks, indices and sizes take no op for each element" begin
    function op_count(n)
        f(x) = (x[x .> 0], x[collect(n:-1:1)], x[fill(true, n)], view(x, 2:n) .+ ones(n - 1) / length(x), unique(x))
        return count('\n', string(first(Jitc.trace(f, Any[zeros(n)], [(1, 1) => nothing]))))
    end
    @test op_count(5) == op_count(50)
    @test jit(x -> (a -> sum([1, 2] .* a)).(x))([1, 2]) == [3, 6]
    @test jit((x, a) -> x .* sum([a, a] .* a) .+ (1, 2))([1, 2], 3) == [19, 38]
end

@testset "what needs a fixed size says so" begin
    for f in (x -> [2a for a in x], x -> x == x, x -> Jitc.unrolled(() -> sum(i for i in 1:length(x))))
        @test_throws "needs a fixed size" jit(f; varying = [(1, 1)])([1, 2])
    end
    @test_throws TypeError jit(x -> size(x) == (2,) ? x : -x; varying = [(1, 1)])([1, 2])
    @test_throws "element of a broadcast" jit(x -> (i -> x[i]).(x))([1, 2])
    @test_throws "CartesianIndex" jit(m -> findall(m .> 0))(ones(2, 2))
end

@testset "a jitted function keeps only its latest traces" begin
    traces = Ref(0)
    f = jit(x -> (traces[] += 1; x); device = INTERPRETER)
    f(zeros(0))
    # Tracing so many would be slow.
    (; compiled, plan) = only(values(f.traces))
    stale = Jitc.Trace(compiled, plan, 0)
    foreach(key -> f.traces[key] = stale, 2:Jitc.MAX_TRACES)
    foreach(n -> f(zeros(n)), (1, 2, 0))
    @test (length(f.traces), traces[]) == (Jitc.MAX_TRACES, 3)
end

@testset "data decide a result's size on $name" for name in ("cpu", "cuda")
    device, x = Device(name), Float32[1, -2, 3, 4, -5]
    f = jit(x -> (x[x .> 0], sum(x)); device, varying = [(1, 1)])
    @test f(x) == ([1, 3, 4], 1) && f(-abs.(x)) == ([], -15)
    workspace = Jitc.memory_in_use(device)
    @test f(x) == ([1, 3, 4], 1) && Jitc.memory_in_use(device) == workspace
    @test Jitc.result_types(f, x) == [ArrayType(Float32, nothing), ArrayType(Float32)]
    @test Jitc.result_bounds(f, x) == [ArrayType(Float32, 5), ArrayType(Float32)]
    @test jit(n -> collect(1:n); device)(3) == [1, 2, 3]
    @test last(Jitc.specialize(f, x)(x)) == [3]

    graph = Graph(x -> Ops.unique(x), ArrayType(Float32, nothing))
    distinct, input = Specializer(graph, device), Buffer(device, Float32[2, 1, 2])
    for output in (nothing, Buffer(device, ArrayType(Float32, 3)))
        @test Array(only(Jitc.launch!((output,), distinct, input))) == [1, 2]
    end
    @test_throws DimensionMismatch Jitc.launch!((Buffer(device, ArrayType(Float32, 2)),), distinct, input)
end

@testset "a result fills the start of its output" begin
    room = zeros(Int, 5)
    (kept,) = Jitc.launch!((view(room, 2:4),), jit(x -> x[x .> 0]), [7, -1, 8])
    @test kept == room[2:3] == [7, 8] && pointer(kept) == pointer(room, 2)
end

@testset "a failure to allocate a result is thrown by the call" begin
    f = jit(x -> x[x .> 0]; device = Device("cuda"))
    input = Buffer(f.device, [1, 2])
    Jitc.launch!((nothing,), f, input)
    close(f.device)
    @test_throws "has been closed" Jitc.launch!((nothing,), f, input)
end
