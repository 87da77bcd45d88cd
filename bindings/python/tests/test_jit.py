"""What `jit` takes and gives. Calls are repeated, since later ones take another way."""

import dataclasses
import pickle
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy_cases import assert_same_tree

import jitc

X, Y = np.float32([1, 2, 3]), np.float32([10, 20, 30])


class Layer(NamedTuple):
    weight: Any
    bias: Any


def check(function: Any, *arguments: Any, settings: Any = None, **keywords: Any) -> None:
    compiled = jitc.jit(function, **(settings or {}))
    for _ in range(3):
        assert_same_tree(compiled(*arguments, **keywords), function(*arguments, **keywords))


@pytest.mark.parametrize(
    "tree",
    [
        [X],
        (X,),
        {"b": X, "a": [Y, (X, None)], 3: {}},
        [Layer(X, 2.5), Layer(Y, np.int64(2))],
        OrderedDict(b=X, a=Y),
        {"mode": "fast", "x": X[::-1]},
        [],
        None,
    ],
)
def test_a_tree_keeps_its_structure(device: jitc.Device, tree: Any) -> None:
    check(lambda t: jitc.tree_map(lambda x: x * 2, t), tree, settings={"device": device})


def test_results_may_be_constants_and_repeats() -> None:
    check(lambda x: {"same": [x, x], "one": 1, "table": Y, "name": "sum", "none": None}, X)


def test_keywords_and_defaults_reach_their_parameters() -> None:
    traces = []

    @jitc.jit
    def f(x: Any, y: Any = Y, *, scale: Any = 1, **rest: Any) -> Any:
        traces.append(1)
        return (x - y) * scale + sum(rest.values())

    for _ in range(3):
        assert_array_equal(f(X), X - Y)
        assert_array_equal(f(y=X, x=Y), Y - X)
        assert_array_equal(f(x=X, y=Y), X - Y)
        assert_array_equal(f(X, more=Y, scale=2), 2 * X - Y)
    assert len(traces) == 3


def test_out_and_state_go_to_a_function_that_wants_them() -> None:
    check(lambda x, state, out: x + state["sum"] * out, X, state={"sum": Y}, out=X)
    cancelled = jitc.LaunchState()
    cancelled.set_cancelled()
    with pytest.raises(jitc.Error, match="cancel"):
        jitc.jit(lambda state: state + 1)(X, state=cancelled)


def test_out_may_be_a_tree() -> None:
    f = jitc.jit(lambda x: {"a": x + 1, "b": [x * 2, -x]})
    for _ in range(3):
        a, b = np.zeros_like(X), np.zeros_like(X)
        result = f(X, out={"b": (None, b), "a": a})
        assert (result["a"] is a, result["b"][1] is b) == (True, True)
        assert_array_equal([a, result["b"][0], b], [X + 1, 2 * X, -X])
    with pytest.raises(TypeError, match=r"structure \{'a': \*, 'b': \[\*, \*\]\}, not \[\*\]"):
        f(X, out=[a])


@dataclasses.dataclass(frozen=True)
class Scale:
    factor: float


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [(Scale, lambda c: c.factor), (lambda n: frozenset([n]), min), (lambda n: {n: None}, min)],
)
def test_equal_static_values_of_different_types_have_their_own_traces(wrap, unwrap):
    scaled, x = jitc.jit(lambda x, c: x * unwrap(c), static=1), np.int8([100])
    for factor in [2] * 4 + [2.0] * 4:
        assert scaled(x, wrap(factor)).tolist() == (x * factor).tolist()


@pytest.mark.parametrize("static", [1, "how", ["how"]])
def test_a_static_argument_has_a_trace_for_each_value(static: Any) -> None:
    seen = []

    @jitc.jit(static=static)
    def f(x: Any, how: Any) -> Any:
        seen.append(how)
        return x + len(seen)

    values = [1, 1.0, True, 0.0, -0.0, np.nan, (1,), (1.0,), [1], {"a": 2}, "1", None, np.sum, 1j]
    values += [np.float32(0), np.float32(-0.0), np.dtype(float), float]
    for _ in range(3):
        assert [f(0, how) for how in values] == list(range(1, len(values) + 1))
    assert repr(seen) == repr(values)
    assert f(0, how=()) == len(seen)


def test_wrong_arguments_are_named() -> None:
    with pytest.raises(TypeError, match="static argument 1 must be hashable"):
        jitc.jit(np.add, static=1)(X, Y)
    with pytest.raises(TypeError, match="no parameter 'z'; these are: x"):
        jitc.jit(lambda x: x, static="z")
    with pytest.raises(TypeError, match="no array in `static`"):
        jitc.jit(lambda f: f(X))(np.sum)
    with pytest.raises(TypeError, match="not a set"):
        jitc.jit(lambda x: {1})(X)


def test_python_numbers_share_a_trace() -> None:
    traces = []

    @jitc.jit
    def f(x: Any, n: Any) -> Any:
        traces.append(n.dtype)
        return x * n

    for n in [1, 2, -3, 0.5, 1.5, 2.5, True, False, True, 1j, 2j, 3 + 1j, 2**63, 2**63 + 2]:
        assert_array_equal(f(X, n), X * n, strict=np.__version__ >= "2")
    assert [dtype.char for dtype in traces] == list("ld?DL")


def test_varying_axes_go_by_name_and_cover_a_tree() -> None:
    traces = []

    @jitc.jit(varying={"batch": {0: "rows"}})
    def f(batch: Any) -> Any:
        traces.append(1)
        return batch["x"] + batch["y"]

    for n in [1, 2, 3] * 3:
        assert_array_equal(f({"x": X[:n], "y": Y[:n]}), (X + Y)[:n], strict=True)
    assert len(traces) == 1
    with pytest.raises(jitc.Error, match="rows"):
        f(batch={"x": X, "y": Y[:1]})


def test_a_jitted_function_is_traced_through() -> None:
    @jitc.jit(static="times")
    def grow(pair: Any, times: int) -> Any:
        x, y = pair
        for _ in range(times):
            x += y.sqrt()
        return [x]

    def outer(x: Any) -> Any:
        shift = jitc.jit(lambda y: y + x)
        return grow((x, Y * Y), times=2)[0], x, shift(Y), grow((X, Y * Y), 1)[0]

    for _ in range(3):
        grow((X, Y * Y), 1)
    graph = jitc.trace(outer, X)
    assert "call" not in str(graph)
    assert_array_equal(graph.compile()(X), [X + 2 * Y, X, X + Y, X + Y])


@jitc.jit
def doubled(x: Any) -> Any:
    """Twice as much."""
    return 2 * x


def test_it_passes_for_a_function() -> None:
    class Model:
        scale = 3

        @jitc.jit(static="self")
        def apply(self, x: Any) -> Any:
            return x * self.scale

    assert_array_equal(Model().apply(X), 3 * X)
    assert (doubled.__name__, doubled.__doc__) == ("doubled", "Twice as much.")
    assert pickle.loads(pickle.dumps(doubled)) is doubled
