"""Indexing, and the functions that pick elements by position."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import along, cast, flatten, size_of, to_value
from jitc._numpy.reductions import sum_
from jitc._numpy.shapes import outline
from jitc.types import Array, check_plain, plain

if TYPE_CHECKING:
    from jitc import Value


def pick(x: Value, axis: int, positions: Value | Array) -> Value:
    """np.take(), for positions that are within the axis and not negative."""
    indices = to_value(x.builder, positions)
    sizes = list(x.type.known_shape)
    shape = [*sizes[:axis], *indices.type.known_shape, *sizes[axis + 1 :]]
    if 0 in shape:
        return x.builder.constant(np.empty(shape, x.dtype))
    sizes[axis] = 1
    window = [*range(axis), *range(axis + indices.ndim, len(shape))]
    return x.gather(
        indices,
        sizes=sizes,
        window_dims=window,
        collapsed_dims=[axis],
        index_map=[axis],
        index_vector_dim=indices.ndim,
    )


def positions_in(x: Value) -> Array:
    """Numbers the elements, for numpy to say which of them a function picks."""
    return np.arange(x.size).reshape(x.type.known_shape)


def traced_index() -> TypeError:
    return unsupported(
        "an index that is a Value, since it could be out of range: "
        "use numpy.take() with mode='clip' or mode='wrap', or numpy.where() for a mask"
    )


def index(x: Value, key: Any) -> Value:
    parts = key if isinstance(key, tuple) else (key,)
    if any(isinstance(part, jitc.Value) for part in parts):
        raise traced_index()
    check_plain(parts)
    if all(
        p is None or p is ... or isinstance(p, slice | np.integer) or type(p) is int for p in parts
    ):
        return basic_index(x, parts)._view_of(x)
    return pick(flatten(x), 0, np.asarray(positions_in(x)[key]))


def basic_index(x: Value, parts: tuple[Any, ...]) -> Value:
    sizes = x.type.known_shape
    shape = outline(sizes)[parts].shape
    given = [part for part in parts if part is not None]
    gap = next((i for i, part in enumerate(given) if part is ...), len(given))
    before, after = given[:gap], given[gap + 1 :]
    whole = [slice(None)] * (x.ndim - len(before) - len(after))
    picked = [range(size)[part] for size, part in zip(sizes, before + whole + after, strict=True)]
    ranges = [range(each, each + 1) if isinstance(each, int) else each for each in picked]
    rising = [(r if r.step > 0 else r[::-1]) if r else range(0) for r in ranges]
    limits = [r[-1] + 1 if r else 0 for r in rising]
    sliced = x.slice([r.start for r in rising], limits, [r.step if r[1:] else 1 for r in rising])
    return sliced.reverse([i for i, r in enumerate(ranges) if r.step < 0])._reshape(shape)


@implements(np.take)
def take(a: Value, indices: Any, axis: int | None = None, *, mode: str = "raise") -> Value:
    x, i = along(a, axis)
    size = size_of(x, i)
    if not isinstance(indices, jitc.Value):
        check_plain(indices)
        return pick(x, i, np.asarray(np.arange(size).take(indices, mode=mode)))  # type: ignore[call-overload]
    if mode not in ("clip", "wrap"):
        raise traced_index()
    if not np.can_cast(indices.dtype, np.intp):
        raise TypeError(f"indices cannot be of {indices.dtype}")
    if size == 0:
        raise IndexError("cannot take from an empty axis")
    wide = cast(indices, np.intp)
    return pick(x, i, wide % size if mode == "wrap" else wide)  # A gather clips.


@implements(np.repeat)
def repeat(a: Value, repeats: Any, axis: int | None = None) -> Value:
    x, i = along(a, axis)
    return pick(x, i, np.arange(size_of(x, i)).repeat(plain(repeats)))


@implements(np.diagonal, view=True)
def diagonal(a: Value, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
    return pick(flatten(a), 0, positions_in(a).diagonal(operator.index(offset), axis1, axis2))


@implements(np.trace)
def trace(a: Value, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Value:
    return sum_(diagonal(a, offset, axis1, axis2), -1, dtype)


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
    if mode not in ("edge", "reflect", "symmetric", "wrap"):
        raise unsupported(f"numpy.pad with the mode {mode!r}")
    for i, width in enumerate(widths):
        if width.any():
            array = pick(array, i, np.pad(np.arange(size_of(array, i)), width, mode))
    return array.copy()
