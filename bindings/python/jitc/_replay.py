"""Repeats a call without running Python.

Python decides everything about a call. When one comes again with the same structure, types, shapes,
strides and static values, Python writes those decisions down as a Plan, and from then on the
extension in ../extension only puts in the new addresses and launches. A call that has no plan, and
every call where the extension is missing, goes to `_invoke`.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jitc._library import Handle, library_path, raise_error
from jitc._tracing import open_traces
from jitc._trees import Structure, tree_map
from jitc._views import Views, is_addressable, is_dense, is_plain_output
from jitc.types import Type, aligned_empty

#: The types that the extension stores each kind of Python number as.
NUMBER_TYPES = {
    bool: ["bool"],
    int: ["int32", "int64", "float32", "float64"],
    float: ["float32", "float64"],
    complex: ["complex128"],
}


class Plan(NamedTuple):
    """A place is an index into the call's leaves: its arrays and numbers, in the order given."""

    handle: int
    is_executable: bool
    views: bytes  # A jitc_view for each input, and then for each output.
    inputs: tuple[int, ...]  # Their places.
    outputs: tuple[Any, ...]  # For each, a place or the arguments of `allocate`.
    allocate: Callable[..., Any]
    check: Callable[[Sequence[Any], Sequence[int]], None] | None  # Takes the leaves and `inputs`.
    structure: Structure  # Of the result.
    kept: object  # What the addresses point to.


class NeverReplays:
    def __call__(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return self._invoke(*arguments, **keywords)


def load_extension() -> type:
    has_stable_abi = sys.implementation.name == "cpython" and "t" not in sys.abiflags
    if not has_stable_abi or not np.__version__.startswith(("1.", "2.")):
        return NeverReplays
    try:
        create = ctypes.PyDLL(library_path("libjitc_python.so")).jitc_python_replay_1
    except (OSError, AttributeError):  # The library was built without it, or with another version.
        return NeverReplays
    create.restype, create.argtypes = ctypes.py_object, [ctypes.py_object]
    given = (np.ndarray, np.generic, np.asarray, raise_error, open_traces)
    created: type = create((*given, "_plans", "_static_arguments", "_invoke"))
    return created


if TYPE_CHECKING:
    Replay = NeverReplays
else:
    Replay = load_extension()


class Replayed(Replay, ABC):
    def __init__(self, static_arguments: frozenset[int | str] = frozenset()) -> None:
        self._plans: dict[object, object] = {}
        self._static_arguments = static_arguments

    @abstractmethod
    def _invoke(self, /, *arguments: Any, **keywords: Any) -> Any: ...

    @abstractmethod
    def _plan(self, leaves: list[Any], /, *arguments: Any, **keywords: Any) -> Plan | None:
        """Takes a call like one that has succeeded, with each leaf's place instead of the leaf."""

    def _plan_call(
        self, leaves: list[Any], arguments: tuple[Any, ...], keywords: dict[str, Any] | None
    ) -> Plan | None:
        places = itertools.count()

        def numbered(name: int | str, tree: Any) -> Any:
            is_static = name in self._static_arguments
            return tree if is_static else tree_map(lambda _: next(places), tree)

        positional = [numbered(i, tree) for i, tree in enumerate(arguments)]
        named = {name: numbered(name, tree) for name, tree in (keywords or {}).items()}
        return self._plan(leaves, *positional, **named)


def plan_arrays(
    leaves: Sequence[Any], places: Sequence[Any], parameters: Sequence[Type], alignment: int
) -> list[Any] | None:
    """An array like each input, unless one needs a conversion that the extension cannot make."""
    arrays = []
    for place, parameter in zip(places, parameters, strict=True):
        if type(place) is not int:
            return None
        leaf = leaves[place]
        if parameter.dtype.name in NUMBER_TYPES.get(type(leaf), ()):
            leaf = np.empty((), parameter.dtype)
        # A scalar's memory is not the caller's, who could have aligned it.
        if not isinstance(leaf, np.ndarray) or (alignment > 1 and not leaf.ndim):
            return None
        arrays.append(leaf)
    return arrays if all(map(is_addressable, arrays)) else None


def plan_launch(
    target: Handle,
    leaves: Sequence[Any],
    places: Sequence[int],
    arrays: Sequence[Any],
    results: Sequence[Type],
    out: Any,
    *,
    alignment: int,
    structure: Structure,
    is_executable: bool = False,
) -> Plan | None:
    """`arrays` are from plan_arrays(). The plan does not keep `target` alive."""
    given = [None] * len(results) if out is None else out if isinstance(out, Sequence) else [out]
    written = [leaves[place] for place in given if place is not None]
    # Whether a view overlaps an output, and so must be copied, depends on their addresses.
    if (written or is_executable) and not (all(map(is_dense, arrays)) and is_plain_output(written)):
        return None
    if any(None in result.shape for result in results):
        return None
    outputs = tuple(
        (result.shape, result.dtype) if place is None else place
        for place, result in zip(given, results, strict=True)
    )
    views = Views([*arrays, *results])
    allocate = functools.partial(aligned_empty, alignment=alignment) if alignment > 1 else np.empty
    launch = (target._as_parameter_.value or 0, is_executable, bytes(views.items))
    return Plan(*launch, tuple(places), outputs, allocate, None, structure, views)
