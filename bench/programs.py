"""Workloads as files, for the `jitc` command to run and time."""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bench.harness import JITC, output_of
from bench.workloads.workload import Workload


@dataclass(frozen=True)
class Timing:
    run_us: float
    compile_ms: float
    workspace_bytes: int

    @staticmethod
    def best(timings: Sequence["Timing"]) -> "Timing":
        return Timing(*(min(getattr(t, f.name) for t in timings) for f in fields(Timing)))


#: jitc's default timing of each workload, by name, once a part has taken it.
known_timings: dict[str, Timing] = {}


class Program:
    def __init__(self, workload: Workload, folder: Path) -> None:
        self.workload, self.folder = workload, folder
        self.inputs = workload.make_inputs(np.random.default_rng(0))
        self.function = jax.jit(workload.function, keep_unused=True)
        self.module = folder / "module.mlir"
        self.module.write_text(self.function.lower(*self.inputs).as_text())
        self.input_flags = []
        for index, array in enumerate(self.inputs):
            np.save(folder / f"in{index}.npy", array)
            self.input_flags += ["--input", str(folder / f"in{index}.npy")]

    def run(self, *flags: str) -> list[np.ndarray]:
        output_of(JITC, "run", self.module, *self.input_flags, *flags, "--output-dir", self.folder)
        count = len(list(self.folder.glob("out*.npy")))
        return [np.load(self.folder / f"out{index}.npy") for index in range(count)]

    def time(self, *flags: str) -> Timing:
        text = output_of(JITC, "bench", self.module, *self.input_flags, *flags, "--json")
        return Timing(*(json.loads(text)[field.name] for field in fields(Timing)))

    def time_in_turns(self, rounds: int, *flag_sets: Sequence[str]) -> list[Timing]:
        """The best timing with each set of flags."""
        turns = [[self.time(*flags) for flags in flag_sets] for _ in range(rounds)]
        return [Timing.best(timings) for timings in zip(*turns, strict=True)]

    def check(self, results: Sequence[Any], expected: Sequence[Any]) -> None:
        """Ends the suite unless they agree, to the workload's tolerance."""
        for index, pair in enumerate(zip(results, expected, strict=True)):
            want = np.asarray(pair[1])
            got = np.asarray(pair[0]).view(want.dtype)  # A .npy file holds bf16 as plain bytes.
            if want.dtype.kind in "biu":
                is_right = np.array_equal(got, want)
            else:
                exact = want.astype(np.float64)
                error = np.linalg.norm(got.astype(np.float64) - exact)
                is_right = bool(error <= self.workload.tolerance * np.linalg.norm(exact))
            if not is_right:
                sys.exit(f"bench: the two sides differ in result {index} of {self.workload.name}")


@contextlib.contextmanager
def exported(workload: Workload) -> Iterator[Program]:
    with tempfile.TemporaryDirectory() as folder:
        yield Program(workload, Path(folder))
