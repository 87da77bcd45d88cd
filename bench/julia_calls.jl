# The time of a warm call of a jitted function, on arrays so small that the call is all there is.
#     JITC_LIB_DIR=build/lib julia --project=bindings/julia bench/julia_calls.jl
using Jitc

const CALLS, ROUNDS = 5000, 50

function report(name::String, f::Function, arguments::Tuple)
    calls() = foreach(_ -> f(arguments...), 1:CALLS)
    calls()
    seconds = minimum(_ -> @elapsed(calls()), 1:ROUNDS) / CALLS
    return println(rpad(name, 20), round(Int, 1.0e9 * seconds), " ns")
end

x, y = rand(Float32, 16), rand(Float32, 16)
layer = (; w = x, b = y)
report("a .+ b", jit((a, b) -> a .+ b), (x, y))
report("a .= a .+ b", jit((a, b) -> a .= a .+ b), (copy(x), y))
report("a view", jit(a -> 2a), (view(x, 16:-1:1),))
report("a size that varies", jit(a -> 2a; varying = [(1, 1)]), (x,))
report("named tuples", jit(model -> map(layer -> map(-, layer), model)), ((layer, layer),))
