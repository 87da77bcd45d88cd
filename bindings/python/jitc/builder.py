"""Builds graphs. Unlike the C API, each op raises its own error."""

from __future__ import annotations

import ctypes
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from jitc._arguments import Results, raw_graphs, raw_value, raw_values
from jitc._library import ints, lib, text
from jitc._numbers import Numbers
from jitc._ops import BuilderOps
from jitc._tracing import tracing
from jitc._trees import flatten, tree_map
from jitc.enums import Attribute, Comparison, FftType, RngAlgorithm, Transpose
from jitc.graph import Graph
from jitc.types import NUMBERS, Typed, dense, to_dtype, type_arguments, type_list_arguments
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

    # Whether a call may skip its ops. Then only the graph can tell if a number is at fault.
    _may_be_skipped = False

    def __init__(self, name: str = "") -> None:
        self._graph = self._create(name)
        self._numbers = Numbers()
        # While a function is traced inside this graph, ops go to that one's builder.
        self._inner: Builder | None = None

    def parameter(self, like: Typed, name: str = "") -> Value:
        typed = like.type if isinstance(like, Value) else like  # Its `shape` would add ops.
        return self._value(lib.jitc_graph_add_parameter(self, text(name), *type_arguments(typed)))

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

    def recv(self, token: Value, channel: int, like: Typed) -> list[Value]:
        """An array from the host, then a token. LaunchState.set_channels() says who gives it."""
        out = Results(2)
        typed = like.type if isinstance(like, Value) else like
        arguments = (raw_value(token), channel, *type_arguments(typed), out.address(1))
        out.pointers[0] = lib.jitc_op_recv(self, *arguments)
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

    def _create(self, name: str) -> Graph:
        return Graph(lib.jitc_graph_create(text(name)))

    @property
    def _builder(self) -> Builder:
        return self if self._inner is None else self._inner._builder

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return self._builder._graph._as_parameter_

    def _admit(self, value: Value) -> ctypes.c_void_p:
        """What stands in this graph for one of its own values, or for one of an outer graph."""
        return value._pointer

    def _to_value(self, leaf: Any) -> Value:
        """A Python number stays one: it takes the type of the array that it meets."""
        if isinstance(leaf, Value):
            return leaf
        if np.asarray(leaf).dtype.kind == "O":
            raise TypeError(f"expected an array or a number, not a {type(leaf).__name__}")
        value = self.constant(leaf)
        if type(leaf) in NUMBERS:
            value._number = self._numbers.constant(leaf)
        return value

    def _value(self, pointer: int | None) -> Value:
        if pointer is None:
            lib.jitc_graph_check(self)
            raise ValueError("the graph is finished, so nothing can be added to it")
        return Value(self._builder, pointer)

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


def trace(function: Callable[..., Any], *parameters: Any) -> Graph:
    """The graph of a function of Values. Each of `parameters` is a Type or an array, or a tree of
    those. The graph's parameters and results are the leaves, in order."""
    builder = Builder(getattr(function, "__name__", ""))
    with tracing(builder):
        results, _ = flatten(function(*tree_map(builder.parameter, parameters)))
    return builder.finish(*map(builder._to_value, results))
