using Jitc
using Test

@testset "Jitc" begin
    include("tracing.jl")
    include("like_base.jl")
    include("api.jl")
    include("models.jl")
    include("safety.jl")
    include("dlpack.jl")
    include("sizes.jl")
    include("views.jl")

    @testset "the example runs" begin
        @test Base.include(Module(), joinpath(@__DIR__, "..", "examples", "nbody.jl"))
    end

    @testset "no type parameter is unbound" begin
        @test isempty(detect_unbound_args(Jitc; recursive = true))
    end
end
