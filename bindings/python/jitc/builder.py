"""Builds graphs. Unlike the C API, each op raises its own error."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from jitc._arguments import Results, raw_graphs, raw_values
from jitc._library import ints, lib, text
from jitc._numbers import Numbers
from jitc._ops import BuilderOps
from jitc.enums import Attribute, Comparison, FftType, RngAlgorithm, Transpose
from jitc.graph import Graph
from jitc.types import Typed, dense, to_dtype, type_arguments, type_list_arguments
from jitc.value import Value

AttributeValue = Sequence[int] | int | DTypeLike

ATTRIBUTE_CODES: dict[Attribute, Callable[[Any], int]] = {
    Attribute.ALGORITHM: RngAlgorithm.of,
    Attribute.DIRECTION: Comparison.of,
    Attribute.DTYPE: to_dtype,
    Attribute.FFT_TYPE: FftType.of,
    Attribute.TRANSPOSE: Transpose.of,
}


class Builder(BuilderOps):
    """A graph that is being built. Ops on one value are methods of Value."""

    def __init__(self, name: str = "") -> None:
        self._graph = Graph(lib.jitc_graph_create(text(name)))
        self._as_parameter_ = self._graph._as_parameter_
        self._builder = self
        self._numbers = Numbers()

    def parameter(self, like: Typed, name: str = "") -> Value:
        return self._value(lib.jitc_graph_add_parameter(self, text(name), *type_arguments(like)))

    def constant(self, data: ArrayLike) -> Value:
        array = dense(data)
        return self._value(
            lib.jitc_op_constant(self, *type_arguments(array), array.ctypes.data, array.nbytes)
        )

    def set_location(self, file: str, line: int, column: int = 1) -> None:
        """Gives the ops that follow a position, which errors and exported IR quote."""
        lib.jitc_graph_set_location(self, text(file), line, column)

    def custom_call(
        self, name: str, operands: Sequence[Value], results: Sequence[Typed], config: bytes = b""
    ) -> list[Value]:
        """Calls what Context.register_custom_call() gave this name."""
        out = Results(len(results))
        inputs = (raw_values(operands), len(operands), config, len(config))
        outputs = (*type_list_arguments(results), out.address(0), len(out))
        lib.jitc_op_custom_call(self, text(name), *inputs, *outputs)
        return self._values(out)

    def op(
        self,
        name: str,
        operands: Sequence[Value],
        regions: Sequence[Graph] = (),
        result_count: int = 1,
        **attributes: AttributeValue,
    ) -> list[Value]:
        """Adds any op by its StableHLO name, without the dialect. Operands are not broadcast."""
        out = Results(result_count)
        inputs = (raw_values(operands), len(operands), self._attributes(attributes))
        lib.jitc_graph_add_op(
            self, text(name), *inputs, raw_graphs(regions), len(regions), out.address(0), len(out)
        )
        return self._values(out)

    def finish(self, *results: Value) -> Graph:
        lib.jitc_graph_finish(self, raw_values(results), len(results))
        return self._graph

    def _value(self, pointer: int | None) -> Value:
        if pointer is None:
            lib.jitc_graph_check(self)
            raise ValueError("the graph is finished, so nothing can be added to it")
        return Value(self, pointer)

    def _values(self, results: Results) -> list[Value]:
        lib.jitc_graph_check(self)
        return [self._value(pointer) for pointer in results.pointers]

    def _attributes(self, attributes: Mapping[str, Any]) -> int:
        pointer: int = lib.jitc_graph_add_attributes(self)
        for name, given in attributes.items():
            key = Attribute.of(name)
            if key in ATTRIBUTE_CODES:
                lib.jitc_attributes_set_int(pointer, key, ATTRIBUTE_CODES[key](given))
            elif isinstance(given, str):
                lib.jitc_attributes_set_text(pointer, key, text(given))
            elif isinstance(given, numbers.Integral):
                lib.jitc_attributes_set_int(pointer, key, np.int64(int(given)))
            else:
                lib.jitc_attributes_set_ints(pointer, key, ints(given), len(given))
        return pointer


def trace(function: Callable[..., Any], *parameters: Typed) -> Graph:
    """The graph of a function that takes Values, and returns one or a sequence of them."""
    return trace_call(function, parameters, (), {})[0]


def trace_call(
    function: Callable[..., Any],
    parameters: Sequence[Typed],
    positions: Sequence[int],
    names: Mapping[tuple[int, int], str],
) -> tuple[Graph, Numbers]:
    """The parameters at `positions` act as Python's numbers do. `names` are of their axes."""
    builder = Builder(getattr(function, "__name__", ""))
    arguments = [builder.parameter(each) for each in parameters]
    for i in positions:
        arguments[i]._number = builder._numbers.argument(i)
    for (i, axis), name in names.items():
        arguments[i].name_dimension(axis, name)
    results = function(*arguments)
    graph = builder.finish(*(results if isinstance(results, Sequence) else [results]))
    return graph, builder._numbers
