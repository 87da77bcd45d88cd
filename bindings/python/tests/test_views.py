"""Arguments and outputs with strides."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Buffer, Context, Device, Function, Options, Type
from jitc._dlpack import _contents

View = Callable[[np.ndarray], np.ndarray]

DOUBLING = jitc.trace(lambda x: x + x, Type(np.float32, (None, None)))
WRITABLE: dict[str, View] = {
    "crop": lambda a: a[1:-2, 2:-1],
    "transpose": lambda a: a.T,
    "steps": lambda a: a[::2, 1::5],
    "reversed": lambda a: a[::-1, ::-2],
    "column": lambda a: a[:, 3:4],
    "empty": lambda a: a[:0, ::2],
}
VIEWS = WRITABLE | {"broadcast": lambda a: np.broadcast_to(a[2], a.shape)}


def image(rows: int = 9, columns: int = 12) -> np.ndarray:
    return np.arange(rows * columns, dtype=np.float32).reshape(rows, columns)


class Foreign:
    """Another library's array, which only DLPack can read."""

    def __init__(self, array: np.ndarray) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class ForeignOnGpu:
    """The same view of a copy of `base` on a GPU."""

    def __init__(self, base: np.ndarray, view: View, gpu: Device) -> None:
        part = view(base)
        self.buffer, self.streams = Buffer.of(base, gpu), []
        self.offset = part.ctypes.data - base.ctypes.data
        self.layout = np.array([part.shape, [s // part.itemsize for s in part.strides]])
        self.__dlpack_device__ = self.buffer.__dlpack_device__

    def __dlpack__(self, **keywords: Any) -> object:
        self.streams.append(keywords["stream"])
        capsule = self.buffer.__dlpack__(**keywords)
        tensor = _contents(id(capsule)).tensor
        tensor.shape, tensor.strides = (row.ctypes.data for row in self.layout)
        tensor.byte_offset = self.offset
        return capsule


@pytest.mark.parametrize("name", VIEWS)
def test_an_argument_may_be_any_view(device: Device, name: str) -> None:
    x, function = VIEWS[name](image()), Function(DOUBLING, device)
    for given in (x, Foreign(x)):
        assert_array_equal(function(given), 2 * x, strict=True)
    assert_array_equal(jitc.jit(lambda x: x[x > 20], device)(x), x[x > 20], strict=True)


@pytest.mark.parametrize("name", WRITABLE)
def test_an_output_may_be_any_view(device: Device, name: str) -> None:
    view, expected = WRITABLE[name], -image()
    view(expected)[...] = 2 * view(image())
    for wrap in (np.asarray, Foreign):
        canvas = -image()
        out = wrap(view(canvas))
        assert Function(DOUBLING, device)(view(image()).copy(), out=out) is out
        assert_array_equal(canvas, expected)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize("name", ["crop", "transpose", "reversed", "broadcast"])
def test_views_are_not_copied(name: str, wrap: Any) -> None:
    x = VIEWS[name](image(512, 512))
    out = np.zeros((x.shape[0], 2 * x.shape[1]), x.dtype)[:, ::2]
    for call in (Function(DOUBLING), jitc.jit(lambda x: x + x)):
        call(wrap(x), out=wrap(out))
        tracemalloc.start()
        call(wrap(x), out=wrap(out))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < x.nbytes / 10
        assert_array_equal(out, 2 * x)


@pytest.mark.parametrize("name", WRITABLE)
def test_views_on_a_gpu_are_used_where_they_lie(name: str) -> None:
    gpu, view, expected = Device("cuda"), WRITABLE[name], -image()
    view(expected)[...] = 2 * view(image())
    x, out = ForeignOnGpu(image(), view, gpu), ForeignOnGpu(-image(), view, gpu)
    state = jitc.LaunchState(gpu, jitc.Stream(gpu))
    assert jitc.jit(lambda x: x + x, gpu)(x, out=out, state=state) is out
    assert_array_equal(out.buffer.numpy(), expected)
    assert x.streams == out.streams == [state.stream.native]
    assert_array_equal(Function(DOUBLING, gpu)(x), view(expected))
    with pytest.raises(jitc.Error, match="another device"):
        Function(DOUBLING)(Foreign(x.buffer))


def test_crops_of_any_pitch_share_a_compile() -> None:
    context = Context()
    function = Function(DOUBLING, Device("cpu", context))
    for pitch in range(20, 40):
        x = image(12, pitch)[1 : 6 + pitch % 5, 2 : 8 + pitch % 7]
        assert_array_equal(function(x), 2 * x)
    assert context.cache_statistic("programs", "misses") == 1


def test_what_jitc_cannot_address_is_copied(device: Device) -> None:
    x, double = np.complex64([1, 2j, 3]), jitc.jit(lambda x: x + x, device)
    for make in (
        lambda: np.zeros(3, "c8,f4")["f0"],
        lambda: np.zeros(25, np.uint8)[1:].view("c8"),
        lambda: np.zeros(6, ">c8")[::2],
    ):
        given, out = make(), make()
        given[...] = x
        assert double(given, out=out) is out
        assert_array_equal(out, 2 * x)


def test_an_input_that_an_output_overlaps_is_read_first() -> None:
    function = Function(DOUBLING)
    for source, target in ((np.transpose, np.asarray), (np.asarray, np.flip), (np.flip, np.flip)):
        x = image(9, 9)
        function(source(x), out=target(x))
        assert_array_equal(target(x), 2 * source(image(9, 9)))
    x = image()
    function(x[:, ::2], out=x[:, 1::2])
    assert_array_equal(x[:, 1::2], 2 * image()[:, ::2])


def test_wrong_outputs_are_refused() -> None:
    x = image()
    for out, message in (
        (np.broadcast_to(x[0].copy(), x.shape), "writable"),
        (Foreign(np.broadcast_to(x[0].copy(), x.shape)), "writable"),
        (np.lib.stride_tricks.as_strided(x.copy(), strides=(4, 4)), "overlap"),
        (x.copy().T, "must be tensor<9x12xf32>"),
        (x.tolist(), "expected 1 outputs"),
    ):
        with pytest.raises((TypeError, ValueError, jitc.Error), match=message):
            Function(DOUBLING)(x, out=out)


def test_a_static_argument_may_be_a_view(device: Device) -> None:
    x, k = image(), np.arange(24, dtype=np.float32)[::-2]
    scale = jitc.jit(np.multiply, device, Options(static=[1]))
    for given in (k, Foreign(k), Buffer.of(k, device)):
        assert_array_equal(scale(x[::-1], given), x[::-1] * k)


def test_bf16_passes_through_dlpack() -> None:
    x = image().astype(ml_dtypes.bfloat16)
    assert_array_equal(jitc.jit(np.negative)(Foreign(Buffer.of(x))), -x, strict=True)
    assert_array_equal(jitc.jit(np.negative)(x, out=np.zeros_like(x)[::-1]), -x, strict=True)
