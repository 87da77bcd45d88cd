"""
Stands for a number while a function is traced. Within a broadcast it stands for every element of an
array at once, so that any scalar function without branches can be broadcast.
"""
struct TracedNumber{T} <: Real
    value::Value
    broadcast::Union{Symbol, Nothing}  # Whose axes the value has, if any.
    TracedNumber{T}(value::Value) where {T} = new(value, isempty(size(ArrayType(value))) ? nothing : BROADCAST[])
end

# Every use reads `value`. Another broadcast would take the value's axes for its own.
function Base.getproperty(x::TracedNumber, name::Symbol)
    if getfield(x, :broadcast) ∉ (nothing, BROADCAST[])
        throw(ArgumentError("an element of one broadcast cannot be used in another, or after it"))
    end
    return name === :value ? reach(getfield(x, name)) : getfield(x, name)
end

traced_number(value::Value) = TracedNumber{eltype(ArrayType(value))}(value)

TracedNumber{T}(x::TracedNumber{T}) where {T} = x
function TracedNumber{T}(x::TracedNumber{S}) where {T, S}
    S <: Complex && T <: Real && throw(ArgumentError("a traced $S cannot be converted to $T: use `real`"))
    return TracedNumber{T}(Ops.convert(x.value, T))
end
Base.convert(::Type{TracedNumber{T}}, x::TracedNumber) where {T} = TracedNumber{T}(x)
function Base.convert(::Type{TracedNumber{T}}, x::Number) where {T}
    return TracedNumber{T}(Ops.constant(current_graph(), convert(T, x)))
end

TracedNumber{T}(x::Union{AbstractFloat, Integer, AbstractIrrational}) where {T} = convert(TracedNumber{T}, x)
Base.convert(::Type{<:Union{Base.IEEEFloat, Base.BitInteger, Bool}}, ::TracedNumber) = throw(plain_destination())

plain_type(::Type{TracedNumber{T}}) where {T} = T
plain_type(T::Type) = T
function Base.promote_rule(::Type{TracedNumber{T}}, ::Type{S}) where {T, S <: Real}
    return TracedNumber{promote_type(T, plain_type(S))}
end
function Base.promote_rule(::Type{S}, ::Type{TracedNumber{T}}) where {S <: AbstractIrrational, T}
    return TracedNumber{promote_type(S, T)}
end

Base.zero(::Type{TracedNumber{T}}) where {T} = convert(TracedNumber{T}, zero(T))
Base.one(::Type{TracedNumber{T}}) where {T} = convert(TracedNumber{T}, one(T))
Base.float(x::TracedNumber{T}) where {T} = TracedNumber{float(T)}(x)
Base.show(io::IO, ::TracedNumber{T}) where {T} = print(io, "a traced ", T)

for T in (Float16, Float32, Float64, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Bool, ComplexF32, ComplexF64)
    @eval (::Type{$T})(x::TracedNumber) = TracedNumber{$T}(x)
end

"A number of the type that `x` stands for, or `x` itself, on which to try one of Base's functions."
sample(::TracedNumber{T}) where {T} = one(T)
sample(x::Number) = x

"""
The type that Base gives for `f` of such numbers. It throws if Base has no such method.
`BFloat16` and the narrow floats have no methods at all, and keep their type.
"""
result_type(f, operands::Number...) = typeof(f(map(sample, operands)...))
for T in (BFloat16, NARROW_FLOATS...)
    @eval result_type(f, ::TracedNumber{$T}, ::TracedNumber{$T}...) = $T
end

"`x` as a value of type `T`. Integers wrap, as they do in Base's arithmetic."
value_as(T::Type, x::TracedNumber) = TracedNumber{T}(x).value
value_as(T::Type, x::Number) = Ops.constant(current_graph(), T <: Signed || T <: Unsigned ? x % T : convert(T, x))

# Naming these kinds, and not `Real`, keeps methods from being ambiguous with Base's.
const PLAIN_KINDS = (AbstractFloat, Integer, Rational, AbstractIrrational, Complex{<:Union{AbstractFloat, Integer}}, Complex{Bool})
const OPERAND_PAIRS = (
    (TracedNumber, TracedNumber),
    ((TracedNumber, P) for P in PLAIN_KINDS)...,
    ((P, TracedNumber) for P in PLAIN_KINDS)...,
)

function Base.ifelse(condition::TracedNumber{Bool}, a::Real, b::Real)
    T = TracedNumber{promote_type(plain_type(typeof(a)), plain_type(typeof(b)))}
    return T(Ops.select(condition.value, convert(T, a).value, convert(T, b).value))
end
