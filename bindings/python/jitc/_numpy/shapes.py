"""Functions that rearrange, join and describe arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import (
    Axes,
    along,
    as_arrays,
    axes_of,
    axis_of,
    common_dtype,
    flatten,
    size_of,
    slice_along,
    stand_in,
)

if TYPE_CHECKING:
    from jitc import Value


def outline(shape: Sequence[int]) -> Any:
    """An array that takes no memory, for numpy to work out a shape on."""
    return np.empty(shape, np.dtype([]))


def to_shape(shape: Any) -> list[int]:
    return [operator.index(size) for size in (shape if np.iterable(shape) else [shape])]


def check_order(order: str) -> None:
    if order != "C":
        raise unsupported(f"the order {order!r}")


implements(np.shape)(lambda a: a.shape)
implements(np.ndim)(lambda a: a.ndim)
implements(np.size)(lambda a, axis=None: math.prod(size_of(a, i) for i in axes_of(axis, a.ndim)))
implements(np.iscomplexobj)(lambda x: x.dtype.kind == "c")
implements(np.isrealobj)(lambda x: x.dtype.kind != "c")


@implements(np.result_type)
def result_type(*operands: Any) -> np.dtype[Any]:
    return np.result_type(*(stand_in(x) if isinstance(x, jitc.Value) else x for x in operands))


@implements(np.reshape, view=True)
def reshape(a: Value, shape: Any, order: str = "C") -> Value:
    check_order(order)
    return a._reshape(to_shape(shape))


@implements(np.ravel, view=True)
def ravel(a: Value, order: str = "C") -> Value:
    check_order(order)
    return flatten(a)


@implements(np.squeeze, view=True)
def squeeze(a: Value, axis: Axes = None) -> Value:
    return a._reshape(np.squeeze(outline(a.type.known_shape), axis).shape)


@implements(np.expand_dims, view=True)
def expand_dims(a: Value, axis: Any) -> Value:
    rank = a.ndim + len(to_shape(axis))
    added = axes_of(to_shape(axis), rank)
    sizes = iter(jitc.types.dims(a))
    shape = [1 if i in added else next(sizes) for i in range(rank)]
    return a.broadcast_in_dim(shape, [i for i in range(rank) if i not in added])


def with_rank(a: Value, rank: int) -> Value:
    return expand_dims(a, range(rank - a.ndim)) if a.ndim < rank else a


implements(np.atleast_1d, view=True)(lambda a: with_rank(a, 1))
implements(np.atleast_2d, view=True)(lambda a: with_rank(a, 2))


def permuted(a: Value, permute: Callable[..., Any], *arguments: Any) -> Value:
    # Where each size is its axis's number, the new shape is the permutation.
    return a._transpose(permute(outline(range(a.ndim)), *arguments).shape)


@implements(np.transpose, view=True)
def transpose(a: Value, axes: Sequence[int] | None = None) -> Value:
    return permuted(a, np.transpose, axes)


@implements(np.swapaxes, view=True)
def swapaxes(a: Value, axis1: int, axis2: int) -> Value:
    return permuted(a, np.swapaxes, axis1, axis2)


@implements(np.moveaxis, view=True)
def moveaxis(a: Value, source: Axes, destination: Axes) -> Value:
    return permuted(a, np.moveaxis, source, destination)


@implements(np.broadcast_to, view=True)
def broadcast_to(array: Value, shape: Any) -> Value:
    sizes = np.broadcast_to(outline(array.type.known_shape), shape).shape
    return array.broadcast_in_dim(sizes, range(len(sizes) - array.ndim, len(sizes)))


@implements(np.flip, view=True)
def flip(m: Value, axis: Axes = None) -> Value:
    return m.reverse(axes_of(axis, m.ndim))


implements(np.flipud, view=True)(lambda m: flip(m, 0))
implements(np.fliplr, view=True)(lambda m: flip(m, 1))


@implements(np.concatenate)
def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Value:
    parts = as_arrays(list(arrays))
    if axis is None:
        if common_dtype(*arrays) != parts[0].dtype:
            raise unsupported("numpy.concatenate of Python numbers and arrays")
        parts, axis = [flatten(part) for part in parts], 0
    return parts[0].builder.concatenate(parts, axis_of(axis, parts[0].ndim))


@implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0) -> Value:
    return concatenate(
        [expand_dims(x, operator.index(axis)) for x in as_arrays(list(arrays))], axis
    )


@implements(np.vstack)
def vstack(tup: Sequence[Any]) -> Value:
    return concatenate([with_rank(x, 2) for x in as_arrays(list(tup))], 0)


@implements(np.hstack)
def hstack(tup: Sequence[Any]) -> Value:
    parts = [with_rank(x, 1) for x in as_arrays(list(tup))]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


@implements(np.roll)
def roll(a: Value, shift: Any, axis: Any = None) -> Value:
    if axis is None:
        return roll(flatten(a), shift, 0)._reshape(a.type.known_shape)
    for steps, given in zip(*np.broadcast_arrays(to_shape(shift), to_shape(axis)), strict=True):
        i = axis_of(given, a.ndim)
        size = size_of(a, i)
        cut = -int(steps) % max(size, 1)
        a = concatenate([slice_along(a, i, cut, size), slice_along(a, i, 0, cut)], i)
    return a.copy()


@implements(np.tile)
def tile(A: Value, reps: Any) -> Value:
    counts = to_shape(reps)
    x = with_rank(A, len(counts))
    pairs = list(zip([1] * (x.ndim - len(counts)) + counts, x.type.known_shape, strict=True))
    if min(counts, default=0) < 0:
        raise ValueError(f"cannot repeat an array {reps} times")
    copies = x.broadcast_in_dim([n for pair in pairs for n in pair], range(1, 2 * x.ndim, 2))
    return copies._reshape([count * size for count, size in pairs])


@implements(np.diff)
def diff(a: Value, n: int = 1, axis: int = -1) -> Value:
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    x, i = along(a, operator.index(axis))
    for _ in range(min(n, size_of(x, i))):
        size = size_of(x, i)
        later, earlier = slice_along(x, i, 1, size), slice_along(x, i, 0, size - 1)
        x = later.xor(earlier) if x.dtype == bool else later.subtract(earlier)
    return x
