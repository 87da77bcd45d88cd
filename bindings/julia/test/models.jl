const MODEL, SCALE_FILE = joinpath.(@__DIR__, "..", "..", "testdata", ("model.onnx", "scale.safetensors"))

@testset "a model is loaded and called by name" begin
    graph = Jitc.load(MODEL)
    @test Jitc.result_name(graph, 2) == "shifted"
    @test (Jitc.find_parameter(graph, "scale"), Jitc.find_result(graph, "scaled")) == (2, 1)
    @test Jitc.find_parameter(graph, "scaled") === Jitc.find_result(graph, "x") === nothing
    @test_throws "missing.onnx" Jitc.load("missing.onnx")

    f, x, scale = Specializer(graph), Float32[1, 2], Float32[2, 3]
    @test f(Dict("x" => x, "scale" => scale)) == Dict("scaled" => [2, 6], "shifted" => [11, 22])
    @test f((; scale, x)) == (scaled = [2, 6], shifted = [11, 22])
    @test_throws "no input for 'scale'" f((; x))
    @test_throws "no parameter 'y'" f(Dict("y" => x))
    @test_throws "parameter 1 has no name" Specializer(doubling())(Dict())
end

@testset "weights take the place of parameters" begin
    graph, scale = Jitc.load(MODEL), Float32[2, 3]
    for weights in (Dict("scale" => scale), (; scale = 2.0f0:3.0f0), SCALE_FILE, [(; unused = 1), SCALE_FILE])
        @test Executable(bind(graph, weights))(Float32[1, 2])[1] == [2, 6]
    end
    @test Jitc.parameter_name(bind(graph, SCALE_FILE; inputs = [:x, :scale]), 2) == "scale"
    @test_throws "no weight for 'scale'" bind(graph, Dict(); inputs = ["x"])
    @test_throws "no weight for 'x'" bind(graph, SCALE_FILE; inputs = [])
    @test_throws "tensor<3x2xf32>" bind(graph, (; scale = zeros(Float32, 2, 3)))
end
