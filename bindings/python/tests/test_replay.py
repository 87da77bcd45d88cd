"""Warm calls, which the extension repeats without running Python."""

import gc
import sys
import threading
import tracemalloc
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Options, Type

X = np.arange(6, dtype=np.float32).reshape(2, 3)
SCALED = jitc.trace(lambda x, k: x * k, Type(np.float32, (None, None)), Type(np.float32))


def python_frames(call: Callable[[], Any]) -> int:
    """How many a warm call enters, beside `call` itself."""
    call(), call()
    events = []
    sys.setprofile(lambda _, event, __: events.append(event))
    try:
        call()
    finally:
        sys.setprofile(None)
    return events.count("call") - 1


def test_a_warm_call_runs_no_python() -> None:
    add = jitc.jit(lambda a, b, mode=0: {"sum": [a + b["x"]]}, static="mode", varying={0: 0})
    function, out = jitc.Function(SCALED), np.empty_like(X)
    executable, half = function.specialize(X, 1), X.astype(ml_dtypes.bfloat16)
    for call in (
        lambda: add(X, {"x": X}),
        lambda: add(X[:1], b={"x": 2.5}, mode=(1, "a")),
        lambda: add(X.T[::-1], {"x": np.int8(1)}),
        lambda: add(half, {"x": half}),
        lambda: add(X, {"x": 1}, out={"sum": [out]}),
        lambda: function(X, 2),
        lambda: executable(X, 0.5, out=out),
    ):
        assert python_frames(call) == 0


def test_arrays_that_differ_in_anything_but_their_data_are_told_apart() -> None:
    double, base = jitc.jit(lambda x: x + x), np.arange(16, dtype=np.float32).reshape(4, 4)
    misaligned = np.zeros(65, np.uint8)[1:].view("f4").reshape(4, 4)
    arrays = [base, base.T, base[::-1], base[:2], base[:, :2], base[::2, ::2], base[:2, :2]]
    arrays += [base.view("i4"), base.astype(">f4"), base.ravel(), base[:0], misaligned, base[0, 0]]
    for _ in range(3):
        base += 1
        misaligned += 2
        for x in arrays:
            assert_array_equal(double(x), np.asarray(x + x), strict=True)


def test_each_call_has_its_own_results_with_the_promised_alignment() -> None:
    double = jitc.jit(lambda x: x + x, options=Options(result_alignments={0: 256}))
    results = [double(X + i) for i in range(6)]
    assert_array_equal(results, [2 * (X + i) for i in range(6)])
    assert {result.ctypes.data % 256 for result in results} == {0}


def test_named_inputs_and_results_are_replayed() -> None:
    b = jitc.Builder()
    x, y = b.parameter(X, "x"), b.parameter(X, "out")
    function = jitc.Function(b.finish(x - y, x))
    for i in range(3):
        assert_array_equal(function(out=X + i, x=2 * X), [X - i, 2 * X])


def test_a_warm_call_raises_what_a_first_one_does() -> None:
    at, shift = jitc.jit(lambda x, i: x[i]), jitc.jit(lambda u, n: u + 6 // n)
    narrow = jitc.Function(jitc.trace(lambda n: n + 1, Type(np.int32)))
    out, frozen = np.empty_like(X), np.broadcast_to(X.copy(), X.shape)
    function = jitc.Function(SCALED)
    for call, good, bad, error in (
        (lambda i: at(X, i), 1, 2, jitc.Error),
        (lambda n: shift(np.uint8(1), n), 1, 0, ZeroDivisionError),
        (lambda n: shift(np.uint8(1), n), 1, -1, (OverflowError, ValueError)),
        (narrow, 1, 2**31, (OverflowError, ValueError)),
        (lambda out: function(X, 1, out=out), out, frozen, ValueError),
        (lambda x: function(x, 1, out=out), X, out, jitc.Error),
    ):
        expected, *_ = [call(good) for _ in range(3)]
        for _ in range(3):
            with pytest.raises(error):
                call(bad)
        assert_array_equal(call(good), expected)


def test_a_static_value_may_decide_a_shape() -> None:
    start = jitc.jit(lambda x, n: x[:n], options=Options(static=[1]))
    assert [len(start(X.ravel(), n)) for n in range(5)] == list(range(5))


def test_two_threads_may_be_inside_one_call() -> None:
    context, both = jitc.Context(calling_thread_only=True), threading.Barrier(1)

    def meet(call: jitc.Call) -> None:
        both.wait(10)
        call.outputs[0][...] = call.inputs[0]

    context.register_custom_call("meet", meet)
    f = jitc.jit(lambda x: x.builder.custom_call("meet", [x], [x])[0], jitc.Device("cpu", context))
    f(X), f(X)
    both = threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        assert_array_equal(list(pool.map(f, [X + i for i in range(8)])), [X + i for i in range(8)])


def test_a_launch_does_not_hold_the_lock() -> None:
    step = jitc.trace(lambda x: x - 1, Type(np.float64))
    is_left = jitc.trace(lambda x: x > 0, Type(np.float64))
    count_down = jitc.jit(lambda x: x.builder.while_(is_left, step, [x])[0])
    count_down(1.0), count_down(1.0)
    wake, has_run = threading.Event(), []
    other = threading.Thread(target=lambda: has_run.append(wake.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Python itself then never hands the lock over.
    try:
        other.start()
        wake.set()
        assert any(count_down(1e6) == 0 and has_run for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_more_calls_than_are_remembered() -> None:
    total = jitc.jit(lambda x: x + 1, "reference", varying={0: 0})
    x = np.arange(1100)

    def run(start: int) -> bool:
        return all(total(x[:n])[-1] == n for n in range(start, 1100, 2) for _ in range(2))

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(run, [1, 2]))


def test_nothing_is_kept_or_leaked() -> None:
    f = jitc.jit(lambda tree, k, mode: {"a": [tree["x"] * k, None], "b": (k,)}, static="mode")
    x = X.copy()

    def calls(count: int) -> None:
        for _ in range(count):
            f({"x": x}, np.float32(2), mode=0.5)

    calls(3)
    references = sys.getrefcount(x), sys.getrefcount(x.dtype)
    tracemalloc.start()
    calls(2000)
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert (grown < 8000, sys.getrefcount(x), sys.getrefcount(x.dtype)) == (True, *references)

    function = jitc.Function(SCALED)
    alive = weakref.ref(function)
    gc.disable()
    try:
        for _ in range(3):
            function(X, 1)
        del function
        assert alive() is None
    finally:
        gc.enable()
