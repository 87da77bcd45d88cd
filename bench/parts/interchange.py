"""Checks that programs pass between jitc and XLA in both directions with the same results.

jitc runs each program as `jax.export` serializes it. XLA then runs jitc's `optimized` stage of it,
from text and from bytecode. All three must agree with what JAX computes.
"""

import subprocess
from dataclasses import dataclass

import jax
from jax.extend.backend import get_backend, get_compile_options

from bench.harness import JITC, Report, Settings
from bench.programs import Program, exported
from bench.workloads import WORKLOADS


@dataclass(frozen=True)
class Agreement:
    name: str


def exchange(program: Program, target: str) -> None:
    arguments = jax.device_put(program.inputs)
    expected = jax.tree.leaves(program.function(*arguments))
    serialized = jax.export.export(program.function)(*arguments).mlir_module_serialized
    program.module.write_bytes(serialized)
    program.check(program.run(), expected)
    backend = get_backend("cpu")
    for form in ("text", "bytecode"):
        flags = [*program.input_flags, "--target", target, "--stage", "optimized", "--format", form]
        module = subprocess.check_output([JITC, "ir", program.module, *flags])
        loaded = backend.compile_and_load(module, backend.devices()[:1], get_compile_options(1, 1))
        program.check(loaded.execute(arguments), expected)


def run(settings: Settings) -> Report:
    agreements = []
    for _, workload in settings.select(WORKLOADS):
        with exported(workload) as program:
            exchange(program, settings.target)
        agreements.append(Agreement(workload.name))
    return Report(agreements, [f"Programs that agree in both directions: {len(agreements)}."])
