"""How the primitives that have no good rule for an unknown platform become StableHLO for jitc."""

from collections.abc import Callable
from typing import Any

from jax._src import callback, checkify, debugging
from jax._src.interpreters import mlir
from jax._src.lax import linalg, parallel

from jax_plugins.jitc_plugin.tridiagonal import tridiagonal

Rule = Callable[..., Any]


class Disguised:
    """A module's context that names another platform."""

    def __init__(self, context: Any, platform: str) -> None:
        self.context, self.platforms = context, (platform,)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.context, name)


def as_for_tpu(rule: Rule) -> Rule:
    """For a TPU, JAX calls Python through `send` and `recv` rather than through XLA's own FFI."""

    def lower(context: Any, *operands: Any, **parameters: Any) -> Any:
        if parameters.get("partitioned"):
            if getattr(context.module_context.axis_context, "num_devices", 1) > 1:
                raise NotImplementedError("on jitc, `partitioned=True` works only in `shard_map`")
            parameters["partitioned"] = False  # The device's shard is all that it sees.
        disguised = context.replace(module_context=Disguised(context.module_context, "tpu"))
        results = rule(disguised, *operands, **parameters)
        if disguised.tokens_out is not None:
            context.set_tokens_out(disguised.tokens_out)
        return results

    return lower


def rule_of(primitive: Any, platform: str) -> Rule:
    entry = mlir._platform_specific_lowerings[platform].get(primitive) or mlir._lowerings[primitive]
    rule: Rule = entry.rule
    return rule


def register_rules() -> None:
    if "jitc" not in mlir._platforms_with_donation:
        mlir._platforms_with_donation.append("jitc")

    # Each use takes new channels, so none may be cached.
    for primitive in (
        callback.pure_callback_p,
        callback.io_callback_p,
        debugging.debug_callback_p,
        debugging.debug_print_p,
        checkify.check_p,
    ):
        rule = as_for_tpu(rule_of(primitive, "cpu"))
        mlir.register_lowering(primitive, rule, platform="jitc", cacheable=False)

    # jitc reads the calls of LAPACK as its own factorisations, on every device.
    for primitive in (
        linalg.cholesky_p,
        linalg.eigh_p,
        linalg.geqrf_p,
        linalg.householder_product_p,
        linalg.lu_p,
        linalg.svd_p,
    ):
        mlir.register_lowering(primitive, rule_of(primitive, "cpu"), platform="jitc")
    mlir.register_lowering(linalg.tridiagonal_p, mlir.lower_fun(tridiagonal), platform="jitc")

    broadcast = parallel.pbroadcast_p
    mlir.register_lowering(broadcast, rule_of(broadcast, "cuda"), platform="jitc")
