using Jitc
using LinearAlgebra
using Random
using Statistics
using Test

@testset "Jitc" begin
    include("tracing.jl")
    include("like_base.jl")
    include("everyday.jl")
    include("api.jl")
    include("exchanges.jl")
    include("models.jl")
    include("safety.jl")
    include("dlpack.jl")
    include("sizes.jl")
    include("views.jl")
    include("calls.jl")
    include("control_flow.jl")
    include("transformations.jl")
    include("random.jl")

    @testset "the example $name runs" for name in ("nbody.jl", "classifier.jl")
        @test Base.include(Module(), joinpath(@__DIR__, "..", "examples", name))
    end

    @testset "no type parameter is unbound" begin
        @test isempty(detect_unbound_args(Jitc; recursive = true))
    end
end
