@testset "channels reach the host" begin
    graph = Graph(x -> Ops.recv(Ops.send(x, Ops.create_token(x.graph), 1), 2, VECTOR)[1], VECTOR)
    executable, state = Executable(graph), LaunchState(Jitc.default_device())
    sent, y = Float32[], zeros(Float32, 3)
    Jitc.set_channels!(state; send = (_, x) -> append!(sent, x), recv = (channel, x) -> x .= channel .* sent)
    Jitc.launch!((y,), executable, Float32[1, 2, 3]; state)
    @test y == [2, 4, 6]
    Jitc.set_channels!(state; send = (_, _) -> error("on purpose"))
    @test_throws "on purpose" Jitc.launch!((y,), executable, Float32[1, 2, 3]; state)
end

@testset "collectives call the table" begin
    graph = Graph(VECTOR) do x
        Ops.all_gather(Ops.all_to_all(Ops.collective_permute(x, [0], [1]), 0, 0, [0, 2, 1], 3), 0, [0, 1], 2)
    end
    executable, state, y = Executable(graph), LaunchState(Jitc.default_device()), zeros(Float32, 6)
    # The peers hold what the caller holds.
    mirror = (
        all_gather = call -> call.to .= call.from,
        all_to_all = call -> call.to .= call.from[:, call.position],
        permute = call -> isnothing(call.source) ? error("no source") : call.to .= call.from,
    )
    Jitc.set_collectives!(state, 1; mirror...)
    Jitc.launch!((y,), executable, Float32[4, 5, 6]; state)
    @test y == fill(6, 6)
    Jitc.set_collectives!(state, 0; mirror...)
    @test_throws "no source" Jitc.launch!((y,), executable, Float32[4, 5, 6]; state)
end

@testset "a partitioned graph takes tiles" begin
    graph = Jitc.parse_partitioned(read(joinpath(@__DIR__, "..", "..", "testdata", "partitioned.mlir")), 1, 2)
    @test Jitc.parameter_types(graph) == [ArrayType(Float32, 4, 3)]
    @test Jitc.parameter_tile(graph, 1, 1, 2) == (position = 1, count = 1)
    @test Jitc.result_tile(graph, 1, 1, 1) == (position = 2, count = 2)
end
