"""Shapes in which a size may be a traced number, and the checks that then wait for a call."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import jitc
from jitc._numpy.operands import axis_of, require

if TYPE_CHECKING:
    from jitc import Builder, Value

Size: TypeAlias = "int | Value"
INT64 = np.iinfo(np.int64)


def is_traced(*sizes: Any) -> bool:
    return any(isinstance(size, jitc.Value) for size in sizes)


def is_fixed(x: Value) -> bool:
    return None not in x.type.shape


def to_size(given: Any) -> Size:
    """A size or a position. A traced one is an i64."""
    if not isinstance(given, jitc.Value):
        return operator.index(given)
    if given.ndim or given.dtype.kind not in "iu":
        raise TypeError(f"a size or a position must be an integer scalar, not a {given.type}")
    return widened(given)


def widened(x: Value) -> Value:
    if x.dtype == np.int64:
        return x
    return (x.minimum(INT64.max) if x.dtype == np.uint64 else x).convert(np.int64)


def to_shape(given: Any) -> list[Size]:
    return [to_size(size) for size in (given if np.iterable(given) else [given])]


def scalar(builder: Builder, size: Size) -> Value:
    return size if isinstance(size, jitc.Value) else builder.constant(np.int64(size))


def product(sizes: Iterable[Size]) -> Size:
    factors = [size for size in sizes if is_traced(size) or size != 1]
    if any(not is_traced(size) and size == 0 for size in factors):
        return 0
    return functools.reduce(operator.mul, factors) if factors else 1


def require_equal(a: Size, b: Size, error: Exception) -> None:
    if a is not b:
        require(a == b, error)


def reshaped(x: Value, shape: Sequence[Size]) -> Value:
    if is_fixed(x) and not is_traced(*shape):
        return x._reshape([int(size) for size in shape])
    return x.reshape_to([scalar(x.builder, size) for size in shape])


def broadcast(x: Value, shape: Sequence[Size]) -> Value:
    return x.broadcast_to([scalar(x.builder, size) for size in shape])


def merged(x: Value, first: int, count: int) -> Value:
    """Makes one axis of the `count` that start at `first`."""
    if count == 1:
        return x
    before, after = x.shape[:first], x.shape[first + count :]
    return reshaped(x, [*before, product(x.shape[first : first + count]), *after])


def flatten(x: Value) -> Value:
    return x.copy() if x.ndim == 1 else merged(x, 0, x.ndim)


def along(x: Value, axis: int | None) -> tuple[Value, int]:
    """The array and axis of a function that flattens when it is given no axis."""
    if axis is None:
        return flatten(x), 0
    return x, axis_of(axis, x.ndim)


def positions(builder: Builder, count: Size) -> Value:
    return scalar(builder, count).arange(np.int64)


def sliced(x: Value, axis: int, start: Any, stop: Any, step: Any = None) -> Value:
    """Python's x[start:stop:step] along an axis."""

    def clamped(number: int) -> int:
        return max(-INT64.max, min(number, INT64.max))

    def end(given: Any) -> Value | None:
        if given is None:
            return None
        size = to_size(given)
        return scalar(x.builder, clamped(size) if isinstance(size, int) else size)

    stride = 1 if step is None else clamped(operator.index(step))
    if stride == 0:
        raise ValueError("slice step cannot be zero")
    return x.slice_range(axis, end(start), end(stop), stride)
