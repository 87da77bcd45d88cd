"""
Compiles array code with jitc. [`jit`](@ref) traces an ordinary function; the other names follow
the C API.

A Julia array of size `(m, n)` is, with no copy, jitc's row-major array of shape `[n, m]`. Sizes and
indices in this module are Julia's. Only the module `Ops` and StableHLO use jitc's own order.
"""
module Jitc

using LinearAlgebra: Adjoint, Transpose

export jit, Ops, JitcError, ArrayType
export Context, Device, Stream, Buffer, Graph, Options, Executable, LaunchState, Specializer

include("c.jl")
include("handles.jl")
include("types.jl")
include("callbacks.jl")
include("context.jl")
include("device.jl")
include("buffer.jl")
include("graph.jl")
include("ops.jl")
include("options.jl")
include("launch.jl")
include("weights.jl")
include("executable.jl")
include("views.jl")
include("results.jl")
include("specializer.jl")
include("custom_call.jl")
include("dlpack.jl")
include("tracing/numbers.jl")
include("tracing/arithmetic.jl")
include("tracing/comparisons.jl")
include("tracing/arrays.jl")
include("tracing/sizes.jl")
include("tracing/reductions.jl")
include("tracing/shapes.jl")
include("tracing/indexing.jl")
include("tracing/sorting.jl")
include("tracing/jit.jl")

"The version of the library that is loaded."
version() = VersionNumber(unsafe_string(C.jitc_version()))

end
