"""Each workload's time on one thread over its time on all."""

import os
from dataclasses import dataclass

from bench.families import families_table
from bench.harness import Report, Settings, figure, table
from bench.programs import exported
from bench.workloads import SIZEABLE_WORKLOADS


@dataclass(frozen=True)
class Result:
    name: str
    family: str
    one_thread_us: float
    all_threads_us: float

    @property
    def gain(self) -> float:
        return self.one_thread_us / self.all_threads_us


def run(settings: Settings) -> Report:
    results = []
    for _, workload in settings.select(SIZEABLE_WORKLOADS):
        with exported(workload) as program:
            one, every = program.time_in_turns(settings.rounds, ["--threads", "1"], [])
        results.append(Result(workload.name, workload.family, one.run_us, every.run_us))
    threads = f"{len(os.sched_getaffinity(0))} threads"
    return Report(
        results,
        [
            f"The time on one thread over the time on {threads}.",
            families_table(results, lambda result: result.gain),
            table(
                ("Program", "One thread, us", f"{threads}, us", "Gain"),
                [
                    (r.name, *map(figure, (r.one_thread_us, r.all_threads_us, r.gain)))
                    for r in results
                ],
            ),
        ],
    )
