"""Expressions of numpy, and how their results are compared."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def arrays(result: Any) -> list[np.ndarray]:
    return [np.asarray(each) for each in (result if isinstance(result, tuple | list) else [result])]


def assert_same(got: Any, expected: Any, case: str = "") -> None:
    for ours, theirs in zip(arrays(got), arrays(expected), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), case
        if ours.dtype.kind in "biu":
            assert_array_equal(ours, theirs, case)
        else:
            error = 8 * float(ml_dtypes.finfo(ours.dtype).eps)
            wide = np.complex128 if ours.dtype.kind == "c" else np.float64
            assert_allclose(ours.astype(wide), theirs.astype(wide), error, error, err_msg=case)


def assert_same_tree(got: Any, expected: Any) -> None:
    if not isinstance(expected, tuple | list | dict | str | None):
        return assert_same(got, expected)
    assert type(got) is type(expected)
    if isinstance(expected, dict):
        assert list(got) == list(expected)
        got, expected = list(got.values()), list(expected.values())
    if isinstance(expected, str | None):
        assert got == expected
    else:
        for pair in zip(got, expected, strict=True):
            assert_same_tree(*pair)


# Each must work for f32 and i32. x is 3x4, y has 4 elements, and t is 2x3x4.
EXPRESSIONS = """
x.sum(); x.sum(0); x.sum(-1, keepdims=True); x.sum((0, 1), np.float64); x.sum(()); x.sum(dtype=bool)
x.prod(0); x.mean(); t.mean((0, 2)); x.mean(0, np.float32); x.std(); x.var(1, ddof=1); x.any()
x.all(0); x.max(); x.min(1); np.amax(x, axis=0, out=None); np.ptp(x, 0); np.count_nonzero(x, 0)
x.argmax(); x.argmin(1); t.argmax(keepdims=True); x.cumsum(); x.cumsum(1); x.cumprod(0)
x.cumsum(0, bool); np.add.reduce(x); np.maximum.reduce(x, 1); np.multiply.accumulate(x)
np.logical_or.reduce(x); np.linalg.norm(x); np.linalg.norm(t, axis=1, keepdims=True)
np.linalg.norm(y, 2); np.sort(x); np.sort(x, 0); np.sort(t, None); x.argsort(kind="stable")
x[:0].sum(0); x[:0].prod(); x.round(); (x / 2).round(); np.round(x * 1.25, 1); np.round(x * 7, -1)
x.clip(1, 3); x.clip(None, y); np.clip(x, 3, 1); np.clip(np.ones(4), y, 2.5); np.where(x, y, 0)
np.where(x > 1, 1, 2.5); divmod(x, y); np.real(x); np.imag(x); x.conj(); +x; x.copy()
np.zeros_like(x); np.ones_like(x, bool); np.full_like(x, 3); np.full_like(x, y); x.astype(bool)
x.astype(np.int8); (x * 50.0).astype(np.uint8); x.astype(complex); x.T; t.transpose(1, 2, 0)
t.transpose((-1, 0, 1)); t.swapaxes(0, -1); np.moveaxis(t, 0, 2); x.ravel(); x.reshape(4, 3)
x.reshape(-1); t.reshape((6, -1)); x.flatten(); x[:1].squeeze(); np.expand_dims(x, (0, -1))
np.atleast_2d(y); np.broadcast_to(y, (2, 4)); np.flip(x); np.flip(t, (0, 2)); np.fliplr(x)
np.flipud(x); np.concatenate([x, x * 0.5], -1); np.concatenate([x, y], None)
np.stack([y, np.arange(4)], 1); np.vstack([x, y]); np.hstack([y, 1]); np.hstack([x, x])
np.roll(x, 5); np.roll(t, (1, -2), (0, 2)); np.tile(x, 2); np.tile(y, (2, 3)); np.diff(x)
np.diff(t, 2, 1); np.diff(x, 9); x.repeat(2); x.repeat([1, 0, 2], 0); np.pad(x, 1)
np.pad(x, ((0, 1), (2, 0)), constant_values=1); np.pad(x, (1, 5), "reflect"); np.pad(y, 2, "edge")
np.take(x, 5); x.take([[-1], [0]], 1); np.take(x, [9], 0, mode="wrap"); x.diagonal(1)
t.trace(0, 1, 2); np.take(x, y.astype(int) * 3, 1, mode="wrap")
np.take(x, y.astype(int) * 5, mode="clip"); x[0]; x[-1, 2]; x[:, 1:]; x[::-1]; t[..., ::-2, None]
t[None, 1, 5:0:-1]; x[3:1]; x[()]; x[1, ..., 2]; x[9:, ::-9]; x[[2, 0]]; t[[0, 1], :, [3, 1]]
x[np.array([True, False, True])]; x[True]; x[[]]; sum(x); x * len(x) / x.size; x @ y; x @ x.T
t @ x.T; np.dot(x, y); np.dot(t, t.swapaxes(1, 2)); np.dot(x, 2); x.dot(np.ones(4)); np.inner(x, t)
np.vdot(x, x[::-1]); np.outer(x, y); np.kron(x, y); np.kron(t, x); np.tensordot(t, x)
np.tensordot(x, y, 0); np.tensordot(t, x, ([2, 1], [1, 0])); np.ones((2, 3)) @ x; x + [1, 2, 3, 4]
x + np.arange(4, dtype=">i2"); np.tril(x); np.triu(t, 1); np.triu(y, -1); np.diag(y, -2)
np.einsum("ij,j", x, y); np.einsum("...j,ij->i...", t, x * 0.5, optimize=True); np.einsum("ij->", x)
np.maximum.accumulate(x); np.minimum.accumulate(t, -1); np.pad(x, (4, 1), "wrap")
np.pad(x, 5, "symmetric"); np.diag(x, 1); x.real * 2; x.imag; np.column_stack([y, x.T, y])
np.append(x, 1); np.append(x, [[1, 2, 3, 4]], 0); np.split(x, 2, -1); np.split(y, [1, 9])
np.array_split(t, 3, 2); np.array_split(y, 6); np.take_along_axis(t, t.argsort(1, "stable")[:1], 1)
np.subtract.outer(x, y); np.less.outer([1, 2], y); np.cross(x.T, y[1:]); np.average(x, 0)
np.average(x, 1, [1, 2, 3, 4]); np.average(x, weights=x * x); np.median(x); np.median(x, 0)
np.median(t, (0, 2), keepdims=True); np.nansum(x, 0); np.nanmean(x); np.nanmax(x, 1); np.nanmin(x)
np.nan_to_num(x); np.isclose(x, y, atol=1); np.isclose(x, 2); np.allclose(x, x); np.cov(y)
np.cov(x, rowvar=False, ddof=0); np.polyval([1, -2, 0.5], x); np.polyval(y, 2); np.fft.fft(y)
np.fft.ifft(y, 2); np.fft.rfft(x, 4, 0); np.fft.irfft(y[:3]); np.argsort(y + np.arange(4) / 8)
"""


def inputs_of(dtype: Any) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    numbers = [random.integers(-3, 6, (2, *shape)) for shape in [(3, 4), (4,), (2, 3, 4)]]
    is_complex = np.dtype(dtype).kind == "c"
    return [(a + 1j * (b | 1) if is_complex else a).astype(dtype) for a, b in numbers]


def function_of(expression: str) -> Callable[..., Any]:
    return eval(f"lambda x, y, t: {expression}", {"np": np})


def split(expressions: str) -> list[str]:
    return [each.strip() for each in expressions.strip().replace("\n", ";").split(";")]
