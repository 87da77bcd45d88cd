"""Solves 2,000 predator and prey systems with adaptive steps, for 20 sets of rates."""

import diffrax
import jax
import jax.numpy as jnp


def field(_time: jax.Array, y: jax.Array, rates: jax.Array) -> jax.Array:
    meetings = y[0] * y[1]
    return jnp.stack([rates[0] * y[0] - rates[1] * meetings, rates[2] * meetings - rates[3] * y[1]])


def solve(start: jax.Array, rates: jax.Array) -> jax.Array:
    return diffrax.diffeqsolve(
        diffrax.ODETerm(field),
        diffrax.Tsit5(),
        t0=0,
        t1=20,
        dt0=0.1,
        y0=start,
        args=rates,
        saveat=diffrax.SaveAt(ts=jnp.linspace(0, 20, 50)),
        stepsize_controller=diffrax.PIDController(rtol=1e-5, atol=1e-6),
    ).ys


starts = jax.random.uniform(jax.random.key(0), (2000, 2), minval=0.5, maxval=2)
solve_all = jax.jit(jax.vmap(solve, (0, None)))
print(sum(solve_all(starts, jnp.array([1 + i / 20, 1, 1, 1])).mean() for i in range(20)))
