"""Conditionals and loops: compiled, they give what they give as plain Python."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from numpy_cases import assert_same_tree

import jitc
from jitc import cond, fori_loop, grad, jit, scan, switch, vmap, while_loop

X = np.float32([0.5, -1, 2])
pytestmark = pytest.mark.skipif(np.__version__ < "2", reason="scalars promote by their values")


def branches(x: Any, n: Any) -> Any:
    y = x * 2
    first = cond(n > 1, lambda a: {"a": a + y, "b": n}, lambda a: {"b": 7, "a": -x}, x)
    return first["a"] * first["b"], switch(n, [lambda: x, lambda: y, lambda: x * n])


def square_root(x: Any, n: Any, limit: int | None = None) -> Any:
    target = abs(x) + n * n

    def improve(s: Any) -> Any:
        return {"steps": s["steps"] + 1, "y": (s["y"] + target / s["y"]) / 2}

    def is_far(s: Any) -> Any:
        return abs(s["y"] ** 2 / target - 1).max() > 1e-4

    return while_loop(is_far, improve, {"y": target, "steps": 0}, limit=limit)["y"]


def weighted_sum(x: Any, n: Any) -> Any:
    return fori_loop(0, 3, lambda i, total: total + x[i] * (i + 1) * n, 0)


def nested(x: Any, n: Any) -> Any:
    def row(i: Any, a: Any) -> Any:
        return fori_loop(i, 3, lambda j, b: cond(j > i, lambda: b + x[j], lambda: b * x[i]), a)

    return fori_loop(0, np.minimum(n, 3), row, x)


def recurrence(x: Any, n: Any) -> Any:
    def step(h: Any, row: Any) -> Any:
        h = np.tanh(h * row["x"] + row["i"].astype("f4") + n)
        return h, [h * x, row["i"]]

    return scan(step, 0.0, {"x": x, "i": np.arange(3)})


@pytest.mark.parametrize("function", [branches, square_root, weighted_sum, nested, recurrence])
def test_compiled_is_as_plain_python(device: jitc.Device, function: Any) -> None:
    compiled = jit(function, device)
    for n in (0, 1, 2, -1, 2**32 if function is branches else 5):
        assert_same_tree(compiled(X, n), function(X, n))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: cond(x[0] > 0, lambda: x * x[1], lambda: np.sqrt(-x)),
        lambda x: square_root(x, 1, limit=20),
        lambda x: weighted_sum(x * x, 2),
        lambda x: recurrence(x, 0.5)[1][0],
    ],
)
def test_they_have_gradients_and_batched_forms(function: Any) -> None:
    def total(x: Any) -> Any:
        return function(x).sum()

    x, steps = X.astype(float), 1e-6 * np.eye(3)
    slopes = [(total(x + step) - total(x - step)) / 2e-6 for step in steps]
    assert_allclose(grad(total)(x), slopes, rtol=1e-4)
    batch = np.stack([x, x * 9, -abs(x)])
    assert_allclose(vmap(function)(batch), [function(row) for row in batch])


def test_a_loop_may_take_a_gradient_and_run_over_a_size_that_varies() -> None:
    def descend(x: Any) -> Any:
        slope = grad(lambda w: ((w - x) ** 2).sum() / x.shape[0])
        w = fori_loop(0, x.shape[0], lambda _, w: w - slope(w) / 4, x[0] * 0)
        return w, scan(lambda total, y: (total + y, total), 0, x)[1]

    compiled = jit(descend, varying={0: 0})
    for x in (X, X[:1], np.tile(X, 3)):
        w, before = compiled(x)
        assert_allclose(w, x.mean() * (1 - 0.5 ** len(x)), rtol=1e-6)
        assert_allclose(before, x.cumsum() - x)


def test_a_branch_that_is_not_taken_raises_nothing() -> None:
    def guarded(u: Any, n: Any) -> Any:
        return cond(n != 0, lambda: u + 300 // n, lambda: u)

    compiled, u = jit(guarded), np.uint8([1, 2])
    assert (compiled(u, 0).tolist(), compiled(u, 100).tolist()) == ([1, 2], [4, 5])
    with pytest.raises(jitc.Error, match="does not fit in uint8"):
        compiled(u, 1)


@pytest.mark.parametrize("varying", [None, {0: 0}])
def test_a_scan_may_be_empty(varying: Any) -> None:
    total, rows = jit(lambda x: scan(lambda s, y: (s + y, y * X), 1, x), varying=varying)(X[:0])
    assert_same_tree((total, rows), (np.float32(1), np.zeros((0, 3), "f4")))


def test_a_loop_past_its_limit_fails() -> None:
    with pytest.raises(ValueError, match="limit of 2"):
        square_root(X, 9, 2)
    with pytest.raises(jitc.Error, match="2"):
        jit(square_root, static="limit")(X, 9, 2)


def updates_an_outer_array(x: Any) -> Any:
    return fori_loop(0, 2, lambda i, _: np.add(x, 1, out=x), x)


def leaks_a_value(x: Any) -> Any:
    seen = []
    fori_loop(0, 2, lambda i, y: seen.append(y) or y, x)
    return x + seen[0]


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: cond(x > 0, lambda: x, lambda: x), TypeError, "must be a scalar"),
        (lambda x: cond(x[0], lambda: x, lambda: (x,)), TypeError, "each branch's result"),
        (lambda x: cond(x[0], lambda: x, lambda: x[1:]), jitc.Error, "2xf32"),
        (lambda x: fori_loop(0, 2, lambda i, y: y[1:], x), TypeError, "into a tensor<2xf32>"),
        (lambda x: fori_loop(0, 2, lambda i, y: y + np.ones(3), x), TypeError, "3xf64"),
        (lambda x: while_loop(np.any, lambda y: [y], x), TypeError, "a loop's state"),
        (lambda x: scan(lambda s, y: (s, s), 0, [x, x[1:]]), ValueError, "differ in length"),
        (updates_an_outer_array, TypeError, "in place of an outer array"),
        (leaks_a_value, jitc.Error, "another graph"),
    ],
)
def test_misuse_is_named(function: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        jitc.trace(function, X)
