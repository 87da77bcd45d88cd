"""jitc on one thread against the plain loops of c.c, whose results are checked against jitc's.

Strict C may not reorder a sum or vectorise a call, so the loops are also built with -ffast-math and
glibc's vector functions. Clang calls none for erf.
"""

import ctypes
from dataclasses import dataclass

import numpy as np

from bench.arrays import aligned_copy
from bench.families import mean
from bench.harness import Report, Settings, built_library, figure, median_us, table
from bench.programs import Program, exported
from bench.workloads import WORKLOADS

BUILDS = {"-O3": "bench_loops", "-ffast-math": "bench_loops_fast_math"}


@dataclass(frozen=True)
class Result:
    name: str
    jitc_us: float
    c_us: dict[str, float]  # By build.

    def speed(self, build: str) -> float:
        return self.c_us[build] / self.jitc_us


def time_loops(library: ctypes.CDLL, program: Program, expected: list[np.ndarray]) -> float:
    inputs = [aligned_copy(array) for array in program.inputs]
    results = [aligned_copy(np.ones_like(array)) for array in expected]
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (*inputs, *results)]
    loops = library[program.workload.name]
    loops(*pointers)
    program.check(results, expected)
    return median_us(lambda: loops(*pointers))


def measure(program: Program, libraries: dict[str, ctypes.CDLL], rounds: int) -> Result:
    expected = program.run()
    turns = [
        [
            program.time("--threads", "1").run_us,
            *(time_loops(library, program, expected) for library in libraries.values()),
        ]
        for _ in range(rounds)
    ]
    jitc_us, *c_us = map(min, zip(*turns, strict=True))
    return Result(program.workload.name, jitc_us, dict(zip(libraries, c_us, strict=True)))


def run(settings: Settings) -> Report:
    libraries = {build: built_library(target) for build, target in BUILDS.items()}
    written = {key: each for key, each in WORKLOADS.items() if hasattr(libraries["-O3"], each.name)}
    results = []
    for _, workload in settings.select(written):
        with exported(workload) as program:
            results.append(measure(program, libraries, settings.rounds))
    if not results:
        return Report()
    rows = [(r.name, figure(r.jitc_us), *(figure(r.speed(b)) for b in BUILDS)) for r in results]
    rows.append(("geometric mean", "", *(mean(r.speed(b) for r in results) for b in BUILDS)))
    headings = ("Program", "jitc, us", *(f"C's time over jitc's, `{build}`" for build in BUILDS))
    return Report(results, [table(headings, rows)])
