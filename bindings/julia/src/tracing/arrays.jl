"Stands for an array while a function is traced. Its property `value` is the graph's array."
abstract type TracedArray{T, N} <: AbstractArray{TracedNumber{T}, N} end

const TracedVector{T} = TracedArray{T, 1}
const TracedMatrix{T} = TracedArray{T, 2}
const TracedVecOrMat{T} = Union{TracedVector{T}, TracedMatrix{T}}

"An array with memory of its own, as Julia sees it. Writing to it replaces its contents."
mutable struct ComputedArray{T, N} <: TracedArray{T, N}
    contents::Value
    size::NTuple{N, Union{Int, Nothing}}
    const writer::Union{Scope, Nothing}  # The only scope that may change it.
    const elements::Set{Any}             # Those that were read or written singly.
end

"""
An array that shares the memory of `parent`. It equals `read(parent)`, and `write(parent, new)`
changes it. Its `structure` stands for the type of Base's wrapper, such as `:row` or `:diagonal`.
"""
struct TracedView{T, N} <: TracedArray{T, N}
    parent::TracedArray
    read::Function
    write::Function
    structure::Symbol
    size::NTuple{N, Union{Int, Nothing}}
    first_contents::Union{Value, Nothing}  # Valid while the parent is at `first_revision`.
    first_revision::Union{Value, Nothing}
end

"A traced number if `value` has no dimensions, otherwise a traced array."
function traced(value::Value, writer = SCOPE[])
    (; eltype, size) = ArrayType(value)
    return isempty(size) ? TracedNumber{eltype}(value) : ComputedArray{eltype, length(size)}(value, size, writer, Set())
end

function TracedView(read, write, parent::TracedArray, structure::Symbol = :dense)
    value = value_of(read(parent))
    (; eltype, size) = ArrayType(value)
    isempty(size) && return traced(value)
    return TracedView{eltype, length(size)}(parent, read, write, structure, size, value, revision(parent))
end

Base.parent(x::TracedView) = x.parent
root(x::TracedArray) = x
root(x::TracedView) = root(x.parent)

"Changes when the memory of `x` is written to."
revision(x::TracedArray) = root(x) isa ComputedArray ? root(x).contents : nothing

contents(x::ComputedArray) = x.contents
function contents(x::TracedView)
    is_current = x.first_contents !== nothing && revision(x) === x.first_revision
    return is_current ? x.first_contents : x.read(x.parent).value
end
Base.getproperty(x::TracedArray, name::Symbol) = name === :value ? reach(contents(x)) : getfield(x, name)

structure(_) = :dense
structure(x::TracedView) = x.structure
structure(::Union{Adjoint{<:Any, <:AbstractVector}, Transpose{<:Any, <:AbstractVector}}) = :row

"`result`, as the adjoint of a vector if `x` is one."
shaped_like(x, result) = structure(x) === :row ? transpose(vec(result)) : result

Base.copy(x::TracedArray) = shaped_like(x, traced(x.value))
Base.deepcopy_internal(x::TracedArray, seen::IdDict) = get!(() -> copy(x), seen, x)
Base.deepcopy_internal(x::TracedNumber, ::IdDict) = x
Base.collect(x::TracedArray) = structure(x) === :orthogonal ? traced(x.parent.value) : traced(x.value)
Base.Array(x::TracedArray) = collect(x)
Base.Array{<:Any, N}(x::TracedArray{<:Any, N}) where {N} = collect(x)
Base.Array{T}(x::TracedArray) where {T} = converted(T, collect(x))
Base.Array{T, N}(x::TracedArray{<:Any, N}) where {T, N} = converted(T, collect(x))
Base.convert(A::Type{<:Array}, x::TracedArray{T, N}) where {T, N} = x isa ComputedArray && Array{T, N} <: A ? x : A(x)
Base.float(x::TracedArray{T}) where {T} = is_inexact(T) ? x : converted(float(T), x)

Base.show(io::IO, x::TracedArray) = print(io, "a traced ", ArrayType(plain_eltype(x), x.size))
Base.show(io::IO, ::MIME"text/plain", x::TracedArray) = show(io, x)

plain_eltype(x) = plain_type(eltype(x))

value_of(x::Union{TracedArray, TracedNumber}) = x.value
value_of(x::Union{AbstractArray, Number}) = Ops.constant(current_graph(), x)
value_of(x::Buffer) = throw(ArgumentError("a Buffer must be an argument of the jitted function"))

# As in `[a b; c d]`.
function value_of(x::AbstractArray{TracedNumber{T}}) where {T}
    isempty(x) && return value_of(similar(Array{T}, size(x)))
    parts = [Ops.reshape(whole_value(element), [1]) for element in x]
    return Ops.reshape(Ops.concatenate(current_graph(), vec(parts), 0), reverse(size(x)))
end

"The value of an array, or of a number that does not stand for every element of a broadcast."
function whole_value(x)
    value = value_of(x)
    x isa Number && rank(ArrayType(value)) > 0 && throw(ArgumentError("an element of a broadcast cannot be used here"))
    return value
end

"A new traced array or number, of element type `T`."
function converted(T::Type, x)
    T = plain_type(T)
    x isa Union{TracedArray, TracedNumber, AbstractArray{<:TracedNumber}} || return traced(value_of(convert.(T, x)))
    plain_eltype(x) <: Complex && T <: Real && throw(ArgumentError("traced complex numbers cannot be converted to $T: use `real`"))
    return traced(plain_eltype(x) === T ? whole_value(x) : Ops.convert(whole_value(x), T))
end

"The values of arrays, converted to their common element type."
function promoted(arrays...)
    T = promote_type(map(plain_eltype, arrays)...)
    return [converted(T, x).value for x in arrays]
end

"Julia's dimension `dim` of `x`, as jitc counts it."
axis(x, dim::Integer) = ndims(x) - dim

# Arithmetic on whole arrays.

for f in (:+, :-), (A, B) in ((TracedArray, TracedArray), (TracedArray, Array), (Array, TracedArray))
    @eval function Base.$f(a::$A, b::$B)
        require_same_size(a, b, DimensionMismatch($"the operands of $f differ in size"))
        return structure(a) === structure(b) ? shaped_like(a, $f.(a, b)) : $f.(a, b)
    end
end
Base.:+(x::TracedArray) = shaped_like(x, .+x)
Base.:-(x::TracedArray) = shaped_like(x, .-x)
Base.:*(a::Number, x::TracedArray) = shaped_like(x, a .* x)
Base.:*(x::TracedArray, a::Number) = shaped_like(x, x .* a)
Base.:/(x::TracedArray, a::Number) = shaped_like(x, x ./ a)
Base.:\(a::Number, x::TracedArray) = shaped_like(x, a .\ x)

# Base takes an array of `Real`s to be its own conjugate.
for f in (:conj, :real, :imag)
    @eval Base.$f(x::TracedArray{<:Complex}) = shaped_like(x, $f.(x))
end
Base.isreal(x::TracedArray{<:Complex}) = all(isreal, x)
Base.zero(x::TracedArray) = shaped_like(x, traced(Ops.full_like(x.value, 0)))

const ARRAY_PAIRS = ((TracedArray, TracedArray), (TracedArray, AbstractArray), (AbstractArray, TracedArray))

for (A, B) in ARRAY_PAIRS
    for f in (:(==), :isequal)
        @eval Base.$f(a::$A, b::$B) = (require_known_size(a, b); size(a) == size(b) && all($f.(a, b)))
    end
    @eval function Base.ifelse(condition::TracedNumber{Bool}, a::$A, b::$B)
        require_same_size(a, b, DimensionMismatch("the arrays that `ifelse` chooses between differ in size"))
        return ifelse.(condition, a, b)
    end
end
Base.in(a::Number, x::TracedArray) = any(x .== a)
