"""DLPack for jitc's arrays, which jaxlib has in full only for its own platforms."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from jax._src.array import ArrayImpl
from jax._src.dlpack import DLDeviceType
from jax._src.lib import _jax

from jax_plugins.jitc_plugin.client import runs_on_host

HOST = (DLDeviceType.kDLCPU, 0)
JAXS_DEVICE, JAXS_EXPORT = ArrayImpl.__dlpack_device__, ArrayImpl.__dlpack__
JAXS_IMPORT = _jax.dlpack_managed_tensor_to_buffer


def is_ours(array: Any) -> bool:
    """JAX has an error of its own for an array on several devices."""
    return [device.platform for device in array.devices()] == ["jitc"]


def dlpack_device(array: Any) -> Any:
    if not is_ours(array):
        return JAXS_DEVICE(array)
    if not runs_on_host():
        raise BufferError("jitc exports only CPU arrays through DLPack; copy with np.asarray()")
    return HOST


def lendable(array: Any, element: str, request: dict[str, Any]) -> Any:
    """A view. Before DLPack 1 a tensor cannot be read-only, and numpy would refuse one that is."""
    read_only = (request.get("max_version") or (0, 0)) >= (1, 0)
    interface = {"version": 3, "shape": array.shape, "typestr": np.dtype(element).str}
    interface["data"] = (array.ctypes.data, read_only)
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


def export(array: Any, **request: Any) -> Any:
    if not is_ours(array):
        return JAXS_EXPORT(array, **request)
    dlpack_device(array)
    shared = np.asarray(array)  # While this lasts, the memory is neither freed nor donated.
    if shared.dtype.isbuiltin == 1:
        return lendable(shared, shared.dtype.str, request).__dlpack__(**request)

    from jitc._dlpack import FLOAT_CODES, SUB_BYTE_BITS, _contents
    from jitc.types import to_dtype

    # numpy exports none of the narrow floats, so it gets their bits.
    if (dtype := to_dtype(shared.dtype)) in SUB_BYTE_BITS:
        raise BufferError(f"DLPack packs {shared.dtype}, but jitc gives each element a byte")
    capsule = lendable(shared, f"=u{shared.itemsize}", request).__dlpack__(**request)
    if managed := _contents(id(capsule)):
        managed.tensor.dtype_code = FLOAT_CODES[dtype]
    return capsule


def import_tensor(tensor: Any, device: Any, stream: Any, copy: bool | None, *rest: Any) -> Any:
    """jaxlib 0.10.2 cannot copy a tensor to a plugin's device."""
    if copy and device.platform == "jitc":
        return JAXS_IMPORT(tensor, device, stream, None, *rest).copy()
    return JAXS_IMPORT(tensor, device, stream, copy, *rest)


def teach_arrays() -> None:
    _jax.dlpack_managed_tensor_to_buffer = import_tensor
    ArrayImpl.__dlpack_device__, ArrayImpl.__dlpack__ = dlpack_device, export
