"""What the library's calls back into Python share."""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from jitc import _declarations as declared
from jitc._library import Error, lib
from jitc.enums import Code
from jitc.types import Array, read_type

# What the library holds as `user_data` is a key of this, until it releases that.
lent: dict[int, Any] = {}
_keys = itertools.count(1)
_release = declared.jitc_release_callback(lambda key: lent.pop(key))


def lend(callbacks: object) -> tuple[int, Any]:
    key = next(_keys)
    lent[key] = callbacks
    return key, _release


def answering(callback: Callable[..., object]) -> Callable[..., Any]:
    """Turns the callback's exception into the error that it returns."""

    def answer(*arguments: Any) -> Any:
        try:
            callback(*arguments)
        except BaseException as error:  # ctypes would print it, and let the launch go on.
            code, message = Code.INTERNAL.value, f"{type(error).__name__}: {error}"
            if isinstance(error, Error):
                code, message = error.code, str(error)
            return lib.jitc_error_create(code, message.encode(errors="replace"))
        return None

    return answer


def view_bytes(address: int | None, *shape: int, writeable: bool = True) -> Array:
    memory: Any = (ctypes.c_char * int(np.prod(shape))).from_address(address or 0)
    array = np.ndarray(shape, np.uint8, memory)
    array.flags.writeable = writeable
    return array


def view(address: int | None, c_type: int, writeable: bool = True) -> Array:
    found = read_type(c_type)
    memory = view_bytes(address, lib.jitc_type_byte_size(c_type), writeable=writeable)
    return memory.view(found.dtype).reshape(found.known_shape)
