"""Fits Gaussian processes by gradient descent: a dense one, and a long one with linear cost."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from tinygp import GaussianProcess, kernels

jax.config.update("jax_enable_x64", True)


def fit(kernel: Any, size: int) -> float:
    x = jnp.sort(jax.random.uniform(jax.random.key(0), (size,), maxval=20))
    y = jnp.sin(x) + 0.1 * jax.random.normal(jax.random.key(1), (size,))

    def loss(logs: jax.Array) -> jax.Array:
        scale, height, noise = jnp.exp(logs)
        return -GaussianProcess(height * kernel(scale), x, diag=noise).log_probability(y)

    optimizer, logs = optax.adam(0.05), jnp.zeros(3)
    state, slope = optimizer.init(logs), jax.jit(jax.value_and_grad(loss))
    for _ in range(60):
        value, gradient = slope(logs)
        updates, state = optimizer.update(gradient, state)
        logs = optax.apply_updates(logs, updates)
    return float(value) / size


print(fit(kernels.ExpSquared, 800) + fit(kernels.quasisep.Matern32, 20000))
