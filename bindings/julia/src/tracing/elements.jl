# Code that goes through an array one element at a time would become an op for each element.
# Base's generic methods do so, by iterating or by indexing, and both are refused here.

"How many elements of one array may be read or written singly, at fixed positions."
const MAX_SINGLE_ELEMENTS = 16

const UNROLLS = ScopedValue(false)

"""
    unrolled(f)

Calls `f()`, which may go through traced arrays element by element. Each step adds ops to the graph.
"""
unrolled(f) = with(f, UNROLLS => true)

function refuse_elements(x::TracedArray)
    UNROLLS[] && return nothing
    throw(
        ArgumentError(
            "$x is being used element by element, which would take an op for each. " *
                "Use broadcasting, a reduction or `Jitc.for_loop`, or allow it with `Jitc.unrolled`",
        ),
    )
end

"Notes that `x[indices...]` is used, if that is one element at a fixed position."
function count_element(x::TracedArray, indices::Tuple)
    indices isa Tuple{Vararg{Integer}} && root(x) isa ComputedArray && !UNROLLS[] || return nothing
    elements = push!(root(x).elements, (objectid(x), indices))
    return length(elements) > MAX_SINGLE_ELEMENTS ? refuse_elements(x) : nothing
end

function Base.iterate(x::TracedArray, i::Int = 1)
    refuse_elements(x)
    require_known_size(x)
    return i > length(x) ? nothing : (x[i], i + 1)
end

# These take a few elements only: `a, b = x`, and `a, rest... = x`.
Base.indexed_iterate(x::TracedArray, i::Int, _ = 1) = (x[i], i + 1)
Base.rest(x::TracedArray, i::Int = 1) = x[i:end]
Base.only(x::TracedArray) = (require(length(x) == 1, ArgumentError("the array must have exactly one element")); x[1])
