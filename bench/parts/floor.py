"""Each workload's time against its floor: what bandwidth or arithmetic allows, if all else is free.

demand.py counts the bytes and the multiply-adds. Reads and writes may overlap, so the bytes take
the longest of three times: reading the inputs, writing the results, and moving both at the better
rate of the larger and of a copy. Each rate is measured on all threads, on an array of that size.
"""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_bool, c_double, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.arrays import aligned_empty
from bench.demand import Demand, demand_of
from bench.families import families_table
from bench.harness import Report, Settings, built_library, figure, table
from bench.programs import exported, known_timings
from bench.workloads import SIZEABLE_WORKLOADS

BUDGET_NS = c_double(5e6)
TRIES = 5
PAGE = 4096
FURTHEST = 5


class Machine:
    """Rates are for each nanosecond, on all cores at once: the best of a few tries."""

    def __init__(self) -> None:
        self.library = built_library("bench_floor")
        self.cores = sorted(os.sched_getaffinity(0))
        self.peaks = {lane: self.peak(lane) for lane in ("f32", "f64")}

    def passes_per_ns(self, probe: str, arguments: list[tuple[Any, ...]]) -> float:
        """`arguments` has those of each core."""
        pass_ns = getattr(self.library, f"{probe}_ns")
        pass_ns.restype = c_double
        barrier = threading.Barrier(len(self.cores))

        def on_core(index: int) -> float:
            os.sched_setaffinity(0, {self.cores[index]})
            barrier.wait()
            return 1 / float(pass_ns(*arguments[index], BUDGET_NS))

        with ThreadPoolExecutor(len(self.cores)) as pool:
            return max(sum(pool.map(on_core, range(len(self.cores)))) for _ in range(TRIES))

    def peak(self, lane: str) -> float:
        return max(
            self.passes_per_ns(f"multiply_add_{lane}", [()] * len(self.cores)) for _ in range(10)
        )

    def bandwidth(self, probe: str, footprint: int) -> float:
        """Of the faster of the probe's two ways."""
        share = max(footprint // len(self.cores) // PAGE, 1) * PAGE
        array = aligned_empty(share * len(self.cores), np.uint8)
        array.fill(1)
        spans = [(c_void_p(part.ctypes.data), c_size_t(share)) for part in array.reshape(-1, share)]
        return share * max(
            self.passes_per_ns(probe, [(*span, c_bool(way)) for span in spans])
            for way in (False, True)
        )

    def memory_us(self, demand: Demand) -> float:
        read, written = demand.bytes_read, demand.bytes_written
        reading, writing = self.bandwidth("read", read), self.bandwidth("write", written)
        # A few bytes stay in the nearest cache, whose rate says nothing about the many.
        both = max(reading if read > written else writing, self.bandwidth("copy", read + written))
        return max(read / reading, written / writing, (read + written) / both) / 1e3

    def arithmetic_us(self, demand: Demand) -> float:
        return sum(count / self.peaks[lane] for lane, count in demand.multiply_adds.items()) / 1e3


@dataclass(frozen=True)
class Result:
    name: str
    family: str
    demand: Demand
    memory_us: float
    arithmetic_us: float
    jitc_us: float

    @property
    def floor_us(self) -> float:
        return max(self.memory_us, self.arithmetic_us)

    @property
    def limit(self) -> str:
        return "memory" if self.memory_us > self.arithmetic_us else "arithmetic"

    @property
    def share(self) -> float:
        return self.floor_us / self.jitc_us


def programs_table(results: list[Result]) -> str:
    return table(
        ("Program", "Limit", "Floor, us", "jitc, us", "Ratio"),
        [(r.name, r.limit, *map(figure, (r.floor_us, r.jitc_us, r.share))) for r in results],
    )


def run(settings: Settings) -> Report:
    machine = Machine()
    results = []
    for _, workload in settings.select(SIZEABLE_WORKLOADS):
        with exported(workload) as program:
            timing = (
                known_timings.get(workload.name) or program.time_in_turns(settings.rounds, [])[0]
            )
            demand = demand_of(workload.function, program.inputs)
        floors = (machine.memory_us(demand), machine.arithmetic_us(demand))
        results.append(Result(workload.name, workload.family, demand, *floors, timing.run_us))
    peaks = " and ".join(
        f"{2 * rate:.0f} GFLOP/s in {lane}" for lane, rate in machine.peaks.items()
    )
    return Report(
        results,
        [
            f"The floor's time over jitc's. {len(machine.cores)} threads peak at {peaks}.",
            families_table(results, lambda result: result.share),
            "Furthest from their floors:",
            programs_table(sorted(results, key=lambda result: result.share)[:FURTHEST]),
            "Every program:",
            programs_table(results),
        ],
    )
