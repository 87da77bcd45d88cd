"""Time per element over sizes and row lengths, with the cliffs in it.

A point's expected time is the fixed cost of a launch, plus its elements at its neighbours' rate:
the best of the three points below or the best of the three above, whichever is slower. So a step
down to a slower level of memory is no cliff, but a run of up to three slow points is. The last
point is not judged, as nothing tells the two apart there.
"""

import ctypes
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

import jitc
from bench.arrays import ALIGNMENT, aligned_copy, aligned_empty
from bench.harness import Report, Settings, built_library, figure, table
from jitc import Type, Value

COUNTS = sorted(
    {10**power for power in range(9)}
    | {4**power for power in range(13)}
    | {int(10 ** (power / 3)) | 1 for power in range(24) if power % 3}
)
ROW_LENGTHS = [*range(2, 10), 12, 16, 17, 24, 31, 33, 48, 64, 65, 100, 127, 256, 333, 512, 1000]
ROW_LENGTHS += [1024, 2049, 4096, 10007, 16384, 33333, 65536, 100000]
ROWS_TOTAL = 1 << 20  # Elements: several rows of the longest length, and still within the cache.

NEIGHBOURS = 3
CLIFF = 1.5  # Times the expected time.
THREAD_LOSS = 1.15  # Times the time on one thread.
BUDGET_NS = 3e6
RETRIES = 3


def f32(*shape: int) -> Type:
    return Type(np.float32, shape)


def i32(*shape: int) -> Type:
    return Type(np.int32, shape)


def transpose(x: Value) -> Value:
    return x.transpose([1, 0])


def gather(x: Value, indices: Value) -> Value:
    return x.gather(indices, sizes=[1], collapsed_dims=[0], index_map=[0], index_vector_dim=1)


def scatter_add(x: Value, indices: Value) -> Value:
    zeros = x.builder.scalar(np.float32, 0).broadcast_in_dim(x.type.known_shape, [])
    add = jitc.trace(Value.add, f32(), f32())
    return x.builder.scatter(
        [zeros], [x], indices, add, collapsed_dims=[0], index_map=[0], index_vector_dim=1
    )[0]


def sort(x: Value) -> Value:
    return x.builder.sort([x], 0, jitc.trace(Value.__lt__, f32(), f32()))[0]


def layer_norm(x: Value, gain: Value, shift: Value) -> Value:
    def mean(value: Value) -> Value:
        return value.sum(1, keep_dims=True) / x.type.known_shape[1]

    centred = x - mean(x)
    return centred * (mean(centred * centred) + 1e-5).rsqrt() * gain + shift


@dataclass(frozen=True)
class Sweep:
    """The first parameter's elements are the ones that count. Integers are indices into it."""

    function: Callable[..., Value]
    parameters: Callable[[int], Sequence[Type]]
    sizes: Sequence[int]


def vector(n: int) -> list[Type]:
    return [f32(n)]


def indexed(n: int) -> list[Type]:
    return [f32(n), i32(n)]


def rows(length: int) -> list[Type]:
    return [f32(ROWS_TOTAL // length, length)]


SWEEPS = {
    "elements/saxpy": Sweep(lambda x, y: 1.5 * x + y, lambda n: vector(n) * 2, COUNTS),
    "elements/tanh": Sweep(Value.tanh, vector, COUNTS),
    "elements/sum": Sweep(lambda x: x.sum(0), vector, COUNTS),
    "elements/cumsum": Sweep(lambda x: x.cumsum(0), vector, COUNTS),
    "elements/transpose": Sweep(
        transpose, lambda n: [f32(math.isqrt(n), n // math.isqrt(n))], COUNTS
    ),
    "elements/gather": Sweep(gather, indexed, COUNTS),
    "elements/scatter_add": Sweep(scatter_add, indexed, COUNTS),
    "elements/sort": Sweep(sort, vector, [n for n in COUNTS if n <= 10**7]),
    "rows/softmax": Sweep(lambda x: x.softmax(1), rows, ROW_LENGTHS),
    "rows/layer_norm": Sweep(layer_norm, lambda n: rows(n) + vector(n) * 2, ROW_LENGTHS),
    "rows/row_sum": Sweep(lambda x: x.sum(1), rows, ROW_LENGTHS),
    "rows/column_sum": Sweep(lambda x: x.sum(0), rows, ROW_LENGTHS),
    "rows/argmax": Sweep(lambda x: x.argmax(1, False, np.int32), rows, ROW_LENGTHS),
    "rows/cumsum": Sweep(lambda x: x.cumsum(1), rows, ROW_LENGTHS),
    "rows/bias_add": Sweep(Value.add, lambda n: rows(n) + vector(n), ROW_LENGTHS),
    "rows/transpose": Sweep(transpose, rows, ROW_LENGTHS),
}
MODES = ONE_THREAD, ALL_THREADS = ("one thread", "all threads")


@dataclass
class Point:
    sweep: str
    size: int
    elements: int
    ns: dict[str, float] = field(default_factory=lambda: dict.fromkeys(MODES, math.inf))
    thread_ratio: float = math.inf  # Of times taken together, as the machine's speed drifts.

    def keep_best(self, times: dict[str, float]) -> None:
        self.ns = {mode: min(ns, times[mode]) for mode, ns in self.ns.items()}
        self.thread_ratio = min(self.thread_ratio, times[ALL_THREADS] / times[ONE_THREAD])


class Timer:
    """Launches graphs on the starts of a few large arrays, which are filled only once."""

    def __init__(self, largest: int) -> None:
        self.launch_ns = built_library("bench_sizes").launch_ns
        self.launch_ns.restype = ctypes.c_double
        contexts = (jitc.Context(thread_count=1), jitc.Context())
        self.devices = {m: jitc.Device("cpu", c) for m, c in zip(MODES, contexts, strict=True)}
        self.random = np.random.default_rng(0)
        self.output = aligned_empty(largest, np.float32)
        self.floats = [aligned_empty(n, np.float32) for n in (largest, largest, max(ROW_LENGTHS))]
        for array in self.floats:
            self.random.random(dtype=np.float32, out=array)

    def input_for(self, index: int, count: int, dtype: np.dtype) -> np.ndarray:
        if dtype == np.int32:
            return aligned_copy(self.random.integers(0, count, count, np.int32))
        return self.floats[index][:count]

    def times(self, graph: jitc.Graph) -> dict[str, float]:
        arrays = [
            self.input_for(i, math.prod(each.known_shape), each.dtype)
            for i, each in enumerate(graph.parameter_types)
        ]
        arrays.append(self.output[: math.prod(graph.result_types[0].known_shape)])
        words = ctypes.c_size_t * len(arrays)
        arguments = (
            words(*(array.ctypes.data for array in arrays)),
            words(*(array.nbytes for array in arrays)),
            ctypes.c_size_t(len(arrays) - 1),
            ctypes.c_double(BUDGET_NS),
        )
        options = jitc.Options(alignment=ALIGNMENT)
        return {
            mode: self.launch_ns(graph.compile(device, options), *arguments)
            for mode, device in self.devices.items()
        }

    @functools.cached_property
    def fixed_ns(self) -> float:
        graph = jitc.trace(Value.negate, f32(1))
        return min(self.times(graph)[ONE_THREAD] for _ in range(RETRIES))


@dataclass(frozen=True)
class Finding:
    point: Point
    mode: str
    ratio: float


def cliffs(points: list[Point], fixed_ns: float) -> Iterator[Finding]:
    for mode in MODES:
        rates = [max(point.ns[mode] - fixed_ns, 0) / point.elements for point in points]
        for i, point in enumerate(points[:-1]):
            sides = (rates[max(i - NEIGHBOURS, 0) : i], rates[i + 1 : i + 1 + NEIGHBOURS])
            rate = max(min(side) for side in sides if side)
            if (ratio := point.ns[mode] / (fixed_ns + rate * point.elements)) > CLIFF:
                yield Finding(point, mode, ratio)


def thread_losses(points: list[Point]) -> Iterator[Finding]:
    return (Finding(p, ALL_THREADS, p.thread_ratio) for p in points if p.thread_ratio > THREAD_LOSS)


def measure(name: str, sweep: Sweep, timer: Timer, settings: Settings) -> list[Point]:
    """Every point keeps its best time. A suspect one is timed again, as noise looks the same."""
    graphs = {
        size: jitc.trace(sweep.function, *sweep.parameters(size))
        for size in sweep.sizes
        if size <= settings.largest
    }
    points = [
        Point(name, size, math.prod(graph.parameter_types[0].known_shape))
        for size, graph in graphs.items()
    ]
    for attempt in range(settings.rounds + RETRIES):
        suspects = {f.point.size for f in (*cliffs(points, timer.fixed_ns), *thread_losses(points))}
        for point in points:
            if attempt < settings.rounds or point.size in suspects:
                point.keep_best(timer.times(graphs[point.size]))
    return points


def findings_table(heading: str, findings: list[Finding]) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    for f in findings:
        groups.setdefault((f.point.sweep, f.mode), []).append(f"{f.point.size} ({f.ratio:.1f})")
    lines = [(*key, ", ".join(sizes)) for key, sizes in groups.items()]
    return table(("Sweep", "On", heading), lines) if lines else "None."


def rates_table(group: str, sweeps: dict[str, list[Point]]) -> str:
    columns = {
        name.removeprefix(group + "/"): {
            p.size: " / ".join(figure(ns / p.elements) for ns in p.ns.values()) for p in points
        }
        for name, points in sweeps.items()
        if name.startswith(group + "/")
    }
    sizes = sorted({size for column in columns.values() for size in column})
    return table(
        ("Row length" if group == "rows" else "Elements", *columns),
        [(size, *(column.get(size, "") for column in columns.values())) for size in sizes],
    )


def run(settings: Settings) -> Report:
    timer = Timer(max(int(min(settings.largest, COUNTS[-1])), ROWS_TOTAL))
    sweeps = {name: measure(name, each, timer, settings) for name, each in settings.select(SWEEPS)}
    slow = [finding for points in sweeps.values() for finding in cliffs(points, timer.fixed_ns)]
    losses = [finding for points in sweeps.values() for finding in thread_losses(points)]
    groups = dict.fromkeys(name.partition("/")[0] for name in sweeps)
    return Report(
        [point for points in sweeps.values() for point in points],
        [
            f"Sizes over {CLIFF} times as slow as their neighbours, allowing "
            f"{timer.fixed_ns:.0f} ns for a launch:",
            findings_table("Size (time over expected time)", slow),
            f"Sizes at which threads make a launch over {THREAD_LOSS} times as slow:",
            findings_table("Size (time over time on one thread)", losses),
            "Nanoseconds per element, on one thread / on all:",
            *(rates_table(group, sweeps) for group in groups),
        ],
    )
