"""Functions that pick elements by position."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import axis_of, require, to_value
from jitc._numpy.reductions import sum_
from jitc._numpy.shapes import concatenate, expand_dims, moveaxis
from jitc._numpy.sizes import (
    Size,
    along,
    broadcast,
    flatten,
    is_fixed,
    is_traced,
    merged,
    positions,
    require_equal,
    reshaped,
    scalar,
    sliced,
    to_shape,
    to_size,
)
from jitc.types import Array, check_plain, plain

if TYPE_CHECKING:
    from jitc import Builder, Value


def pick(x: Value, axis: int, chosen: Value | Array) -> Value:
    """np.take(), for positions that are known to be within the axis."""
    return x._take(to_value(x.builder, chosen), axis)


def checked(builder: Builder, given: Value | Array, size: Size, axis: int) -> Value:
    """Takes i64 indices. One that is out of bounds is an error."""
    if isinstance(given, jitc.Value):
        is_inside = (given >= -size) & (given < size)
        is_inside = is_inside.all() if given.ndim else is_inside
    else:
        is_inside = given.size == 0 or size > max(int(given.max()), ~int(given.min()))
    require(is_inside, IndexError(f"an index is out of bounds for axis {axis}"))
    return to_value(builder, given)


def at_least_one(size: Size) -> Size:
    return max(size, 1) if isinstance(size, int) else size.maximum(1)


def numbered(x: Value) -> Array:
    """Numbers the elements, for numpy to say which of them a function picks."""
    return np.arange(int(x.size)).reshape(x.type.known_shape)


@implements(np.take)
def take(a: Value, indices: Any, axis: int | None = None, *, mode: str = "raise") -> Value:
    if not is_traced(a):
        a = to_value(indices.builder, a)
    x, i = along(a, axis)
    size = x.shape[i]
    if isinstance(size, int) and not is_traced(indices):
        check_plain(indices)
        return pick(x, i, np.asarray(np.arange(size).take(indices, mode=mode)))  # type: ignore[call-overload]
    chosen = indices if is_traced(indices) else plain(indices)
    if not np.can_cast(chosen.dtype, np.intp):
        raise TypeError(f"indices cannot be of {chosen.dtype}")
    wide = chosen.astype(np.intp)
    if mode == "raise":
        return pick(x, i, checked(x.builder, wide, size, i))
    if mode not in ("clip", "wrap"):
        raise ValueError(f"the mode must be 'raise', 'clip' or 'wrap', not {mode!r}")
    require((size > 0) | (wide.size == 0), IndexError("cannot take from an empty axis"))
    wide = to_value(x.builder, wide)
    return pick(x, i, wide % at_least_one(size) if mode == "wrap" else wide.maximum(0))


@implements(np.repeat)
def repeat(a: Value, repeats: Any, axis: int | None = None) -> Value:
    x, i = along(a, axis)
    size = x.shape[i]
    if isinstance(repeats, jitc.Value):
        if repeats.ndim:
            raise unsupported("numpy.repeat with an array of counts that is traced")
        count = to_size(repeats)
    elif isinstance(size, int):
        return pick(x, i, np.arange(size).repeat(plain(repeats)))
    elif (counts := plain(repeats)).size == 1:
        count = len(np.arange(1).repeat(counts))
    else:
        require_equal(size, counts.size, ValueError("repeat() needs a count for each element"))
        return pick(x, i, np.arange(counts.size).repeat(counts))
    copies = broadcast(expand_dims(x, i + 1), [*x.shape[: i + 1], count, *x.shape[i + 1 :]])
    return merged(copies, i, 2)


@implements(np.roll)
def roll(a: Value, shift: Any, axis: Any = None) -> Value:
    if axis is None:
        return reshaped(roll(flatten(a), shift, 0), a.shape)
    shifts, axes = to_shape(shift), to_shape(axis)
    for s, k in zip(*np.broadcast_arrays(range(len(shifts)), range(len(axes))), strict=True):
        i = axis_of(axes[k], a.ndim)
        size = a.shape[i]
        cut = -shifts[s] % at_least_one(size)
        if isinstance(cut, int):
            a = concatenate([sliced(a, i, cut, None), sliced(a, i, None, cut)], i)
        else:
            later = positions(a.builder, size) + cut
            a = pick(a, i, (later < size).select(later, later - size))
    return a.copy()


@implements(np.diagonal, view=True)
def diagonal(a: Value, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
    offset = operator.index(offset)
    if is_fixed(a):
        return pick(flatten(a), 0, numbered(a).diagonal(offset, axis1, axis2))
    x = moveaxis(a, (axis1, axis2), (-2, -1))
    x = sliced(sliced(x, -2, max(-offset, 0), None), -1, max(offset, 0), None)
    rows, columns = x.shape[-2:]
    count = scalar(x.builder, rows).minimum(columns)
    return pick(merged(x, x.ndim - 2, 2), x.ndim - 2, positions(x.builder, count) * (columns + 1))


@implements(np.trace)
def trace(a: Value, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Value:
    return sum_(diagonal(a, offset, axis1, axis2), -1, dtype)


def triangle(m: Value, k: Any, *, is_upper: bool) -> Value:
    if m.ndim == 0:
        raise TypeError("a scalar has no triangles")
    rows, columns = (positions(m.builder, m.shape[i]) for i in (max(m.ndim - 2, 0), -1))
    is_kept = (columns - expand_dims(rows, 1)).compare("ge" if is_upper else "le", to_size(k))
    return is_kept.select(m, m.scalar_like(0))


implements(np.tril)(lambda m, k=0: triangle(m, k, is_upper=False))
implements(np.triu)(lambda m, k=0: triangle(m, k, is_upper=True))


@implements(np.diag, view=True)
def diag(v: Value, k: int = 0) -> Value:
    if v.ndim not in (1, 2):
        raise ValueError(f"diag() takes a vector or a matrix, not a {v.type}")
    if v.ndim == 2:
        return diagonal(v, k)
    offset = operator.index(k)
    columns = v.pad(v.scalar_like(0), [max(offset, 0)], [max(-offset, 0)])
    return triangle(triangle(columns, offset, is_upper=True), offset, is_upper=False)


def mirrored_positions(builder: Builder, size: Size, before: int, after: int) -> Value:
    """For the mode "symmetric", which repeats the elements at the edges."""
    require(size > 0, ValueError("cannot pad an empty axis with its own elements"))
    at = (positions(builder, size + (before + after)) - before) % (2 * size)
    return at.minimum(2 * size - 1 - at)


@implements(np.pad)
def pad(array: Value, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Value:
    widths = np.broadcast_to(plain(pad_width), (array.ndim, 2))
    if widths.dtype.kind != "i" or (widths < 0).any():
        raise ValueError(f"cannot pad by {pad_width}")
    if mode == "constant":
        padding = to_value(array.builder, constant_values, array.dtype)
        if padding.ndim > 0:
            raise unsupported("numpy.pad with several constants")
        return array.pad(padding, widths[:, 0].tolist(), widths[:, 1].tolist())
    if mode in ("edge", "reflect", "wrap"):
        return array.pad_border(mode, widths[:, 0].tolist(), widths[:, 1].tolist())
    if mode != "symmetric":
        raise unsupported(f"numpy.pad with the mode {mode!r}")
    for i, (before, after) in enumerate(widths.tolist()):
        if before or after:
            array = pick(array, i, mirrored_positions(array.builder, array.shape[i], before, after))
    return array.copy()
