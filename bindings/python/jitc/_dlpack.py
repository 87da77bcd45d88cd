"""The capsules in which Python's array libraries pass DLPack tensors, by the array API standard."""

import contextlib
import ctypes as c
from typing import Any

import numpy as np

from jitc import _declarations as declared
from jitc._declarations import jitc_dl_managed_tensor, jitc_dl_tensor, jitc_dl_unversioned_tensor
from jitc.device import Device, Stream, to_device
from jitc.enums import DType
from jitc.types import Array, kind_of, plain, to_dtype

Managed = jitc_dl_managed_tensor | jitc_dl_unversioned_tensor

VERSION = (1, 0)
VERSIONED, UNVERSIONED = b"dltensor_versioned", b"dltensor"
READ_ONLY, IS_COPIED = 1, 2
HOST = (declared.JITC_DL_CPU, 0)
# What `stream` may be, besides a CUstream.
NO_ORDERING, DEFAULT_STREAM = -1, 1
CODES = {
    "b": declared.JITC_DL_BOOL,
    "i": declared.JITC_DL_INT,
    "u": declared.JITC_DL_UINT,
    "f": declared.JITC_DL_FLOAT,
    "c": declared.JITC_DL_COMPLEX,
}
# For the floats that are not IEEE's.
FLOAT_CODES = {
    DType.BF16: declared.JITC_DL_BFLOAT,
    **{d: getattr(declared, f"JITC_DL_{d.name}") for d in DType if d.name[:3] in ("F8E", "F4E")},
}
SUB_BYTE_BITS = {DType.F4E2M1FN: 4, DType.I4: 4, DType.U4: 4, DType.I2: 2, DType.U2: 2}

Destructor = c.PYFUNCTYPE(None, c.c_void_p)
_new = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, Destructor)(("PyCapsule_New", c.pythonapi))
# These take an address, because a destructor must not make a reference to its capsule.
_is_valid = c.PYFUNCTYPE(c.c_int, c.c_void_p, c.c_char_p)(("PyCapsule_IsValid", c.pythonapi))
_pointer = c.PYFUNCTYPE(c.c_void_p, c.c_void_p, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))


def _contents(capsule: int) -> Managed | None:
    """None once a consumer has taken the tensor, which it shows by renaming the capsule."""
    if _is_valid(capsule, VERSIONED):
        return jitc_dl_managed_tensor.from_address(_pointer(capsule, VERSIONED))
    if _is_valid(capsule, UNVERSIONED):
        return jitc_dl_unversioned_tensor.from_address(_pointer(capsule, UNVERSIONED))
    return None


def _delete_unless_taken(capsule: int) -> None:
    if (managed := _contents(capsule)) is not None:
        managed.deleter(c.addressof(managed))


_destructor = Destructor(_delete_unless_taken)
c.pythonapi.Py_IncRef(c.py_object(_destructor))  # At exit, a capsule may outlast this module.


def to_capsule(managed: Managed) -> object:
    name = VERSIONED if isinstance(managed, jitc_dl_managed_tensor) else UNVERSIONED
    return _new(c.addressof(managed), name, _destructor)


def consumer_stream(device: Device, stream: int | None) -> Stream | None:
    """The stream that `__dlpack__` was given. None is the default one."""
    if stream is None or stream == DEFAULT_STREAM:
        return None
    if stream <= 0:
        raise ValueError(f"`stream` must be None, -1, 1, 2 or a CUstream, not {stream}")
    return Stream(device, stream)


class BorrowedTensor:
    """The DLTensor of an array, ready for work on `stream`. It lasts as long as this does."""

    def __init__(self, array: Any, device: Device, stream: int) -> None:
        self.array, self.flags = array, 0
        if isinstance(array, np.ndarray):
            self._describe(plain(array))
        else:
            self._request(device, stream)
        self.address = c.addressof(self.tensor)

    @property
    def is_writable(self) -> bool:
        # Not every producer sets the flag, and an unversioned tensor has none.
        with contextlib.suppress(TypeError, ValueError, BufferError):
            if memoryview(self.array).readonly:
                return False
        with contextlib.suppress(AttributeError, TypeError, KeyError, RuntimeError):
            if self.array.__cuda_array_interface__["data"][1]:
                return False
        return not self.flags & (READ_ONLY | IS_COPIED)

    def _describe(self, array: Array) -> None:
        """numpy exports no bf16, and its older releases no bools and nothing that is read-only."""
        dtype = to_dtype(array.dtype)
        self.dims = np.array([array.shape, array.strides], np.int64)
        # A stride that is not a number of elements must not round to the dense one.
        self.dims[1] = np.where(self.dims[1] % array.itemsize, 0, self.dims[1] // array.itemsize)
        self.flags = 0 if array.flags.writeable else READ_ONLY
        self.tensor = jitc_dl_tensor(
            data=array.ctypes.data,
            device_type=declared.JITC_DL_CPU,
            ndim=array.ndim,
            dtype_code=FLOAT_CODES.get(dtype, CODES[kind_of(array.dtype)]),
            dtype_bits=SUB_BYTE_BITS.get(dtype, 8 * array.itemsize),
            dtype_lanes=1,
            shape=self.dims[0].ctypes.data,
            strides=self.dims[1].ctypes.data,
        )

    def _request(self, device: Device, stream: int) -> None:
        if not hasattr(self.array, "__dlpack__"):
            raise TypeError(f"expected an array with __dlpack__, not {type(self.array).__name__}")
        place = getattr(self.array, "__dlpack_device__", lambda: (declared.JITC_DL_CUDA, 0))
        kind, number = place()
        has_streams = kind in (declared.JITC_DL_CUDA, declared.JITC_DL_CUDA_MANAGED)
        order = {"stream": stream} if has_streams and not device.uses_host_memory else {}
        try:
            self.capsule = self.array.__dlpack__(**order, max_version=VERSION, copy=False)
        except TypeError:  # The standard had neither keyword before 2023.
            self.capsule = self.array.__dlpack__(**order)
        if kind == declared.JITC_DL_CUDA_MANAGED and device.uses_host_memory:
            to_device(f"cuda:{number}").synchronize()  # It is ready only on the default stream.

        managed = _contents(id(self.capsule))
        if managed is None:
            raise BufferError("__dlpack__ gave no unused DLPack capsule")
        if isinstance(managed, jitc_dl_managed_tensor):
            if managed.major_version != VERSION[0]:
                raise BufferError(f"jitc reads DLPack 1, not {managed.major_version}")
            self.flags = managed.flags
        self.tensor = managed.tensor
