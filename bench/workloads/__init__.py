"""The programs that the suite times, written in JAX."""

import jax

from bench.workloads import fields, kernels, models

jax.config.update("jax_enable_x64", True)

WORKLOADS = {
    f"{workload.family}/{workload.name}": workload
    for workload in (*kernels.WORKLOADS, *models.WORKLOADS, *fields.WORKLOADS)
}
#: Without those that time little but a launch.
SIZEABLE_WORKLOADS = {key: each for key, each in WORKLOADS.items() if each.family != "tiny"}
