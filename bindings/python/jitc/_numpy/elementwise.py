"""Elementwise functions that are not ufuncs."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import builder_of, cast, miniature, result_dtype, to_value, to_values
from jitc._numpy.selection import nonzero
from jitc._numpy.ufuncs import apply
from jitc._ops import ValueOps

if TYPE_CHECKING:
    from jitc import Value


@implements(np.where)
def where(condition: Any, *choices: Any) -> Value | tuple[Value, ...]:
    if not choices:
        return nonzero(condition)
    x, y = choices
    builder, dtype = builder_of([condition, x, y]), result_dtype(np.where, condition, x, y)
    on_true, on_false = to_value(builder, x, dtype), to_value(builder, y, dtype)
    return to_value(builder, condition, bool).select(on_true, on_false)


@implements(np.clip)
def clip(
    a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Value:
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise TypeError("give clip() `a_min` and `a_max`, or `min` and `max`")
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    steps = [(ufunc, x) for ufunc, x in ((np.maximum, low), (np.minimum, high)) if x is not None]
    bounds = [x for _, x in steps]

    def in_numpy(x: Any, *given: Any) -> Any:
        return np.clip(x, None if low is None else given[0], None if high is None else given[-1])

    result, *limits = to_values([a, *bounds], result_dtype(in_numpy, a, *bounds))
    for (ufunc, _), limit in zip(steps, limits, strict=True):
        result = apply(ufunc, result, limit)
    return result.copy()


@implements(np.round, np.around)
def round_(a: Value, decimals: int = 0) -> Value:
    places = operator.index(decimals)
    dtype = np.round(miniature(a), places).dtype
    if a.dtype.kind in "iu" and places >= 0:
        return a
    if a.dtype.kind == "c":
        return round_(a.real, places).complex(round_(a.imag, places))
    if places == 0:
        return apply(np.rint, cast(a, dtype))
    if a.dtype.name == "bfloat16":
        raise unsupported("numpy.round of bfloat16 to decimal places")
    there, back = (np.multiply, np.divide) if places > 0 else (np.divide, np.multiply)
    scale = 10.0 ** abs(places)
    return cast(apply(back, apply(np.rint, apply(there, a, scale)), scale), dtype)


@implements(np.real, view=True)
def real(val: Value) -> Value:
    return ValueOps.real(val) if val.dtype.kind == "c" else val


@implements(np.imag, view=True)
def imag(val: Value) -> Value:
    return ValueOps.imag(val) if val.dtype.kind == "c" else val.full_like(0)


@implements(np.copy)
def copy(a: Value) -> Value:
    return a.copy()
