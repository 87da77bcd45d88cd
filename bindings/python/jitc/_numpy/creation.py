"""Functions that make arrays. numpy hands over those that take no array if `like` is a Value."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import cast, stand_in, to_value
from jitc._numpy.shapes import broadcast_to, check_order, expand_dims
from jitc._numpy.sizes import is_traced, positions, scalar, to_size

if TYPE_CHECKING:
    from jitc import Value

DType = DTypeLike | None


@implements(np.full)
def full(
    shape: Any, fill_value: Any, dtype: DType = None, order: str = "C", *, like: Value
) -> Value:
    check_order(order)
    return broadcast_to(to_value(like.builder, fill_value, dtype), shape).copy()


@implements(np.zeros, np.empty)
def zeros(shape: Any, dtype: DType = None, order: str = "C", *, like: Value) -> Value:
    return full(shape, 0, np.dtype(dtype), order, like=like)


@implements(np.ones)
def ones(shape: Any, dtype: DType = None, order: str = "C", *, like: Value) -> Value:
    return full(shape, 1, np.dtype(dtype), order, like=like)


@implements(np.full_like)
def full_like(a: Value, fill_value: Any, dtype: DType = None, *, shape: Any = None) -> Value:
    shape, dtype = a.shape if shape is None else shape, a.dtype if dtype is None else dtype
    return full(shape, fill_value, dtype, like=a)


@implements(np.zeros_like, np.empty_like)
def zeros_like(a: Value, dtype: DType = None, *, shape: Any = None) -> Value:
    return full_like(a, 0, dtype, shape=shape)


@implements(np.ones_like)
def ones_like(a: Value, dtype: DType = None, *, shape: Any = None) -> Value:
    return full_like(a, 1, dtype, shape=shape)


@implements(np.arange)
def arange(
    start: Any = 0, stop: Any = None, step: Any = 1, *, dtype: DType = None, like: Value
) -> Value:
    if stop is None:
        start, stop = 0, start
    if not is_traced(start, stop, step):
        return like.builder.constant(np.arange(start, stop, step, dtype=dtype))
    first, limit, stride = to_size(start), to_size(stop), operator.index(step)
    if stride == 0:
        raise ValueError("the step cannot be 0")
    if dtype is None:
        dtype = np.result_type(np.intp, *map(stand_in, (start, stop, step)))
    elif np.dtype(dtype).kind == "b":
        raise unsupported("numpy.arange of bools")
    span = scalar(like.builder, limit - first if stride > 0 else first - limit).maximum(0)
    count = span if abs(stride) == 1 else span.add(abs(stride) - 1).divide(abs(stride))
    return cast(positions(like.builder, count).multiply(stride).add(first), dtype)


@implements(np.eye)
def eye(
    N: Any, M: Any = None, k: Any = 0, dtype: DType = None, order: str = "C", *, like: Value
) -> Value:
    check_order(order)
    rows, columns = (positions(like.builder, to_size(n)) for n in (N, N if M is None else M))
    return cast(expand_dims(rows, 1).add(to_size(k)).compare("eq", columns), np.dtype(dtype))
