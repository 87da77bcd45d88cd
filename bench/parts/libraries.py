"""Products and convolutions against OpenBLAS and oneDNN, from versus_libraries.

That program picks its cases by a plain substring, so that is how --match is taken here.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.families import families_table
from bench.harness import Report, Settings, built_program, output_of, progress

CASE = re.compile(r"(.+ threads=\d+) +([\d.]+)((?: +[\d.]+)+)")
VERDICT = re.compile(r"(PASS|FAIL) (.+): geometric mean .*")


@dataclass(frozen=True)
class Race:
    name: str
    family: str
    ratio: float
    gflops: list[float]  # jitc's, and then each library's.


def built_with_libraries() -> Path:
    install = "source scripts/setup.sh && install_packages libopenblas-dev libdnnl-dev >&2"
    output_of("bash", "-ec", install)
    return built_program("versus_libraries")


def race(substring: str) -> list[Race]:
    """A missed target also gives the status 1, but is only a figure to report."""
    races: list[Race] = []
    cases: list[tuple[str, ...]] = []
    command = ["stdbuf", "-oL", str(built_with_libraries()), substring]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in map(str.rstrip, process.stdout or ()):
            progress(line)
            if line.startswith("error:"):
                sys.exit("bench: versus_libraries failed")
            if case := CASE.fullmatch(line):
                cases.append(case.groups())
            elif verdict := VERDICT.fullmatch(line):
                races += [
                    Race(name, verdict[2], float(ratio), [*map(float, speeds.split())])
                    for name, ratio, speeds in cases
                ]
                cases.clear()
    if process.returncode not in (0, 1):
        sys.exit(f"bench: versus_libraries failed with status {process.returncode}")
    return races


def run(settings: Settings) -> Report:
    races = race(settings.pattern.pattern)
    return Report(races, [families_table(races, lambda r: r.ratio)])
