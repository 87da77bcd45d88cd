"""JAX runs on the PJRT plugin."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback, serialize_executable

pytestmark = pytest.mark.usefixtures("on_jitc")
X = np.arange(12, dtype=np.float32).reshape(3, 4)


def aligned(values, offset=0):
    room = np.empty(values.nbytes + 128, np.uint8)
    start = -room.ctypes.data % 64 + offset
    array = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    array[...] = values
    return array


def run_python(source, **environment):
    environment = {**os.environ, "JAX_PLATFORMS": "jitc", **environment}
    command = [sys.executable, "-c", "import jax, jax.numpy as jnp, numpy as np\n" + source]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)


@pytest.mark.parametrize(
    "dtype", [bool, np.int8, np.float32, np.complex64, jnp.bfloat16, jnp.int4, jnp.float8_e4m3fn]
)
@pytest.mark.parametrize(
    "view", [lambda a: a, lambda a: a.T, lambda a: a[::-1, ::2], lambda a: a[:0], lambda a: a[1, 2]]
)
def test_arrays_survive_the_trip(dtype, view, on_jitc):
    array = np.asarray(view((X % 7).astype(dtype)))
    result = jax.jit(lambda x: x.T)(jax.device_put(array))
    assert result.devices() == {on_jitc}
    np.testing.assert_array_equal(result, array.T, strict=True)


def test_aligned_arrays_are_shared_and_others_copied():
    shared, copied = aligned(X), aligned(X, offset=4)
    assert jax.device_put(shared).unsafe_buffer_pointer() == shared.ctypes.data
    assert jax.device_put(copied).unsafe_buffer_pointer() != copied.ctypes.data
    result = jnp.asarray(X) + 1
    assert np.asarray(result).ctypes.data == result.unsafe_buffer_pointer()


def test_a_shared_array_outlives_its_owner():
    kept = jax.device_put(aligned(np.ones(1 << 20, np.float32)))
    gc.collect()
    assert kept.sum() == 1 << 20


def test_donation_updates_in_place():
    x = jnp.asarray(X) + 0
    address = x.unsafe_buffer_pointer()
    y = jax.jit(lambda x: x + 1, donate_argnums=0)(x)
    assert x.is_deleted()
    assert y.unsafe_buffer_pointer() == address
    np.testing.assert_array_equal(y, X + 1)


def test_donation_spares_memory_that_numpy_sees():
    increment = jax.jit(lambda x: x + 1, donate_argnums=0)
    lent, result = aligned(X), jnp.asarray(X) + 0
    seen = np.asarray(result)
    for x in (jax.device_put(lent), result):
        np.testing.assert_array_equal(increment(x), X + 1)
    np.testing.assert_array_equal([lent, seen], [X, X])


def test_dlpack_in_both_directions():
    x = jnp.asarray(X) + 1
    shared = np.from_dlpack(x)
    assert shared.ctypes.data == x.unsafe_buffer_pointer()
    x.delete()
    np.testing.assert_array_equal(shared, X + 1)
    halves = jax.dlpack.from_dlpack(jnp.asarray(X, jnp.bfloat16))
    np.testing.assert_array_equal(halves, X.astype(ml_dtypes.bfloat16), strict=True)


def test_memory_statistics(on_jitc):
    gc.collect()
    before = on_jitc.memory_stats()["bytes_in_use"]
    x = jax.jit(lambda: jnp.ones(1 << 20))()
    assert on_jitc.memory_stats()["bytes_in_use"] == before + x.nbytes
    x.delete()
    assert on_jitc.memory_stats()["bytes_in_use"] == before
    assert on_jitc.memory_stats()["peak_bytes_in_use"] >= 4 << 20
    assert jax.jit(jnp.sin).lower(X).compile().memory_analysis().output_size_in_bytes == X.nbytes


def test_printing_keeps_its_order_in_loops_and_branches(capsys):
    def body(i, _):
        jax.debug.print("step {}", i, ordered=True)
        lax.cond(i == 1, lambda: jax.debug.print("one", ordered=True), lambda: None)

    jax.jit(lambda: lax.fori_loop(0, 3, body, None))()
    jax.effects_barrier()
    assert capsys.readouterr().out == "step 0\nstep 1\none\nstep 2\n"


def test_a_partitioned_callback_on_one_device_sees_everything(capsys):
    jax.jit(lambda x: jax.debug.print("{}", x[0], partitioned=True))(X)
    jax.effects_barrier()
    assert capsys.readouterr().out == "[0. 1. 2. 3.]\n"


def test_callbacks_return_values():
    seen = []

    def count(x):
        seen.append(np.array(x))
        return np.int32(len(seen))

    @jax.jit
    def f(x):
        turned = jax.pure_callback(np.transpose, jax.ShapeDtypeStruct((4, 3), x.dtype), x + 1)
        counts = [io_callback(count, np.int32(0), turned[:i], ordered=True) for i in (0, 2)]
        return turned * 2, counts

    doubled, counts = f(X)
    np.testing.assert_array_equal(doubled, 2 * (X + 1).T)
    assert counts == [1, 2]
    np.testing.assert_array_equal(seen[1], (X + 1).T[:2])


def test_an_error_in_a_callback_reaches_the_caller():
    def refuse(_):
        raise ValueError("not today")

    with pytest.raises(jax.errors.JaxRuntimeError, match="not today"):
        jax.jit(lambda x: jax.pure_callback(refuse, x, x))(X).block_until_ready()
    assert jnp.sum(X) == 66


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_factorisations(dtype):
    a = np.random.default_rng(0).standard_normal((2, 20, 20)).astype(dtype)
    gram = a @ a.mT + np.eye(20, dtype=dtype)
    values, vectors = jnp.linalg.eigh(gram)
    (q, r), (u, s, vh) = jnp.linalg.qr(a), jnp.linalg.svd(a)
    lower = jnp.linalg.cholesky(gram)
    for got, want in [
        (vectors * values[:, None] @ vectors.mT.conj(), gram),
        (q @ r, a),
        (u * s[:, None] @ vh, a),
        (lower @ lower.mT.conj(), gram),
        (gram @ jnp.linalg.solve(gram, a), a),
    ]:
        np.testing.assert_allclose(got, want, atol=1e-3)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("size", [1, 6])
def test_the_tridiagonal_form_is_lapacks(lower, size):
    parts = np.random.default_rng(0).standard_normal((2, size, size, 2), np.float32)
    a = parts.view(np.complex64)[..., 0]
    expected = lax.linalg.tridiagonal(jax.device_put(a, jax.devices("cpu")[0]), lower=lower)
    for got, want in zip(lax.linalg.tridiagonal(a, lower=lower), expected, strict=True):
        np.testing.assert_allclose(got, want, atol=1e-4, strict=True)


def test_threads_share_an_executable(on_jitc):
    f = jax.jit(lambda x: jnp.sort(x * x).sum())
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda i: int(f(jax.device_put(np.full(9, i), on_jitc))), range(200))
    assert list(sums) == [9 * i * i for i in range(200)]


def test_a_saved_executable_runs(on_jitc):
    saved = serialize_executable.serialize(jax.jit(lambda x: x @ x.T).lower(X).compile())
    loaded = serialize_executable.deserialize_and_load(
        *saved, backend=on_jitc.client, execution_devices=[on_jitc]
    )
    np.testing.assert_array_equal(loaded(X), X @ X.T)


def test_what_is_unsupported_is_an_error(on_jitc):
    with pytest.raises(jax.errors.JaxRuntimeError, match="no_such_function"):
        jax.ffi.ffi_call("no_such_function", X)(X)
    with pytest.raises(jax.errors.JaxRuntimeError, match="RESOURCE_EXHAUSTED"):
        jnp.ones((1 << 23, 1 << 23))
    with pytest.raises(jax.errors.JaxRuntimeError, match="malformed"):
        on_jitc.client.deserialize_executable(b"\x02\x08\x00\x0a\xff", [on_jitc], None)


def test_alone_it_serves_as_the_cpu_too(tmp_path):
    result = run_python(
        """
x = jnp.from_dlpack(np.arange(6, dtype=np.float32).reshape(2, 3).T, copy=True)
jax.jit(lambda x: jax.debug.callback(lambda y: print(jnp.sum(y[1])), x))(x)
print(jax.default_backend(), x.device == jax.devices("cpu")[0], jax.device_count())
""",
        JAX_COMPILATION_CACHE_DIR=str(tmp_path),
        XLA_FLAGS="--xla_force_host_platform_device_count=2",
    )
    assert (result.stdout, result.stderr) == ("5.0\njitc True 2\n", "")
    assert any(path.is_file() for path in (tmp_path / "jitc").rglob("*"))


def test_on_the_simulated_gpu():
    result = run_python(
        """
x = jax.jit(lambda x: x + 1, donate_argnums=0)(jnp.asarray(np.arange(6.0).reshape(2, 3).T))
jax.debug.print("{}", jax.jit(lambda x: jax.pure_callback(np.negative, x, x).sum(0))(x))
print(np.array(jax.device_put(x, jax.devices("cpu")[0]))[:, 1], jnp.copy(x).block_until_ready()[0])
""",
        JITC_DEVICE="cuda",
        LD_LIBRARY_PATH=os.environ["JITC_LIB_DIR"] + "/../cudasim",
    )
    assert (result.stdout, result.stderr) == ("[ -6. -15.]\n[4. 5. 6.] [1. 4.]\n", "")


def test_ctrl_c_ends_an_endless_loop():
    result = run_python(
        """
import os, signal, threading
def press_until_it_stops():
    while not done.wait(0.3):
        os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
x, done = jnp.ones(3), threading.Event()
forever = jax.jit(lambda x: jax.lax.while_loop(lambda x: x[0] > 0, jnp.sqrt, x)).lower(x).compile()
try:
    threading.Thread(target=press_until_it_stops).start()
    forever(x)
except KeyboardInterrupt:
    done.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
print(x.sum())
"""
    )
    assert result.stdout == "3.0\n", result.stderr


@pytest.mark.parametrize(
    ("name", "value", "output"),
    [("JITC_NUM_NODES", "2", "1\n"), ("JITC_DEVICE_COUNT", "-1", "must be from 1 to")],
)
def test_stray_settings(name, value, output):
    result = run_python("print(jax.device_count())", **{name: value})
    assert output in result.stdout + result.stderr


def test_installing_it_changes_nothing():
    result = run_python(
        "print(jax.default_backend(), 'libjitc' in open('/proc/self/maps').read())\n"
        "jax.devices('jitc')",
        JAX_PLATFORMS="",
    )
    assert result.stdout == "cpu False\n"
    assert "name it in JAX_PLATFORMS" in result.stderr


def test_a_jax_that_has_moved_its_modules_gets_a_message():
    result = run_python("del jax._src.interpreters.mlir._platforms_with_donation\njnp.ones(1)")
    assert "whose private modules differ" in result.stderr
