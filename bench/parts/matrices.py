"""Factorisations against XLA, which calls LAPACK. Ratios are XLA's time over jitc's."""

import jax.numpy as jnp
import numpy as np
from numpy.typing import DTypeLike

from bench.harness import Report, Settings
from bench.parts.xla import measure, programs_table, start_xla
from bench.programs import exported
from bench.workloads.workload import Sampler, Workload, inputs, normal


def definite(*shape: int, dtype: DTypeLike = np.float32) -> Sampler:
    def sample(rng: np.random.Generator) -> np.ndarray:
        a = rng.standard_normal(shape)
        return np.asarray(a @ np.swapaxes(a, -1, -2) / shape[-1] + np.eye(shape[-1]), dtype)

    return sample


# The signs of vectors are open, so only their sizes are compared.
LARGE = {
    "cholesky_1024_f64": (jnp.linalg.cholesky, definite(1024, 1024, dtype=np.float64)),
    "inverse_512": (jnp.linalg.inv, definite(512, 512)),
    "qr_2000x200": (lambda a: tuple(jnp.linalg.qr(a)), normal(2000, 200)),
    "eigh_400_f64": (
        lambda a: tuple(map(jnp.abs, jnp.linalg.eigh(a))),
        definite(400, 400, dtype=np.float64),
    ),
    "svd_300x200_f64": (
        lambda a: tuple(map(jnp.abs, jnp.linalg.svd(a, full_matrices=False))),
        normal(300, 200, dtype=np.float64),
    ),
}
BATCHED = {
    "cholesky_6": (jnp.linalg.cholesky, definite(10_000, 6, 6)),
    "inverse_3": (jnp.linalg.inv, definite(10_000, 3, 3)),
    "eigenvalues_4": (jnp.linalg.eigvalsh, definite(10_000, 4, 4)),
    "eigenvalues_12": (jnp.linalg.eigvalsh, definite(1000, 12, 12)),
}
WORKLOADS = {
    name: Workload(name, family, function, inputs(sampler))
    for family, cases in (("large", LARGE), ("batched", BATCHED))
    for name, (function, sampler) in cases.items()
}


def run(settings: Settings) -> Report:
    start_xla()
    results = []
    for _, workload in settings.select(WORKLOADS):
        with exported(workload) as program:
            results.append(measure(program, settings.rounds))
    return Report(results, [programs_table(results)])
