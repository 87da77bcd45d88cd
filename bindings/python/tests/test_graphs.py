import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import jitc
from jitc import Type, Value

X = np.array([[1.5, 2, 3], [4, 5, 0.25]], np.float32)
SCALAR = Type(np.float32)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "pow", "eq", "ne", "lt", "ge"])
def test_operators_take_numbers_and_arrays_on_either_side(name: str) -> None:
    op = getattr(operator, name)

    def uses(x: Any) -> list[Any]:
        return [op(x, 2), op(2, x), op(x, X[0]), op(X[0], x)]

    for got, expected in zip(jitc.jit(uses)(X), uses(X), strict=True):
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        assert_allclose(got, expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_bit_operators_match_numpy(dtype: type) -> None:
    def uses(x: Any) -> list[Any]:
        return [x >> 1, x << 1, x & 6, 6 | x, x ^ 5, ~x, -x]

    x = np.array([-100, 7]).astype(dtype)
    assert_array_equal(jitc.jit(uses)(x), uses(x))


@pytest.mark.parametrize("dtype", [*"?bhilBHILefdFD", ml_dtypes.bfloat16])
def test_every_element_type_passes_through(dtype: Any) -> None:
    x = np.array([0, 1, 5]).astype(dtype)
    assert_array_equal(jitc.jit(lambda x: x.reverse([0]))(x), x[::-1], strict=True)


def test_ops_take_lists_defaults_enums_and_attributes() -> None:
    def ops(x: Value) -> list[Value]:
        return [
            x.sum(),
            x.max(0, keep_dims=True),
            x.slice([0, 1], [2, 3]),
            x.pad(9, [1, 0], [0, 0]),
            x.dot_general(x, lhs_contracting=[1], rhs_contracting=[1], dtype=np.float64),
            x.fft("rfft", [3]),
            x.top_k(1)[1],
            x.builder.broadcast_together([x.max(), x])[0],
            x.builder.op("transpose", [x], dimensions=[1, 0])[0],
        ]

    padded = np.pad(X, [(1, 0), (0, 0)], constant_values=9)
    expected = [X.sum(), [X.max(0)], X[:, 1:], padded, X @ X.T, np.fft.rfft(X)]
    expected += [[[2], [1]], np.full_like(X, 5), X.T]
    for got, wanted in zip(jitc.jit(ops)(X), expected, strict=True):
        assert_allclose(got, wanted, rtol=1e-5)


def test_methods_that_numpy_has_too_take_the_arguments_of_their_ops() -> None:
    def ops(x: Value) -> list[Value]:
        return [
            x.sum([1], True),
            x.mean(axes=[0, 1], keep_dims=True),
            x.argmax(1, True, np.int8),
            x.argmin(axis=0, keep_dims=False, index_type=np.int8),
            x.cumsum(1, True),
            x.cumsum(0, reverse=True),
            x.reshape(dims=[-1]),
            x.transpose(permutation=[0, 1]),
            (x + 1).round_away(),
            x.complex(2 * x).imag(),
        ]

    expected = [X.sum(1, keepdims=True), X.mean(keepdims=True), np.int8([[2], [1]])]
    expected += [np.int8([0, 0, 1]), X[:, ::-1].cumsum(1)[:, ::-1], X[::-1].cumsum(0)[::-1]]
    expected += [X.ravel(), X, np.floor(X + 1.5), 2 * X]
    for got, wanted in zip(jitc.jit(ops)(X), expected, strict=True):
        assert_array_equal(got, wanted, strict=True)


def test_graphs_are_regions() -> None:
    below, double = jitc.trace(lambda x: x < 100, SCALAR), jitc.trace(lambda x: x * 2, SCALAR)
    negate = jitc.trace(operator.neg, SCALAR)

    def ops(x: Value) -> list[Value]:
        b = x.builder
        return b.while_(below, double, [x]) + b.case(b.scalar_int("i4", 1), [double, negate], [x])

    assert jitc.jit(ops)(np.float32(3)) == [192, -3]


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x.add(X), jitc.Error, "f32"),
        (lambda x: x.multiply(0.5), ValueError, "0.5 is not a value of int32"),
        (lambda x: x if x > 0 else -x, TypeError, "not known"),
        (lambda x: x.slice([0], [1, 1]), ValueError, "one length"),
        (lambda x: (x > 0).select(x, 7), TypeError, "expected a Value, not int"),
        (lambda x: x.compare("less", x), ValueError, "these are: eq, ne"),
        (lambda x: x.reshape([2**64 + 6]), OverflowError, None),
        (lambda x: x.name_dimension(0, "a\0b"), ValueError, "NUL"),
        (lambda x: x + jitc.Builder().parameter(x), jitc.Error, "another graph"),
    ],
)
def test_a_bad_op_raises(
    function: Callable[..., Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        jitc.trace(function, Type(np.int32, (2, 3)))


def test_a_finished_graph_has_a_signature_and_takes_no_more_ops() -> None:
    builder = jitc.Builder()
    x = builder.parameter(Type(np.float32, (None, 3)), "x")
    graph = builder.finish(x.sum(1))
    assert (graph.parameter_names, graph.result_types) == (["x"], [Type(np.float32, [None])])
    with pytest.raises(ValueError, match="finished"):
        x.exp()


def test_bytecode_loads_from_a_file(tmp_path: Path) -> None:
    path = tmp_path / "module.mlirbc"
    path.write_bytes(jitc.trace(lambda x: x.exp(), X).export("input", "bytecode"))
    assert path.read_bytes().startswith(b"ML\xefR")
    assert_allclose(jitc.load(path)(X), np.exp(X), rtol=1e-6)
    # JAX's serialize() gives a bytearray.
    assert_allclose(jitc.load(bytearray(path.read_bytes()))(X), np.exp(X), rtol=1e-6)


def test_a_graph_compiles_ahead(tmp_path: Path) -> None:
    graph = jitc.trace(lambda x: x.exp(), X)
    graph.compile_ahead("grow", tmp_path, options=jitc.Options(alignment=32))
    assert "aligned to 32 bytes" in (tmp_path / "grow.h").read_text()
    assert (tmp_path / "libgrow.a").read_bytes().startswith(b"!<arch>")
    with pytest.raises(jitc.Error, match="generates no code"):
        graph.compile_ahead("grow", tmp_path, targets="reference")


def test_a_parse_error_has_its_position() -> None:
    with pytest.raises(jitc.Error, match=r"^model\.mlir:2:") as caught:
        jitc.Graph.parse("func.func @main() {\n  ?", "model.mlir")
    assert (caught.value.code, caught.value.line) == (jitc.Code.INVALID_ARGUMENT, 2)
