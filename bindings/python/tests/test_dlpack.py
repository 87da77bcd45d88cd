"""The simulator runs work as late as it may, so a stream that does not wait reads stale data."""

import ctypes as c
import gc
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Buffer, Device, LaunchState, Stream
from jitc._dlpack import IS_COPIED, _contents

X = np.arange(4, dtype=np.float32)
DOUBLING = jitc.trace(lambda x: x + x, X)


@pytest.fixture
def gpu() -> Iterator[Device]:
    device, context = Device("cuda"), c.c_void_p()
    assert driver().cuDevicePrimaryCtxRetain(c.byref(context), 0) == 0
    driver().cuCtxPushCurrent_v2(context)
    gc.collect()  # Releasing a buffer finishes all work, which would hide a missing wait.
    yield device
    driver().cuCtxPopCurrent_v2(c.byref(context))
    driver().cuDevicePrimaryCtxRelease_v2(0)


def driver() -> Any:
    return c.CDLL("libcuda.so.1")


def host_waits() -> int:
    totals = (c.c_uint64 * 4)()
    driver().cudasim_get_totals(totals)
    return totals[2]


def read_on(stream: int | None, capsule: object) -> np.ndarray:
    """What another library would see."""
    found, queue = np.zeros_like(X), c.c_void_p(stream)
    source = c.c_uint64(_contents(id(capsule)).tensor.data)
    driver().cuMemcpyDtoHAsync_v2(c.c_void_p(found.ctypes.data), source, c.c_size_t(16), queue)
    assert driver().cuStreamSynchronize(queue) == 0
    return found


def state_on_new_stream(gpu: Device) -> LaunchState:
    return LaunchState(gpu, Stream(gpu))


class Forwarder:
    """Another library's array, of the standard's 2022 edition."""

    def __init__(self, array: Any) -> None:
        self.array, self.streams = array, []

    def __dlpack__(self, stream: int | None = None) -> object:
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()


def test_memory_is_shared_both_ways() -> None:
    executable, buffer, result = DOUBLING.compile(), Buffer(X, alignment=4096), np.zeros_like(X)
    view = np.from_dlpack(buffer)
    executable.launch_dlpack([X], [buffer])
    executable.launch_dlpack([Forwarder(buffer)], [Forwarder(result)])
    assert (buffer.__dlpack_device__(), view.ctypes.data) == ((1, 0), buffer.address)
    del buffer
    assert_array_equal([view, result], [2 * X, 4 * X])


@pytest.mark.parametrize("dtype", [*"?bLefD", ml_dtypes.bfloat16])
def test_a_numpy_input_may_be_read_only_and_of_any_type(dtype: Any) -> None:
    x, y = X.astype(dtype), np.zeros(4, dtype)
    x.flags.writeable = False
    jitc.trace(np.flip, x).compile().launch_dlpack([x], [y])
    assert_array_equal(y, x[::-1])


def test_arrays_that_would_be_misread_or_must_not_change_are_refused() -> None:
    class Frozen(bytes):
        def __dlpack__(self, stream: None = None) -> object:
            return X.copy().__dlpack__()

    launch = DOUBLING.compile().launch_dlpack
    for x, y, message in (
        (X, np.broadcast_to(X.copy(), X.shape), "writable"),
        (X, Frozen(), "writable"),
        (X[::-1], X.copy(), "row-major"),
        (np.zeros(4, "f4,u1")["f0"], X.copy(), "row-major"),
        (X.astype(">f4"), X.copy(), "no element type"),
        (np.ma.array(X), X.copy(), "MaskedArray"),
        (list(X), X.copy(), "__dlpack__"),
    ):
        with pytest.raises((TypeError, ValueError, jitc.Error), match=message):
            launch([x], [y])


@pytest.mark.parametrize("has_stream", [False, True])
def test_a_producer_is_told_the_stream_of_the_launch(gpu: Device, has_stream: bool) -> None:
    executable, x, y, z = DOUBLING.compile(gpu), *(Buffer.of(X, gpu) for _ in range(3))
    first, second = state_on_new_stream(gpu), state_on_new_stream(gpu) if has_stream else None
    executable.launch_dlpack([x], [y], first)
    source, target = Forwarder(y), Forwarder(z)
    executable.launch_dlpack([source], [target], second)
    assert source.streams == target.streams == [second.stream.native if second else 1]
    (second.stream if second else gpu).synchronize()
    assert_array_equal(z.numpy(), 4 * X)


@pytest.mark.parametrize("copy", [None, True])
@pytest.mark.parametrize("stream", [None, 1, 2, "own"])
def test_a_consumer_waits_for_the_launch(gpu: Device, stream: Any, copy: bool | None) -> None:
    executable, x, y = DOUBLING.compile(gpu), Buffer.of(X, gpu), Buffer.of(X, gpu)
    state, own = state_on_new_stream(gpu), Stream(gpu)
    native = own.native if stream == "own" else stream
    executable.launch_dlpack([x], [y], state)
    before = host_waits()
    capsule = y.__dlpack__(stream=native, max_version=(1, 0), copy=copy)
    assert copy or host_waits() == before
    assert_array_equal(read_on(native, capsule), 2 * X)
    managed = _contents(id(capsule))
    assert (managed.tensor.data != y.address, managed.flags) == (bool(copy), IS_COPIED * bool(copy))


def test_a_consumer_may_decline_to_wait(gpu: Device) -> None:
    executable, x, y = DOUBLING.compile(gpu), Buffer.of(X, gpu), Buffer.of(X, gpu)
    state = state_on_new_stream(gpu)
    executable.launch_dlpack([x], [y], state)
    assert_array_equal(read_on(None, y.__dlpack__(stream=-1)), X)


@pytest.mark.parametrize("use", ["numpy", "call", "launch", "copy", "overwrite", "host"])
def test_every_later_use_of_a_buffer_follows_a_queued_launch(gpu: Device, use: str) -> None:
    executable, x, y, z = DOUBLING.compile(gpu), *(Buffer.of(X, gpu) for _ in range(3))
    state, other = state_on_new_stream(gpu), state_on_new_stream(gpu)
    executable.launch_dlpack([x], [y], state)
    if use == "call":
        assert_array_equal(executable(y, state=other), 4 * X)
    elif use == "launch":
        executable.launch_dlpack([y], [z], other)
        assert_array_equal(z.numpy(), 4 * X)
    elif use == "copy":
        z.write(y)
        assert_array_equal(z.numpy(), 2 * X)
    elif use == "overwrite":
        x.write(-X)
    elif use == "host":
        capsule = y.__dlpack__(max_version=(1, 0), dl_device=(1, 0))
        managed = _contents(id(capsule))
        assert (managed.tensor.device_type, managed.flags) == (1, IS_COPIED)
        assert_array_equal((c.c_float * 4).from_address(managed.tensor.data), 2 * X)
    assert_array_equal(np.asarray(y), 2 * X)


def test_a_launch_can_be_captured_between_queued_ones(gpu: Device) -> None:
    executable, x, y = DOUBLING.compile(gpu), Buffer.of(X, gpu), Buffer.of(X, gpu)
    state, graph = state_on_new_stream(gpu), c.c_void_p()
    native = c.c_void_p(state.stream.native)
    executable.launch_dlpack([x], [y], state)
    state.stream.synchronize()
    assert driver().cuStreamBeginCapture_v2(native, 0) == 0
    executable.launch_dlpack([x], [y], state)
    assert driver().cuStreamEndCapture(native, c.byref(graph)) == 0
    driver().cuGraphDestroy(graph)
    assert_array_equal(y.numpy(), 2 * X)


@pytest.mark.parametrize(
    ("device", "arguments", "error"),
    [
        ("cuda", {"dl_device": (1, 0), "copy": False}, BufferError),
        ("cuda", {"dl_device": (2, 1)}, BufferError),
        ("cpu", {"dl_device": (2, 0)}, BufferError),
        ("cuda", {"stream": 0}, ValueError),
        ("cuda", {"dl_device": (1, 0), "stream": 1}, ValueError),
        ("cpu", {"stream": 1}, ValueError),
    ],
)
def test_an_impossible_export_is_refused(device: str, arguments: Any, error: Any) -> None:
    with pytest.raises(error):
        Buffer(X, device).__dlpack__(**arguments)


@pytest.mark.parametrize(
    ("version", "name"),
    [(None, '"dltensor"'), ((0, 8), '"dltensor"'), ((1, 3), "versioned"), ((2, 0), "versioned")],
)
def test_a_capsule_that_nobody_takes_frees_its_memory(version: Any, name: str) -> None:
    device = Device()
    capsule = Buffer(X, device).__dlpack__(max_version=version)
    assert name in repr(capsule)
    assert device.memory_in_use == X.nbytes
    del capsule
    assert device.memory_in_use == 0


def test_the_error_of_a_consumer_that_refuses_is_kept() -> None:
    with pytest.raises((RuntimeError, BufferError), match="device"):
        np.from_dlpack(Buffer.of(X, "cuda"))


def test_shared_memory_may_last_until_exit() -> None:
    program = "import jitc, numpy; b = jitc.Buffer.of([1]); c = b.__dlpack__()"
    program += "; a = numpy.from_dlpack(b); numpy.kept = a, b"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")
