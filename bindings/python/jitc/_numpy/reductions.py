"""Reductions, scans and sorts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import Axes, axes_of, axis_of, cast, miniature, require
from jitc._numpy.sizes import along, broadcast, positions
from jitc._numpy.ufuncs import is_nan
from jitc.types import dims, kind_of

if TYPE_CHECKING:
    from jitc import Value

DType = DTypeLike | None


def accumulator(a: Value, dtype: DType) -> np.dtype[Any]:
    """What numpy adds or multiplies in: 64 bits for every integer."""
    return np.asarray(np.sum(miniature(a), dtype=dtype)).dtype


def real_only(name: str, a: Value) -> Value:
    if a.dtype.kind == "c":
        raise unsupported(f"numpy.{name} of {a.dtype}")
    return a


def nonempty_axes(name: str, a: Value, axis: Axes) -> list[int]:
    axes = axes_of(axis, real_only(name, a).ndim)
    for i in axes:
        require(a.shape[i] > 0, ValueError(f"{name} of an empty axis has no value"))
    return axes


@implements(np.sum)
def sum_(a: Value, axis: Axes = None, dtype: DType = None, *, keepdims: bool = False) -> Value:
    terms = cast(a, accumulator(a, dtype))
    reduce = terms._max if terms.dtype == bool else terms._sum
    return reduce(axes_of(axis, a.ndim), keepdims)


@implements(np.prod)
def prod(a: Value, axis: Axes = None, dtype: DType = None, *, keepdims: bool = False) -> Value:
    return cast(a, accumulator(a, dtype)).product(axes_of(axis, a.ndim), keepdims)


@implements(np.max, np.amax)
def max_(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return a._max(nonempty_axes("max", a, axis), keepdims)


@implements(np.min, np.amin)
def min_(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return a._min(nonempty_axes("min", a, axis), keepdims)


@implements(np.ptp)
def ptp(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return max_(a, axis, keepdims=keepdims) - min_(a, axis, keepdims=keepdims)


@implements(np.any)
def any_(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return sum_(a, axis, bool, keepdims=keepdims)


@implements(np.all)
def all_(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return prod(a, axis, bool, keepdims=keepdims)


@implements(np.count_nonzero)
def count_nonzero(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return sum_(cast(a, bool), axis, keepdims=keepdims)


def inexact(name: str, a: Value, dtype: DType) -> Value:
    if dtype is None:
        return cast(a, np.float64) if a.dtype.kind in "biu" else a
    if np.dtype(dtype).kind in "biu":
        raise unsupported(f"numpy.{name} in {np.dtype(dtype)}")
    return cast(a, dtype)


@implements(np.mean)
def mean(a: Value, axis: Axes = None, dtype: DType = None, *, keepdims: bool = False) -> Value:
    return inexact("mean", a, dtype)._mean(axes_of(axis, a.ndim), keepdims)


@implements(np.var)
def var(
    a: Value, axis: Axes = None, dtype: DType = None, *, ddof: float = 0, keepdims: bool = False
) -> Value:
    x, axes = inexact("var", a, dtype), axes_of(axis, a.ndim)
    if dtype is not None and "c" in (a.dtype.kind, x.dtype.kind):
        raise unsupported("numpy.var of complex numbers with a `dtype`")
    if ddof != int(ddof):
        raise unsupported("numpy.var with a `ddof` that is not whole")
    return x.variance(axes, keepdims, int(ddof))


@implements(np.std)
def std(
    a: Value, axis: Axes = None, dtype: DType = None, *, ddof: float = 0, keepdims: bool = False
) -> Value:
    return var(a, axis, dtype, ddof=ddof, keepdims=keepdims).sqrt()


def arg_extreme(op: Callable[..., Value], a: Value, axis: int | None, keepdims: bool) -> Value:
    x, position = along(real_only("argmax or argmin", a), axis)
    if x.type.shape[position] is None:
        nonempty_axes("argmax or argmin", x, position)
    index = op(x, position, keepdims, np.intp)
    return index._reshape([1] * a.ndim) if axis is None and keepdims else index


@implements(np.argmax)
def argmax(a: Value, axis: int | None = None, *, keepdims: bool = False) -> Value:
    return arg_extreme(jitc.Value._argmax, a, axis, keepdims)


@implements(np.argmin)
def argmin(a: Value, axis: int | None = None, *, keepdims: bool = False) -> Value:
    return arg_extreme(jitc.Value._argmin, a, axis, keepdims)


@implements(np.cumsum)
def cumsum(
    a: Value, axis: int | None = None, dtype: DType = None, *, reverse: bool = False
) -> Value:
    x, position = along(cast(a, accumulator(a, dtype)), axis)
    return (x.cummax if x.dtype == bool else x._cumsum)(position, reverse)


@implements(np.cumprod)
def cumprod(a: Value, axis: int | None = None, dtype: DType = None) -> Value:
    x, position = along(cast(a, accumulator(a, dtype)), axis)
    return (x.cummin if x.dtype == bool else x._cumprod)(position)


def cummax(a: Value, axis: int) -> Value:
    return real_only("maximum.accumulate", a).cummax(axis_of(axis, a.ndim))


def cummin(a: Value, axis: int) -> Value:
    return real_only("minimum.accumulate", a).cummin(axis_of(axis, a.ndim))


def precedes(a: Value, b: Value) -> Value:
    """numpy's order, in which NaN comes last."""
    less = a.compare("lt", b)
    return less.or_(is_nan(b).and_(is_nan(a).not_())) if kind_of(a.dtype) == "f" else less


@implements(np.sort)
def sort(a: Value, axis: int | None = -1, kind: str | None = None, *, stable: Any = None) -> Value:
    x, position = along(real_only("sort", a), axis)
    return x.builder.sort([x], position, jitc.trace(precedes, *[jitc.Type(x.dtype)] * 2))[0]


@implements(np.argsort)
def argsort(
    a: Value, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
) -> Value:
    """It is always stable. For other kinds, numpy leaves the order of ties open."""
    x, position = along(real_only("argsort", a), axis)
    line = positions(x.builder, x.shape[position])
    column = [dims(x.type)[position], *[1] * (x.ndim - position - 1)]
    indices = broadcast(line.broadcast_in_dim(column, [0]), x.shape)
    types = [jitc.Type(dtype) for dtype in (x.dtype, x.dtype, np.intp, np.intp)]
    less = jitc.trace(lambda left, right, *_: precedes(left, right), *types)
    return x.builder.sort([x, indices], position, less)[1]


def along_first_axis(function: Callable[..., Value]) -> Callable[..., Value]:
    """A ufunc's method differs from its function only in the axis that it defaults to."""

    def method(array: Value, axis: Axes = 0, **keywords: Any) -> Value:
        return function(array, axis, **keywords)

    return method


for ufunc_method, equivalent in (
    (np.add.reduce, sum_),
    (np.multiply.reduce, prod),
    (np.maximum.reduce, max_),
    (np.minimum.reduce, min_),
    (np.logical_or.reduce, any_),
    (np.logical_and.reduce, all_),
    (np.add.accumulate, cumsum),
    (np.multiply.accumulate, cumprod),
    (np.maximum.accumulate, cummax),
    (np.minimum.accumulate, cummin),
):
    implements(ufunc_method)(along_first_axis(equivalent))
