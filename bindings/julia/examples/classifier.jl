# Trains a small network to tell three interleaved spirals apart, with Adam.
using Jitc
using Statistics

const CLASSES, HIDDEN, POINTS = 3, 32, 300

# Each column of `x` is a point.
function spirals(key)
    labels = mod1.(1:POINTS, CLASSES)
    radius_key, noise_key = split(key)
    radius = rand(radius_key, Float32, POINTS)
    angle = 4 .* radius .+ 2.0f0π / CLASSES .* labels .+ 0.15f0 .* randn(noise_key, Float32, POINTS)
    return [(radius .* cos.(angle))'; (radius .* sin.(angle))'], labels
end

dense(key, inputs, outputs) = (; w = randn(key, Float32, outputs, inputs) / sqrt(Float32(inputs)), b = zeros(Float32, outputs))
new_model(key) = map(dense, Tuple(split(key)), (2, HIDDEN), (HIDDEN, CLASSES))
scores((hidden, output), x) = output.w * tanh.(hidden.w * x .+ hidden.b) .+ output.b

function loss(model, x, labels)
    s = scores(model, x)
    s = s .- maximum(s; dims = 1)
    return mean(log.(sum(exp, s; dims = 1)) .- sum(s .* ((1:CLASSES) .== labels'); dims = 1))
end

accuracy(model, x, labels) = mean(vmap(argmax)(scores(model, x)) .== labels)

function adam!(w, g, m, v, step)
    @. m = 0.9f0 * m + 0.1f0 * g
    @. v = 0.999f0 * v + 0.001f0 * g^2
    @. w -= 0.03f0 * m / (1 - 0.9f0^step) / (sqrt(v / (1 - 0.999f0^step)) + 1.0f-8)
    return nothing
end

function train_step!(model, means, squares, x, labels, step)
    value, (gradients,) = value_and_gradient(model -> loss(model, x, labels), model)
    for layer in zip(model, gradients, means, squares)
        foreach((arrays...) -> adam!(arrays..., step), layer...)
    end
    return value
end

function train(steps)
    model_key, train_key, test_key = split(Jitc.random_key(1), 3)
    model, data, step! = jit(new_model)(model_key), jit(spirals), jit(train_step!)
    means, squares = (map(layer -> map(zero, layer), model) for _ in 1:2)
    x, labels = data(train_key)
    for step in 1:steps
        value = step!(model, means, squares, x, labels, step)
        step % 100 == 0 && println("step $step: loss $value")
    end
    return jit(accuracy)(model, data(test_key)...)
end

score = train(300)
println("accuracy on new points: $score")
score > 0.9 || error("the network has not learned")
