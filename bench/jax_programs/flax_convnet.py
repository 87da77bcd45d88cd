"""Trains a small convolutional network on noisy patterns."""

from typing import Any

import jax
import optax
from flax import linen as nn


def pool(x: jax.Array) -> jax.Array:
    return nn.avg_pool(nn.relu(x), (2, 2), (2, 2))


def flatten(x: jax.Array) -> jax.Array:
    return x.reshape(len(x), -1)


layers = [nn.Conv(16, (3, 3)), pool, nn.Conv(32, (3, 3)), pool, flatten, nn.Dense(128), nn.relu]
model = nn.Sequential([*layers, nn.Dense(10)])
patterns = jax.random.normal(jax.random.key(0), (10, 28, 28, 1))
optimizer = optax.adamw(1e-3)


def loss(weights: Any, key: jax.Array) -> jax.Array:
    labels = jax.random.randint(key, (64,), 0, 10)
    images = patterns[labels] / 4 + jax.random.normal(key, (64, 28, 28, 1))
    logits = model.apply(weights, images)
    return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()


def step(weights: Any, state: Any, key: jax.Array) -> tuple[Any, Any, jax.Array]:
    value, gradient = jax.value_and_grad(loss)(weights, key)
    updates, state = optimizer.update(gradient, state, weights)
    return optax.apply_updates(weights, updates), state, value


weights = model.init(jax.random.key(1), patterns)
state, compiled, losses = optimizer.init(weights), jax.jit(step), []
for key in jax.random.split(jax.random.key(2), 200):
    weights, state, value = compiled(weights, state, key)
    losses.append(float(value))
print(sum(losses))
