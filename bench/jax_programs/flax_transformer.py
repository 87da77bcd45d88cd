"""Trains a two-layer transformer to repeat the token before the last."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import linen as nn


def transformer(_module: Any, tokens: jax.Array) -> jax.Array:
    x = nn.Embed(256, 128)(tokens) + nn.Embed(64, 128)(jnp.arange(64))
    for _ in range(2):
        x += nn.MultiHeadAttention(4)(nn.LayerNorm()(x), mask=nn.make_causal_mask(tokens))
        x += nn.Dense(128)(nn.gelu(nn.Dense(512)(nn.LayerNorm()(x))))
    return nn.Dense(256)(nn.LayerNorm()(x))


model = type("Transformer", (nn.Module,), {"__call__": nn.compact(transformer)})()
optimizer = optax.chain(optax.clip_by_global_norm(1), optax.adamw(1e-3))


def loss(weights: Any, tokens: jax.Array) -> jax.Array:
    logits = model.apply(weights, tokens)[:, 1:]
    return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[:, :-1]).mean()


def step(weights: Any, state: Any, tokens: jax.Array) -> tuple[Any, Any, jax.Array]:
    value, gradient = jax.value_and_grad(loss)(weights, tokens)
    updates, state = optimizer.update(gradient, state, weights)
    return optax.apply_updates(weights, updates), state, value


batches = jax.random.randint(jax.random.key(0), (100, 16, 64), 0, 256)
weights = model.init(jax.random.key(1), batches[0])
state, compiled, losses = optimizer.init(weights), jax.jit(step, donate_argnums=(0, 1)), []
for tokens in batches:
    weights, state, value = compiled(weights, state, tokens)
    losses.append(float(value))
print(sum(losses))
