"""Explores tables of twelve sizes without `jit`, as in a notebook."""

import jax
import jax.numpy as jnp

total = 0.0
for rows in range(100, 1300, 100):
    table = jax.random.normal(jax.random.key(rows), (rows, 8))
    scaled = (table - table.mean(0)) / table.std(0)
    values, vectors = jnp.linalg.eigh(scaled.T @ scaled / rows)
    scores = jnp.abs(scaled @ vectors[:, -1])
    top = scores[jnp.argsort(scores)[-10:]]
    trimmed = jnp.where(scores > jnp.median(scores), scores, 0)
    total += float(values.max() + top.mean() + jnp.cumsum(trimmed)[-1] / rows)
print(total)
