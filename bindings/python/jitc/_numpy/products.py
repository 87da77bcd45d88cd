"""Products of matrices and tensors."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import as_arrays, axes_of, cast, require, to_values
from jitc._numpy.shapes import expand_dims, with_rank
from jitc._numpy.sizes import flatten, reshaped
from jitc._numpy.ufuncs import COMPARISONS, UFUNCS

if TYPE_CHECKING:
    from jitc import Value


def factors(function: Callable[..., Any], a: Any, b: Any) -> list[Value]:
    """In the type that `function` gives, which for bf16 is not always their common one."""
    values = to_values([a, b])
    dtype = function(*(np.ones((1, 1), value.dtype) for value in values)).dtype
    return [cast(value, dtype) for value in values]


def contract(a: Value, b: Value, a_axes: Any, b_axes: Any) -> Value:
    left, right = axes_of(a_axes, a.ndim), axes_of(b_axes, b.ndim)
    return a.dot_general(b, lhs_contracting=left, rhs_contracting=right)


@implements(np.matmul)
def matmul(x1: Any, x2: Any) -> Value:
    a, b = factors(np.matmul, x1, x2)
    return a.matmul(b)


@implements(np.dot)
def dot(a: Any, b: Any) -> Value:
    x, y = factors(np.dot, a, b)
    return contract(x, y, -1, max(y.ndim - 2, 0)) if x.ndim and y.ndim else x.multiply(y)


@implements(np.inner)
def inner(a: Any, b: Any) -> Value:
    x, y = factors(np.inner, a, b)
    return contract(x, y, -1, -1) if x.ndim and y.ndim else x.multiply(y)


@implements(np.vdot)
def vdot(a: Any, b: Any) -> Value:
    x, y = map(flatten, factors(np.vdot, a, b))
    return contract(x.conj(), y, 0, 0) if x.dtype.kind == "c" else contract(x, y, 0, 0)


@implements(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Value:
    x, y = factors(np.tensordot, a, b)
    a_axes, b_axes = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    return contract(x, y, a_axes, b_axes)


@implements(np.einsum)
def einsum(*operands: Any, optimize: Any = False) -> Value:
    if not isinstance(operands[0], str):
        raise unsupported("numpy.einsum with lists of axes: write an equation")
    values = as_arrays(operands[1:])
    if values[0].dtype.kind not in "iufc":
        raise unsupported(f"numpy.einsum of {values[0].dtype}: convert it, or use builder.einsum()")
    result = values[0].builder.einsum(operands[0], values)
    return result._view_of(operands[1]) if len(values) == 1 else result


@implements(np.outer)
def outer(a: Any, b: Any) -> Value:
    x, y = map(flatten, factors(np.outer, a, b))
    return expand_dims(x, 1).multiply(y)


def ufunc_outer(ufunc: np.ufunc, a: Any, b: Any) -> Any:
    x, y = to_values([a, b])
    return ufunc(expand_dims(x, range(x.ndim, x.ndim + y.ndim)), y)


for each in [*UFUNCS, *COMPARISONS]:
    if each.nin == 2:
        implements(each.outer)(functools.partial(ufunc_outer, each))


@implements(np.cross)
def cross(a: Any, b: Any) -> Value:
    x, y = as_arrays([a, b])
    for each in (x, y):
        require(
            each.ndim and each.shape[-1] == 3, ValueError("cross() takes vectors of 3 elements")
        )
    once, twice = [1, 2, 0], [2, 0, 1]
    return x[..., once] * y[..., twice] - x[..., twice] * y[..., once]


@implements(np.kron)
def kron(a: Any, b: Any) -> Value:
    x, y = factors(np.kron, a, b)
    rank = max(x.ndim, y.ndim)
    x, y = with_rank(x, rank), with_rank(y, rank)
    blocks = expand_dims(x, range(1, 2 * rank, 2)).multiply(expand_dims(y, range(0, 2 * rank, 2)))
    return reshaped(blocks, [m * n for m, n in zip(x.shape, y.shape, strict=True)])
