"""Programs from signal processing, simulation, analytics, imaging and vision, with odd shapes."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bench.workloads.kernels import laplacian_2d
from bench.workloads.layers import layer_norm
from bench.workloads.workload import (
    Workload,
    bias,
    inputs,
    integers,
    normal,
    scale,
    uniform,
    weight,
)


def fir_filter(channels: Array, taps: Array) -> Array:
    return jax.vmap(lambda x: jnp.convolve(x, taps, mode="same"))(channels)


def spectrogram(signal: Array) -> Array:
    size, hop = 512, 160
    starts = hop * np.arange((len(signal) - size) // hop + 1, dtype=np.int32)
    frames = jax.vmap(lambda start: lax.dynamic_slice(signal, (start,), (size,)))(starts)
    return jnp.abs(jnp.fft.rfft(frames * np.hanning(size).astype(np.float32)))


def moving_average(series: Array) -> Array:
    def step(mean: Array, x: Array) -> tuple[Array, Array]:
        mean = 0.9 * mean + 0.1 * x
        return mean, mean

    return lax.scan(step, jnp.zeros_like(series[0]), series)[1]


def diffusion(u: Array) -> Array:
    result: Array = lax.fori_loop(0, 50, lambda _, u: u + 0.2 * laplacian_2d(u), u)
    return result


def game_of_life(cells: Array) -> Array:
    rows = cells + jnp.roll(cells, 1, 0) + jnp.roll(cells, -1, 0)
    around = rows + jnp.roll(rows, 1, 1) + jnp.roll(rows, -1, 1) - cells
    return ((around == 3) | ((around == 2) & (cells == 1))).astype(jnp.uint8)


def group_statistics(keys: Array, values: Array) -> tuple[Array, Array]:
    groups = 1009
    counts = jax.ops.segment_sum(jnp.ones_like(values), keys, groups)
    means = jax.ops.segment_sum(values, keys, groups) / counts
    return means, jax.ops.segment_max(values, keys, groups)


def max_drawdown(returns: Array) -> Array:
    wealth = jnp.cumsum(returns, axis=1)
    return (lax.cummax(wealth, axis=1) - wealth).max(1)


def correlation(samples: Array) -> Array:
    z = (samples - samples.mean(0)) / samples.std(0)
    return z.T @ z / len(z)


def sobel(image: Array) -> Array:
    p = jnp.pad(image, 1, mode="reflect")
    down, across = p[:-2] + 2 * p[1:-1] + p[2:], p[:, :-2] + 2 * p[:, 1:-1] + p[:, 2:]
    return jnp.sqrt((down[:, 2:] - down[:, :-2]) ** 2 + (across[2:] - across[:-2]) ** 2)


def warp(image: Array, rows: Array, columns: Array) -> Array:
    result: Array = jax.scipy.ndimage.map_coordinates(image, [rows, columns], 1, mode="nearest")
    return result


def vision_block(
    images: Array,
    w_patch: Array,
    gain: Array,
    shift: Array,
    w_qkv: Array,
    w_out: Array,
    w_up: Array,
    w_down: Array,
) -> Array:
    """A vision transformer's patch embedding and one of its layers."""
    batch, side, patch = len(images), images.shape[1] // 16, 16
    patches = images.reshape(batch, side, patch, side, patch, 3).transpose(0, 1, 3, 2, 4, 5)
    x = patches.reshape(batch, side * side, -1) @ w_patch
    q, k, v = jnp.split((layer_norm(x, gain, shift) @ w_qkv).reshape(*x.shape[:2], -1, 64), 3, 2)
    shares = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
    x += jnp.einsum("bhqk,bkhd->bqhd", shares, v).reshape(x.shape) @ w_out
    return x + jax.nn.gelu(layer_norm(x, gain, shift) @ w_up) @ w_down


WORKLOADS: list[Workload] = [
    Workload("fir_filter", "field", fir_filter, inputs(normal(6, 48001), normal(63))),
    Workload("spectrogram", "field", spectrogram, inputs(normal(160001))),
    Workload("moving_average", "field", moving_average, inputs(normal(20000, 23))),
    Workload("diffusion", "field", diffusion, inputs(normal(300, 301))),
    Workload(
        "game_of_life", "field", game_of_life, inputs(integers(2001, 2003, high=2, dtype=np.uint8))
    ),
    Workload(
        "group_statistics",
        "field",
        group_statistics,
        inputs(integers(1000003, high=1009), uniform(1000003)),
    ),
    Workload("max_drawdown", "field", max_drawdown, inputs(normal(1500, 1261))),
    Workload("correlation", "field", correlation, inputs(normal(10007, 93))),
    Workload("sobel", "field", sobel, inputs(normal(1081, 1923))),
    Workload(
        "warp",
        "field",
        warp,
        inputs(normal(512, 512), uniform(701, 703, high=511), uniform(701, 703, high=511)),
    ),
    Workload(
        "vision_block",
        "field",
        vision_block,
        inputs(
            normal(4, 224, 224, 3),
            weight(768, 384),
            scale(384),
            bias(384),
            weight(384, 1152),
            weight(384, 384),
            weight(384, 1536),
            weight(1536, 384),
        ),
    ),
]
