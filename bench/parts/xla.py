"""Checks and times programs on jitc and on XLA: same module, same inputs, same cores, one run.

Ratios are XLA's time over jitc's. XLA's time includes some 20 us of Python dispatch, so the `tiny`
family is left out of the means, in which no program counts for more than 4x.
"""

import ctypes
import time
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from bench.chart import write_chart
from bench.families import by_family, mean, worst
from bench.harness import Report, Settings, figure, median_us, table
from bench.programs import Program, Timing, exported, known_timings
from bench.workloads import WORKLOADS

RATIO_CAP = 4.0
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8


@dataclass(frozen=True)
class Result:
    name: str
    family: str
    xla: Timing
    jitc: Timing

    @property
    def speed(self) -> float:
        return self.xla.run_us / self.jitc.run_us

    @property
    def compile_speed(self) -> float:
        return self.xla.compile_ms / self.jitc.compile_ms


def start_xla() -> None:
    """XLA allocates its results on every call. If malloc keeps freed memory, none of it faults."""
    for setting in ((M_TRIM_THRESHOLD, 2**31 - 1), (M_MMAP_MAX, 0), (M_ARENA_MAX, 1)):
        ctypes.CDLL(None).mallopt(*setting)
    jax.config.update("jax_enable_compilation_cache", False)
    jax.jit(lambda x: x * x + 1)(np.ones(64)).block_until_ready()


def time_xla(program: Program, arguments: list[Any]) -> tuple[Timing, list[Any]]:
    """Also returns the results."""
    jax.clear_caches()
    lowered = program.function.lower(*arguments)
    start = time.perf_counter()
    compiled = lowered.compile()
    compile_ms = 1e3 * (time.perf_counter() - start)
    for _ in range(5):  # Until the heap has stopped growing.
        jax.block_until_ready(compiled(*arguments))
    run_us = median_us(lambda: jax.block_until_ready(compiled(*arguments)))
    workspace = compiled.memory_analysis().temp_size_in_bytes
    timing = Timing(run_us, compile_ms, workspace)
    return timing, jax.block_until_ready(jax.tree.leaves(compiled(*arguments)))


def measure(program: Program, rounds: int) -> Result:
    name, arguments = program.workload.name, jax.device_put(program.inputs)
    theirs, ours = [], []
    for _ in range(rounds):
        timing, expected = time_xla(program, arguments)
        theirs.append(timing)
        ours.append(program.time())
    program.check(program.run(), expected)
    known_timings[name] = Timing.best(ours)
    return Result(name, program.workload.family, Timing.best(theirs), known_timings[name])


def summary_table(results: list[Result]) -> str:
    return table(
        ("Family", "Programs", "Run time", "Worst", "Compile time"),
        [
            (
                family,
                len(members),
                mean(min(r.speed, RATIO_CAP) for r in members),
                worst(members, lambda r: r.speed),
                mean(r.compile_speed for r in members),
            )
            for family, members in by_family(results)
        ],
    )


def programs_table(results: list[Result]) -> str:
    def row(r: Result) -> tuple[str, ...]:
        runs = map(figure, (r.xla.run_us, r.jitc.run_us, r.speed))
        return r.name, r.family, *runs, f"{r.xla.compile_ms:.0f}", f"{r.jitc.compile_ms:.0f}"

    times = ("XLA, us", "jitc, us", "Ratio", "XLA compile, ms", "jitc compile, ms")
    return table(("Program", "Family", *times), map(row, results))


def workspace_table(results: list[Result]) -> str:
    return table(
        ("Program", "XLA, KiB", "jitc, KiB"),
        [
            (r.name, *(f"{side.workspace_bytes / 1024:,.0f}" for side in (r.xla, r.jitc)))
            for r in results
        ],
    )


def run(settings: Settings) -> Report:
    start_xla()
    results = []
    for _, workload in settings.select(WORKLOADS):
        with exported(workload) as program:
            results.append(measure(program, settings.rounds))
    sections = [programs_table(results)]
    if timed := [result for result in results if result.family != "tiny"]:
        sections.insert(0, summary_table(timed))
        write_chart(settings.output / "versus_xla.svg", {r.name: r.speed for r in timed})
    if large := [result for result in results if result.family in ("control", "model")]:
        sections.append(workspace_table(large))
    return Report(results, sections)
