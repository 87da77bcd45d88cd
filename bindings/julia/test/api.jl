const VECTOR = ArrayType(Float32, 3)
doubling() = Graph(x -> Ops.multiply(x, 2), VECTOR)

@testset "graphs print, parse and report positions" begin
    graph = parse(Graph, string(doubling()))
    @test Jitc.parameter_types(graph) == Jitc.result_types(graph) == [VECTOR]
    @test Executable(parse(Graph, Jitc.export_ir(graph, :input; format = :bytecode)))(Float32[1, 2, 3]) == ([2, 4, 6],)
    @test_throws r"^bad.mlir:2:" parse(Graph, "func.func @main() {\n  nonsense\n}"; file = "bad.mlir")
end

@testset "narrow elements pass as bits" begin
    for T in Jitc.ELEMENT_TYPES[16:end]
        name = replace(lowercase(string(nameof(T))), "float" => "f", "int" => "i")
        @test lowercase(string(ArrayType(T, 3))) == "$name(3)"
        @test sizeof(ArrayType(T, 3)) == 3
    end
    x = collect(reinterpret(Jitc.Int4, [0x01, 0x0e]))
    y, = Executable(Graph(x -> Ops.convert(x, Jitc.Float8E4M3FN), ArrayType(x)))(x)
    @test eltype(y) == Jitc.Float8E4M3FN
    @test reinterpret(UInt8, y) == [0x38, 0xc0]
end

@testset "a graph compiles ahead" begin
    mktempdir() do folder
        Jitc.compile_ahead(doubling(), "twice", folder)
        @test readdir(folder) == ["libtwice.a", "twice.h"]
        @test_throws "not a C identifier" Jitc.compile_ahead(doubling(), "two words", folder)
    end
end

@testset "ops take regions and attributes" begin
    scalar = ArrayType(Float32)
    graph = Graph(VECTOR) do x
        greater = Graph((a, b) -> Ops.compare(:gt, a, b), scalar, scalar)
        zero = Ops.constant(x.graph, 0.0f0)
        sums = Ops.reduce_window(x.graph, [x], [zero], Graph(Ops.add, scalar, scalar); sizes = [2])
        [Ops.sort(x.graph, [x], 0, greater); sums; Ops.top_k(x, 1); Ops.op(x.graph, "reverse", [x]; dimensions = [0])]
    end
    @test Executable(graph)(Float32[1, 3, 2]) == ([3, 2, 1], [4, 5], [3], [1], [2, 3, 1])
end

@testset "a handle of another kind is no operand or region" begin
    @test_throws MethodError Graph(x -> Ops.dot_general(x, x.graph), VECTOR)
    @test_throws MethodError Graph(x -> Ops.sort(x.graph, [x], 0, x), VECTOR)
    @test_throws TypeError Graph(x -> Ops.concatenate(x.graph, [x, x.graph], 0), VECTOR)
    @test_throws TypeError Graph(x -> [x.graph], VECTOR)
end

@testset "launches use the caller's arrays, and check them" begin
    executable = Executable(doubling(); options = Options(donate = [1 => 1]))
    x = Float32[1, 2, 3]
    Jitc.launch!((x,), executable, x; state = LaunchState(Jitc.default_device()))
    @test x == [2, 4, 6] && Jitc.donor(executable, 1) == 1
    @test first(Jitc.profile!((x,), executable, x)).runs == 1
    @test_throws "input 1 is i32(3), not f32(3)" executable(Int32[1, 2, 3])
    close(executable)
    @test_throws "closed" executable(x)
end

@testset "executables serialise, and run on buffers and DLPack tensors" begin
    executable = Jitc.unsafe_deserialize(Jitc.serialize(Executable(doubling(), "cpu")))
    input, output = Buffer(Device(), Float32[1, 2, 3]), Buffer(Device(), VECTOR)
    Jitc.launch!((output,), executable, input)
    @test Array(output) == [2, 4, 6]
    managed = Jitc.to_dlpack.((output, input))
    from, to = managed .+ 32  # Past the version, context, deleter and flags.
    Jitc.unsafe_launch_dlpack!((to,), executable, from)
    @test Array(input) == [4, 8, 12] && Jitc.unsafe_dlpack_eltype(to) == Float32
    foreach(tensor -> ccall(unsafe_load(Ptr{Ptr{Cvoid}}(tensor + 16)), Cvoid, (Ptr{Cvoid},), tensor), managed)
end

@testset "a specializer compiles once for each static value" begin
    context = Context(threads = 1)
    graph = Graph(Ops.multiply, ArrayType(Float64, 2, nothing), ArrayType(Float64))
    f = Specializer(graph, Device("cpu", context); static = [2])
    @test Jitc.result_types(f, ArrayType(Float64, 2, 5), 3.0) == [ArrayType(Float64, 2, 5)]
    x = ones(2, 4)
    @test f(x, 3.0) == (fill(3.0, 2, 4),)
    misses = Jitc.cache_statistics(context, :programs).misses
    @test f(x, 4.0) == (fill(4.0, 2, 4),)
    @test Jitc.cache_statistics(context, :programs).misses == misses + 1
    @test_throws JitcError f(ones(3, 4), 3.0)
end

@testset "the library calls back into Julia" begin
    loops, live = Ref(0), Ref(0)
    context = Context(
        threads = 2,
        parallel_for = (task, count) -> (loops[] += 1; foreach(task, 1:count)),
        allocator = (
            (size, alignment) -> (live[] += size; @ccall aligned_alloc(alignment::Csize_t, size::Csize_t)::Ptr{Cvoid}),
            (data, size) -> (live[] -= size; Libc.free(data)),
        ),
    )
    device = Device("cpu", context)
    buffer = Buffer(device, ArrayType(UInt8, 640))
    @test live[] >= 640
    close(buffer)
    @test live[] == 0
    @test jit(x -> sum(sqrt, x); device)(fill(4.0, 10^6)) == 2.0e6 && loops[] > 0

    Jitc.register_custom_call("root"; context) do call
        call.outputs[1] .= sqrt.(call.inputs[1]) .+ length(call.config)
    end
    root = Executable(Graph(x -> Ops.custom_call(x.graph, "root", [x], [VECTOR]; config = "ab"), VECTOR), device)
    @test root(Float32[1, 4, 9]) == ([3, 4, 5],)
    @test_throws "DomainError" root(Float32[1, -4, 9])
end

@testset "each option reaches the library" begin
    graph, folder = parse(Graph, string(doubling()); file = "source.mlir"), mktempdir()
    compile(target, (name, value)) = Executable(graph, target; options = Options(; name => value))

    # A saved executable records these. The first is the default.
    recorded = [
        :fast_compile => false, :values => [1 => Float32[1, 2, 3]], :donate => [1 => 1],
        :alignment => 64, :parameter_alignments => [1 => 64], :result_alignments => [1 => 64],
        :fast_compile => true, :deterministic_scatter => true, :tf32 => true, :embed_ir => true,
    ]
    @test length(Set(Jitc.serialize(compile("cpu", option)) for option in repeat(recorded, 2))) == length(recorded)

    @test_throws "given tensor<1xf32>" compile("cuda:sm_80", :types => [1 => ArrayType(Float32, 1)])
    @test_throws "no value" compile("cuda:sm_80", :static => [1])
    @test_throws "cuda_data_dir names" compile("cuda:sm_80", :cuda_data_dir => folder)
    @test_throws "ptxas_path names" compile("cuda:sm_80", :ptxas_path => joinpath(folder, "missing"))

    for export_locations in (false, true)
        @test contains(Jitc.export_ir(graph, :input; options = Options(; export_locations)), "source.mlir") == export_locations
    end

    compile("cpu", :dump_dir => folder)
    @test !isempty(readdir(folder))
end
