"""Compile and run time with and without --fast-compile, for the workloads that are one kernel."""

from dataclasses import dataclass

import jitc
from bench.families import mean
from bench.harness import Report, Settings, figure, table
from bench.programs import Timing, exported
from bench.workloads import WORKLOADS

FLAG = "--fast-compile"


@dataclass(frozen=True)
class Result:
    name: str
    default: Timing
    fast: Timing

    @property
    def figures(self) -> tuple[float, ...]:
        return (
            self.default.compile_ms,
            self.fast.compile_ms,
            self.fast.compile_ms / self.default.compile_ms,
            self.fast.run_us / self.default.run_us,
        )


def run(settings: Settings) -> Report:
    results = []
    for _, workload in settings.select(WORKLOADS):
        with exported(workload) as program:
            if jitc.Graph.parse(program.module).compile().kernel_count == 1:
                program.check(program.run(FLAG), program.run())
                timings = program.time_in_turns(settings.rounds, [], [FLAG])
                results.append(Result(workload.name, *timings))
    if not results:
        return Report()
    rows = [(result.name, *map(figure, result.figures)) for result in results]
    means = map(mean, zip(*(result.figures for result in results), strict=True))
    headings = ("Compile, ms", "Fast compile, ms", "Compile time ratio", "Run time ratio")
    return Report(results, [table(("Program", *headings), [*rows, ("geometric mean", *means)])])
