"""Derivatives and batches of functions, against what calculus and numpy say."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import jitc
from jitc import Type, grad, jit, jvp, value_and_grad, vjp, vmap

X, Y = np.array([0.5, -1.0, 2.0]), np.array([3.0, 0.25, -2.0])
A = np.arange(6.0).reshape(2, 3) / 4 - 0.5


def test_a_graph_has_derivatives_and_a_batched_form() -> None:
    graph = jitc.trace(lambda x, n, y: ((x * y).sum() * n, n + 1, x * x), X, Type(int), Y)
    n, one = np.int64(2), np.float64(1)
    assert_allclose(jitc.Function(graph.vjp())(X, n, Y, one, Y), [2 * Y + 2 * X * Y, 2 * X])
    *_, total, squares = jitc.Function(graph.jvp())(X, n, Y, Y, X)
    assert_allclose([total, *squares], [2 * (Y @ Y + X @ X), *(2 * X * Y)])
    assert_allclose(jitc.Function(graph.value_and_grad([2, 0]))(X, n, Y)[3:], [2 * X, 2 * Y])
    batched = graph.vmap([1, None, 0])
    assert batched.parameter_types == [Type(float, (3, None)), Type(int), Type(float, (None, 3))]
    assert_allclose(jitc.Function(batched)(A.T, n, A)[0], 2 * (A * A).sum(1))
    with pytest.raises(ValueError, match="negative"):
        graph.vmap(-1)


def loss(p: Any, x: Any, *, scale: Any = 1) -> Any:
    return scale * ((p["w"] @ x + p["b"][0]) ** 2).sum()


def test_a_gradient_has_the_structure_of_its_argument(device: jitc.Device) -> None:
    p, error = {"w": A, "b": [0.5]}, A @ X + 0.5
    value, (by_p, by_x) = value_and_grad(jit(loss, device), (0, -1))(p, X, scale=3)
    assert_allclose(value, 3 * error @ error)
    assert_allclose(by_p["w"], 6 * np.outer(error, X))
    assert_allclose(by_p["b"], [6 * error.sum()])
    assert_allclose(by_x, 6 * error @ A)


def test_more_results_pass_beside_the_scalar() -> None:
    def f(x: Any) -> Any:
        return x @ x, {"best": x.argmax(), "name": "f"}

    assert value_and_grad(f, has_aux=True)(X)[0] == (X @ X, {"best": 2, "name": "f"})
    gradient, more = grad(f, has_aux=True)(X)
    assert (gradient.tolist(), more["best"]) == ((2 * X).tolist(), 2)


def test_a_number_that_is_differentiated_still_takes_an_array_type() -> None:
    value, slope = value_and_grad(lambda a, x: (a * x).sum())(2.0, X.astype("f4"))
    assert (value.dtype, value, slope) == (np.float32, 3, 1.5)


def test_static_arguments_are_kept() -> None:
    f = jit(lambda x, times: sum([x] * times) ** 2, static="times")
    assert (grad(f)(1.0, 3), grad(grad(f))(1.0, times=2)) == (18, 8)


def test_derivatives_nest_and_see_outer_values() -> None:
    assert_allclose(grad(grad(grad(np.sin)))(0.5), -np.cos(0.5))
    # The inner derivative is x * x, and is not confused with the outer one.
    assert grad(lambda x: x * grad(lambda y: x * x * y)(1.0))(2.0) == 12
    assert grad(lambda x: x * jvp(lambda y: x * x * y, (1.0,), (1.0,))[1])(2.0) == 12
    assert grad(lambda x: x * vjp(lambda y: x * x * y, 1.0)[1](1.0)[0])(2.0) == 12


def test_outer_values_are_not_differentiated() -> None:
    def slopes(x: Any, c: Any) -> Any:
        def f(x: Any) -> Any:
            return (x * np.sqrt(c) + x ** (c + 2)).sum()

        return grad(f)(x).sum(), vjp(f, x)[1](1)[0].sum(), jvp(f, (x,), (1,))[1]

    assert_allclose(jit(slopes)(X, np.zeros(3)), [2 * X.sum()] * 3)


def test_hessians_and_gradients_for_each_sample() -> None:
    def f(x: Any) -> Any:
        return (np.tanh(A @ x)).sum()

    t = np.tanh(A @ X)
    expected = A.T @ np.diag(-2 * t * (1 - t * t)) @ A
    assert_allclose(vmap(lambda v: jvp(grad(f), (X,), (v,))[1])(np.eye(3)), expected)
    assert_allclose(vmap(vjp(grad(f), X)[1])(np.eye(3))[0], expected)
    each = vmap(grad(lambda w, x: (w @ x) ** 2), (None, 0))
    assert_allclose(each(X, A), 2 * (A @ X)[:, None] * A)
    assert_allclose(grad(lambda w: vmap(lambda x: (w @ x) ** 2)(A).sum())(X), each(X, A).sum(0))


def test_sizes_may_vary() -> None:
    def mean_square(w: Any, batch: Any) -> Any:
        return vmap(lambda x: (w @ x) ** 2)(batch).sum() / batch.shape[0]

    slope = jit(grad(mean_square), varying={1: 0})
    for batch in (A, A[:1], np.tile(A, (4, 1))):
        assert_allclose(slope(X, batch), 2 * (batch @ X) @ batch / len(batch))


def test_what_is_differentiated_may_vary_in_size() -> None:
    def cube(x: Any) -> Any:
        return x**3 / x.shape[0]

    def slopes(x: Any) -> Any:
        ruled = jitc.custom_vjp(cube, lambda xs, _, ct: (3 * xs[0] ** 2 * ct / ct.shape[0],))
        by_rule = grad(lambda x: ruled(x).sum())(x)
        return (
            grad(lambda x: cube(x).sum())(x),
            jvp(cube, (x,), (1,))[1],
            vjp(cube, x)[1](1)[0],
            by_rule,
        )

    compiled = jit(slopes, varying={0: 0})
    for x in (X, X[:1], np.tile(X, 3)):
        assert_allclose(compiled(x), [3 * x * x / len(x)] * 4)


def test_integers_have_no_derivatives() -> None:
    def f(p: Any) -> Any:
        return {"y": p[0] * p[1], "at": p[0].argmax()}

    result, change = jvp(f, ((X, Y),), ([Y, X],))
    assert (result["at"], change["at"], change["y"].tolist()) == (2, None, (Y * Y + X * X).tolist())
    x = X.copy()
    _, pull_back = vjp(f, (x, Y))
    x[:] = 0
    assert_array_equal(pull_back({"at": None, "y": 2}), [(2 * Y, 2 * X)])


def test_axes_are_given_by_trees() -> None:
    def f(p: Any, k: Any, shift: Any) -> Any:
        return {"y": p["a"] * p["b"][0] * k + shift, "c": [1.5]}

    mapped = vmap(f, ({"a": -1, "b": None}, None), {"y": 1, "c": 0})
    result = mapped({"b": [Y], "a": A.T}, 2, shift=X[:2])
    assert_allclose(result["y"], (A * Y * 2 + X[:2, None]).T)
    assert_array_equal(result["c"], [[1.5, 1.5]])
    assert_allclose(vmap(lambda x: vmap(lambda y: x - y)(Y))(X), X[:, None] - Y)


def test_a_gradient_can_be_stopped() -> None:
    assert grad(lambda x: x * jitc.stop_gradient({"x": x, "n": 2})["x"])(3.0) == 3
    assert jitc.stop_gradient(X) is X


def test_recomputing_changes_no_derivative() -> None:
    def f(x: Any, wrap: Any) -> Any:
        return wrap(lambda y, k: {"z": np.sin(y * x) * k})(x + 1, k=2)["z"].sum()

    slope = jit(grad(f), static=1)
    assert_allclose(slope(X, jitc.recompute), 2 * np.cos(X * X + X) * (2 * X + 1))
    assert_allclose(f(X, jitc.recompute), f(X, lambda g: g))


def test_a_rule_serves_reverse_mode() -> None:
    def clip_cotangent(arguments: Any, result: Any, cotangent: Any) -> Any:
        return np.clip(cotangent["y"], -arguments[2], arguments[2]), None, 0

    clipped = jitc.custom_vjp(lambda x, n, most: {"n": n, "y": x}, clip_cotangent)
    assert_array_equal(grad(lambda x: clipped(x, 1, 1.5)["y"] @ Y)(X), np.clip(Y, -1.5, 1.5))
    assert clipped(X, 1, 1.5)["y"] is X


def test_a_rule_serves_both_modes() -> None:
    rounded: Any = jitc.custom_jvp(np.round, lambda xs, y, ts: ts[0] * (y + rounded(xs[0])))
    assert_array_equal(jvp(rounded, (X,), (Y,)), [X.round(), 2 * X.round() * Y])
    assert_array_equal(vmap(grad(rounded))(X), 2 * X.round())


def test_a_rule_gives_a_custom_call_a_derivative() -> None:
    context = jitc.Context()
    context.register_custom_call("exp", lambda call: np.exp(call.inputs[0], call.outputs[0]))
    device = jitc.Device("cpu", context)

    def exp(x: Any) -> Any:
        return x.builder.custom_call("exp", [x], [x])[0]

    ruled = jitc.custom_vjp(exp, lambda _, y, cotangent: (y * cotangent,))
    assert_allclose(jit(grad(lambda x: ruled(x) @ Y), device)(X), np.exp(X) * Y)
    with pytest.raises(jitc.Error, match="exp"):
        grad(lambda x: exp(x) @ Y)(X)


def uses_an_outer_value(x: Any) -> Any:
    return jitc.custom_jvp(lambda y: x * y, lambda *_: 0)(x)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: grad(np.sin)(X), jitc.Error, "scalar"),
        (lambda: grad(np.sin)(1), TypeError, "not a tensor<i64>"),
        (lambda: grad(lambda x: (x, x))(1.0), TypeError, "has_aux"),
        (lambda: grad(np.sin, has_aux=True)(1.0), TypeError, "pair"),
        (lambda: grad(np.sin, 1)(1.0), TypeError, "1 arguments were given"),
        (lambda: grad(np.add, (0, -2))(1.0, 1.0), ValueError, "twice"),
        (lambda: jvp(np.sin, X, X), TypeError, "tuples"),
        (lambda: jvp(np.sin, (X,), (A,)), TypeError, "cannot be a tensor<2x3xf64>"),
        (lambda: vjp(np.sin, X)[1]((X, X)), TypeError, r"structure \*, not \(\*, \*\)"),
        (lambda: vmap(np.add)(X, A), ValueError, r"one size, not \[2, 3\]"),
        (lambda: vmap(np.add, (0,))(X, X), TypeError, "`in_axes` must have the structure"),
        (lambda: vmap(np.sin, None)(X), ValueError, "mapped"),
        (lambda: vmap(np.sin, 1)(X), ValueError, "out of bounds"),
        (lambda: grad(uses_an_outer_value)(1.0), TypeError, "pass it as an argument"),
    ],
)
def test_misuse_is_named(call: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call()


def test_smooth_functions_have_derivatives_where_their_parts_have_none():
    assert grad(grad(lambda x: np.logaddexp(0, x)))(0.0) == 0.25
    a, slopes = np.eye(3)[:, :2], [[-1, -1], [-1, -1], [1, 1]]
    assert_allclose(grad(lambda a: np.linalg.pinv(a).sum())(a), slopes, atol=1e-12)
    assert_allclose(grad(lambda a: np.linalg.lstsq(a, np.ones(3))[0].sum())(a), slopes, atol=1e-12)
    assert_allclose(grad(np.linalg.det)(np.array([[1.0, 2], [2, 4]])), [[4, -2], [-2, 1]])


@pytest.mark.parametrize("shape", [(3, 2), (2, 3)])
def test_the_rules_of_the_pseudoinverse_agree_with_differences(shape):
    a, t = np.random.default_rng(0).standard_normal((2, *shape, 2)) @ [1, 1j]
    for f in (np.linalg.pinv, lambda a: np.linalg.lstsq(a, a[:, 0] ** 2, rcond=None)[0]):
        slope = (f(a + 1e-6 * t) - f(a - 1e-6 * t)) / 2e-6
        assert_allclose(jvp(f, (a,), (t,))[1], slope, atol=1e-6)


def test_a_determinant_does_not_overflow_on_its_way():
    for diagonal in ([1e-30, 1e-30, 1e30, 1e30], [1000, 0.001] * 64):
        assert_allclose(jit(np.linalg.det)(np.diag(np.float32(diagonal))), 1, rtol=1e-3)


def test_a_rule_that_is_not_linear_serves_only_its_own_mode():
    clipped = jitc.custom_vjp(lambda x: x, lambda a, y, c: (np.minimum(c, 1),))
    assert grad(lambda x: 5 * clipped(x))(2.0) == 1
    with pytest.raises(jitc.Error, match="not linear"):
        jvp(clipped, (2.0,), (5.0,))
    with pytest.raises(jitc.Error, match="multiply to a derivative"):
        grad(jitc.custom_jvp(lambda x: x, lambda a, y, t: t[0] * t[0]))(1.0)


def test_a_branch_that_a_member_does_not_take_spreads_no_nan():
    def member(w, t):
        return jitc.cond(t > 0, lambda: (np.sqrt(t) * np.ones(3)) @ w, lambda: t)

    total = grad(lambda w: vmap(member, (None, 0))(w, np.array([-1.0, 4])).sum())
    assert_array_equal(total(X), [2, 2, 2])


def test_a_loop_whose_length_varies_within_another_asks_for_a_limit():
    def inner(i, x):
        return jitc.fori_loop(0, i, lambda j, y: np.sin(y), x)

    with pytest.raises(jitc.Error, match="give it one limit"):
        grad(lambda x: jitc.fori_loop(0, 3, inner, x))(1.0)


def test_forward_mode_sorts_an_empty_array():
    assert jit(lambda x: jvp(np.sort, (x,), (x,))[1], varying={0: 0})(np.zeros(0)).shape == (0,)


def test_vmap_leaves_a_static_keyword_alone():
    assert_array_equal(vmap(jit(lambda x, n: x**n, static="n"))(X, n=2), X * X)
