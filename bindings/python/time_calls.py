"""Prints what a warm call costs, for the table in README.md."""

import timeit
from typing import Any

import numpy as np

import jitc

CALLS = 2000


def main() -> None:
    def formula(a: Any, b: Any) -> Any:
        return a * b + 1

    x = np.ones(8, np.float32)
    graph, buffer = jitc.trace(formula, x, x), jitc.Buffer.of(x)
    names = {
        "x": x,
        "buffer": buffer,
        "formula": formula,
        "jitted": jitc.jit(formula),
        "nested": jitc.jit(lambda p, mode: {"y": formula(p["a"], p["b"])}, static="mode"),
        "function": jitc.Function(graph),
        "executable": graph.compile(),
    }
    for call in (
        "formula(x, x)",
        "jitted(x, x)",
        "jitted(x, 2.0)",
        "nested({'a': x, 'b': x}, mode=1)",
        "function(x, x)",
        "executable(x, x)",
        "jitted(x, buffer)",
    ):
        seconds = min(timeit.repeat(call, globals=names, number=CALLS, repeat=15)) / CALLS
        print(f"{call:36}{seconds * 1e6:5.2f} µs")


if __name__ == "__main__":
    main()
