"""Trains a neural ODE to follow spirals."""

from typing import Any

import diffrax
import equinox as eqx
import jax
import jax.numpy as jnp
import optax

times = jnp.linspace(0, 3, 20)
starts = jax.random.normal(jax.random.key(0), (32, 2))
spirals = (starts[:, :1] + 1j * starts[:, 1:]) * jnp.exp((2j - 0.2) * times)
targets = jnp.stack([spirals.real, spirals.imag], -1)
optimizer = optax.adam(3e-3)


def loss(model: Any) -> jax.Array:
    def solve(start: jax.Array) -> jax.Array:
        term = diffrax.ODETerm(lambda _time, y, _args: model(y))
        saved = diffrax.SaveAt(ts=times)
        return diffrax.diffeqsolve(term, diffrax.Tsit5(), 0, 3, 0.1, start, saveat=saved).ys

    return jnp.mean((jax.vmap(solve)(starts) - targets) ** 2)


def step(model: Any, state: Any) -> tuple[Any, Any, jax.Array]:
    value, gradient = eqx.filter_value_and_grad(loss)(model)
    updates, state = optimizer.update(gradient, state)
    return eqx.apply_updates(model, updates), state, value


model = eqx.nn.MLP(2, 2, 64, 2, jax.nn.tanh, key=jax.random.key(1))
state = optimizer.init(eqx.filter(model, eqx.is_array))
compiled, losses = eqx.filter_jit(step), []
for _ in range(200):
    model, state, value = compiled(model, state)
    losses.append(float(value))
print(sum(losses))
