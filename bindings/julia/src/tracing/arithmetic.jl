# Arithmetic on traced numbers. Each operation is done in the type that Base gives for it.

"The op on `operands`, which are first converted to the type of Base's `f`."
function apply(op, f, operands::Number...)
    T = result_type(f, operands...)
    return traced_number(op((value_as(T, x) for x in operands)...))
end

for (f, op) in (:- => :negate, :~ => :not, :! => :not)
    @eval Base.$f(x::TracedNumber) = apply(Ops.$op, $f, x)
end
Base.:+(x::TracedNumber) = apply(identity, +, x)
for f in (
        :acos, :acosh, :asin, :asinh, :atan, :atanh, :cbrt, :cos, :cosh, :exp, :exp2, :expm1, :log, :log1p,
        :log2, :sin, :sinh, :sqrt, :tan, :tanh,
    )
    @eval Base.$f(x::TracedNumber) = traced_number(Ops.$f(float(x).value))
end
Base.abs(x::TracedNumber{T}) where {T} = T <: Union{Unsigned, Bool} ? x : traced_number(Ops.abs(x.value))
function Base.sign(x::TracedNumber{T}) where {T}
    return T <: Union{Unsigned, Bool} ? TracedNumber{T}(x != 0) : traced_number(Ops.sign(x.value))
end

# A traced number is a `Real` even if it stands for a complex one, so Base's defaults would be wrong.
for f in (:conj, :real, :imag)
    @eval Base.$f(z::TracedNumber{<:Complex}) = traced_number(Ops.$f(z.value))
end
Base.complex(z::TracedNumber{<:Complex}) = z
Base.abs2(z::TracedNumber{<:Complex}) = abs2(real(z)) + abs2(imag(z))
Base.isreal(z::TracedNumber{<:Complex}) = iszero(imag(z))

is_a(x::Number, T::Type) = plain_type(typeof(x)) <: T

function multiply(a::Number, b::Number)
    is_a(a, Complex) && is_a(b, Real) && return traced_number(Ops.complex((real(a) * b).value, (imag(a) * b).value))
    if is_a(a, AbstractFloat) && is_a(b, Bool)
        # `false` is a strong zero: it cancels even a NaN or an infinity.
        return ifelse(convert(TracedNumber{Bool}, b), a, ifelse(signbit(a), -zero(a), zero(a)))
    end
    swapped = is_a(a, Real) && is_a(b, Complex) || is_a(a, Bool) && is_a(b, AbstractFloat)
    return swapped ? multiply(b, a) : apply(Ops.multiply, *, a, b)
end

function add(a::Number, b::Number)
    is_a(a, Bool) && is_a(b, AbstractFloat) && return add(b, a)
    total = apply(Ops.add, +, a, b)
    # Adding `false` leaves -0.0 as it is.
    return is_a(a, AbstractFloat) && is_a(b, Bool) ? ifelse(convert(TracedNumber{Bool}, b), total, a) : total
end

function remainder(a::Number, b::Number)
    is_a(a, Integer) && is_a(b, Integer) || return apply(Ops.remainder, rem, a, b)
    is_a(a, Signed) == is_a(b, Signed) && !is_a(a, Bool) && return apply(Ops.remainder, rem, a, b)
    # No type holds both a signed and an unsigned integer, but one holds their magnitudes.
    magnitude(x) = value_as(UInt64, is_a(x, Signed) ? abs(x * one(Int64)) : x)
    r = traced_number(Ops.remainder(magnitude(a), magnitude(b)))
    return TracedNumber{result_type(rem, a, b)}(ifelse(a < 0, -r, r))
end

"`a / b`, rounded toward zero. Integers must be both signed or both unsigned."
function quotient(a::Number, b::Number)
    is_a(a, Integer) && is_a(b, Integer) || return round((a - rem(a, b)) / b)
    is_a(a, Signed) == is_a(b, Signed) || throw(ArgumentError("a traced division cannot mix signed and unsigned integers"))
    b isa Integer && iszero(b) && throw(DivideError())
    return apply(Ops.divide, div, a, b)
end

function floored(a::Number, b::Number)
    is_a(a, Integer) && is_a(b, Integer) || return round((a - mod(a, b)) / b)
    q = div(a, b)
    return ifelse(excess(a, b) < 0, q - one(q), q)
end

function ceiled(a::Number, b::Number)
    is_a(a, Integer) && is_a(b, Integer) || return round((a - mod(a, -float(b))) / b)
    q = div(a, b)
    return ifelse(excess(a, b) > 0, q + one(q), q)
end

function modulus(a::Number, b::Number)
    is_a(a, Integer) && is_a(b, Integer) && return a - fld(a, b) * b
    r = rem(a, b)
    return ifelse(iszero(r), copysign(r, b), ifelse((r > 0) != (b > 0), r + b, r))
end

for (A, B) in OPERAND_PAIRS
    @eval Base.div(a::$A, b::$B) = quotient(a, b)
    @eval Base.fld(a::$A, b::$B) = floored(a, b)
    @eval Base.cld(a::$A, b::$B) = ceiled(a, b)
    @eval Base.mod(a::$A, b::$B) = modulus(a, b)
    @eval Base.mod1(a::$A, b::$B) = (m = mod(a, b); ifelse(iszero(m), b, m))
end

"Has the sign of what truncating `a / b` leaves out."
excess(a, b) = sign(rem(a, b)) * sign(b)

function power(a::Number, n::Number)
    is_a(n, Integer) || return apply(Ops.power, ^, a, n)
    T = result_type(^, a, n)
    if T <: Integer
        n isa Integer && n < 0 && throw(DomainError(n, "an integer cannot be raised to a negative power"))
        # The base's type may be too narrow for the exponent. The low bits are the same in any.
        Wide = is_a(n, Unsigned) ? UInt64 : Int64
        n isa Integer && T !== Bool && n <= typemax(T) && (Wide = T)
        base = T <: Unsigned ? traced_number(value_as(signed(T), a)) : a  # Base takes all ones for -1.
        return TracedNumber{T}(traced_number(Ops.power(value_as(Wide, base), value_as(Wide, n))))
    end
    (!(T <: AbstractFloat) || n isa Integer && T(n) == n) && return apply(Ops.power, ^, a, n)
    # The base's type may round the exponent, and even a Float64 may lose its parity.
    size = traced_number(Ops.power(value_as(Float64, abs(a)), value_as(Float64, n)))
    return TracedNumber{T}(ifelse(signbit(a) & (n & one(n) != 0), -size, size))
end

for (A, B) in OPERAND_PAIRS
    for (f, op) in (
            :- => :subtract, :/ => :divide, :& => :and, :| => :or, :xor => :xor,
            :max => :maximum, :min => :minimum, :atan => :atan2, :hypot => :hypot,
        )
        @eval Base.$f(a::$A, b::$B) = apply(Ops.$op, $f, a, b)
    end
    for (f, definition) in (:+ => add, :* => multiply, :rem => remainder, :^ => power)
        @eval Base.$f(a::$A, b::$B) = $definition(a, b)
    end
end
Base.:^(::Irrational{:ℯ}, x::TracedNumber) = exp(x)

# Base's own sums and products, as of a generator, widen small integers through these.
for (f, op) in (:add_sum => :+, :mul_prod => :*)
    for (A, B) in OPERAND_PAIRS
        @eval function Base.$f(a::$A, b::$B)
            T = result_type(Base.$f, a, b)
            return T <: Integer ? $op(traced_number(value_as(T, a)), traced_number(value_as(T, b))) : $op(a, b)
        end
    end
end
for f in (+, Base.add_sum, Base.mul_prod)
    @eval Base.reduce_first(::typeof($f), x::TracedNumber) = apply(identity, x -> Base.reduce_first($f, x), x)
end
