"""Loads the plugin, and turns JAX's configuration into its options."""

import os
import re
import socket
from pathlib import Path
from typing import Any

import jax
from jax._src import distributed, xla_bridge
from jax._src.lib import xla_client

from jax_plugins.jitc_plugin import interrupts

LIBRARY = "pjrt_c_api_jitc_plugin.so"


def library_path() -> str:
    """Where `jitc` looks, without the time that importing it takes."""
    own = Path(__file__).resolve().parents[2] / "jitc" / "lib"
    return os.path.join(os.environ.get("JITC_LIB_DIR") or (own if own.is_dir() else ""), LIBRARY)


def runs_on_host() -> bool:
    return not os.environ.get("JITC_DEVICE", "").startswith("cuda")


def address_towards(coordinator: str) -> str:
    """This machine's address on the route to `coordinator`. Nothing is sent."""
    host, port = coordinator.rsplit(":", 1)
    family, _, _, _, peer = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM))
    with socket.socket(family, socket.SOCK_DGRAM) as route:
        route.connect(peer)
        return str(route.getsockname()[0])


def cpu_device_count() -> int:
    if jax.config.jax_num_cpu_devices > 0:
        return int(jax.config.jax_num_cpu_devices)
    flags = os.environ.get("XLA_FLAGS", "")
    return int([1, *re.findall(r"xla_force_host_platform_device_count=(\d+)", flags)][-1])


def options() -> dict[str, str | int]:
    """jitc's own environment variables come first."""
    chosen: dict[str, str | int] = {}
    if runs_on_host():
        chosen["device_count"] = cpu_device_count()
    folder = jax.config.jax_compilation_cache_dir
    # An empty JITC_CACHE_DIR turns the cache off.
    if (
        "JITC_CACHE_DIR" not in os.environ
        and folder
        and "://" not in folder
        and jax.config.jax_enable_compilation_cache
    ):
        chosen["cache_dir"] = os.path.join(folder, "jitc")
    coordinator = distributed.global_state.coordinator_address
    if coordinator and runs_on_host() and not os.environ.get("JITC_COLLECTIVES_HOST"):
        chosen["collectives_host"] = address_towards(coordinator)
    return {key: value for key, value in chosen.items() if not os.getenv(f"JITC_{key.upper()}")}


def create() -> Any:
    if not xla_client.pjrt_plugin_loaded("jitc"):
        xla_client.load_pjrt_plugin_dynamically("jitc", library_path())
        interrupts.start_watching(library_path())
    client = xla_bridge.make_pjrt_c_api_client("jitc", options)
    # Callbacks, DLPack and many programs ask for the back end `cpu`, which JAX_PLATFORMS hides.
    if "cpu" not in jax.config.jax_platforms.split(","):
        xla_bridge._backends["cpu"] = (
            client
            if runs_on_host()
            else xla_client.make_c_api_client("jitc", {"device": "cpu", "device_count": 1}, None)
        )
    return client
