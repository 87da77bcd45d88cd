# `./dev test-bindings` supplies the simulator as the CUDA driver.
const GPU = Device("cuda")

@testset "a specializer checks its outputs' types" begin
    f, x = Specializer(Graph(x -> Ops.add(x, x), ArrayType(Float32, nothing, nothing))), ones(Float32, 2, 3)
    for wrong in (zeros(Int32, 2, 3), zeros(Float32, 3, 2), Any[1, 2, 3], Buffer(Device(), ArrayType(Int32, 2, 3)))
        @test_throws DimensionMismatch Jitc.launch!((wrong,), f, x)
    end
    @test Jitc.launch!((similar(x),), f, x) == (2x,)
end

@testset "arrays must be in the device's memory" begin
    array, on_gpu, on_cpu = ones(Float32, 3), Buffer(GPU, VECTOR), Buffer(Device(), VECTOR)
    for (device, right, wrong, place) in (
                (Device(), array, on_gpu, "host memory"), (Device("reference"), array, on_gpu, "host memory"),
                (GPU, on_gpu, array, "a GPU's Buffer"), (GPU, on_gpu, on_cpu, "a GPU's Buffer"),
            ),
            (launch, f) in (
                (Jitc.launch!, Executable(doubling(), device)), (Jitc.profile!, Executable(doubling(), device)),
                (Jitc.launch!, Specializer(doubling(), device)),
            )
        @test_throws "input 1 must be in $place" launch((right,), f, wrong)
        @test_throws "output 1 must be in $place" launch((wrong,), f, right)
    end
    for option in (:static => [1], :values => [1 => array])
        f = Specializer(doubling(), GPU; (option,)...)
        @test f(array) == ([2, 2, 2],)
        @test_throws "must be in host memory" Jitc.specialize(f, on_gpu)
        @test_throws "must be in host memory" Jitc.launch!((Buffer(GPU, VECTOR),), f, on_gpu)
    end
end

@testset "a call frees its GPU buffers, even if it fails" begin
    device = Device("cuda")
    callables = (Executable(doubling(), device), Specializer(doubling(), device), tuple ∘ jit(x -> 2x; device))
    GC.enable(false)
    for f in callables
        @test f(Float32[1, 2, 3]) == ([2, 4, 6],)
    end
    @test_throws DimensionMismatch callables[1](Float32[1, 2])
    @test Jitc.memory_in_use(device) == 0
    GC.enable(true)
end

@testset "buffers that are dropped are collected before memory runs out" begin
    live = Ref(0)
    allocate(size, alignment) = live[] >= 4 ? C_NULL : (live[] += 1; @ccall aligned_alloc(alignment::Csize_t, size::Csize_t)::Ptr{Cvoid})
    small = Device("cpu", Context(allocator = (allocate, (data, _) -> (live[] -= 1; Libc.free(data)))))
    @test all(_ -> sizeof(Buffer(small, ArrayType(UInt8, 64))) == 64, 1:10)

    device = Device()
    foreach(_ -> Buffer(device, ArrayType(UInt8, 2^28)), 1:12)  # Never touched, so never resident.
    @test Jitc.peak_memory(device) < 2^31
    @test_throws "unknown or negative" Buffer(device, ArrayType(UInt8, -1, -1))
    @test_throws OverflowError Buffer(device, ArrayType(Float32, 2^31, 2^31))
end

@testset "what the binding allocates is aligned as promised" begin
    graph = Graph(Ops.multiply, ArrayType(ComplexF64, 3), ArrayType(ComplexF64))
    for device in (Device(), GPU), option in (:alignment => 4096, :parameter_alignments => [2 => 512], :result_alignments => [1 => 512])
        executable, f = Executable(graph, device; options = Options(; (option,)...)), Specializer(graph, device; (option,)...)
        loaded = Jitc.unsafe_deserialize(Jitc.serialize(executable), device)
        x, scale = view(ComplexF64[1, 2, 3], :), 2.0im
        for callable in (executable, f, Jitc.specialize(f, x, scale), loaded)
            @test all(_ -> callable(x, scale) == ([2im, 4im, 6im],), 1:4)
        end
    end
end

@testset "one kind of handle is not taken for another" begin
    x, device = ones(Float32, 3), Device()
    @test_throws MethodError Jitc.launch!((similar(x),), Executable(doubling()), x; state = Stream(device))
    @test_throws TypeError Executable(doubling(); options = device)
    @test_throws TypeError Jitc.export_ir(doubling(), :input; context = device)
    @test_throws TypeError Jitc.register_custom_call(identity, "f"; context = device)
end

@testset "close waits for a launch to return" begin
    context = Context()
    device = Device("cpu", context)
    buffer, state, result = Buffer(device, Float32[1, 2, 3]), LaunchState(device), zeros(Float32, 3)
    Jitc.register_custom_call("closing"; context) do call
        @test_throws "in use by another launch" Jitc.launch!((similar(result),), executable, buffer; state)
        before = Jitc.memory_in_use(device)
        foreach(close, (buffer, state, executable))
        @test Jitc.memory_in_use(device) == before
        call.outputs[1] .= call.inputs[1]
    end
    executable = Executable(Graph(x -> Ops.custom_call(x.graph, "closing", [x], [VECTOR]), VECTOR), device)
    @test Jitc.launch!((result,), executable, buffer; state) == ([1, 2, 3],)
    @test Jitc.memory_in_use(device) == 0
    @test_throws "closed" Array(buffer)
end

@testset "a faulty parallel_for does no harm" begin
    kept = Ref{Any}()
    function parallel_for(task, count)
        kept[] = task
        foreach(task, (1, 1))
        @test_throws BoundsError task(count + 1)
    end
    x, device = fill(1.0, 2^20), Device("cpu", Context(; threads = 4, parallel_for))
    executable = Executable(Graph(x -> Ops.add(x, x), ArrayType(x)), device; options = Options(donate = [1 => 1]))
    Jitc.launch!((x,), executable, x)
    kept[](2)
    @test jit(x -> (minimum(x), maximum(x)))(x) == (2, 2)
end
