"""Compile time and peak memory as graphs grow. Each compile has a process of its own.

The modules are kept in the output folder. `python -m bench.parts.scaling MODULE` compiles one.
"""

import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jitc
from bench.harness import ROOT, Report, Settings, figure, table

OP_COUNTS = (1_000, 10_000, 100_000)
TIME_LIMIT_S = 60
MEMORY_LIMIT = 8 << 30
WIDTH = 64


def tensor(*shape: int) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


VECTOR = tensor(WIDTH)


class Module:
    """StableHLO text, built an op at a time."""

    def __init__(self) -> None:
        self.parameters: list[str] = []
        self.lines: list[str] = []

    def parameter(self, kind: str = VECTOR) -> str:
        name = f"%p{len(self.parameters)}"
        self.parameters.append(f"{name}: {kind}")
        return name

    def op(self, text: str, kind: str = VECTOR) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name} = stablehlo.{text} : {kind}\n")
        return name

    def scaled(self, value: str, index: int) -> str:
        """Two ops, with a factor that no other index has."""
        factor = self.op(f"constant dense<{index + 2}.0>")
        return self.op(f"multiply {value}, {factor}")

    def text(self, results: Sequence[str], kind: str = VECTOR) -> str:
        kinds = ", ".join([kind] * len(results))
        return (
            f"func.func @main({', '.join(self.parameters)}) -> ({kinds}) {{\n"
            f"{''.join(self.lines)}  return {', '.join(results)} : {kinds}\n}}\n"
        )

    def concatenated(self, parts: Sequence[str]) -> str:
        kind = tensor(WIDTH * len(parts))
        signature = f"({', '.join([VECTOR] * len(parts))}) -> {kind}"
        return self.text([self.op(f"concatenate {', '.join(parts)}, dim = 0", signature)], kind)


def chain(ops: int) -> str:
    """Its constants differ, so that no two stretches of it are the same kernel."""
    m = Module()
    x = y = m.parameter()
    for i in range(ops // 3):
        x = m.op(f"subtract {y}, {m.scaled(x, i)}")
    return m.text([x])


def chain_of_reductions(ops: int) -> str:
    m = Module()
    x, zero = m.parameter(), m.op("constant dense<0.0>", tensor())
    for _ in range(ops // 4):
        total = m.op(
            f"reduce({x} init: {zero}) applies stablehlo.add across dimensions = [0]",
            f"({VECTOR}, {tensor()}) -> {tensor()}",
        )
        spread = m.op(f"broadcast_in_dim {total}, dims = []", f"({tensor()}) -> {VECTOR}")
        x = m.op("abs " + m.op(f"subtract {x}, {spread}"))
    return m.text([x])


def fan_out(ops: int) -> str:
    m = Module()
    producer = m.op(f"exponential {m.parameter()}")
    return m.text([m.scaled(producer, i) for i in range(ops // 2)])


def fan_in(ops: int) -> str:
    m = Module()
    total = m.parameter()
    for _ in range(ops):
        total = m.op(f"add {total}, {m.parameter()}")
    return m.text([total])


def concatenate_slices(ops: int) -> str:
    m = Module()
    whole = tensor(ops + WIDTH)
    x, signature = m.parameter(whole), f"({whole}) -> {VECTOR}"
    starts = (i * 7919 % ops for i in range(ops))  # A prime stride visits each start once.
    return m.concatenated([m.op(f"slice {x} [{i}:{i + WIDTH}]", signature) for i in starts])


def concatenate_computations(ops: int) -> str:
    m = Module()
    x = m.parameter()
    return m.concatenated([m.scaled(x, i) for i in range(ops // 2)])


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (
        chain,
        chain_of_reductions,
        fan_out,
        fan_in,
        concatenate_slices,
        concatenate_computations,
    )
}


@dataclass(frozen=True)
class Compile:
    shape: str
    ops: int
    ms: float | None = None
    mib: float | None = None
    kernels: int | None = None
    failure: str = ""

    def __str__(self) -> str:
        if self.ms is None or self.mib is None:
            return self.failure
        return f"{figure(self.ms)} ms, {self.mib:,.0f} MiB"


def peak_mib() -> float:
    """Unlike getrusage's, this peak owes nothing to the parent process."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def compile_here(module: Path) -> None:
    """Prints the ms from text to an executable, the MiB added to the peak, and the kernels."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    text, device = module.read_bytes(), jitc.Device("cpu", jitc.Context(cache_dir=""))
    before, start = peak_mib(), time.perf_counter()
    executable = jitc.Graph.parse(text).compile(device)
    ms = 1e3 * (time.perf_counter() - start)
    print(json.dumps([ms, peak_mib() - before, executable.kernel_count]))


def compile_apart(shape: str, ops: int, module: Path) -> Compile:
    command = [sys.executable, "-m", __name__, str(module)]
    try:
        done = subprocess.run(
            command, cwd=ROOT, capture_output=True, text=True, timeout=TIME_LIMIT_S
        )
    except subprocess.TimeoutExpired:
        return Compile(shape, ops, failure=f"over {TIME_LIMIT_S} s")
    if done.returncode != 0:
        cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        return Compile(shape, ops, failure=f"failed: `{cause}`")
    return Compile(shape, ops, *json.loads(done.stdout))


def measure(shape: str, counts: list[int], folder: Path) -> list[Compile]:
    results: list[Compile] = []
    for ops in counts:
        module = folder / f"{shape}_{ops}.mlir"
        module.write_text(SHAPES[shape](ops))
        if results and results[-1].failure:
            results.append(Compile(shape, ops, failure="not tried"))
        else:
            results.append(compile_apart(shape, ops, module))
    return results


def run(settings: Settings) -> Report:
    folder = settings.output.resolve() / "scaling"
    folder.mkdir(exist_ok=True)
    counts = [ops for ops in OP_COUNTS if ops <= settings.largest]
    shapes = {shape: measure(shape, counts, folder) for shape, _ in settings.select(SHAPES)}
    headings = ("Graph", *(f"{ops:,} ops" for ops in counts))
    return Report(
        [result for results in shapes.values() for result in results],
        [table(headings, [(shape, *results) for shape, results in shapes.items()])],
    )


if __name__ == "__main__":
    compile_here(Path(sys.argv[1]))
