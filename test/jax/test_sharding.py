"""Programs on four of the plugin's devices give the shards that XLA's four give."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

X = np.random.default_rng(0).standard_normal((8, 8)).astype(np.float32)
TILES = P("x", "y")


def mesh_of(platform, axis_type=AxisType.Auto):
    devices = np.array(jax.devices(platform))[[2, 0, 3, 1]].reshape(2, 2)
    return Mesh(devices, ("x", "y"), axis_types=(axis_type, axis_type))


def agree(program, spec=TILES, axis_type=AxisType.Auto, x=X, same_sharding=True):
    """`program` runs under each back end's mesh, on an array that `spec` shards."""
    results = []
    for platform in "jitc", "cpu":
        with jax.set_mesh(mesh := mesh_of(platform, axis_type)):
            results.append(jax.tree.leaves(program(jax.device_put(x, NamedSharding(mesh, spec)))))
    for got, want in zip(*results, strict=True):
        assert {device.platform for device in got.devices()} == {"jitc"}
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        pairs = zip(got.addressable_shards, want.addressable_shards, strict=True)
        for shard, theirs in pairs:
            assert shard.index == theirs.index or not same_sharding
            expected = np.asarray(want)[shard.index].astype(np.complex128)
            actual = np.asarray(shard.data).astype(np.complex128)
            np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


def mapped(function, in_specs=TILES, out_specs=TILES, **options):
    # A shard_map of JAX 0.10 keeps the first mesh that it meets.
    return lambda *a: jax.shard_map(function, in_specs=in_specs, out_specs=out_specs, **options)(*a)


def ring(a):
    return lax.ppermute(a, ("x", "y"), [(i, (i + 1) % 4) for i in range(4)])


def loss(a):
    return mapped(lambda t: lax.psum(jnp.sin(ring(t) @ t).sum(), ("x", "y")), out_specs=P())(a)


def nested(half):
    inner = mapped(lambda t: lax.psum(t, "y") * t, P(None, "y"), P(None, "y"), axis_names={"y"})
    return lax.pmax(jnp.cumsum(inner(half), 1), "x") + half * lax.axis_index("x")


MANUAL = {
    "psum": mapped(lambda a: lax.psum(a, "x"), out_specs=P(None, "y")),
    "pmean of a tree": mapped(lambda a: lax.pmean((a, a[0] * 2), ("y", "x")), out_specs=P()),
    "pmin": mapped(lambda a: lax.pmin(a, "y") - a),
    "all_gather": mapped(lambda a: lax.all_gather(a, ("y", "x"), axis=1, tiled=True)),
    "psum_scatter": mapped(lambda a: lax.psum_scatter(a, "y", scatter_dimension=1, tiled=True)),
    "all_to_all": mapped(lambda a: lax.all_to_all(a, ("y", "x"), 0, 1, tiled=True)),
    "ppermute": mapped(lambda a: lax.ppermute(a, "x", [(0, 1)]) + ring(a)),
    "axis_index": mapped(lambda a: a + lax.axis_index("x") * 10 + lax.axis_index("y")),
    "other tiles": mapped(lambda a: a[::-1], P(("y", "x")), P(None, ("x", "y"))),
    "a loop within": mapped(lambda a: lax.fori_loop(0, 3, lambda i, t: ring(t) + i, a)),
    "branches that differ": mapped(
        lambda a: lax.cond(lax.axis_index("x") == 0, jnp.sin, lambda t: t * lax.psum(t, "y"), a)
    ),
    "within a scan": lambda a: lax.scan(lambda t, _: (mapped(ring)(t) * 2, t.sum()), a, length=3)[
        0
    ],
    "within a branch": lambda a: lax.cond(a.sum() > 0, mapped(ring), jnp.transpose, a),
    "partly manual": mapped(nested, P("x"), P("x"), axis_names={"x"}),
    "gradient": jax.value_and_grad(jax.checkpoint(loss)),
}


@pytest.mark.parametrize("name", MANUAL)
def test_manual(name):
    agree(jax.jit(MANUAL[name]), same_sharding=name not in ("partly manual", "within a branch"))


def test_eager_shard_map():
    agree(MANUAL["psum"])


@pytest.mark.parametrize("dtype", [bool, jnp.int4, jnp.float8_e5m2, jnp.bfloat16, np.complex64])
def test_element_types(dtype):
    agree(jax.jit(mapped(ring)), P("y"), x=(X * 2).astype(dtype))


def test_pmap():
    def function(a, scale):
        paired = lax.psum(a, "i", axis_index_groups=[[0, 3], [2, 1]])
        return paired * scale + lax.all_gather(a, "i").max(0) + lax.axis_index("i")

    got, want = (
        jax.pmap(function, "i", in_axes=(1, None), devices=jax.devices(platform))(X[:, :4], 2.0)
        for platform in ("jitc", "cpu")
    )
    np.testing.assert_allclose(got, want, rtol=1e-5)


@pytest.mark.parametrize("spec", [TILES, P(("y", "x")), P(None, "y"), P()], ids=str)
def test_automatic(spec):
    def function(a):
        return a - a.mean(0), jnp.sort(a @ a.T, 0), jax.random.normal(jax.random.key(1), a.shape)

    agree(jax.jit(function), spec, same_sharding=False)
    agree(jax.jit(function, out_shardings=P("y", "x")), spec)
    agree(jax.jit(lambda a: jnp.where(a > 0, a, 2 * a)), spec)
    agree(jax.jit(lambda a: lax.with_sharding_constraint(a.T, P("x")) + 1), spec)


def test_explicit():
    def function(a):
        product = jnp.einsum("ab,cb->ac", a, a, out_sharding=P("y"))
        return jnp.sin(a) + a.sum(0), jax.reshard(product, P(None, "x")), a.argmax()

    agree(jax.jit(function), axis_type=AxisType.Explicit)
    agree(function, axis_type=AxisType.Explicit)


def test_donation():
    def function(a):
        result = jax.jit(mapped(ring), donate_argnums=0)(a)
        assert a.is_deleted()
        return result

    agree(function)


def test_callbacks():
    seen = []

    def record(a):
        seen.append(np.asarray(a))
        return seen[-1] + 1

    with jax.set_mesh(mesh_of("jitc")):
        x = jax.device_put(X, TILES)
        once = jax.jit(lambda a: io_callback(record, a, 2 * a, ordered=True))(x)
        for shard in once.addressable_shards:
            np.testing.assert_array_equal(shard.data, (2 * X + 1)[shard.index])
        assert [a.shape for a in seen] == [(8, 8)]
        each = jax.jit(mapped(lambda a: jax.pure_callback(record, a, a), check_vma=False))(x)
        np.testing.assert_array_equal(each, X + 1)
        assert [a.shape for a in seen[1:]] == [(4, 4)] * 4
