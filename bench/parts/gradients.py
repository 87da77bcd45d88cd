"""The time of jitc's own gradient of a loss, over the time that JAX's gradient takes on jitc."""

from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp
from jax import Array, lax

import jitc
from bench.harness import Report, Settings, figure, table
from bench.programs import Timing, exported
from bench.workloads.layers import conv, max_pool
from bench.workloads.models import gpt2, gpt2_inputs, mlp
from bench.workloads.workload import Workload, bias, inputs, normal, weight


@dataclass(frozen=True)
class Result:
    name: str
    own_us: float
    from_jax_us: float


def surprise(logits: Array) -> Array:
    return -jax.nn.log_softmax(logits)[..., 0].mean()


def cnn(images: Array, first: Array, second: Array) -> Array:
    return surprise(conv(max_pool(jnp.tanh(conv(images, first, 1))), second, 2))


def lstm(steps: Array, w: Array, b: Array) -> Array:
    def cell(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
        h, c = state
        write, keep, show, new = jnp.split(jnp.concatenate([x, h], 1) @ w + b, 4, 1)
        c = jax.nn.sigmoid(keep) * c + jax.nn.sigmoid(write) * jnp.tanh(new)
        h = jax.nn.sigmoid(show) * jnp.tanh(c)
        return (h, c), h

    zeros = jnp.zeros((steps.shape[1], len(b) // 4), b.dtype)
    return surprise(lax.scan(cell, (zeros, zeros), steps)[1])


def oscillators(forces: Array, stiffness: Array) -> Array:
    path = lax.scan(lambda x, f: (x + 0.001 * jnp.sin(stiffness * x + f),) * 2, stiffness, forces)
    return (path[1] ** 2).mean()


# The first argument is data, and the others are weights.
LOSSES = [
    Workload(
        "mlp",
        "model",
        lambda x, *weights: surprise(mlp(weights, x)),
        inputs(normal(256, 784), weight(784, 512), bias(512), weight(512, 10), bias(10)),
    ),
    Workload(
        "cnn",
        "model",
        cnn,
        inputs(normal(32, 32, 32, 3), weight(3, 3, 3, 16), weight(3, 3, 16, 32)),
    ),
    Workload("gpt2", "model", lambda *x: surprise(gpt2(*x)), gpt2_inputs(128, 256, 2)),
    Workload("lstm", "model", lstm, inputs(normal(100, 16, 64), weight(192, 512), bias(512))),
    Workload("oscillators", "control", oscillators, inputs(normal(5000, 64), normal(64))),
]


def measure(loss: Workload, rounds: int) -> Result:
    with exported(loss) as own:
        weights = range(1, len(own.inputs))
        own.module.write_text(str(jitc.Graph.parse(own.module).value_and_grad(weights)))
        with exported(replace(loss, function=jax.value_and_grad(loss.function, weights))) as theirs:
            own.check(own.run(), theirs.run())
            turns = [(own.time(), theirs.time()) for _ in range(rounds)]
    return Result(loss.name, *(Timing.best(side).run_us for side in zip(*turns, strict=True)))


def run(settings: Settings) -> Report:
    losses = settings.select({loss.name: loss for loss in LOSSES})
    results = [measure(loss, settings.rounds) for _, loss in losses]
    rows = [
        (r.name, *map(figure, (r.own_us, r.from_jax_us, r.own_us / r.from_jax_us))) for r in results
    ]
    return Report(results, [table(("Loss", "jitc's, us", "JAX's, us", "Ratio"), rows)])
