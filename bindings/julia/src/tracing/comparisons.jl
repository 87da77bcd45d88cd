# Comparisons of traced numbers. As in Base, numbers of different types are compared exactly.

Base.isnan(x::TracedNumber) = x != x
Base.isfinite(x::TracedNumber{T}) where {T} = T <: Integer ? x == x : traced_number(Ops.is_finite(x.value))
Base.isinf(x::TracedNumber{T}) where {T} = T <: Integer ? x != x : traced_number(Ops.is_inf(x.value))
Base.isfinite(z::TracedNumber{<:Complex}) = isfinite(real(z)) & isfinite(imag(z))
Base.isinf(z::TracedNumber{<:Complex}) = isinf(real(z)) | isinf(imag(z))

function Base.signbit(x::TracedNumber{T}) where {T <: AbstractFloat}
    return traced_number(Ops.bitcast(x.value, signed(Base.uinttype(T)))) < 0
end

const DIRECTIONS = Dict((==) => :eq, (<) => :lt, (<=) => :le, (>) => :gt, (>=) => :ge)
const MIRRORED = Dict((==) => (==), (<) => (>), (<=) => (>=))

compare_as(T::Type, f, a, b) = traced_number(Ops.compare(DIRECTIONS[f], value_as(T, a), value_as(T, b)))

"Whether every number of type `S` is also one of type `T`."
function holds(T::Type, S::Type)
    S <: Integer || return true  # Promotion never narrows a float.
    low, high = T <: Integer ? (typemin(T), typemax(T)) : (-maxintfloat(T), maxintfloat(T))
    return low <= typemin(S) && typemax(S) <= high
end

function compare(f, a::TracedNumber{A}, b::TracedNumber{B}) where {A, B}
    A <: Complex || B <: Complex || return compare_reals(f, a, b)
    return compare_complex(f, a, b)
end

function compare_complex(f, a, b)
    f === (==) || throw(ArgumentError("complex numbers have no order"))
    return (real(a) == real(b)) & (imag(a) == imag(b))
end

function compare_reals(f, a::TracedNumber{A}, b::TracedNumber{B}) where {A, B}
    for T in (promote_type(A, B), Float64)
        holds(T, A) && holds(T, B) && return compare_as(T, f, a, b)
    end
    # One is a 64-bit integer. Rounding keeps the order, so only numbers that round alike are in doubt.
    I = UInt64 in (A, B) ? UInt64 : Int64
    beyond(x) = is_a(x, AbstractFloat) & (x > typemax(I))
    exact = ifelse(beyond(a), f(1, 0), ifelse(beyond(b), f(0, 1), compare_as(I, f, a, b)))
    return ifelse(compare_as(Float64, ==, a, b), exact, compare_as(Float64, f, a, b))
end

"A `T` with no other between it and `x`."
neighbour(T::Type{<:AbstractFloat}, x::Real) = T(BigFloat(x))
neighbour(T::Type{<:Integer}, x::Real) = T(clamp(floor(BigFloat(x)), typemin(T), typemax(T)))

function compare(f, a::TracedNumber{T}, b::Number) where {T}
    (T <: Complex || b isa Complex) && return compare_complex(f, a, b)
    isnan(b) && return compare_as(Float64, f, a, b)
    near = neighbour(T, b)
    # The answer is the same as for `near`, except where `a` is that very number.
    answer = compare_as(T, f, a, near)
    return f(near, b) == f(near, near) ? answer : xor(answer, compare_as(T, ==, a, near))
end
compare(f, a::Number, b::TracedNumber) = compare(MIRRORED[f], b, a)

function same(a, b)
    (is_a(a, Complex) || is_a(b, Complex)) && return isequal(real(a), real(b)) & isequal(imag(a), imag(b))
    return (isnan(a) & isnan(b)) | ((a == b) & (signbit(a) == signbit(b)))
end

before(a, b) = !isnan(a) & (isnan(b) | (a < b) | ((a == b) & signbit(a) & !signbit(b)))

for (A, B) in OPERAND_PAIRS
    for f in (:(==), :<, :<=)
        @eval Base.$f(a::$A, b::$B) = compare($f, a, b)
    end
    @eval Base.isequal(a::$A, b::$B) = same(a, b)
    @eval Base.isless(a::$A, b::$B) = before(a, b)
end

# Base compares tuples, such as sizes, by taking any answer but `false` for `true`.
for (A, B) in ((TracedNumber, TracedNumber), (TracedNumber, Any), (Any, TracedNumber))
    @eval Base._eq(a::Tuple{$A, Vararg}, b::Tuple{$B, Vararg}) = (a[1] == b[1]) & (Base.tail(a) == Base.tail(b))
end
