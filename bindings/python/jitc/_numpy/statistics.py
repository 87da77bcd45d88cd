"""Statistics, and the functions that skip or compare NaNs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import Axes, axes_of, cast, to_values
from jitc._numpy.picking import pick
from jitc._numpy.reductions import all_, any_, inexact, max_, mean, min_, real_only, sort, sum_
from jitc._numpy.shapes import expand_dims, moveaxis
from jitc._numpy.sizes import along, merged, require_equal, scalar
from jitc._numpy.ufuncs import is_nan
from jitc.types import NUMBERS

if TYPE_CHECKING:
    from jitc import Value


def full_precision(name: str, a: Value) -> Value:
    """numpy rounds halves at steps of its own choosing."""
    if a.dtype.kind not in "biu" and a.dtype.itemsize < 4:
        raise unsupported(f"numpy.{name} of {a.dtype}")
    return a


@implements(np.average)
def average(
    a: Any, axis: int | None = None, weights: Any = None, *, keepdims: bool = False
) -> Value:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    x, w = to_values([a, weights])
    if w.ndim == 1 < x.ndim and axis is not None:
        i = along(x, axis)[1]
        require_equal(
            w.shape[0], x.shape[i], ValueError("average() needs a weight for each element")
        )
        w = expand_dims(w, [other for other in range(x.ndim) if other != i])
    elif w.ndim != x.ndim:
        raise TypeError("average() needs an axis for weights that lack the array's shape")
    else:
        for sizes in zip(w.shape, x.shape, strict=True):
            require_equal(*sizes, ValueError("average() needs a weight for each element"))
    x = inexact("average", full_precision("average", x), None)
    w = cast(w, np.result_type(x.dtype, w.dtype))
    return sum_(x * w, axis, keepdims=keepdims) / sum_(w, axis, keepdims=keepdims)


@implements(np.median)
def median(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    axes = axes_of(axis, real_only("median", full_precision("median", a)).ndim)
    rows = merged(moveaxis(inexact("median", a, None), axes, range(len(axes))), 0, len(axes))
    count = scalar(a.builder, rows.shape[0])
    # Sorting puts NaNs last. One more is there for an empty axis to give.
    after = [1, *[0] * (rows.ndim - 1)]
    ordered = sort(rows, 0).pad(rows.scalar_like(np.nan), [0] * rows.ndim, after)
    low, high, last = (pick(ordered, 0, i) for i in ((count - 1) // 2, count // 2, count - 1))
    middle = is_nan(last).select(last, (count % 2 == 1).select(low, (low + high) / 2))
    return expand_dims(middle, axes) if keepdims else middle


def without_nans(a: Value, instead: float) -> Value:
    return is_nan(a).select(a.scalar_like(instead), a) if a.dtype.kind in "fc" else a


@implements(np.nansum)
def nansum(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return sum_(without_nans(full_precision("nansum", a), 0), axis, keepdims=keepdims)


@implements(np.nanmean)
def nanmean(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    total = nansum(inexact("nanmean", a, None), axis, keepdims=keepdims)
    return total.divide(cast(sum_(is_nan(a).not_(), axis, keepdims=keepdims), total.dtype))


def nan_extreme(
    reduce: Callable[..., Value],
    worst: float,
    a: Value,
    axis: Axes = None,
    *,
    keepdims: bool = False,
) -> Value:
    found = reduce(
        without_nans(full_precision("nanmax or nanmin", a), worst), axis, keepdims=keepdims
    )
    if a.dtype.kind != "f":
        return found
    return any_(is_nan(a).not_(), axis, keepdims=keepdims).select(found, a.scalar_like(np.nan))


implements(np.nanmax)(functools.partial(nan_extreme, max_, -np.inf))
implements(np.nanmin)(functools.partial(nan_extreme, min_, np.inf))


@implements(np.nan_to_num)
def nan_to_num(x: Value, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Value:
    if real_only("nan_to_num", x).dtype.kind != "f":
        return full_precision("nan_to_num", x).copy()
    most = float(np.finfo(x.dtype.name).max)
    high = x.scalar_like(most if posinf is None else posinf)
    low = x.scalar_like(-most if neginf is None else neginf)
    return x.is_pos_inf().select(high, x.is_neg_inf().select(low, without_nans(x, nan)))


@implements(np.isclose)
def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Value:
    y = b * 1.0 if type(b) in NUMBERS else inexact("isclose", to_values([a, b])[1], None)
    is_near = (abs(a - y) <= atol + rtol * abs(y)) & np.isfinite(y)
    is_close: Value = is_near | (a == y)
    return is_close | (np.isnan(a) & np.isnan(y)) if equal_nan else is_close


@implements(np.allclose)
def allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Value:
    return all_(isclose(a, b, rtol, atol, equal_nan))


@implements(np.cov)
def cov(m: Value, *, rowvar: bool = True, ddof: int = 1) -> Value:
    if m.ndim not in (1, 2) or (m.ndim == 2 and None in m.type.shape):
        raise unsupported(
            f"numpy.cov of a {m.type}: it takes a vector, or a matrix of a known shape"
        )
    x = cast(m, np.promote_types(m.dtype, np.float64))
    x = expand_dims(x, 0) if x.ndim == 1 else x if rowvar else x.T
    centred = x - mean(x, 1, keepdims=True)
    freedom = cast(scalar(m.builder, x.shape[1] - ddof).maximum(0), x.dtype)
    products = centred.matmul(centred.T.conj()).divide(freedom)
    return products._reshape([]) if x.type.shape[0] == 1 else products
