"""Functions that compile when they are called."""

import ctypes
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jitc._declarations import JITC_UNKNOWN_DIM
from jitc._launch import Launch, memory_arguments
from jitc._library import Handle, created, lib
from jitc._names import CalledByName, Names
from jitc._replay import Plan, plan_arrays, plan_launch
from jitc._run import Run, split_dims
from jitc._trees import Structure
from jitc._views import Viewed, is_dense, is_plain_output, static_input, to_input
from jitc._weights import Weights
from jitc.device import Device, LaunchState, to_device
from jitc.executable import Executable
from jitc.graph import Graph
from jitc.options import Options
from jitc.types import Type, dense, type_list_arguments

NOTHING = dense(())


class Function(Handle, CalledByName):
    """A graph that is compiled once for each class of sizes, pattern of strides and set of static
    values that it meets."""

    def __init__(
        self, graph: Graph, device: Device | str = "cpu", options: Options | None = None
    ) -> None:
        self.graph, self.device = graph, to_device(device)
        pointer = created(lib.jitc_function_create, graph, self.device, options)
        super().__init__(pointer, lib.jitc_function_release)
        self._static = options.static if options else frozenset()
        self._alignment = options.alignment if options else 1
        self._parameters, self._results = graph.parameter_types, graph.result_types
        CalledByName.__init__(self, Names(graph.parameter_names, graph.result_names))
        self._has_fixed_results = not any(None in result.shape for result in self._results)
        self._result_dims = ctypes.c_int64 * sum(len(result.shape) for result in self._results)

    def result_types(self, *inputs: Any) -> list[Type]:
        """Compiles nothing. A Type will do for any input that is not static.

        A dimension that data decide is None.
        """
        if self._has_fixed_results:
            return list(self._results)
        return self._ask(lib.jitc_function_result_dims, *self._describe(inputs))

    def result_bounds(self, *inputs: Any) -> list[Type]:
        """The same, but such a dimension is the most that it can be, if it has a bound."""
        return self._ask(lib.jitc_function_result_bounds, *self._describe(inputs))

    def specialize(self, *inputs: Any) -> Executable:
        """The executable for `inputs`, which are as for result_types()."""
        arrays, types = self._describe(inputs)
        arguments = (*self._static_values(arrays), *types, len(arrays))
        pointer = created(lib.jitc_function_specialize, self, *arguments)
        names = (self.graph.parameter_names, self.graph.result_names)
        return Executable(pointer, self.device, self._alignment, *names)

    def _launch(self, inputs: Sequence[Any], out: Any, state: LaunchState | None) -> Any:
        return self._call(self._inputs(inputs, state), out, state)

    def _plan_places(
        self, leaves: Sequence[Any], places: Sequence[Any], out: Any, structure: Structure
    ) -> Plan | None:
        # The value of a static input may decide the results' shapes.
        if not self.device.uses_host_memory or (self._static and not self._has_fixed_results):
            return None
        arrays = plan_arrays(leaves, places, self._parameters, self._alignment)
        if arrays is None:
            return None
        call = (leaves, places, arrays, self.result_types(*arrays), out)
        return plan_launch(self, *call, alignment=self._alignment, structure=structure)

    def _call(self, arrays: Sequence[Any], out: Any, state: LaunchState | None) -> Any:
        """Takes what to_input() gives, and static inputs as static_input() gives them."""
        types, results = type_list_arguments(arrays), self._results
        is_simple = all(map(is_dense, arrays)) and (out is None or is_plain_output(out))
        if not self._has_fixed_results:
            results = self._ask(lib.jitc_function_result_dims, arrays, types)
            is_simple = is_simple and not any(None in result.shape for result in results)
        call = (self.device, arrays, results, out, state, self._alignment, self._static)
        if not is_simple:
            bounds = functools.partial(self._ask, lib.jitc_function_result_bounds, arrays, types)
            return Run(*call).launch(self, bounds)
        launch = Launch(*call)
        lib.jitc_function_call(self, state, *launch.arguments(*types))
        return launch.finish()

    def _inputs(self, inputs: Sequence[Any], state: LaunchState | None) -> list[Viewed]:
        if len(inputs) != len(self._parameters):
            raise TypeError(f"expected {len(self._parameters)} arguments, not {len(inputs)}")
        return [
            static_input(x, self._parameters[i].dtype)
            if i in self._static
            else to_input(x, self._parameters[i].dtype, self.device, state, self._alignment)
            for i, x in enumerate(inputs)
        ]

    def _describe(self, inputs: Sequence[Any]) -> tuple[list[Viewed], Sequence[Any]]:
        arrays = self._inputs([() if isinstance(x, Type) else x for x in inputs], None)
        typed = [x if isinstance(x, Type) else a for x, a in zip(inputs, arrays, strict=True)]
        return arrays, type_list_arguments(typed)

    def _static_values(self, arrays: Sequence[Any]) -> tuple[Any, Any]:
        if not self._static:
            return None, None
        return memory_arguments([a if i in self._static else NOTHING for i, a in enumerate(arrays)])

    def _ask(self, query: Any, arrays: Sequence[Any], types: Sequence[Any]) -> list[Type]:
        dims = self._result_dims()
        query(self, *self._static_values(arrays), *types, len(arrays), dims, len(dims))
        sizes = [None if size == JITC_UNKNOWN_DIM else size for size in dims[:]]
        shapes = split_dims(sizes, self._results)
        return [Type(r.dtype, shape) for r, shape in zip(self._results, shapes, strict=True)]


def load(
    source: str | bytes | bytearray | Path,
    device: Device | str = "cpu",
    options: Options | None = None,
    *,
    weights: Weights | None = None,
) -> Function:
    """A function from StableHLO or ONNX, as Graph.parse() reads them.

    `weights` are as for Graph.bind(), and `options` count only the parameters that they leave.
    """
    graph = Graph.parse(source)
    return Function(graph if weights is None else graph.bind(weights), device, options)
