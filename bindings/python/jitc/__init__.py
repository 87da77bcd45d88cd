"""Compiles tensor programs to fused CPU or GPU code, at run time."""

from jitc._jit import jit
from jitc._library import Error, lib
from jitc.buffer import Buffer
from jitc.builder import Builder, trace
from jitc.context import Call, Context
from jitc.device import Device, Event, LaunchState, Stream
from jitc.enums import Code
from jitc.executable import Executable, KernelProfile
from jitc.function import Function, load
from jitc.graph import Graph
from jitc.options import Options
from jitc.types import Type
from jitc.value import Value

__all__ = [
    "Buffer",
    "Builder",
    "Call",
    "Code",
    "Context",
    "Device",
    "Error",
    "Event",
    "Executable",
    "Function",
    "Graph",
    "KernelProfile",
    "LaunchState",
    "Options",
    "Stream",
    "Type",
    "Value",
    "jit",
    "load",
    "trace",
]

#: Of the library that is loaded.
__version__: str = lib.jitc_version().decode()
