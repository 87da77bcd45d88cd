"""What JAX saves gives XLA's results, and what jitc saves loads in XLA."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax._src import effects
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

import jitc

X = np.random.default_rng(0).uniform(0.5, 2, (5, 4)).astype(np.float32)
CURRENT = stablehlo.get_current_version()


def program(x):
    masks = jnp.array([True, False, False, True]), jnp.ones(4, bool)
    return (
        lax.dot(x, x.T, precision="highest"),
        lax.exp(x, accuracy=lax.Tolerance(rtol=1e-5)) + jnp.exp2(x) + jnp.log2(x) + lax.erf(x),
        jnp.cumsum(x, 0),
        lax.top_k(x, 2),
        jnp.where(masks[0] & masks[1], x, 0),
    )


def check(module, *arguments, expected):
    results = jitc.load(module)(*arguments)
    for got, want in zip(jax.tree.leaves(results), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-5)


def artifact(text, version=CURRENT):
    with mlir.make_ir_context():
        return stablehlo.serialize_portable_artifact(ir.Module.parse(text), version, True)


@pytest.mark.parametrize("platforms", [["cpu"], ["cuda"]])
@pytest.mark.parametrize("shape", ["5, 4", "n, 4"])
def test_each_way_of_saving(platforms, shape):
    x = jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), X.dtype)
    exported = jax.export.export(jax.jit(program), platforms=platforms)(x)
    text = exported.mlir_module()
    older = artifact(text, "1.27.0")  # What the error about a newer op advises.
    saved = bytes(exported.serialize())
    for module in text, exported.mlir_module_serialized, saved, artifact(text), older:
        check(module, X, expected=program(X))


@pytest.mark.parametrize("platform", ["cpu", "cuda"])
def test_chlo_ops_within_bytecode(platform):
    def with_chlo(x):
        groups = jnp.array([2, 3])
        weights = jnp.stack([x[:4], 2 * x[1:]])
        return program(x), lax.ragged_dot(x, weights, groups, precision="highest")

    text = jax.jit(with_chlo).trace(X).lower(lowering_platforms=(platform,)).as_text()
    assert "chlo.top_k" in text
    check(artifact(text), X, expected=with_chlo(X))


def test_sharding_within_bytecode():
    mesh = jax.sharding.Mesh(jax.devices()[:1], "data")
    sharding = jax.NamedSharding(mesh, jax.P("data"))
    function = jax.jit(
        lambda x: lax.with_sharding_constraint(x + 1, sharding) * 2, in_shardings=sharding
    )
    exported = jax.export.export(function)(X)
    assert b"sdy" in exported.mlir_module_serialized
    # As the manual says to export for an older version.
    with mlir.make_ir_context():
        module = exported.mlir_module(serialized=False)
        older = stablehlo.serialize_portable_artifact(module, "1.27.0", allow_other_dialects=True)
    for saved in bytes(exported.serialize()), older:
        check(saved, X, expected=(X + 1) * 2)


@pytest.mark.parametrize("version", ["1.0.0", CURRENT])
@pytest.mark.parametrize("count", [1, 2, 8, 9, 17])
@pytest.mark.parametrize("period", [1, 3, 100])
def test_bool_constants(version, count, period):
    bools = np.arange(count) % period == 0
    module = artifact(jax.jit(lambda: jnp.asarray(bools)).lower().as_text(), version)
    check(module, expected=bools)


@pytest.mark.parametrize("platforms", [["cpu"], ["tpu", "cuda", "cpu"]])
def test_an_export_takes_the_arguments_of_its_call(platforms):
    def function(unused, x, key, y, last):
        return lax.platform_dependent(x, cpu=lambda x: x + 1, default=lambda x: x + 2) * y

    key = jax.random.key(0)
    arguments = [np.int16([1, 2]), X, key, X[0], np.zeros((), np.complex64)]
    exported = jax.export.export(jax.jit(function), platforms=platforms)(*arguments)
    assert exported.module_kept_var_idx == (1, 3)
    expected = exported.call(*arguments)
    arguments[2] = np.asarray(jax.random.key_data(key))
    check(bytes(exported.serialize(vjp_order=0)), *arguments, expected=expected)


def test_an_export_with_its_gradient_is_the_function():
    exported = jax.export.export(jax.jit(jnp.sin))(X)
    check(bytes(exported.serialize(vjp_order=1)), X, expected=np.sin(X))


def test_a_partitioned_export_takes_the_arguments_of_its_call():
    mesh = jax.sharding.AbstractMesh((2,), ("data",))
    x = jax.ShapeDtypeStruct(
        X.shape, X.dtype, sharding=jax.NamedSharding(mesh, jax.P(None, "data"))
    )
    exported = jax.export.export(jax.jit(lambda unused, x: -x), platforms=["cpu"])(X[0], x)
    graph = jitc.Graph.parse_partitioned(bytes(exported.serialize()), 1, 2)
    assert [graph.parameter_tile(i, partition=1, axis=i) for i in (0, 1)] == [(0, 1), (1, 2)]
    assert graph.result_tile(0, partition=1, axis=1) == (1, 2)


@dataclasses.dataclass(frozen=True)
class Beep(effects.Effect):
    pass


def test_an_ordered_effect_is_refused_by_name():
    exported = dataclasses.replace(
        jax.export.export(jax.jit(jnp.sin))(X), ordered_effects=(Beep(),)
    )
    with pytest.raises(jitc.Error, match=r"effect .*Beep"):
        jitc.Graph.parse(bytes(exported.serialize()))


@pytest.mark.parametrize(
    "preset", ["BF16_BF16_F32", "F16_F16_F32", "F32_F32_F32", "BF16_BF16_F32_X6"]
)
def test_algorithms(preset):
    rounded = X.astype(
        {"BF16_BF16_F32": jnp.bfloat16, "F16_F16_F32": np.float16}.get(preset, X.dtype)
    )
    rounded = rounded.astype(np.float64)
    function = jax.jit(lambda x: lax.dot(x, x.T, precision=preset))
    exported = jax.export.export(function, platforms=["cuda"])(X)
    for module in exported.mlir_module(), exported.mlir_module_serialized:
        check(module, X, expected=rounded @ rounded.T)


def test_a_tolerance_that_cannot_be_met():
    function = jax.jit(lambda x: lax.exp(x, accuracy=lax.Tolerance(atol=1e-30, rtol=1e-9)))
    exported = jax.export.export(function)(X)
    for module in exported.mlir_module(), exported.mlir_module_serialized:
        with pytest.raises(jitc.Error, match="atol = 1e-30, rtol = 1e-09, ulps = 0"):
            jitc.Graph.parse(module)


@pytest.mark.parametrize("form", ["text", "bytecode"])
def test_xla_runs_what_jitc_writes(form):
    exported = jax.export.export(jax.jit(program))(X)
    written = jitc.Graph.parse(exported.mlir_module()).export("input", form)
    if form == "text":
        written = artifact(written.decode())
    rewritten = dataclasses.replace(exported, mlir_module_serialized=written)
    assert "precision = [HIGHEST, HIGHEST]" in rewritten.mlir_module()
    results = jax.tree.leaves(rewritten.call(X))
    for got, want in zip(results, jax.tree.leaves(program(X)), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-5)
