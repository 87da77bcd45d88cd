"""What every part is given, what it returns, and how it reaches the build."""

import ctypes
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
JITC = BUILD / "bin" / "jitc"


@dataclass(frozen=True)
class Settings:
    pattern: re.Pattern[str]
    largest: float
    rounds: int
    target: str
    output: Path

    def select(self, cases: Mapping[str, T]) -> Iterator[tuple[str, T]]:
        """The cases whose names match. Each is announced as its turn comes."""
        names = [name for name in cases if self.pattern.search(name)]
        for number, name in enumerate(names, 1):
            progress(f"[{number}/{len(names)}] {name}")
            yield name, cases[name]


@dataclass(frozen=True)
class Report:
    """`records` are dataclass instances, and `sections` are Markdown."""

    records: Sequence[Any] = ()
    sections: Sequence[str] = ()

    @property
    def markdown(self) -> str:
        return "\n\n".join(self.sections) + "\n"

    def write(self, folder: Path, part: str) -> None:
        (folder / f"{part}.md").write_text(self.markdown)
        records = [asdict(record) for record in self.records]
        (folder / f"{part}.json").write_text(json.dumps(records, indent=1) + "\n")


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of plain numbers are aligned to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    rule = "".join(
        "--:|" if all(re.fullmatch(r"[\d.,/ ]*", row[i]) for row in cells) else "---|"
        for i in range(len(headings))
    )
    head, *body = (f"| {' | '.join(row)} |" for row in (headings, *cells))
    return "\n".join([head, "|" + rule, *body])


def figure(value: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{value:,.{sum(value < limit for limit in (100, 10, 0.1))}f}"


def median_us(call: Callable[[], object]) -> float:
    """Over at least 5 calls and 0.3 s, as `jitc bench` takes it."""
    samples: list[float] = []
    deadline = time.perf_counter() + 0.3
    while (start := time.perf_counter()) < deadline or len(samples) < 5:
        call()
        samples.append(time.perf_counter() - start)
    return 1e6 * statistics.median(samples)


def matches(pattern: str, output: str) -> list[Any]:
    """Finds figures in a program's output, and ends the suite if there are none."""
    return re.findall(pattern, output, re.MULTILINE) or sys.exit(
        f"{output}bench: nothing in this output matches {pattern!r}"
    )


def output_of(*command: object) -> str:
    """Runs a command in the checkout, and ends the suite if it fails."""
    words = [str(word) for word in command]
    result = subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}bench: {words[0]} failed with status {result.returncode}")
    return result.stdout


def built_program(target: str) -> Path:
    output_of("./dev", "build", target)
    return BUILD / "bin" / target


def built_library(target: str) -> ctypes.CDLL:
    output_of("./dev", "build", target)
    return ctypes.CDLL(str(BUILD / "lib" / f"lib{target}.so"))
