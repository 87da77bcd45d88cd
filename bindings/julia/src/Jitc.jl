"""
Compiles array code with jitc. [`jit`](@ref) traces an ordinary function; the other names follow
the C API.

A Julia array of size `(m, n)` is, with no copy, jitc's row-major array of shape `[n, m]`. Sizes and
indices in this module are Julia's. Only the module `Ops` and StableHLO use jitc's own order.
"""
module Jitc

using Base.ScopedValues: ScopedValue, @with, with
using LinearAlgebra: LinearAlgebra, Adjoint, Transpose, Diagonal, UniformScaling
using LinearAlgebra: LowerTriangular, UpperTriangular, UnitLowerTriangular, UnitUpperTriangular
using LinearAlgebra: cholesky, diag, diagm, dot, eigen, eigvals, istril, istriu, logabsdet, norm, opnorm, svd, svdvals, tril, triu
using Random: Random, randperm

# Tracing is dynamic throughout. Inferring every method that it might call only delays the first call.
Base.Experimental.@max_methods 1

export jit, Ops, JitcError, ArrayType
export gradient, value_and_gradient, jacobian, hessian, jvp, vjp, vmap, stop_gradient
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
include("exchanges.jl")
include("dlpack.jl")
include("transform.jl")
include("tracing/scopes.jl")
include("tracing/trees.jl")
include("tracing/numbers.jl")
include("tracing/arithmetic.jl")
include("tracing/comparisons.jl")
include("tracing/math.jl")
include("tracing/arrays.jl")
include("tracing/sizes.jl")
include("tracing/elements.jl")
include("tracing/broadcasting.jl")
include("tracing/shapes.jl")
include("tracing/concatenation.jl")
include("tracing/indexing.jl")
include("tracing/assignment.jl")
include("tracing/reductions.jl")
include("tracing/folds.jl")
include("tracing/sorting.jl")
include("tracing/matrices.jl")
include("tracing/products.jl")
include("tracing/factorizations.jl")
include("tracing/signatures.jl")
include("tracing/calls.jl")
include("tracing/jit.jl")
include("tracing/control_flow.jl")
include("tracing/transformations.jl")
include("tracing/rules.jl")
include("tracing/random.jl")
include("precompile.jl")

__init__() = Base.Experimental.register_error_hint(explain_traced_condition, TypeError)

"The version of the library that is loaded."
version() = VersionNumber(unsafe_string(C.jitc_version()))

end
