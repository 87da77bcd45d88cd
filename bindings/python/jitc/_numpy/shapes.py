"""Functions that rearrange, join and describe arrays."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import Axes, as_arrays, axes_of, axis_of, common_dtype, require, stand_in
from jitc._numpy.sizes import (
    Size,
    along,
    broadcast,
    flatten,
    is_fixed,
    is_traced,
    product,
    require_equal,
    reshaped,
    scalar,
    sliced,
    to_shape,
)

if TYPE_CHECKING:
    from jitc import Value


def outline(shape: Sequence[int]) -> Any:
    """An array that takes no memory, for numpy to work out a shape on."""
    return np.empty(shape, np.dtype([]))


def check_order(order: str) -> None:
    if order != "C":
        raise unsupported(f"the order {order!r}")


implements(np.shape)(lambda a: a.shape)
implements(np.ndim)(lambda a: a.ndim)
implements(np.size)(lambda a, axis=None: product(a.shape[i] for i in axes_of(axis, a.ndim)))
implements(np.iscomplexobj)(lambda x: x.dtype.kind == "c")
implements(np.isrealobj)(lambda x: x.dtype.kind != "c")


@implements(np.result_type)
def result_type(*operands: Any) -> np.dtype[Any]:
    return np.result_type(*(stand_in(x) if isinstance(x, jitc.Value) else x for x in operands))


@implements(np.reshape, view=True)
def reshape(a: Value, shape: Any, order: str = "C") -> Value:
    check_order(order)
    sizes = to_shape(shape)
    if is_fixed(a) and not is_traced(*sizes):
        return a._reshape([int(size) for size in sizes])
    gaps = [i for i, size in enumerate(sizes) if isinstance(size, int) and size == -1]
    if len(gaps) > 1:
        raise ValueError("only one size can be -1")
    for i in gaps:
        sizes[i] = size_left(a, sizes[:i] + sizes[i + 1 :])
    return reshaped(a, sizes)


def size_left(a: Value, others: Sequence[Size]) -> Size:
    """What -1 stands for. Sizes that `a` shares with `others` cancel, so it may be known."""
    above, below = list(a.shape), []
    for size in others:
        require(size > 0, ValueError("beside a size of -1, the others must be positive"))
        shared = next((i for i, own in enumerate(above) if own is size), None)
        if shared is None:
            below.append(size)
        else:
            del above[shared]
    total, divisor = product(above), product(below)
    if isinstance(total, int) and isinstance(divisor, int):
        return total // divisor
    return scalar(a.builder, total).divide(divisor)


@implements(np.ravel, view=True)
def ravel(a: Value, order: str = "C") -> Value:
    check_order(order)
    return flatten(a)


@implements(np.squeeze, view=True)
def squeeze(a: Value, axis: Axes = None) -> Value:
    if is_fixed(a):
        return a._reshape(np.squeeze(outline(a.type.known_shape), axis).shape)
    if axis is None:
        raise unsupported(f"numpy.squeeze of a {a.type} without an axis: its rank would vary")
    dropped = axes_of(axis, a.ndim)
    for i in dropped:
        require_equal(a.shape[i], 1, ValueError("only an axis of size 1 can be squeezed"))
    return reshaped(a, [size for i, size in enumerate(a.shape) if i not in dropped])


@implements(np.expand_dims, view=True)
def expand_dims(a: Value, axis: Any) -> Value:
    rank = a.ndim + len(to_shape(axis))
    added = axes_of(to_shape(axis), rank)
    sizes = iter(jitc.types.dims(a.type))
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
    sizes = to_shape(shape)
    if is_fixed(array) and not is_traced(*sizes):
        np.broadcast_to(outline(array.type.known_shape), shape)  # Raises numpy's errors.
    return broadcast(array, sizes)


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


@implements(np.column_stack)
def column_stack(tup: Sequence[Any]) -> Value:
    return concatenate([with_rank(x, 2).T if x.ndim < 2 else x for x in as_arrays(list(tup))], 1)


@implements(np.append)
def append(arr: Any, values: Any, axis: int | None = None) -> Value:
    return concatenate(as_arrays([arr, values]), axis)


@implements(np.array_split)
def array_split(ary: Value, indices_or_sections: Any, axis: int = 0) -> list[Value]:
    x, i = along(ary, operator.index(axis))
    if np.iterable(indices_or_sections):
        cuts = to_shape(indices_or_sections)
    elif (count := operator.index(indices_or_sections)) > 0:
        each, rest = x.shape[i] // count, x.shape[i] % count
        cuts = [k * each + k - (k > rest) * (k - rest) for k in range(1, count)]
    else:
        raise ValueError(f"an array cannot be split into {count} parts")
    ends = zip([None, *cuts], [*cuts, None], strict=True)
    return [sliced(x, i, start, stop)._view_of(ary) for start, stop in ends]


@implements(np.split)
def split(ary: Value, indices_or_sections: Any, axis: int = 0) -> list[Value]:
    parts = array_split(ary, indices_or_sections, axis)
    if not np.iterable(indices_or_sections):
        require(ary.shape[axis] % len(parts) == 0, ValueError("the parts would not be of one size"))
    return parts


@implements(np.tile)
def tile(A: Value, reps: Any) -> Value:
    counts = to_shape(reps)
    x = with_rank(A, len(counts))
    pairs = list(zip([1] * (x.ndim - len(counts)) + counts, x.shape, strict=True))
    for count in counts:
        require(count >= 0, ValueError("cannot repeat an array a negative number of times"))
    copies = broadcast(expand_dims(x, range(0, 2 * x.ndim, 2)), [n for pair in pairs for n in pair])
    return reshaped(copies, [product(pair) for pair in pairs])


@implements(np.diff)
def diff(a: Value, n: int = 1, axis: int = -1) -> Value:
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    x, i = along(a, operator.index(axis))
    size = x.type.shape[i]
    for _ in range(n if size is None else min(n, size)):
        later, earlier = sliced(x, i, 1, None), sliced(x, i, None, -1)
        x = later.xor(earlier) if x.dtype == bool else later.subtract(earlier)
    return x
