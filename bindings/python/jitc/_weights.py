"""Gathers the arrays that Graph.bind() takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from jitc._library import Handle, created, lib, reading, text
from jitc._views import static_input
from jitc.types import type_arguments

Source = Mapping[str, Any] | str | os.PathLike[str]
#: Arrays by name, the path of a safetensors file, or several of those.
Weights = Source | Iterable[Source]


def gathered(weights: Weights) -> Handle:
    handle = Handle(created(lib.jitc_weights_create), lib.jitc_weights_release)
    for source in [weights] if isinstance(weights, Mapping | str | os.PathLike) else weights:
        if isinstance(source, Mapping):
            add_arrays(handle, source, "")
        else:
            with reading(source) as path:
                lib.jitc_weights_map_file(handle, path)
    return handle


def add_arrays(handle: Handle, arrays: Mapping[Any, Any], prefix: str) -> None:
    for key, given in arrays.items():
        name = f"{prefix}{key}"
        if isinstance(given, Mapping):
            add_arrays(handle, given, f"{name}.")
            continue
        try:
            array = static_input(given, None)
            described = type_arguments(array)
        except TypeError as error:
            raise TypeError(f"the weight {name!r}: {error}") from error
        lib.jitc_weights_add(handle, text(name), *described, array.ctypes.data, array.nbytes)
