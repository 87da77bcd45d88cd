"""A new process's time to a launchable GPT-2, with and without the disk cache, from warm_start."""

from dataclasses import dataclass

from bench.harness import Report, Settings, built_program, figure, matches, output_of, table
from bench.programs import exported
from bench.workloads import WORKLOADS

MODEL = "model/gpt2_forward"


@dataclass(frozen=True)
class Phase:
    name: str
    cold_ms: float
    warm_ms: float


def run(settings: Settings) -> Report:
    phases = []
    for _, workload in settings.select({MODEL: WORKLOADS[MODEL]}):
        with exported(workload) as program:
            text = output_of(built_program("warm_start"), program.module, program.folder / "cache")
        rows = matches(r"^([a-z ]+?) +([\d.]+) +([\d.]+) +[\d.]+$", text)
        phases += [Phase(name, float(cold), float(warm)) for name, cold, warm in rows]
    return Report(
        phases,
        [
            table(
                ("Phase", "Cold, ms", "Warm disk cache, ms", "Ratio"),
                [
                    (p.name, *map(figure, (p.cold_ms, p.warm_ms, p.warm_ms / p.cold_ms)))
                    for p in phases
                ],
            )
        ],
    )
