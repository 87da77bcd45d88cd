"""Each workload with its leading dimension unknown, against the code for its exact shapes."""

from collections.abc import Iterator
from dataclasses import dataclass

import jax
import numpy as np

import jitc
from bench.arrays import aligned_copy
from bench.families import mean
from bench.harness import Report, Settings, figure, median_us, progress, table
from bench.workloads import SIZEABLE_WORKLOADS
from bench.workloads.workload import Workload

MIN_ELEMENTS = 1000


@dataclass(frozen=True)
class Result:
    name: str
    size: int
    exact_us: float
    any_us: float

    @property
    def ratio(self) -> float:
        return self.any_us / self.exact_us


def choices(inputs: list[np.ndarray]) -> Iterator[list[int]]:
    """Which inputs may share the unknown size: those that lead like the first, or like the last."""
    sized = [i for i, array in enumerate(inputs) if array.ndim > 0 and len(array) > 1]
    if sum(inputs[i].size for i in sized) < MIN_ELEMENTS:
        return
    for model in (sized[0], sized[-1]):
        yield [i for i in sized if len(inputs[i]) == len(inputs[model])]
        yield [model]


def symbolic(workload: Workload, inputs: list[np.ndarray]) -> tuple[bytes, list[int]] | None:
    """The module and its inputs of unknown size, unless JAX needs to know every such size."""
    for varying in choices(inputs):
        least = min(len(inputs[varying[0]]), 256)
        (n,) = jax.export.symbolic_shape("n", constraints=[f"n >= {least}"])
        types = [
            jax.ShapeDtypeStruct((n, *x.shape[1:]) if i in varying else x.shape, x.dtype)
            for i, x in enumerate(inputs)
        ]
        try:
            exported = jax.export.export(jax.jit(workload.function, keep_unused=True))(*types)
        except Exception:  # JAX has no one kind of error for this.
            continue
        return exported.mlir_module_serialized, varying
    return None


def measure(name: str, workload: Workload, rounds: int) -> Result | None:
    inputs = [aligned_copy(x) for x in workload.make_inputs(np.random.default_rng(0))]
    if (found := symbolic(workload, inputs)) is None:
        progress("  it has no export with an unknown leading dimension")
        return None
    module, varying = found
    graph = jitc.Graph.parse(module)
    exact = jitc.Function(
        graph, "cpu", jitc.Options(specialized_dimensions=[(i, 0) for i in varying])
    )
    general = jitc.Function(graph)

    def results_of(function: jitc.Function) -> list[np.ndarray]:
        return [aligned_copy(np.asarray(x)) for x in jax.tree.leaves(function(*inputs))]

    expected, out = results_of(exact), results_of(general)
    for got, want in zip(out, expected, strict=True):
        error = np.linalg.norm(got.astype(np.float64) - want.astype(np.float64))
        if not error <= workload.tolerance * np.linalg.norm(want.astype(np.float64)):
            raise SystemExit(f"bench: {name} gives another result with its size unknown")
    times = [
        [median_us(lambda f=f: f(*inputs, out=out)) for f in (exact, general)]  # type: ignore[misc]
        for _ in range(rounds)
    ]
    result = Result(name, len(inputs[varying[0]]), *np.min(times, axis=0))
    progress(f"  {result.exact_us:.0f} us, and {result.ratio:.2f} times that")
    return result


def run(settings: Settings) -> Report:
    measured = (measure(*case, settings.rounds) for case in settings.select(SIZEABLE_WORKLOADS))
    results = [result for result in measured if result is not None]
    if not results:
        return Report()
    worst = max(results, key=lambda result: result.ratio)
    summary = (
        f"With its leading dimension unknown, a workload takes "
        f"{mean(r.ratio for r in results)} times as long (geometric mean of {len(results)}). "
        f"The most is {worst.ratio:.2f}, for {worst.name}."
    )
    rows = [(r.name, r.size, *map(figure, (r.exact_us, r.any_us, r.ratio))) for r in results]
    headings = ("Workload", "Size", "Exact, µs", "Any size, µs", "Ratio")
    return Report(results, [summary, table(headings, rows)])
