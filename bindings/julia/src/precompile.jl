# Spares the first call most of its compiling. The library may be missing when the package is
# precompiled, so code is only named here, and not run.
for T in (Float32, Float64)
    Vec, Mat = ComputedArray{T, 1}, ComputedArray{T, 2}
    precompile(Tuple{Jitted, Vector{T}})
    precompile(call, (Plan{Tuple{NewResult{T, 1}}, Tuple{}, ResultAt{1}}, Trace, Tuple{Vector{T}}))
    for A in (Vec, Mat)
        precompile(x -> sum(2 .* x .+ x), (A,))
        precompile(x -> maximum(x; dims = 1), (A,))
        precompile(*, (Mat, A))
    end
end
precompile(trace, (Any, Vector{Any}, Vector{VaryingDim}))
