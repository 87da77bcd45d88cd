"""Functions that are traced inside another, and may use its values."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from jitc._library import lib, text
from jitc._tracing import current_builder, is_tracing, tracing
from jitc._trees import flatten
from jitc.builder import Builder
from jitc.graph import Graph
from jitc.types import Type, type_arguments
from jitc.value import Value


def builder_for(*trees: Any) -> Builder | None:
    """The graph that an op on these belongs to. There is none outside a trace."""
    traced = next((x for x in flatten(trees)[0] if isinstance(x, Value)), None)
    if traced is not None:
        return traced.builder
    return current_builder() if is_tracing() else None


class Region(Builder):
    """A branch, or a loop's body or condition. The library lets it use outer values."""

    _may_be_skipped = True

    def __init__(
        self,
        outer: Builder,
        function: Callable[..., Any],
        parameters: Sequence[Value | Type] = (),
    ) -> None:
        """Traces `function`. A parameter that is like a Python number stands for that number."""
        self._outer = outer
        super().__init__(getattr(function, "__name__", ""))
        self._numbers = outer._numbers
        with self.entered():
            arguments = [self.parameter(each) for each in parameters]
            for argument, like in zip(arguments, parameters, strict=True):
                argument._number = like._number if isinstance(like, Value) else None
            self.returned = function(*arguments)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        before, self._outer._inner = self._outer._inner, self
        try:
            with tracing(self):
                yield
        finally:
            self._outer._inner = before

    def close(self, results: Sequence[Any]) -> Graph:
        with self.entered():
            return self.finish(*map(self._to_value, results))

    def _create(self, name: str) -> Graph:
        return Graph(lib.jitc_graph_create_nested(self._outer, text(name)))

    def _admit(self, value: Value) -> ctypes.c_void_p:
        return value._pointer if value._home is self else self._outer._admit(value)


class ClosedRegion(Region):
    """A graph that stands alone, as a transformation needs. Each outer value that it uses becomes
    one more parameter, and is listed in `captures`."""

    def __init__(
        self,
        outer: Builder,
        function: Callable[..., Any],
        parameters: Sequence[Value | Type] = (),
    ) -> None:
        self._may_be_skipped = outer._may_be_skipped
        self.captures: list[Value] = []
        self._stand_ins: dict[int | None, ctypes.c_void_p] = {}
        super().__init__(outer, function, parameters)
        results, self.structure = flatten(self.returned)
        self.graph = self.close(results)

    def _create(self, name: str) -> Graph:
        return Builder._create(self, name)

    def _admit(self, value: Value) -> ctypes.c_void_p:
        if value._home is self:
            return value._pointer
        outer = self._outer._admit(value).value
        if outer not in self._stand_ins:
            added = lib.jitc_graph_add_parameter(self._graph, b"", *type_arguments(value.type))
            self._stand_ins[outer] = ctypes.c_void_p(added)
            self.captures.append(Value(self._outer, outer))
        return self._stand_ins[outer]
