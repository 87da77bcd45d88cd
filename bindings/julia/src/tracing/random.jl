# Random numbers. A sample is a pure function of its key, in a trace or outside one.

"The functions that draw samples outside a trace, each compiled once for a size."
const draw = OncePerProcess{Jitted}(() -> jit((f, settings, arguments...) -> f(settings..., arguments...)))

"`f(settings..., arguments...)`, traced or compiled. `settings` are never traced."
drawn(f, settings::Tuple, arguments...) = is_tracing() ? f(settings..., arguments...) : draw()(f, settings, arguments...)

key_value(key::Key) = whole_value(key.bits)

"""
    random_key(seed::Integer)

A key for `rand`, `randn`, `randperm`, `shuffle`, [`bernoulli`](@ref) and [`categorical`](@ref).
One key always gives one sample, on any device: get more keys with `split` or [`fold_in`](@ref).
"""
random_key(seed::Size) = drawn(seed -> Key(traced(Ops.random_key(whole_value(seed)))), (), seed)

"A new key for each value of `number`, such as the step of a loop."
fold_in(key::Key, number::Size) = drawn((key, n) -> Key(traced(Ops.random_fold_in(key_value(key), whole_value(n)))), (), key, number)

"A vector of `count` new keys."
function Base.split(key::Key, count::Integer = 2)
    bits = drawn((count, key) -> traced(Ops.random_split(key_value(key), count)), (count,), key)
    return unrolled(() -> [Key(bits[i]) for i in 1:count])
end

for (f, op) in (:rand => Ops.random_uniform, :randn => Ops.random_normal)
    @eval function Base.$f(key::Key, T::Type, sizes::Tuple{Vararg{Size}})
        return drawn((T, sizes, key) -> traced($op(key_value(key), T, size_values(sizes))), (plain_type(T), sizes), key)
    end
    @eval Base.$f(key::Key, T::Type, sizes::Size...) = $f(key, T, sizes)
    @eval Base.$f(key::Key) = $f(key, Float64)
    # Random's methods for any source would be ambiguous with those for `Size` alone.
    for (Part, Parts) in ((Integer, Dims), (Size, Tuple{Vararg{Size}}))
        @eval Base.$f(key::Key, sizes::$Parts) = $f(key, Float64, sizes)
        @eval Base.$f(key::Key, n::$Part, others::$Part...) = $f(key, Float64, (n, others...))
    end
end

Base.rand(key::Key, ::Type{Bool}, sizes::Tuple{Vararg{Size}}) = bernoulli(key, 0.5f0, sizes)

function Base.rand(key::Key, choices::AbstractVector, sizes::Tuple{Vararg{Size}})
    require(length(choices) > 0, ArgumentError("there is nothing to choose from"))
    index(sizes, key, count) = traced(Ops.random_integer(key_value(key), value_of(0), whole_value(count), size_values(sizes))) .+ 1
    indices = drawn(index, (sizes,), key, as_int(length(choices)))
    choices isa Union{OrdinalRange, TracedRange} || return choices[indices]
    return plain_eltype(choices).(first(choices) .+ (indices .- 1) .* step(choices))
end
Base.rand(key::Key, choices::AbstractVector, sizes::Size...) = rand(key, choices, sizes)

"`Bool`s that are true with the given probability, which is a number or is broadcast to `sizes`."
function bernoulli(key::Key, probability::Union{Real, AbstractArray}, sizes::Tuple{Vararg{Size}} = size(probability))
    return drawn((sizes,), key, probability) do sizes, key, probability
        traced(Ops.random_bernoulli(key_value(key), whole_value(float(probability)), size_values(sizes)))
    end
end
bernoulli(key::Key, probability::Union{Real, AbstractArray}, n::Size, others::Size...) = bernoulli(key, probability, (n, others...))

"An index in dimension `dims` for each slice of `logits`, drawn with the odds of its softmax. That dimension is dropped."
function categorical(key::Key, logits::AbstractArray; dims::Integer = 1)
    dims in 1:ndims(logits) || throw(ArgumentError("the logits have no dimension $dims"))
    return drawn((dims,), key, logits) do dim, key, logits
        converted(Int, traced(Ops.random_categorical(key_value(key), value_of(float(logits)), axis(logits, dim)))) .+ 1
    end
end

function Random.randperm(key::Key, n::Size)
    return drawn((n, key) -> converted(Int, traced(Ops.random_permutation(key_value(key), whole_value(n)))) .+ 1, (n,), key)
end
Random.shuffle(key::Key, x::AbstractVector) = x[randperm(key, length(x))]
