"""Traced values whose sizes vary, or depend on data, against numpy itself."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy_cases import EXPRESSIONS, assert_same, function_of, inputs_of, split

import jitc

pytestmark = pytest.mark.filterwarnings("ignore")

EVERY_AXIS = {0: (0, 1), 1: 0, 2: (0, 1, 2)}
# They need a length or a rank while they are traced.
NEED_FIXED_SIZES = ["x[:1].squeeze()", "x[True]", "sum(x)", "x * len(x) / x.size"]
NEED_FIXED_SIZES += [
    x for x in split(EXPRESSIONS) if x.startswith(("np.fft", "np.cov(x", "np.polyval(y"))
]

# x is m by n, y has n elements, and t is 2 by m by n.
WITH_SIZES = """
x / x.shape[0]; x * (x.shape[1] - 1) + x.size; y * (1 / y.size); y + np.size(x, 0) // 2
y * np.shape(x)[0] ** -0.5; y + 2 ** x.shape[0]; y + 3 ** abs(y.size - 2); y + (1 << y.size)
(y > 0).astype(np.uint8) + 20 * y.size; y * np.sqrt(y.size); y + 7 % y.size; x[: x.shape[0] // 2]
y[y.size // 2 :]; y[-3:]; y[:-2]; y[1:-1:2]; y[::-3]; y[-2:1:-2]; y[y.size - 1]; y[-y.size]; y[2]
y[-(2**70) : 2**70]; x[-1, ::2]; x[..., None, -2:]; y[: y.size - 3]; x[:, [0, -1]]; t[1, :, [0]]
t[[0], ..., [0]]; t[:, [0], ..., [0]]; t[:, [[0], [-1]], [0, -1]]; t[[0], None, [0]]; t[:, 0, [-1]]
x.reshape(x.shape[1], x.shape[0]); t.reshape(2, -1); t.reshape(-1, t.shape[2]); y.reshape(-1, 2)
x.reshape(x.size); t.reshape(x.shape[0], -1, 2); y.reshape(1, -1).squeeze(0); x.squeeze(0)
np.arange(y.size, like=y) * y; np.arange(2, y.size, 3, like=y); np.arange(y.size, -1, -2, like=y)
np.arange(y.size, dtype=np.float32, like=y); np.arange(3, like=y); np.zeros(3, like=x)
np.ones((y.size, 2), bool, like=x); np.full(y.size + 1, 2.5, like=y); np.eye(y.size, like=y)
np.eye(2, y.size, 1, int, like=y); np.zeros_like(y, shape=x.shape); np.full_like(x, y.size)
np.broadcast_to(y, t.shape); np.broadcast_to(y, (y.size - 1,)); np.tile(y, x.shape[0])
np.repeat(y, x.shape[0]); np.roll(y, y.size // 2); np.roll(x, -7, 1); np.diagonal(x, -1)
np.pad(y, (7, 3), "wrap"); np.pad(y, (7, 3), "symmetric"); np.pad(x, (4, 9), "reflect")
np.concatenate([y, y[1:], x.ravel()]); np.stack([x.shape[0], y[0]]); x.max(1); x.argmin(0)
x.var(0); x.mean(); np.sort(x, 0); x.cumsum(1); np.where(x > 0, x, y); x.T @ x; x + y[:2]
y.take([1, 30], mode="clip"); y.take([-1]); np.diff(y, 2); x.argsort(0, kind="stable")
np.outer(y, y).reshape(y.size**2); y[np.arange(y.size, like=y)[::-1]]; y + (y.size << 3) % 5
np.median(x, 1); np.split(y, 2); np.array_split(y, 3)
np.take_along_axis(x, x.argmax(1)[:, None], 1)
"""

FROM_DATA = """
y[y > 0]; x[x > 0]; x[:, y > 0]; t[:, x > 0]; t[1, x > 0]; t[..., None, y > 0]; x[x.sum(1) > 0, 1:]
t[[0], :, y > 0]; t[0, :, y > 0]; y[y > 99]; y[y > 0].sum(); y[y > 0].mean(); y[y > 3].max()
y[y > 0][-1]; y[y > 0][::-2]; y[y > 0].size; np.sort(x[x > 0]); x[x > 0].cumsum(); y[y > 0].var()
y[y > 0] * (y + 1)[y > 0]; np.concatenate([y[y > 0], y[y < 0]]); x[:, y > 0] @ y[y > 0]
np.compress(y > 0, x, 1); np.compress(y, x); x.compress([False, True], 0); np.extract(x > 1, x)
np.compress(y[:2] > 0, [5, 6, 7]); np.nonzero(t); x.nonzero(); np.where(y > 0); np.flatnonzero(x)
np.argwhere(x > 0); x[np.nonzero(x)]; y[np.flatnonzero(y)]; np.unique(x); np.unique(x > 0)
np.unique(x, True, True, True); np.unique(y, return_counts=True); np.unique(x[x > 0])
y[y.argsort(kind="stable")]; x[:, y.argmax()]; y[y.astype(int)]; x.take(y.astype(int))
y[: y.astype(int).sum()]; y[y.argmin() :: -1]; np.arange((y > 0).sum(), like=y)
np.ones(abs(y.astype(int)).sum(), like=y); np.roll(y, y.argmax()); np.repeat(y, (y > 0).sum())
x[np.arange(x.shape[0], like=x), x.argmax(1)]
"""

ONE_COMPILE = """
y[y.size // 2 :]; y[y.size - 1]; x[[2, 0]]; y * (1 / y.size); x.reshape(-1, 2); x[x > 0]
np.outer(y, y).reshape(y.size**2); y[y.argsort(kind="stable")]; x.max(0); np.roll(y, 3)
"""

SIZES = [(3, 4), (4, 3), (0, 4), (3, 0), (1, 1), (6, 14), (7, 9)]


def inputs_of_size(m: int, n: int) -> list[np.ndarray]:
    random = np.random.default_rng([m, n])
    return [random.integers(-3, 6, shape).astype("f4") for shape in [(m, n), (n,), (2, m, n)]]


def check(compiled: Callable[..., Any], function: Callable[..., Any], *inputs: Any) -> None:
    """It raises exactly where numpy does."""
    try:
        expected = function(*inputs)
    except (ValueError, IndexError, ArithmeticError):
        with pytest.raises((ValueError, IndexError, jitc.Error)):
            compiled(*inputs)
    else:
        assert_same(compiled(*inputs), expected, f"for {[x.shape for x in inputs]}")


@pytest.mark.parametrize("expression", split(EXPRESSIONS))
def test_what_works_for_fixed_sizes_works_for_unknown_ones(expression: str) -> None:
    function, inputs = function_of(expression), inputs_of(np.float32)
    compiled = jitc.jit(function, varying=EVERY_AXIS)
    if expression in NEED_FIXED_SIZES:
        with pytest.raises((TypeError, ValueError), match=r"known|vary"):
            compiled(*inputs)
    else:
        assert_same(compiled(*inputs), function(*inputs))


@pytest.mark.parametrize("expression", split(WITH_SIZES) + split(FROM_DATA))
def test_one_trace_agrees_at_every_size(expression: str) -> None:
    function = function_of(expression)
    compiled = jitc.jit(function, varying=EVERY_AXIS)
    for m, n in SIZES:
        check(compiled, function, *inputs_of_size(m, n))


@pytest.mark.parametrize("expression", split(WITH_SIZES) + split(FROM_DATA))
def test_the_same_agree_when_the_arguments_are_fixed(expression: str) -> None:
    function = function_of(expression)
    check(jitc.jit(function, "reference"), function, *inputs_of_size(3, 4))


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("len(y)", r"use shape\[0\]"),
        ("np.arange(y.size)", "like="),
        ("np.zeros(y.shape)", "shape="),
        ("y if y.size > 2 else -y", "not known"),
        ("y[:: y.size]", "not known"),
        ("y[: y.size / 2]", "integer scalar"),
        ("np.repeat(y, y.astype(int))", "array of counts"),
        ("np.unique(x, axis=0)", "with these arguments"),
    ],
)
def test_what_needs_a_known_size_says_so(expression: str, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        jitc.jit(function_of(expression), varying=EVERY_AXIS)(*inputs_of(np.float32))


@pytest.mark.parametrize("expression", ["2 ** -y.size", "y.size**40", "3 << 16 * y.size"])
def test_arithmetic_on_sizes_that_leaves_an_i64_is_an_error(expression: str) -> None:
    with pytest.raises(jitc.Error, match=r"negative|too large"):
        jitc.jit(function_of(expression), varying=EVERY_AXIS)(*inputs_of(np.float32))


@pytest.mark.parametrize("expression", split(ONE_COMPILE))
def test_sizes_of_one_class_share_a_compile(expression: str) -> None:
    context, function = jitc.Context(), function_of(expression)
    compiled = jitc.jit(function, jitc.Device("cpu", context), varying=EVERY_AXIS)
    for m, n in ((6, 8), (7, 10), (12, 6)):
        check(compiled, function, *inputs_of_size(m, n))
    assert context.cache_statistic("programs", "misses") == 1


def test_an_update_in_place_cannot_grow_its_array() -> None:
    def update(x: Any, y: Any) -> Any:
        total = x * 1
        total += y
        return total

    compiled, x = jitc.jit(update, varying={0: 0, 1: 0}), np.arange(3.0)
    for a, b in ((x, x), (x, x[:1]), (x[:1], x)):
        check(compiled, update, a, b)


def test_sizes_that_cancel_leave_a_known_one() -> None:
    graph = jitc.trace(lambda x: x.reshape(x.shape[0], -1), jitc.Type("f4", (None, 3, 4)))
    assert graph.result_types == [jitc.Type("f4", (None, 12))]


def test_unique_takes_all_nans_as_one() -> None:
    x = np.float32([np.nan, 1, -0.0, np.inf, 0, -np.nan, 1])
    for function in (np.unique, lambda x: np.unique(x, True, True, True)):
        check(jitc.jit(function), function, x)
