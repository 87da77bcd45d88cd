# Traced operations give Base's type and value, or throw.

extremes(::Type{Bool}) = [false, true]
extremes(T::Type{<:Integer}) = T[0, 1, 2, 7, -3 % T, 16777217 % T, (2^53 + 1) % T, typemin(T), typemax(T)]
extremes(T::Type{<:AbstractFloat}) = T[0, -0.0, 1, -1, 0.1, 2.5, -3, π, 2^24, 2^53, 2.0^63, 2.0^64, Inf, -Inf, NaN]
extremes(T::Type{<:Complex}) = T[1 + 2im, -3 + 0.5im, 2, -im]

matches(a, b) = typeof(a) == typeof(b) && isequal(a, b)
function matches(a::T, b::T) where {T <: Union{AbstractFloat, Complex}}
    return isequal(a, b) || !(T <: Real && iszero(a)) && isapprox(a, b; rtol = 8eps(real(T)))
end

# The interpreter needs no compile, and these tests are about the graphs that tracing makes.
const INTERPRETER = Device("reference")

function attempt(f, arguments...)
    try
        return f(arguments...)
    catch exception
        return exception
    end
end

"The elements for which traced `f` differs from Base's, where that gives a value."
function differences(f, arrays...)
    actual = jit((arrays...) -> f.(arrays...); device = INTERPRETER)(arrays...)
    cases = vec(tuple.(tuple.(arrays...), attempt.(f, arrays...), actual))
    return filter(((_, expected, got),) -> !(expected isa Exception || matches(expected, got)), cases)
end

@testset "$f of $A and $B" for (A, B) in (
            (Bool, Bool), (Bool, Float32), (Float64, Bool), (Int8, Int8), (Int8, Int64), (Int32, UInt32), (UInt8, Int16),
            (Int64, UInt64), (Int32, Float32), (Float32, Int64), (UInt64, Float64), (Float16, Float32),
        ),
        f in (+, -, *, /, ^, rem, max, ==, <, <=, isequal, isless, atan, hypot, Base.add_sum, Base.mul_prod)
    @test differences(f, extremes(A), permutedims(extremes(B))) == []
end

@testset "$T and the constant $c" for T in (Bool, UInt8, Int64, UInt64, Float32),
        c in (-1, 300, 16777217, typemax(UInt64), 0.1, 2.0^63, -Inf, NaN, π, 1 // 10, false)
    for f in (x -> x < c, x -> c <= x, x -> x == c, x -> x >= c)
        @test differences(f, extremes(T)) == []
    end
    if !(c isa Rational)
        @test differences(x -> x * c, extremes(T)) == differences(x -> c + x, extremes(T)) == []
    end
    if c isa Integer && c > 0
        @test differences(x -> x^c, extremes(T)) == differences(x -> x % c, extremes(T)) == []
    end
end

@testset "functions of one $T" for T in (Bool, Int8, UInt16, Float32)
    for f in (+, -, abs, abs2, sign, signbit, round, floor, trunc, isinteger, isodd, isfinite, isinf, isnan, inv, x -> x^-2, x -> copysign(x, -x))
        @test differences(f, extremes(T)) == []
    end
end

@testset "$f of $A and $B" for f in (div, fld, cld, mod, mod1), (A, B) in ((Int64, Int8), (Int8, Int32), (UInt8, UInt16))
    @test differences(f, extremes(A), permutedims(extremes(B))) == []
end

@testset "$f of floats" for f in (div, fld, cld, mod, mod1)
    @test differences(f, [0, -0.0, 1, -6, 7.5, -0.3, Inf, NaN], [0.1 -0.1 2.5 -3 0]) == []
end

@testset "complex numbers are not taken for reals" begin
    z = extremes(ComplexF64)
    for f in (conj, real, imag, abs, abs2, isreal, adjoint, x -> 2x * x, x -> x == 2, x -> x == -im, x -> real(x * im), x -> (1 + 2im) - x)
        @test differences(f, z) == []
    end
    f(z) = (conj(z), real(z), imag(z), reshape(z, 2, 2)', sum(abs2, z))
    @test jit(f)(z) == f(z)
    for f in (z -> z .< z, z -> max.(z, z), z -> Float64.(z), maximum, argmax)
        @test_throws Exception jit(f)(z)
    end
end

@testset "what is not traced is an error" begin
    @test_throws "mix signed and unsigned" jit((a, b) -> div.(a, b))(UInt32[7], Int32[2])
    @test_throws Exception jit((a, b) -> cmp.(a, b))([7], [2])
    @test_throws "must give numbers" jit(x -> sincos.(x))([2.5])
    @test_throws "used in another" jit(v -> (x -> sum(v .* x)).(v))([1.0, 2.0])
    @test_throws "used in another" jit(v -> (x -> sum(y -> -x * y, v)).(v))([1.0, 2.0])
    @test jit(v -> (x -> x + sum(v .* v)).(v))([1.0, 2.0]) == [6, 7]
    @test_throws DimensionMismatch jit((a, b) -> map(+, a, b))([1, 2], [1])
    @test_throws "empty" jit(maximum)(Float32[])
    @test_throws "empty" jit(argmin)(Int[])
    @test_throws "no condition" jit(any)([1, 2])
    @test_throws "counted from 1" jit(x -> cumsum(x; dims = 0))([1, 2])
    @test_throws Exception jit(x -> permutedims(x, (3, 1)))(ones(2, 2))
end

@testset "reductions of $T" for T in (Bool, Int8, UInt8, Int32)
    f(m) = (
        sum(m), prod(m), sum(m; dims = (1, 1, 3)), cumsum(m; dims = 3), cumsum(m; dims = 1), m * m,
        sum(view(m, :, 1)), sum(view(m, 1:1)), Jitc.unrolled(() -> prod(x for x in m[:, 1])), reduce(+, m), sum(m[[1, 2]]),
    )
    m = T[typemax(T) 1; typemax(T) 1]
    @test all(matches.(jit(f)(m), f(m)))
end

@testset "argmax and argmin order zeros and NaNs as Base does" begin
    for x in ([-0.0, 0.0, -0.0], [0.0, -0.0, 0.0], [1.0, -NaN, NaN], [-2.0, -1.0, -3.0], [-Inf, Inf, NaN])
        @test jit(x -> (argmax(x), argmin(x)))(x) == (argmax(x), argmin(x))
    end
end

@testset "a plain argument is specialised on by type and contents" begin
    scale = jit((x, by) -> x .* by[1])
    @test matches(scale([1], (2,)), [2]) && matches(scale([1], (2.0,)), [2.0])
    weights = (; w = [2.0])
    weigh = jit((x, p) -> x .* p.w)
    @test weigh([1.0], weights) == [2.0]
    weights.w[1] = 3
    @test weigh([1.0], weights) == [3.0]
    by = Ref(2)
    shift = jit((x, by) -> x .+ by[])
    @test shift([1], by) == [3] && shift([1], setindex!(by, 5)) == [6]
end
