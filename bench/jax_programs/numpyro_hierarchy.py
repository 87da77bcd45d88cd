"""Samples a regression with an intercept for each of 80 groups."""

import jax
import jax.numpy as jnp
import numpyro
from numpyro import distributions, infer

keys = jax.random.split(jax.random.key(0), 5)
groups = jax.random.randint(keys[0], (1000,), 0, 80)
x = jax.random.normal(keys[1], (1000,))
y = jax.random.normal(keys[2], (80,))[groups] + 2 * x + jax.random.normal(keys[3], (1000,))


def model() -> None:
    mean = numpyro.sample("mean", distributions.Normal(0, 5))
    spread = numpyro.sample("spread", distributions.HalfNormal(2))
    with numpyro.plate("group", 80):
        intercepts = numpyro.sample("intercepts", distributions.Normal(mean, spread))
    slope = numpyro.sample("slope", distributions.Normal(0, 5))
    noise = numpyro.sample("noise", distributions.Exponential(1))
    numpyro.sample("y", distributions.StudentT(5, intercepts[groups] + slope * x, noise), obs=y)


chain = infer.MCMC(infer.NUTS(model), num_warmup=1000, num_samples=5000, progress_bar=False)
chain.run(keys[4])
print(jnp.mean(chain.get_samples()["slope"]))
