"""Compiles tensor programs to fused CPU or GPU code, at run time."""

from jitc import random
from jitc._jit import jit
from jitc._library import Error, lib
from jitc._trees import tree_map
from jitc.buffer import Buffer
from jitc.builder import Builder, trace
from jitc.collectives import Collectives, Group, Transfer
from jitc.context import Call, Context
from jitc.control_flow import cond, fori_loop, scan, switch, while_loop
from jitc.device import Device, Event, LaunchState, Stream
from jitc.enums import Code
from jitc.executable import Executable, KernelProfile
from jitc.function import Function, load
from jitc.graph import Graph
from jitc.options import Options
from jitc.rules import custom_jvp, custom_vjp, recompute, stop_gradient
from jitc.transforms import grad, jvp, value_and_grad, vjp, vmap
from jitc.types import Type
from jitc.value import Value

__all__ = [
    "Buffer",
    "Builder",
    "Call",
    "Code",
    "Collectives",
    "Context",
    "Device",
    "Error",
    "Event",
    "Executable",
    "Function",
    "Graph",
    "Group",
    "KernelProfile",
    "LaunchState",
    "Options",
    "Stream",
    "Transfer",
    "Type",
    "Value",
    "cond",
    "custom_jvp",
    "custom_vjp",
    "fori_loop",
    "grad",
    "jit",
    "jvp",
    "load",
    "random",
    "recompute",
    "scan",
    "stop_gradient",
    "switch",
    "trace",
    "tree_map",
    "value_and_grad",
    "vjp",
    "vmap",
    "while_loop",
]

#: Of the library that is loaded.
__version__: str = lib.jitc_version().decode()
