"""Two processes under jax.distributed on loopback, with two devices each. Both run this file."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

ROWS = P(("a", "b"))
X = np.random.default_rng(0).integers(-9, 9, (16, 8)).astype(np.float32)
PARTS = X.reshape(2, 2, 4, 8)


def make_mesh() -> Mesh:
    """Each axis crosses the processes, and the ranks are not in the devices' order."""
    return Mesh(np.array(jax.devices())[[[3, 0], [1, 2]]], ("a", "b"))


def distribute(mesh: Mesh) -> jax.Array:
    return jax.make_array_from_callback(X.shape, NamedSharding(mesh, ROWS), X.__getitem__)


def check_shards(array: jax.Array, want: np.ndarray) -> None:
    assert len(array.addressable_shards) == 2
    for shard in array.addressable_shards:
        assert shard.device.platform == "jitc"
        np.testing.assert_array_equal(shard.data, want.reshape(array.shape)[shard.index])


def check(body: Callable[[jax.Array], jax.Array], want: np.ndarray) -> None:
    """want[a, b] is the result of the device at that place in the mesh."""
    mesh = make_mesh()
    mapped = jax.shard_map(body, mesh=mesh, in_specs=ROWS, out_specs=ROWS, check_vma=False)
    check_shards(jax.jit(mapped)(distribute(mesh)), want)


def check_sum() -> None:
    check(lambda x: lax.psum(x, ("a", "b")), np.broadcast_to(PARTS.sum((0, 1)), PARTS.shape))


def exchange() -> None:
    check_sum()
    check(lambda x: lax.pmax(x, "b"), PARTS.max(1, keepdims=True).repeat(2, 1))
    check(lambda x: lax.all_gather(x, "a"), np.stack([PARTS.swapaxes(0, 1)] * 2))
    check(lambda x: lax.psum_scatter(x, "b", tiled=True), PARTS.sum(1))
    check(
        lambda x: lax.all_to_all(x, ("a", "b"), 0, 0, tiled=True),
        X.reshape(4, 4, 8).swapaxes(0, 1),
    )
    ring = [(i, (i + 1) % 4) for i in range(4)]
    check(
        lambda x: lax.fori_loop(0, 3, lambda _, y: lax.ppermute(y, ("a", "b"), ring), x),
        np.roll(X, 12, 0),
    )

    rows = NamedSharding(make_mesh(), ROWS)
    automatic = jax.jit(lambda x: jnp.cumsum(x, 0), out_shardings=rows)
    check_shards(automatic(distribute(make_mesh())), X.cumsum(0))

    mine = PARTS[jax.process_index()]
    total = jax.pmap(lambda x: lax.psum(x, "i"), "i")(mine)
    np.testing.assert_array_equal(total, [PARTS.sum((0, 1))] * 2)


def expect_failure(cause: str) -> None:
    for message in (cause, "out of step"):
        with pytest.raises(jax.errors.JaxRuntimeError, match=message):
            check_sum()
    os._exit(0)  # JAX's own shutdown would wait for the other process.


def die() -> None:
    check_sum()
    if jax.process_index() == 1:
        os._exit(0)
    expect_failure(r"UNAVAILABLE.*exchange with rank \d failed")


def stay_away() -> None:
    if jax.process_index() == 1:
        sys.stdin.read()
    expect_failure(r"UNAVAILABLE.*rank [23] did not arrive")


def fail_alone() -> None:
    """The other process must not take the next program's array for the one that it waits for."""

    def copy_or_fail(x: jax.Array) -> jax.Array:
        assert jax.process_index() == 0
        return x

    check_sum()
    with pytest.raises(jax.errors.JaxRuntimeError):
        check(lambda x: lax.psum(jax.pure_callback(copy_or_fail, x, x), ("a", "b")), X)
    expect_failure("out of step")


def run_pair(scenario: Callable[[], None], timeout_s: int = 60) -> int:
    """The first process's exit code. The second is killed if the first does not need it to end."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    environment = os.environ | {
        "JAX_PLATFORMS": "jitc",
        "JAX_NUM_CPU_DEVICES": "2",
        "JITC_COLLECTIVES_TIMEOUT": str(timeout_s),
    }
    command = [sys.executable, __file__, scenario.__name__, address]
    first, second = (
        subprocess.Popen([*command, process], env=environment, stdin=subprocess.PIPE)
        for process in "01"
    )
    try:
        return first.wait(120) or (0 if scenario is stay_away else second.wait(120))
    finally:
        for process in (first, second):
            process.kill()
            process.communicate()


def test_collectives_cross_processes():
    assert run_pair(exchange) == 0


def test_a_process_that_dies_is_an_error():
    assert run_pair(die) == 0


def test_a_launch_that_fails_in_one_process_fails_in_both():
    assert run_pair(fail_alone) == 0


def test_a_process_that_never_launches_is_an_error():
    assert run_pair(stay_away, timeout_s=2) == 0


if __name__ == "__main__":
    name, coordinator, index = sys.argv[1:]
    jax.distributed.initialize(
        coordinator,
        num_processes=2,
        process_id=int(index),
        coordinator_bind_address=coordinator,
        cluster_detection_method="deactivate",
        initialization_timeout=60,
    )
    globals()[name]()
