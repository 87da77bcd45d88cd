"""Calls whose sizes vary, and results whose sizes depend on data."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Buffer, Context, Device, Function, Options, Type

X = np.float32([3, -1, 4, -1, 5, -9])
VECTOR = Type(np.float32, [None])
POSITIVES = jitc.trace(lambda x: x[x > 0], VECTOR)


def compiles(context: Context) -> int:
    return context.cache_statistic("programs", "misses")


def test_one_trace_and_a_few_compiles_serve_every_length() -> None:
    context, traces = Context(), []

    @jitc.jit(device=Device("cpu", context), varying={0: -1})
    def centre(x: Any) -> Any:
        traces.append(x.type)
        return x[1:] * x.shape[0] - x.sum(), x[: x.shape[0] // 2]

    for n in range(1000):
        x = np.arange(n)
        for ours, theirs in zip(centre(x), (x[1:] * n - x.sum(), x[: n // 2]), strict=True):
            assert_array_equal(ours, theirs, strict=True)
    assert (traces, compiles(context)) == ([Type(int, [None])], 7)


def test_axes_of_one_name_must_be_equal() -> None:
    add = jitc.jit(np.add, varying={0: {0: "rows"}, 1: {-1: "rows"}})
    assert_array_equal(add(X, X), 2 * X)
    with pytest.raises(jitc.Error, match="rows"):
        add(X, X[:1])
    assert_array_equal(jitc.jit(np.add, varying={0: 0, 1: [0]})(X, X[:1]), X + X[0])


def test_a_varying_axis_must_exist() -> None:
    with pytest.raises(ValueError, match="axis 1 of argument 0"):
        jitc.jit(np.negative, varying={0: 1})(X)
    with pytest.raises(TypeError, match="argument 1"):
        jitc.jit(np.negative, varying={1: 0})(X)


@pytest.mark.parametrize(
    ("settings", "count"),
    [({}, 3), ({"specialized_dimensions": [(0, 0)]}, 6), ({"dimension_bounds": {(0, 0): 6}}, 1)],
)
def test_options_decide_which_sizes_share_code(settings: Any, count: int) -> None:
    context = Context()
    negate = jitc.jit(np.negative, Device("cpu", context), Options(**settings), varying={0: 0})
    for n in range(1, 7):
        assert_array_equal(negate(X[:n]), -X[:n])
    assert compiles(context) == count


def test_a_size_past_its_bound_is_refused() -> None:
    with pytest.raises(jitc.Error, match="bound of 5"):
        Function(POSITIVES, options=Options(dimension_bounds={(0, 0): 5}))(X)


def test_a_slice_may_end_at_an_argument(device: Device) -> None:
    context = Context()
    filled = jitc.jit(
        lambda cache, n: (cache[:n], cache[:n].sum(0)), Device(device.target.split(":")[0], context)
    )
    cache = np.arange(24, dtype=np.float32).reshape(8, 3)
    for n in range(-10, 11):
        part, total = filled(cache, n)
        assert_array_equal(part, cache[:n], strict=True)
        assert_array_equal(total, cache[:n].sum(0), strict=True)
    assert compiles(context) <= 1


@pytest.mark.parametrize("alignment", [1, 4096])
def test_results_have_their_actual_shapes(device: Device, alignment: int) -> None:
    def select(x: Any) -> Any:
        return x[x > 0], x + 1, np.stack([x, x], 1)[x < 0], np.arange(x.astype(int).sum(), like=x)

    compiled = jitc.jit(select, device, Options(alignment=alignment), varying={0: 0})
    for x in (X, abs(X), X[:0], X[:1]):
        results = compiled(Buffer.of(x, device, alignment))
        for ours, theirs in zip(results, select(x), strict=True):
            assert_array_equal(ours, theirs, strict=True)
            assert ours.size == 0 or ours.ctypes.data % alignment == 0


def test_sizes_and_bounds_are_told_without_a_call() -> None:
    function = Function(jitc.trace(lambda x: (x[x > 0], x[: x.size // 2]), VECTOR))
    assert function.result_types(X) == [VECTOR, Type("f4", [3])]
    assert function.result_bounds(Type("f4", [9])) == [Type("f4", [9]), Type("f4", [4])]


def test_an_executable_gives_bounds_and_then_sizes() -> None:
    padded, sizes = Function(POSITIVES).specialize(X)(X)
    assert (padded.shape, sizes.tolist(), padded[:3].tolist()) == ((6,), [3], [3, 4, 5])


@pytest.mark.parametrize("room", [3, 4, 6, 9])
def test_a_result_fills_the_start_of_its_output(device: Device, room: int) -> None:
    function, array = Function(POSITIVES, device), np.zeros(room, np.float32)
    result = function(X, out=array)
    assert_array_equal(result, X[X > 0], strict=True)
    assert result.ctypes.data == array.ctypes.data
    part = function(X, out=Buffer(array, device))
    assert isinstance(part, Buffer)
    assert_array_equal(function(part), X[X > 0], strict=True)


def test_an_output_that_cannot_hold_the_result_is_refused(device: Device) -> None:
    function = Function(POSITIVES, device)
    for out, message in (
        (np.zeros(2, "f4"), "no room for a tensor<3xf32>"),
        (np.zeros(0, "f4"), "no room"),
        (np.zeros(12, "f4")[::2], "dense"),
        (np.zeros(6, "i4"), r"must be tensor<\?xf32>"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            function(X, out=out)


def test_an_error_in_allocating_reaches_the_caller(monkeypatch: pytest.MonkeyPatch) -> None:
    def fail(*_: object) -> None:
        raise MemoryError("none left")

    monkeypatch.setattr("jitc._run.aligned_empty", fail)
    with pytest.raises(MemoryError, match="none left"):
        Function(POSITIVES)(X)


def test_an_interrupt_waits_until_the_call_has_returned() -> None:
    def interrupt(call: jitc.Call) -> None:
        os.kill(os.getpid(), signal.SIGINT)
        call.outputs[0][...] = call.inputs[0]

    context = Context(calling_thread_only=True)
    context.register_custom_call("interrupt", interrupt)
    graph = jitc.trace(lambda x: x.builder.custom_call("interrupt", [x], [x])[0][x > 0], X)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Function(graph, Device("cpu", context))(X)
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_threads_get_their_own_results() -> None:
    function, inputs = Function(POSITIVES), [X + i for i in range(-6, 12)]
    with ThreadPoolExecutor(4) as pool:
        for x, result in zip(inputs, pool.map(function, inputs), strict=True):
            assert_array_equal(result, x[x > 0])
