"""numpy.linalg on traced values, against numpy itself."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from numpy_cases import arrays, split

import jitc

# a is a batch of square matrices, p one of positive definite ones, t is tall and v a vector. The
# signs of factors are free, so only their magnitudes are compared.
EXPRESSIONS = """
solve(a, p); solve(a[0], v); solve(np.eye(3) * 2, a); inv(a); det(a); slogdet(a); slogdet(a).sign
cholesky(p); cholesky(p, upper=True); [abs(x) for x in qr(t)]; qr(t, "complete").Q.shape[1] + v
abs(qr(a, "r")); eigvalsh(a); eigvalsh(a, "U"); abs(eigh(p).eigenvectors); svd(t, compute_uv=False)
[abs(x) for x in svd(t, False)]; svd(t).U.shape[1] + v; svdvals(a); pinv(t); pinv(a, 0.5)
matrix_rank(a); matrix_rank(np.outer(v, v)); matrix_rank(t, 1.5); lstsq(t, t[:, ::-1] ** 2)
lstsq(t, t[:, 0] ** 2); lstsq(t.T, v); matrix_power(a, 0); matrix_power(a, 5); matrix_power(p, -2)
[norm(a, n, 1) for n in (0, 1, 3, -1, np.inf, -np.inf)]; norm(a, 1, (2, 0), True)
[norm(t, n) for n in ("fro", "nuc", 1, -1, 2, -2, np.inf)]; det((t[:3].real * 9).astype(int))
"""


def function_of(expression: str) -> Any:
    return eval(f"lambda a, p, t, v: {expression}", {"np": np, **vars(np.linalg)})


def inputs_of(dtype: str) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    pairs = [random.normal(size=(2, *shape)) for shape in [(2, 3, 3), (5, 3), (3,)]]
    a, t, v = (x + 1j * y if dtype in "FD" else x for x, y in pairs)
    return [x.astype(dtype) for x in (a, a @ a.conj().swapaxes(1, 2) + np.eye(3), t, v)]


@pytest.mark.skipif(np.__version__ < "2", reason="it lacks some of these")
@pytest.mark.parametrize("expression", split(EXPRESSIONS))
def test_it_agrees_with_numpy(expression: str) -> None:
    function = function_of(expression)
    for dtype, error in (("f", 1e-3), ("D", 1e-9)):
        inputs = inputs_of(dtype)
        got, expected = jitc.jit(function, "reference")(*inputs), function(*inputs)
        for ours, theirs in zip(arrays(got), arrays(expected), strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            assert_allclose(ours, theirs, error, error)


def test_it_compiles_and_has_gradients(device: jitc.Device) -> None:
    a = inputs_of("d")[0][0]
    slope = jitc.jit(jitc.grad(lambda a: np.linalg.slogdet(a)[1]), device)
    assert_allclose(slope(a), np.linalg.inv(a).T)


def test_a_singular_matrix_does_not_raise() -> None:
    assert not np.isfinite(jitc.jit(np.linalg.inv)(np.ones((2, 2)))).any()


@pytest.mark.parametrize(
    "expression",
    split("""inv(t); det(v); inv(a.astype("f2")); qr(t, "raw"); eigh(p, "X"); eig(a); norm(a, 1)
    norm(v, "fro"); norm(t, 3); lstsq(t, t, 0.1); lstsq(a, v); matrix_power(t, 2)"""),
)
def test_what_cannot_equal_numpy_raises(expression: str) -> None:
    with pytest.raises((TypeError, ValueError, np.linalg.LinAlgError)):
        jitc.trace(function_of(expression), *inputs_of("f"))
