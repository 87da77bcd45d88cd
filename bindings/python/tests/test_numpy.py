"""Traced values against numpy itself: the same values, types and shapes, or else an error."""

import inspect
import itertools
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy_cases import EXPRESSIONS, assert_same, function_of, inputs_of, split

import jitc
from jitc._numpy.dispatch import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore")

NUMPY = tuple(map(int, np.__version__.split(".")[:2]))
DEVICE = "reference"  # It compiles nothing, so thousands of cases are quick.
DTYPES = [np.dtype(each) for each in [*"?bBiIlLefdFD", ml_dtypes.bfloat16]]
REFUSALS = (TypeError, ValueError, IndexError, OverflowError, AttributeError, jitc.Error)
UFUNCS = sorted({each for each in vars(np).values() if isinstance(each, np.ufunc)}, key=str)
OPERATORS = "add sub mul truediv floordiv mod pow and_ lshift rshift eq lt ge"
needs_numpy_2 = pytest.mark.skipif(NUMPY < (2, 0), reason="scalars promote by their values")


def samples(dtype: np.dtype) -> np.ndarray:
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.append(
            np.array([0, 1, 2, 7, -1, -7]).astype(dtype), np.array([limits.min, limits.max], dtype)
        )
    if dtype.kind == "c":
        return np.array([1.5 + 2j, -2.5 + 0.5j, 0.25j, 3 - 1j], dtype)
    return np.array([0, -0.0, 0.1, 1, -1.5, 2.5, 8, -7, np.inf, -np.inf, np.nan]).astype(dtype)


def agrees(function: Callable[..., Any], *inputs: Any, case: str = "") -> bool:
    """False if it raises. Fails if it gives an answer that is not numpy's."""
    try:
        got = jitc.jit(function, DEVICE)(*inputs)
    except REFUSALS:
        return False
    case += f" of {[getattr(x, 'dtype', x) for x in inputs]}"
    try:
        expected = function(*inputs)
    except Exception as error:
        pytest.fail(f"numpy refuses {case}: {error}")
    assert_same(got, expected, case)
    return True


@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_every_ufunc_agrees_or_raises(ufunc: np.ufunc) -> None:
    pairs = [(dtype, dtype) for dtype in DTYPES]
    pairs += [(np.dtype(a), np.dtype(b)) for a, b in ["?b", "bB", "lL", "Lb", "if", "Be", "dF"]]
    worked = 0
    for a, b in pairs:
        x, y = samples(a), samples(b)
        if ufunc is np.power:
            y = y[(y >= 0) & (y < 9)] if b.kind == "i" else y
            x, y = (x[np.isfinite(x) & (x != 0)], y) if b.kind == "c" else (x, y)
        elif ufunc.nin == 2 and {a.kind, b.kind} == {"f", "c"}:
            x = x[np.isfinite(x)]
        worked += agrees(ufunc, *[x[:, None], y[None, :] if ufunc.signature else y][: ufunc.nin])
    assert bool(worked) == (ufunc in FUNCTIONS)


@pytest.mark.parametrize("name", OPERATORS.split())
@needs_numpy_2
def test_operators_promote_numbers_as_numpy_does(name: str) -> None:
    op = getattr(operator, name)
    numbers = [True, 2, -1, 300, 0.5, 2.0, 1j, np.float64(2), np.int8(3)]
    for dtype, number in itertools.product([*map(np.dtype, "?Bilef"), DTYPES[-1]], numbers):
        x = np.array([1, 2, 5]).astype(dtype)
        worked = agrees(lambda x, n=number: (op(x, n), op(n, x)), x, case=repr(number))
        assert worked or number != 2 or type(number) is not int or dtype.kind not in "iu"
        # A traced exponent's value is not known, and in numpy 2.0 it can decide the type.
        if name != "pow" or (number != -1 and NUMPY >= (2, 4)):
            agrees(lambda x, n: (op(x, n), op(n, x)), x, number)


def test_python_numbers_stay_numbers_until_they_meet_an_array() -> None:
    x, u = np.float32([1, 2]), np.uint8([1, 200])
    assert agrees(lambda x, a, b: x * (1 - a / b) + abs(-b) ** 2, x, 0.5, 3)
    assert agrees(lambda x, a: (x * (a + a), abs(a * 1j), a & a), x, True)
    assert agrees(lambda u, n: (u + n // 100, u < n, u == -n), u, 300)
    add = jitc.jit(lambda u, n: u + 2 * n)
    assert_same(add(u, 3), u + 6)
    with pytest.raises((OverflowError, ValueError), match="400"):
        add(u, 200)


@pytest.mark.parametrize("expression", split(EXPRESSIONS))
def test_functions_and_methods_agree(expression: str) -> None:
    function = function_of(expression)
    for dtype in (np.float32, np.int32):
        inputs = inputs_of(dtype)
        assert_same(jitc.jit(function)(*inputs), function(*inputs))
    if NUMPY >= (2, 0):
        for dtype in (bool, np.uint8, np.float16, np.complex64, ml_dtypes.bfloat16):
            agrees(function, *inputs_of(dtype))


def test_reductions_and_sorts_place_nans_as_numpy_does() -> None:
    x = np.float32([[1, np.nan, -np.inf, 0], [3, 2, 2, np.inf], [np.nan, 5, np.nan, -0.0]])
    assert agrees(lambda x: (x.max(1), x.argmin(1), np.sort(x), x.argsort(kind="stable")), x)
    for function in (np.median, np.nansum, np.nanmean, np.nanmax, np.nanmin):
        assert agrees(lambda x, f=function: (f(x, 0), f(x, 1), f(x[2:], 0), f(x)), x)
    assert agrees(lambda x: (np.nan_to_num(x), np.nan_to_num(x, nan=1, posinf=2, neginf=3)), x)
    assert agrees(lambda x: (np.isclose(x, x[:, :1]), np.isclose(x, x, equal_nan=True)), x)


REFUSED = """
np.asarray(x); np.array([y, y]); np.array(x, object); np.float32(y[0]); float(y[0]); int(y[0])
1 in y; np.arange(4)[y.astype(int)]; np.ones(4).dot(y)
np.percentile(x, 5); np.linalg.multi_dot([x, x.T])
np.nanstd(x); x.sum(where=x > 0); x.sum(initial=1); x.max(0, y); np.add(x, x, where=x > 0)
np.add(x, x, dtype=float); np.add(x, x, out=np.ones((3, 4))); np.add.at(y, 0, 1)
x.reshape(4, 3, order="F"); x[y]; x[y > 0]; x[::y.argmax()]; x[3]
x.take(12); x[:0].max(); x.sum(2); x.astype(">f4"); x == None; x + np.ma.array(np.ones(4))
np.ma.array(np.ones(4)) + x; x * np.matrix(np.ones(4)); np.ma.sum(x); x + [np.ma.array(np.ones(4))]
x.astype(int) ** -1; (x > 0) - (x > 1); np.pad(x, 1, "mean")
"""


@pytest.mark.parametrize("expression", split(REFUSED))
def test_what_cannot_equal_numpy_raises(expression: str) -> None:
    with pytest.raises((TypeError, ValueError, IndexError)):
        jitc.trace(function_of(expression), *inputs_of(np.float32))


def positional(function: Any) -> Sequence[str]:
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


@pytest.mark.skipif(NUMPY < (2, 4), reason="not all of its functions have signatures")
def test_positional_arguments_mean_what_they_do_in_numpy() -> None:
    for function, entry in FUNCTIONS.items():
        if not isinstance(getattr(function, "__self__", function), np.ufunc):
            ours, theirs = positional(entry.run)[1:], positional(function)[1:]
            assert ours == theirs[: len(ours)], function


def test_an_update_in_place_keeps_the_type_and_reaches_every_name() -> None:
    def update(x: Any) -> Any:
        y = x * 1
        alias, copies = y, [y.copy(), +y, y.astype(y.dtype), y.round(), y.flatten(), y[0, 0]]
        y += np.float64([0.5])
        np.multiply(y, y[0].copy(), out=y)
        total = first = y.sum()
        total += total
        return alias, total, first, *copies

    assert agrees(update, inputs_of(np.float32)[0])
    assert not agrees(update, inputs_of(np.int32)[0])


@pytest.mark.parametrize("view", ["x.T", "x[0]", "x.reshape(-1)", "np.flip(x)", "np.real(x)"])
def test_an_array_that_was_updated_through_a_view_is_refused(view: str) -> None:
    def update(x: Any) -> Any:
        part = function_of(view)(x, None, None)
        part += 1
        return x

    with pytest.raises(TypeError, match="updated in place"):
        jitc.trace(update, inputs_of(np.float32)[0])


def test_subclasses_with_their_own_arithmetic_are_refused(tmp_path: Path) -> None:
    x, double = np.float32([[1, 2]]), jitc.jit(lambda x: x * 2)
    masked = np.ma.array(x, mask=[[True, False]])
    for use in (double, lambda a: double(x, out=a), lambda a: double([a]), jitc.Buffer.of):
        for array in (masked, np.matrix(x)):
            with pytest.raises(TypeError, match="arithmetic of its own"):
                use(array)
    np.save(tmp_path / "x.npy", x.astype(">f4"))
    assert_same(double(np.load(tmp_path / "x.npy", mmap_mode="r")), x * 2)
