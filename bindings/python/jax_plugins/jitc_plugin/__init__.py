"""JAX finds this package when it starts. Nothing more is loaded unless JAX_PLATFORMS names jitc."""

import logging
from typing import Any

import jax

TESTED_RELEASES = "0.10.2 and 0.12.2"


def is_wanted() -> bool:
    return "jitc" in (jax.config.jax_platforms or "").split(",")


def mismatch(cause: Exception) -> str:
    return (
        f"jitc's plugin cannot work with JAX {jax.__version__}, whose private modules differ from "
        f"those of {TESTED_RELEASES}. Update jitc, or install one of those. The cause: {cause!r}"
    )


def create_client() -> Any:
    if not is_wanted():
        raise RuntimeError("name it in JAX_PLATFORMS, as in `jitc` or `cpu,jitc`")
    try:
        from jax_plugins.jitc_plugin import client, dlpack, lowering

        lowering.register_rules()
        dlpack.teach_arrays()
        return client.create()
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        raise RuntimeError(mismatch(error)) from error


def initialize() -> None:
    try:
        from jax._src import xla_bridge

        xla_bridge.register_backend_factory("jitc", create_client, priority=-1, fail_quietly=True)
    except (ImportError, AttributeError, TypeError) as error:
        if is_wanted():
            logging.getLogger(__name__).error(mismatch(error))
