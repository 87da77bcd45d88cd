"""Functions whose results have sizes that depend on data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from jitc._numpy.dispatch import implements
from jitc._numpy.operands import cast, require, to_values
from jitc._numpy.picking import at_least_one, pick
from jitc._numpy.reductions import argsort, precedes, real_only
from jitc._numpy.shapes import concatenate, diff, stack
from jitc._numpy.sizes import along, flatten, positions, reshaped, scalar, sliced

if TYPE_CHECKING:
    from jitc import Value


@implements(np.compress)
def compress(condition: Any, a: Any, axis: int | None = None) -> Value:
    mask, array = to_values([condition, a])
    if mask.ndim != 1:
        raise ValueError("the condition must have one dimension")
    x, i = along(array, axis)
    require(mask.shape[0] <= x.shape[i], IndexError("the condition is longer than the axis"))
    return sliced(x, i, None, mask.shape[0])._compress(cast(mask, bool), i)


@implements(np.extract)
def extract(condition: Any, arr: Any) -> Value:
    mask, array = to_values([condition, arr])
    return compress(flatten(mask), array)


@implements(np.flatnonzero)
def flatnonzero(a: Value) -> Value:
    return flatten(cast(a, bool))._nonzero(np.intp)


@implements(np.nonzero)
def nonzero(a: Value) -> tuple[Value, ...]:
    if a.ndim == 0:
        raise ValueError("nonzero() needs an array of at least one dimension")
    rest, found = flatnonzero(a), []
    for size in map(at_least_one, reversed(a.shape[1:])):
        found.append(rest.remainder(size))
        rest = rest.divide(size)
    return rest, *reversed(found)


@implements(np.argwhere)
def argwhere(a: Value) -> Value:
    return stack(nonzero(a), 1)


@implements(np.unique)
def unique(
    ar: Value, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Value | tuple[Value, ...]:
    x = flatten(real_only("unique", ar))
    if not (return_index or return_inverse or return_counts):
        return x.unique()
    order, at = argsort(x, stable=True), positions(x.builder, x.shape[0])
    ordered = pick(x, 0, order)
    is_first = (at == 0) | precedes(pick(ordered, 0, (at - 1).maximum(0)), ordered)
    results = [ordered._compress(is_first, 0)]
    if return_index:
        results.append(order._compress(is_first, 0))
    if return_inverse:
        inverse = pick(is_first.cumsum() - 1, 0, argsort(order, stable=True))
        is_flat = np.unique([[0]], return_inverse=True)[1].ndim == 1  # Before numpy 2.
        results.append(inverse if is_flat else reshaped(inverse, ar.shape))
    if return_counts:
        end = scalar(x.builder, x.shape[0])._reshape([1])
        results.append(diff(concatenate([at._compress(is_first, 0), end])))
    return tuple(results)
