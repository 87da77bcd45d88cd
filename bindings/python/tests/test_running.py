import ctypes
import gc
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Buffer, Context, Device, Function, Options, Type

X = np.arange(6, dtype=np.float32).reshape(2, 3)
ANY_MATRIX = Type(np.float32, (None, None))


def doubling(like: jitc.types.Typed = X) -> jitc.Graph:
    return jitc.trace(lambda x: x + x, like)


def test_any_layout_and_shape_is_accepted(device: Device) -> None:
    function = Function(doubling(ANY_MATRIX), device)
    for x in (X, X.T, X[:, ::2], X.astype(">f4"), X[:0]):
        assert_array_equal(function(x), (2 * x).astype("f4"), strict=True)


def test_a_donated_buffer_is_updated_in_place(device: Device) -> None:
    executable = doubling().compile(device, Options(donate={0: 0}))
    buffer, copy = Buffer.of(X, device), Buffer(X, device)
    state = jitc.LaunchState(device, jitc.Stream(device))
    assert executable(buffer, out=buffer, state=state) is buffer
    copy.write(buffer)
    assert_array_equal(copy.numpy(), 2 * X)
    assert executable.donations == {0: 0}
    assert device.peak_memory >= device.memory_in_use >= 2 * X.nbytes


def test_static_values_are_compiled_in(device: Device) -> None:
    graph = jitc.trace(lambda x, k: x * k, ANY_MATRIX, Type(np.float32))
    function = Function(graph, device, Options(static=[1]))
    assert_array_equal(function(X, 3), 3 * X)
    assert_array_equal(function.specialize(Type(X.dtype, X.shape), 4)(X, ()), 4 * X)
    fixed = graph.compile(device, Options(types={0: X}, values={1: np.float32(5)}))
    assert_array_equal(fixed(X, ()), 5 * X)


def test_wrong_arrays_are_refused() -> None:
    executable = doubling().compile()
    with pytest.raises(TypeError, match="input 0 must be tensor<2x3xf32>, not tensor<2x3xi32>"):
        executable(X.astype(np.int32))
    with pytest.raises(TypeError, match="expected 1 arguments, not 2"):
        executable(X, X)
    with pytest.raises(ValueError, match="output 0 must be writable"):
        executable(X, out=np.broadcast_to(X.copy(), X.shape))
    with pytest.raises(ValueError, match="another Device"):
        executable(Buffer.of(X, "cuda"))
    with pytest.raises(jitc.Error, match="f64"):
        Function(doubling())(X.astype(np.float64))


def test_a_cancelled_launch_raises() -> None:
    state = jitc.LaunchState()
    state.set_cancelled()
    with pytest.raises(jitc.Error) as caught:
        doubling().compile()(X, state=state)
    assert caught.value.code is jitc.Code.CANCELLED


def test_an_executable_is_saved_loaded_and_profiled() -> None:
    executable = jitc.Executable.deserialize(doubling().compile_for_target("cpu").serialize())
    assert_array_equal(executable(X), 2 * X)
    assert [entry.run_count for entry in executable.profile(X)] == [1, 0]


def test_threads_share_one_compile() -> None:
    context = Context()
    function = Function(doubling(), Device("cpu", context))
    buffer = Buffer.of(X, function.device)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: function(buffer, out=Buffer(X, function.device)), range(16))
        assert_array_equal([result.numpy() for result in results], [2 * X] * 16)
    assert context.cache_statistic("programs", "misses") == 1


def test_the_disk_cache_is_shared_and_its_faults_are_logged(tmp_path: Path) -> None:
    for hits in (0, 1):
        context = Context(cache_dir=tmp_path)
        doubling().compile(Device("cpu", context))
        assert context.cache_statistic("disk", "hits") == hits
    (tmp_path / "file").touch()
    levels = []
    context = Context(cache_dir=tmp_path / "file", log=lambda level, _: levels.append(level))
    doubling().compile(Device("cpu", context))
    assert jitc.enums.LogLevel.WARNING in levels


@pytest.mark.parametrize("alignment", [64, 4096])
def test_arrays_that_a_call_allocates_are_as_aligned_as_was_promised(
    device: Device, alignment: int
) -> None:
    graph = jitc.trace(lambda x, k: (x * k, x + k), X, Type(np.float32))
    options, x = Options(alignment=alignment), Buffer.of(X, device, alignment)
    executable, function = graph.compile(device, options), Function(graph, device, options)
    for call in (
        executable,
        jitc.Executable.deserialize(executable.serialize(), device),
        function,
        function.specialize(x, 2),
        graph.compile(device, Options(result_alignments={1: alignment})),
    ):
        results = [call(given, 2) for given in (x, np.asfortranarray(X)) * 4]
        assert_array_equal(results, [(X * 2, X + 2)] * 8)
        assert {result.ctypes.data % alignment for _, result in results} == {0}
    assert_array_equal(jitc.jit(lambda x, k: x * k, device, options)(X.T, 2), 2 * X.T)


@pytest.mark.parametrize(("home", "other"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_buffer_of_another_device_is_refused(home: str, other: str) -> None:
    executable, native, foreign = doubling().compile(home), Buffer(X, home), Buffer.of(X, other)
    for call in (executable, Function(doubling(), home), jitc.jit(lambda x: x + x, home)):
        for x, out in ((foreign, native), (native, foreign)):
            with pytest.raises(ValueError, match="another Device"):
                call(x, out=out)
    for x, out in ((foreign, native), (native, foreign)):
        with pytest.raises((ValueError, jitc.Error), match=r"another [Dd]evice"):
            executable.launch_dlpack([x], [out])


def test_a_custom_call_runs_reports_errors_and_is_released() -> None:
    def scale(call: jitc.Call) -> None:
        call.outputs[0][...] = call.inputs[0] * int(call.config)

    def run(config: bytes) -> np.ndarray:
        graph = jitc.trace(lambda x: x.builder.custom_call("scale", [x], [x], config), X)
        return graph.compile(Device("cpu", context))(X)

    context, registered = Context(), weakref.ref(scale)
    context.register_custom_call("scale", scale)
    assert_array_equal(run(b"3"), 3 * X)
    with pytest.raises(jitc.Error, match="ValueError: invalid literal"):
        run(b"three")
    context = scale = None
    gc.collect()
    assert registered() is None


def test_the_host_lends_threads_and_memory() -> None:
    class Allocator(dict[int, object]):
        def allocate(self, size: int, alignment: int) -> int:
            block = ctypes.create_string_buffer(size + alignment)
            address = ctypes.addressof(block) + -ctypes.addressof(block) % alignment
            self[address] = block
            return address

        def deallocate(self, address: int, size: int) -> None:
            del self[address]

    def parallel_for(count: int, task: Callable[[int], None]) -> None:
        done.extend(task(i) for i in range(count))

    done, blocks = [], Allocator()
    device = Device("cpu", Context(thread_count=2, parallel_for=parallel_for, allocator=blocks))
    buffer = Buffer.of(np.ones(1 << 20, np.float32), device)
    assert (doubling(buffer).compile(device)(buffer) == 2).all()
    assert len(done) == 2
    address = buffer.address
    assert address in blocks
    del buffer
    assert address not in blocks
