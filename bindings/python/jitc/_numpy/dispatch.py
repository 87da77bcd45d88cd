"""Finds what stands for a numpy function, and refuses arguments that it would not honour."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

import jitc
from jitc.types import NARROW

Implementation = TypeVar("Implementation", bound=Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    run: Callable[..., Any]
    signature: inspect.Signature
    may_be_view: bool


FUNCTIONS: dict[object, Entry] = {}
# What takes narrow types: the functions that only describe, move or convert elements.
MOVES = frozenset(
    {"shape", "ndim", "size", "copy", "astype", "reshape", "ravel", "squeeze", "expand_dims"}
    | {"transpose", "swapaxes", "moveaxis", "broadcast_to", "flip", "roll", "tile", "repeat"}
    | {"concatenate", "stack", "hstack", "vstack", "diagonal", "take", "compress"}
)


def implements(
    *functions: object, view: bool = False
) -> Callable[[Implementation], Implementation]:
    """The positional parameters must be numpy's, up to the first that is not supported.

    `view` says that numpy's result may share the memory of the first argument, as it does if
    the implementation returns that argument.
    """

    def register(run: Implementation) -> Implementation:
        FUNCTIONS.update(dict.fromkeys(functions, Entry(run, inspect.signature(run), view)))
        return run

    return register


def unsupported(what: str) -> TypeError:
    return TypeError(f"jitc cannot trace {what}")


def name_of(function: Any) -> str:
    if isinstance(owner := getattr(function, "__self__", None), np.ufunc):
        return f"numpy.{owner.__name__}.{function.__name__}"
    return f"{getattr(function, '__module__', 'numpy')}.{function.__name__}"


def refuse_narrow(function: Any, operands: Iterable[Any]) -> None:
    """ml_dtypes promotes by rules of its own, and rounds a sum at every step."""
    for x in operands:
        if isinstance(x, list | tuple):
            refuse_narrow(function, x)
        elif isinstance(x, jitc.Value | np.ndarray | np.generic) and x.dtype in NARROW:
            raise unsupported(f"{name_of(function)} of {x.dtype}: widen it with astype()")


def call(
    function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], like: object = None
) -> Any:
    """`like` is the Value that numpy dispatched on, which it leaves out of `keywords`."""
    entry = FUNCTIONS.get(function)
    if entry is None:
        raise unsupported(name_of(function))
    given = {
        name: x for name, x in keywords.items() if name not in ("out", "device") or x is not None
    }
    if "like" in entry.signature.parameters:
        given["like"] = like
    try:
        bound = entry.signature.bind(*arguments, **given)
    except TypeError as error:
        raise unsupported(f"{name_of(function)} with these arguments: {error}") from None
    computes = function.__name__ not in MOVES
    if computes:
        refuse_narrow(function, [*arguments, *keywords.values()])
    result = entry.run(*arguments, **given)
    if computes:
        refuse_narrow(function, [result])  # A `dtype` may have asked for one.
    if not isinstance(result, jitc.Value):
        return result
    first = next(iter(bound.arguments.values()))
    return result._view_of(first) if entry.may_be_view or result is first else result
