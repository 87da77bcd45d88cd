"""Random numbers. A key is a uint64 scalar, and a sampler is a pure function of it.

So use each key once, and split it to get more. These work on arrays, and in a trace.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from jitc._jit import jit
from jitc._numpy.operands import axis_of, cast
from jitc._numpy.picking import pick
from jitc._numpy.sizes import Size, scalar, to_shape, to_size
from jitc._tracing import current_builder
from jitc.value import Value

__all__ = [
    "bernoulli",
    "categorical",
    "fold_in",
    "integers",
    "key",
    "normal",
    "permutation",
    "split",
    "uniform",
]

_sampler = jit(static=("shape", "dtype"))


def _value(given: Any) -> Value:
    return current_builder()._to_value(given)


def _key(given: Any) -> Value:
    x = _value(given)
    if x.dtype != np.uint64 or x.ndim:
        raise TypeError(f"a key is a uint64 scalar from key() or split(), not a {x.type}")
    return x


def _sizes(shape: Any, *parameters: Value) -> list[Value]:
    """Without a `shape`, a sample has that of its parameters."""
    builder = current_builder()
    sizes: list[Size] = to_shape(
        builder.broadcast_together(parameters)[0].shape if shape is None else shape
    )
    return [scalar(builder, size) for size in sizes]


@jit
def key(seed: Any) -> Value:
    """Seeds that are close give unrelated keys."""
    return _value(seed).random_key()


@jit(static="count")
def split(key: Any, count: int = 2) -> Value:
    """A vector of new keys."""
    return _key(key).random_split(operator.index(count))


@jit
def fold_in(key: Any, number: Any) -> Value:
    """A new key for each integer, such as the step of a loop."""
    return _key(key).random_fold_in(_value(number))


@_sampler
def uniform(key: Any, shape: Any = (), dtype: DTypeLike = np.float32) -> Value:
    """Floats from 0 up to, and without, 1."""
    return _key(key).random_uniform(dtype, _sizes(shape))


@_sampler
def normal(key: Any, shape: Any = (), dtype: DTypeLike = np.float32) -> Value:
    """Floats with a mean of 0 and a variance of 1."""
    return _key(key).random_normal(dtype, _sizes(shape))


@_sampler
def integers(
    key: Any, low: Any, high: Any, shape: Any = None, dtype: DTypeLike = np.int32
) -> Value:
    """Integers from `low` up to, and without, `high`."""
    ends = [_value(low), _value(high)]
    for end in ends:
        if end.dtype.kind not in "iu" or not (
            end._number is not None or np.can_cast(end.dtype, dtype)
        ):
            raise TypeError(f"the ends of a range of {np.dtype(dtype)} cannot be of {end.dtype}")
    first, limit = (cast(end, dtype) for end in ends)
    return _key(key).random_integer(first, limit, _sizes(shape, first, limit))


@jit(static="shape")
def bernoulli(key: Any, p: Any = 0.5, shape: Any = None) -> Value:
    """Bools that are true with the probability `p`."""
    odds = _value(p)
    odds = cast(odds, np.float64) if odds.dtype.kind in "biu" else odds
    return _key(key).random_bernoulli(odds, _sizes(shape, odds))


@jit(static="axis")
def categorical(key: Any, logits: Any, axis: int = -1) -> Value:
    """An int32 index along `axis` for each row of `logits`, with the odds of their softmax."""
    return _key(key).random_categorical(_value(logits), operator.index(axis))


@jit(static="axis")
def permutation(key: Any, x: Any, axis: int = 0) -> Value:
    """`x` shuffled along `axis` or, if it is an integer, the int32 numbers below it, shuffled."""
    given = _value(x)
    if not given.ndim:
        return _key(key).random_permutation(scalar(given.builder, to_size(given)))
    i = axis_of(axis, given.ndim)
    return pick(given, i, _key(key).random_permutation(scalar(given.builder, given.shape[i])))
