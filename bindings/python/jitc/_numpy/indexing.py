"""Indexing with square brackets."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import require, to_value, to_values
from jitc._numpy.picking import checked, numbered, pick
from jitc._numpy.selection import nonzero
from jitc._numpy.shapes import expand_dims, moveaxis, outline
from jitc._numpy.sizes import (
    along,
    flatten,
    is_fixed,
    is_traced,
    merged,
    positions,
    require_equal,
    reshaped,
    sliced,
    widened,
)
from jitc.types import check_plain, plain

if TYPE_CHECKING:
    from jitc import Value


def index(x: Value, key: Any) -> Value:
    parts = key if isinstance(key, tuple) else (key,)
    check_plain(parts)
    ends = [end for p in parts if isinstance(p, slice) for end in (p.start, p.stop, p.step)]
    if not is_fixed(x) or is_traced(*parts, *ends):
        return general_index(x, parts)
    if all(is_basic(part) for part in parts):
        return fixed_index(x, parts)._view_of(x)
    return pick(flatten(x), 0, np.asarray(numbered(x)[key]))


@implements(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Value:
    array, chosen = to_values([arr, indices])
    x, i = along(array, axis)
    if chosen.dtype.kind not in "iu":
        raise IndexError(f"indices cannot be of {chosen.dtype}")
    if chosen.ndim != x.ndim:
        raise ValueError("the indices must have as many axes as the array")

    def line(k: int) -> Value:
        return expand_dims(positions(x.builder, x.shape[k]), range(1, x.ndim - k))

    return index(x, tuple(chosen if k == i else line(k) for k in range(x.ndim)))


def is_basic(part: Any) -> bool:
    return part is None or part is ... or isinstance(part, slice | np.integer) or type(part) is int


def fixed_index(x: Value, parts: tuple[Any, ...]) -> Value:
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
    part = x.slice([r.start for r in rising], limits, [r.step if r[1:] else 1 for r in rising])
    return part.reverse([i for i, r in enumerate(ranges) if r.step < 0])._reshape(shape)


def to_part(x: Value, part: Any) -> Any:
    """Leaves a basic part as it is. Any other becomes a mask, which is a Value, or i64 indices."""
    if is_basic(part):
        return part
    array = part if isinstance(part, jitc.Value) else plain(part)
    if isinstance(part, list | tuple) and array.size == 0:
        array = array.astype(np.int64)
    if array.dtype.kind not in "biu":
        raise IndexError(f"an index must hold integers or bools, not {array.dtype}")
    if array.dtype != bool:
        return widened(array) if isinstance(array, jitc.Value) else array.astype(np.int64)
    if array.ndim == 0:
        raise unsupported("an index that is one bool, unless it and the shape are known")
    return to_value(x.builder, array)


def is_mask(part: Any) -> bool:
    return isinstance(part, jitc.Value) and part.dtype == bool


def axes_taken(part: Any) -> int:
    return 0 if part is None or part is ... else part.ndim if is_mask(part) else 1


def general_index(x: Value, given: tuple[Any, ...]) -> Value:
    """For a shape or an index that is traced."""
    parts = [to_part(x, part) for part in given]
    skipped = x.ndim - sum(map(axes_taken, parts))
    if skipped < 0:
        raise IndexError(f"too many indices for an array of {x.ndim} dimensions")
    if sum(part is ... for part in parts) > 1:
        raise IndexError("an index can have only one ellipsis")
    has_arrays = any(not is_basic(part) and part.ndim for part in parts)

    result, axis = x, 0
    picks: dict[int, Any] = {}  # By their axes in `result`. Beside an array, an integer is one.
    places = []  # Of those in `parts`.
    for place, part in enumerate(parts):
        if part is ...:
            axis += skipped
            continue
        if part is None:
            result = expand_dims(result, axis)
        elif isinstance(part, slice):
            result = sliced(result, axis, part.start, part.stop, part.step)
        elif not has_arrays:
            result = element(result, axis, part)
            continue
        else:
            picks[axis] = np.asarray(int(part), np.int64) if is_basic(part) else part
            places.append(place)
            if is_mask(part):
                for ours, theirs in zip(result.shape[axis:], part.shape, strict=False):
                    require_equal(
                        ours, theirs, IndexError("a mask must have the shape of its axes")
                    )
                result, picks[axis] = merged(result, axis, part.ndim), flatten(part)
        axis += 1
    if not picks:
        return result._view_of(x)
    return pick_together(result, picks, are_adjacent=places[-1] - places[0] < len(places))


def element(x: Value, axis: int, position: Any) -> Value:
    size = x.shape[axis]
    if isinstance(position, jitc.Value):
        return pick(x, axis, checked(x.builder, position, size, axis))
    i = operator.index(position)
    require(size > (i if i >= 0 else ~i), IndexError(f"the index {i} is out of bounds"))
    return reshaped(sliced(x, axis, i, i + 1 or None), x.shape[:axis] + x.shape[axis + 1 :])


def pick_together(x: Value, picks: dict[int, Any], *, are_adjacent: bool) -> Value:
    """The axes of the indices take the place of those that they index, or else come first."""
    axes = list(picks)
    if len(axes) == 1 and is_mask(picks[axes[0]]):
        return x._compress(picks[axes[0]], axes[0])
    offsets: Any = None
    for axis, part in picks.items():
        size = x.shape[axis]
        at = nonzero(part)[0] if is_mask(part) else checked(x.builder, part, size, axis)
        if len(picks) > 1:
            at = at.compare("lt", 0).select(at.add(size), at)
        offsets = at if offsets is None else offsets.multiply(size).add(at)
    first = axes[0] if are_adjacent else 0
    if not are_adjacent:
        x = moveaxis(x, axes, range(len(axes)))
    return pick(merged(x, first, len(axes)), first, offsets)
