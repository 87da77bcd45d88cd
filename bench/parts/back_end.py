"""Unchanged JAX programs on XLA's CPU back end and on jitc's plugin, each as a whole process."""

import math
import statistics
import sys
import time
from dataclasses import dataclass

from bench.harness import ROOT, Report, Settings, figure, output_of, table

PROGRAMS = {path.stem: path for path in sorted((ROOT / "bench/jax_programs").glob("[a-z]*.py"))}
PLATFORMS = ("cpu", "jitc")
# Chains of samples and of training steps drift apart once one rounding differs.
TOLERANCE = 0.03

WITH_COMPILE_TIME = """
import runpy, sys, jax
seconds = []
jax.monitoring.register_event_duration_secs_listener(
    lambda event, duration, **_: seconds.append(duration * ("backend_compile" in event)))
runpy.run_path(sys.argv[1])
print(sum(seconds))
"""
DISPATCH = """
import timeit, jax
f, x = jax.jit(lambda x: x * 2 + 1), jax.numpy.ones(8)
print(min(timeit.repeat(lambda: f(x).block_until_ready(), number=10000, repeat=10)) * 100)
"""


@dataclass(frozen=True, order=True)
class Process:
    seconds: float
    compile_seconds: float
    result: float


@dataclass(frozen=True)
class Comparison:
    name: str
    xla: Process
    jitc: Process

    @property
    def ratio(self) -> float:
        return self.xla.seconds / self.jitc.seconds

    def figures(self) -> tuple[float, ...]:
        xla, jitc = self.xla, self.jitc
        return xla.seconds, jitc.seconds, self.ratio, xla.compile_seconds, jitc.compile_seconds


def python(platform: str, *arguments: object) -> list[float]:
    command = ("env", f"JAX_PLATFORMS={platform}", "JITC_CACHE_DIR=", sys.executable, "-c")
    return [float(word) for word in output_of(*command, *arguments).split()]


def measure(platform: str, name: str) -> Process:
    start = time.perf_counter()
    result, compile_seconds = python(platform, WITH_COMPILE_TIME, PROGRAMS[name])
    return Process(time.perf_counter() - start, compile_seconds, result)


def compare(name: str, rounds: int) -> Comparison:
    runs = [[measure(platform, name) for platform in PLATFORMS] for _ in range(rounds)]
    xla, jitc = map(min, zip(*runs, strict=True))
    if not math.isclose(xla.result, jitc.result, rel_tol=TOLERANCE):
        sys.exit(f"bench: {name} gives {xla.result} on XLA, but {jitc.result} on jitc")
    return Comparison(name, xla, jitc)


def run(settings: Settings) -> Report:
    output_of("./dev", "build", "jitc_pjrt")
    comparisons = [compare(name, settings.rounds) for name, _ in settings.select(PROGRAMS)]
    if not comparisons:
        return Report()
    rows = [(c.name, *map(figure, c.figures())) for c in comparisons]
    headings = ("Program", "XLA, s", "jitc, s", "Ratio", "XLA compiles, s", "jitc compiles, s")
    mean = statistics.geometric_mean(c.ratio for c in comparisons)
    xla_us, jitc_us = (figure(python(platform, DISPATCH)[0]) for platform in PLATFORMS)
    summary = (
        f"The ratios' geometric mean is {figure(mean)}. "
        f"A small jitted call takes {xla_us} µs on XLA and {jitc_us} µs on jitc."
    )
    return Report(comparisons, [table(headings, rows), summary])
