"""What the generated ops are made of."""

from __future__ import annotations

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

from jitc._library import sizes
from jitc.graph import Graph

if TYPE_CHECKING:
    from jitc.builder import Builder
    from jitc.value import Operand, Value


class BuilderBase(ABC):
    @property
    @abstractmethod
    def _builder(self) -> Builder:
        """The one that ops go to now."""


class ValueBase(BuilderBase):
    @property
    @abstractmethod
    def _as_parameter_(self) -> ctypes.c_void_p: ...

    @abstractmethod
    def _operand(self, operand: Operand) -> Value: ...

    @abstractmethod
    def _axes(self, axes: int | Sequence[int] | None) -> Sequence[int]: ...


class Results:
    """Room for the values that an op stores."""

    def __init__(self, count: int) -> None:
        self.pointers = (ctypes.c_void_p * count)()

    def __len__(self) -> int:
        return len(self.pointers)

    def address(self, index: int) -> int:
        return ctypes.addressof(self.pointers) + index * ctypes.sizeof(ctypes.c_void_p)


# ctypes would pass a number, or a handle of another kind, as a pointer.
def checked(given: Any, kind: Any, name: str) -> int:
    if not isinstance(given, kind | None):
        raise TypeError(f"expected a {name}, not {type(given).__name__}")
    return 0 if given is None else int(given._as_parameter_.value)


def raw_value(given: Value | None) -> int:
    return checked(given, ValueBase, "Value")


def raw_graph(given: Graph) -> int:
    return checked(given, Graph, "Graph")


def raw_values(given: Sequence[Value]) -> Any:
    return sizes(map(raw_value, given))


def raw_graphs(given: Sequence[Graph]) -> Any:
    return sizes(map(raw_graph, given))


def common_length(**lists: Sized | None) -> int:
    lengths = {name: len(items) for name, items in lists.items() if items is not None}
    if len(set(lengths.values())) != 1:
        raise ValueError(f"the lists must be of one length, not {lengths}")
    return max(lengths.values())
