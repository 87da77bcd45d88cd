# Base's functions of numbers whose own definitions branch, or need a concrete float.

for f in (:typemin, :typemax, :floatmin, :floatmax, :eps)
    @eval Base.$f(::Type{TracedNumber{T}}) where {T} = $f(T)
end
Base.real(::Type{TracedNumber{T}}) where {T} = TracedNumber{real(T)}

Base.log10(x::TracedNumber) = (y = log(x); y / log(10 * one(plain_eltype(y))))
Base.exp10(x::TracedNumber) = 10^float(x)
Base.deg2rad(x::TracedNumber) = float(x) * deg2rad(sample(x))
Base.rad2deg(x::TracedNumber) = float(x) * rad2deg(sample(x))
Base.sincos(x::TracedNumber) = (sin(x), cos(x))
Base.angle(z::TracedNumber) = atan(imag(z), real(z))
Base.cis(x::TracedNumber{<:Real}) = complex(cos(x), sin(x))
Base.complex(x::TracedNumber) = complex(x, zero(x))
Base.isinteger(x::TracedNumber) = iszero(x - trunc(x))
Base.iseven(x::TracedNumber) = iszero(rem(x, 2))
Base.isodd(x::TracedNumber) = abs(rem(x, 2)) == 1

for (A, B) in OPERAND_PAIRS
    @eval function Base.complex(a::$A, b::$B)
        T = real(result_type(complex, a, b))
        T <: AbstractFloat && is_a(a, Real) && is_a(b, Real) ||
            throw(ArgumentError("the parts of a traced complex number must be floats"))
        return traced_number(Ops.complex(value_as(T, a), value_as(T, b)))
    end
    @eval Base.minmax(a::$A, b::$B) = (min(a, b), max(a, b))
    @eval function Base.isapprox(a::$A, b::$B; atol::Real = 0, rtol::Real = default_rtol(a, b, atol), nans::Bool = false)
        is_near = isfinite(a) & isfinite(b) & (abs(max(a, b) - min(a, b)) <= max(atol, rtol * max(abs(float(a)), abs(float(b)))))
        return (a == b) | is_near | (nans & isnan(a) & isnan(b))
    end
end

default_rtol(a, b, atol) = Base.rtoldefault(plain_eltype(a), plain_eltype(b), atol)

for (mode, op) in (:Down => Ops.floor, :Up => Ops.ceil, :Nearest => Ops.round_even, :NearestTiesAway => Ops.round)
    @eval rounded(x::TracedNumber, ::RoundingMode{$(QuoteNode(mode))}) = traced_number($op(x.value))
end
rounded(x::TracedNumber, ::RoundingMode{:ToZero}) = ifelse(x < 0, ceil(x), floor(x))

function Base.round(x::TracedNumber{T}, mode::RoundingMode = RoundNearest; digits::Integer = 0) where {T}
    digits == 0 && return T <: Integer ? x : rounded(x, mode)
    scale = float(T)(10.0^abs(digits))
    isfinite(scale) || throw(ArgumentError("a traced $T cannot be rounded to $digits digits"))
    near = digits > 0 ? rounded(x * scale, mode) / scale : rounded(x / scale, mode) * scale
    return ifelse(isfinite(near), near, x)
end
Base.round(::Type{T}, x::TracedNumber, mode::RoundingMode) where {T <: Integer} = TracedNumber{T}(round(x, mode))

let Plain = Union{AbstractFloat, Integer, Rational, AbstractIrrational}
    for (A, B, D) in Iterators.product(ntuple(_ -> (TracedNumber, Plain), 3)...)
        TracedNumber in (A, B, D) || continue
        @eval Base.clamp(x::$A, low::$B, high::$D) = ifelse(x > high, high, ifelse(x < low, low, first(promote(x, low, high))))
        @eval Base.fma(a::$A, b::$B, c::$D) = is_a(a * b + c, AbstractFloat) ? apply(Ops.fma, fma, a, b, c) : a * b + c
    end
end

function Base.:>>(x::TracedNumber{T}, count::Int) where {T <: Base.BitInteger}
    bits = min(abs(count), 8 * sizeof(T))
    count < 0 && return traced_number(Ops.shift_left(x.value, bits))
    return traced_number(T <: Signed ? Ops.shift_right_arithmetic(x.value, bits) : Ops.shift_right_logical(x.value, bits))
end
Base.:<<(x::TracedNumber{<:Base.BitInteger}, count::Int) = x >> -count
