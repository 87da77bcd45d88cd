"""Samples a logistic regression's posterior with NUTS, after adapting its step and its metric."""

from typing import Any

import blackjax
import jax
import jax.numpy as jnp

keys = jax.random.split(jax.random.key(0), 4)
features = jax.random.normal(keys[0], (2000, 25))
labels = jax.random.bernoulli(keys[1], jax.nn.sigmoid(features @ jnp.linspace(0, 1, 25)))


def log_density(weights: jax.Array) -> jax.Array:
    logits = features @ weights
    return jnp.sum(labels * logits - jax.nn.softplus(logits)) - weights @ weights / 2


def advance(state: Any, key: jax.Array) -> tuple[Any, jax.Array]:
    state, _ = sampler.step(key, state)
    return state, state.position


warm_up = blackjax.window_adaptation(blackjax.nuts, log_density)
(start, parameters), _ = warm_up.run(keys[2], jnp.zeros(25), 1000)
sampler = blackjax.nuts(log_density, **parameters)
_, samples = jax.lax.scan(advance, start, jax.random.split(keys[3], 10000))
print(samples.mean())
