"""numpy.linalg. Where numpy raises for a matrix's values, these give infinities or NaNs."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import Axes, axes_of, cast, to_values
from jitc._numpy.picking import triangle
from jitc._numpy.reductions import inexact, max_, min_, sum_
from jitc._numpy.shapes import expand_dims, moveaxis, swapaxes
from jitc._numpy.sizes import broadcast, require_equal, scalar

if TYPE_CHECKING:
    from jitc import Value


def floats(*operands: Any) -> list[Value]:
    """In the type that numpy gives: single precision only if all of them have it."""
    values = [inexact("linalg", x, None) for x in to_values(operands)]
    for x in values:
        if x.dtype.char not in "fdFD":
            raise TypeError(f"numpy.linalg does not take {x.dtype}")
    if values[0].ndim < 2:
        raise np.linalg.LinAlgError(f"a {values[0].type} is no matrix")
    return [cast(x, np.result_type(*(x.dtype for x in values))) for x in values]


def square(*operands: Any) -> list[Value]:
    values = floats(*operands)
    error = np.linalg.LinAlgError("the last two axes must be of one size")
    require_equal(values[0].shape[-1], values[0].shape[-2], error)
    return values


def as_numpy_gives(function: Callable[..., Any], parts: Sequence[Value]) -> tuple[Value, ...]:
    """From numpy 1.25, in a named tuple."""
    made: tuple[Value, ...] = getattr(function(np.eye(1)), "_make", tuple)(parts)
    return made


def squared_magnitude(x: Value) -> Value:
    return x.real.square().add(x.imag.square()) if x.dtype.kind == "c" else x.square()


def adjoint(a: Value) -> Value:
    return swapaxes(a, -1, -2).conj()


@implements(np.linalg.solve)
def solve(a: Any, b: Any) -> Value:
    matrix, right = square(a, b)
    if right.ndim == matrix.ndim - 1 > 1 and np.__version__.startswith("1."):
        return matrix.solve(expand_dims(right, -1))[..., 0]  # numpy 1 sees a batch of vectors.
    return matrix.solve(right)


implements(np.linalg.inv)(lambda a: square(a)[0].inverse())
implements(np.linalg.det)(lambda a: square(a)[0].determinant())


@implements(np.linalg.slogdet)
def slogdet(a: Value) -> tuple[Value, ...]:
    return as_numpy_gives(np.linalg.slogdet, square(a)[0].log_determinant())


@implements(np.linalg.cholesky)
def cholesky(a: Value, *, upper: bool = False) -> Value:
    return triangle(square(a)[0].cholesky(not upper), 0, is_upper=upper)


@implements(np.linalg.qr)
def qr(a: Value, mode: str = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r"):
        raise unsupported(f"numpy.linalg.qr with the mode {mode!r}")
    factors = floats(a)[0].qr(mode == "complete")
    return factors[1] if mode == "r" else as_numpy_gives(np.linalg.qr, factors)


@implements(np.linalg.eigh)
def eigh(a: Value, UPLO: str = "L") -> tuple[Value, ...]:
    if UPLO.upper() not in ("L", "U"):
        raise ValueError(f"`UPLO` must be 'L' or 'U', not {UPLO!r}")
    return as_numpy_gives(np.linalg.eigh, square(a)[0].eigh(UPLO.upper() == "L"))


implements(np.linalg.eigvalsh)(lambda a, UPLO="L": eigh(a, UPLO)[0])


@implements(np.linalg.svd)
def svd(a: Value, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if not compute_uv:
        return singular_values(a)
    return as_numpy_gives(np.linalg.svd, floats(a)[0].svd(bool(full_matrices)))


def singular_values(x: Value) -> Value:
    return floats(x)[0].svd(False)[1]


if hasattr(np.linalg, "svdvals"):
    implements(np.linalg.svdvals)(singular_values)


def are_significant(s: Value, ratio: Any) -> Value:
    """Which of the singular values exceed that share of the largest."""
    return s.compare("gt", s[..., :1] * ratio)


def rounding_of(a: Value) -> Value:
    longer = scalar(a.builder, a.shape[-1]).maximum(a.shape[-2])
    limits = np.finfo(a.dtype.name)
    return cast(longer, limits.dtype).multiply(float(limits.eps))


@implements(np.linalg.matrix_rank)
def matrix_rank(A: Value, tol: float | None = None) -> Value:
    [x] = floats(A)
    s = singular_values(x)
    return sum_(are_significant(s, rounding_of(x)) if tol is None else s > tol, -1)


@implements(np.linalg.pinv)
def pinv(a: Value, rcond: float | None = None) -> Value:
    def invert(x: Value) -> Value:
        u, s, vh = x.svd(False)
        is_kept = are_significant(s, 1e-15 if rcond is None else float(rcond))
        scales = is_kept.select(1 / is_kept.select(s, s.scalar_like(1)), s.scalar_like(0))
        return adjoint(vh).matmul(expand_dims(scales, -1) * adjoint(u))

    # Singular vectors have no derivative where two values are equal, but this has.
    def with_tangent(x: Value, t: Value) -> tuple[Value, Value]:
        p = invert(x)
        rows, columns = p @ adjoint(p) @ adjoint(t), adjoint(t) @ adjoint(p) @ p
        return p, rows - (rows @ x + p @ t) @ p + columns - p @ (x @ columns)

    [matrix] = floats(a)
    callee = jitc.trace(invert, matrix.type)
    rule = jitc.trace(with_tangent, matrix.type, matrix.type)
    return a.builder.call_with_jvp(callee, rule, [matrix])[0]


@implements(np.linalg.lstsq)
def lstsq(a: Any, b: Any, rcond: None = None) -> tuple[Value, ...]:
    if rcond is not None:
        raise unsupported("numpy.linalg.lstsq with an `rcond`")
    matrix, right = floats(a, b)
    if matrix.ndim != 2 or right.ndim not in (1, 2):
        raise np.linalg.LinAlgError("lstsq() takes a matrix, and a vector or a matrix")
    x, rank = matrix.least_squares(right), matrix_rank(matrix)
    errors = squared_magnitude(right - matrix.matmul(x))._sum([0], right.ndim == 1)
    # numpy gives no residuals unless the matrix is tall and of full rank.
    has_errors = (rank == matrix.shape[1]) & (matrix.shape[0] > matrix.shape[1])
    residuals = errors._compress(broadcast(has_errors, errors.shape), 0)
    return x, residuals, cast(rank, np.int32), singular_values(matrix)


@implements(np.linalg.matrix_power)
def matrix_power(a: Value, n: int) -> Value:
    square(a.full_like(0).convert(np.float32))  # Checks the shape.
    exponent = operator.index(n)
    if exponent == 0:
        ones = a.full_like(1)
        return triangle(triangle(ones, 0, is_upper=True), 0, is_upper=False)
    power, factors = a if exponent > 0 else square(a)[0].inverse(), []
    for bit in reversed(f"{abs(exponent):b}"):
        factors += [power] * int(bit)
        power = power @ power
    return functools.reduce(operator.matmul, factors)


@implements(np.linalg.norm)
def norm(x: Value, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Value:
    axes = axes_of(axis, x.ndim)
    if len(axes) not in (1, 2) and (ord is not None or axis is not None):
        raise ValueError("a norm is of one axis or of two")
    x = cast(x, np.float64) if x.dtype.name == "bfloat16" else inexact("norm", x, None)
    if ord is None or ord in ((2,) if len(axes) == 1 else ("fro", "f")):
        return squared_magnitude(x)._sum(axes, keepdims).sqrt()
    if len(axes) == 1:
        result = vector_norm(moveaxis(x, axes, [-1]).abs(), ord)
    else:
        result = matrix_norm(moveaxis(x, axes, [-2, -1]), ord)
    return expand_dims(result, axes) if keepdims else result


def vector_norm(sizes: Value, order: Any) -> Value:
    if isinstance(order, str):
        raise ValueError(f"a vector has no norm {order!r}")
    if abs(order) == np.inf:
        return (max_ if order > 0 else min_)(sizes, -1)
    if order in (0, 1):
        return sum_(sizes if order else cast(sizes != 0, sizes.dtype), -1)
    return sum_(sizes.power(float(order)), -1).power(1 / float(order))


def matrix_norm(x: Value, order: Any) -> Value:
    if order == "nuc":
        return sum_(singular_values(x), -1)
    if order not in (1, -1, 2, -2, np.inf, -np.inf):
        raise ValueError(f"a matrix has no norm {order!r}")
    sizes = singular_values(x) if abs(order) == 2 else sum_(x.abs(), -2 if abs(order) == 1 else -1)
    return (max_ if order > 0 else min_)(sizes, -1)
