"""Functions that compile when they are called."""

import ctypes
import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jitc._launch import Launch, Memory, Outputs, memory_arguments, on_host, to_arrays
from jitc._library import Handle, created, lib
from jitc._numbers import Numbers
from jitc.buffer import Buffer
from jitc.builder import trace_call
from jitc.device import Device, LaunchState, to_device
from jitc.executable import Executable
from jitc.graph import Graph
from jitc.options import Options
from jitc.types import NUMBERS, Type, Typed, dense, type_list_arguments
from jitc.value import Value


class Function(Handle):
    """A graph that is compiled once for each set of shapes and static values that it meets."""

    def __init__(
        self, graph: Graph, device: Device | str = "cpu", options: Options | None = None
    ) -> None:
        self.graph, self.device = graph, to_device(device)
        pointer = created(lib.jitc_function_create, graph, self.device, options)
        super().__init__(pointer, lib.jitc_function_release)
        self._static = options.static if options else frozenset()
        self._alignment = options.alignment if options else 1
        self._parameters, self._results = graph.parameter_types, graph.result_types

    def __call__(self, *inputs: Any, out: Outputs = None, state: LaunchState | None = None) -> Any:
        arrays = to_arrays(inputs, self._parameters, self._alignment)
        results = self.result_types(*arrays)
        launch = Launch(self.device, arrays, results, out, state, self._alignment, self._static)
        lib.jitc_function_call(self, state, *launch.arguments(*type_list_arguments(arrays)))
        return launch.finish()

    def result_types(self, *inputs: Any) -> list[Type]:
        """Compiles nothing. A Type will do for any input that is not static."""
        if not any(None in result.shape for result in self._results):
            return list(self._results)
        dims = (ctypes.c_int64 * sum(len(result.shape) for result in self._results))()
        self._query(functools.partial(lib.jitc_function_result_dims, self), inputs, dims, len(dims))
        rest = iter(dims)
        return [Type(r.dtype, [*itertools.islice(rest, len(r.shape))]) for r in self._results]

    def specialize(self, *inputs: Any) -> Executable:
        """The executable for `inputs`, which are as for result_types()."""
        create = functools.partial(created, lib.jitc_function_specialize, self)
        return Executable(self._query(create, inputs), self.device, self._alignment)

    def _query(self, call: Callable[..., Any], inputs: Sequence[Any], *rest: object) -> Any:
        arrays = to_arrays([() if isinstance(x, Type) else x for x in inputs], self._parameters)
        types: list[Typed] = [
            x if isinstance(x, Type) else array for x, array in zip(inputs, arrays, strict=True)
        ]
        held: list[Memory] = [on_host(a) if i in self._static else a for i, a in enumerate(arrays)]
        return call(*memory_arguments(held), *type_list_arguments(types), len(types), *rest)


def load(
    source: str | bytes | bytearray | Path,
    device: Device | str = "cpu",
    options: Options | None = None,
) -> Function:
    """A function from a StableHLO module: text, bytecode, or a file of either."""
    return Function(Graph.parse(source), device, options)


def jit(
    function: Callable[..., Any], device: Device | str = "cpu", options: Options | None = None
) -> Callable[..., Any]:
    """Traces `function` once for each set of argument types, and runs it compiled.

    Called while another function is traced, it becomes part of that one.
    """

    alignment = options.alignment if options else 1

    @functools.lru_cache(maxsize=256)
    def traced(types: tuple[Type, ...], positions: tuple[int, ...]) -> tuple[Function, Numbers]:
        graph, numbers = trace_call(function, types, positions)
        return Function(graph, device, options), numbers

    @functools.wraps(function)
    def call(*inputs: Any, out: Outputs = None, state: LaunchState | None = None) -> Any:
        if any(isinstance(x, Value) for x in inputs):
            return function(*inputs)
        arrays = [x if isinstance(x, Buffer) else dense(x, None, alignment) for x in inputs]
        positions = tuple(i for i, x in enumerate(inputs) if type(x) in NUMBERS)
        compiled, numbers = traced(tuple(Type(a.dtype, a.shape) for a in arrays), positions)
        numbers.check(inputs)
        return compiled(*arrays, out=out, state=state)

    return call
