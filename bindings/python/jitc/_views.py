"""Arrays that a function reads and writes where they lie, whatever their strides."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from jitc import _declarations as declared
from jitc._declarations import jitc_view
from jitc._dlpack import DEFAULT_STREAM, BorrowedTensor
from jitc._library import Error, ints, lib
from jitc.buffer import Buffer
from jitc.device import Device, LaunchState, to_device
from jitc.types import Array, Type, aligned_empty, dense, dims, from_dtype, plain, to_dtype

UNCHECKED = ctypes.c_size_t(-1).value
ON_HOST = (declared.JITC_DL_CPU, declared.JITC_DL_CUDA_HOST)
OVERLAP_EFFORT = 1000


class Tensor:
    """Another library's array, which is borrowed through DLPack for as long as this lasts."""

    def __init__(self, array: Any, device: Device, state: LaunchState | None) -> None:
        stream = (state and state.stream and state.stream.native) or DEFAULT_STREAM
        self.borrowed, self.view = BorrowedTensor(array, device, stream), jitc_view()
        self.is_on_host = device.uses_host_memory or self.borrowed.tensor.device_type in ON_HOST
        home = to_device("cpu") if self.is_on_host else device
        lib.jitc_dl_tensor_view(self.borrowed.address, home, ctypes.byref(self.view))
        self.dtype = from_dtype(self.view.dtype)
        self.shape = read_ints(self.view.dims, self.view.rank)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        size, view = self.dtype.itemsize, self.view
        strides = view.strides and tuple(size * s for s in read_ints(view.strides, view.rank))
        data = (view.data, not self.borrowed.is_writable)
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": f"|V{size}",
            "data": data,
            "strides": strides,
        }

    def numpy(self) -> Array:
        """Shares the memory, which must be the host's."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        return np.asarray(self).view(self.dtype)


Viewed = Array | Buffer | Tensor


def read_ints(address: int | None, count: int) -> tuple[int, ...]:
    return tuple((ctypes.c_int64 * count).from_address(address or 0))


def is_foreign(given: Any) -> bool:
    return not isinstance(given, np.ndarray | Buffer) and hasattr(given, "__dlpack__")


def borrow(given: Any, device: Device, state: LaunchState | None) -> Array | Tensor:
    tensor = Tensor(given, device, state)
    return tensor.numpy() if tensor.is_on_host else tensor


def is_addressable(array: Array) -> bool:
    """Whether its elements are aligned, in the host's byte order, and whole steps apart."""
    flags = array.flags
    if not (flags.aligned and array.dtype.isnative):
        return False
    return flags.c_contiguous or not any(
        stride % array.itemsize
        for stride, n in zip(array.strides, array.shape, strict=True)
        if n > 1
    )


def to_input(
    given: Any,
    number_dtype: np.dtype[Any] | None,
    device: Device,
    state: LaunchState | None,
    alignment: int,
) -> Viewed:
    """Copies only what jitc cannot address. The other arguments are as for dense()."""
    if isinstance(given, np.ndarray):
        array = plain(given)
        return array if is_addressable(array) else dense(array, None, alignment)
    if isinstance(given, Buffer | Tensor):
        return given
    if not is_foreign(given):
        return dense(given, number_dtype, alignment)
    try:
        found = borrow(given, device, state)
    except (BufferError, RuntimeError, TypeError, ValueError, Error):
        if not hasattr(given, "__array__"):
            raise
        return dense(given, None, alignment)  # It may be on another device, or on several.
    if isinstance(found, Tensor):
        return found
    breaks_promise = found.flags.c_contiguous and found.ctypes.data % alignment != 0
    return copy_of(found, alignment) if breaks_promise or not is_addressable(found) else found


def static_input(given: Any, number_dtype: np.dtype[Any] | None) -> Array:
    """The compiler reads it, so it is dense and in the host's memory."""
    if isinstance(given, Buffer):
        return given.numpy()
    return dense(to_input(given, number_dtype, to_device("cpu"), None, 1))


def copy_of(array: Array, alignment: int) -> Array:
    copy = aligned_empty(array.shape, array.dtype, alignment)
    copy[...] = array
    return copy


def is_dense(array: Viewed | None) -> bool:
    return array.flags.c_contiguous if isinstance(array, np.ndarray) else isinstance(array, Buffer)


def is_plain_output(out: Any) -> bool:
    """Whether it holds only what a launch on dense arrays can write."""
    if isinstance(out, np.ndarray):
        return bool(out.flags.carray and out.dtype.isnative)
    return all(map(is_plain_output, out)) if type(out) in (list, tuple) else isinstance(out, Buffer)


def must_be_copied(source: Viewed, target: Viewed | None) -> bool:
    """Whether writing `target` could change `source`. Two dense arrays may be a donation."""
    if not (isinstance(source, np.ndarray) and isinstance(target, np.ndarray)):
        return False
    if target.flags.c_contiguous:
        return not source.flags.c_contiguous and np.may_share_memory(source, target)
    try:
        return np.shares_memory(source, target, OVERLAP_EFFORT)  # type: ignore[arg-type]
    except RuntimeError:  # numpy gave up.
        return True


class Views:
    """A C array of jitc_view. None leaves one empty, and a Type without data."""

    def __init__(self, arrays: Sequence[Viewed | Type | None]) -> None:
        self._lists: list[Any] = []
        self.items = self._as_parameter_ = (jitc_view * len(arrays))(*map(self._describe, arrays))

    def _describe(self, array: Viewed | Type | None) -> jitc_view:
        if array is None:
            return jitc_view()
        if isinstance(array, Tensor):
            return array.view
        layout = to_dtype(array.dtype), len(array.shape), self._keep(dims(array))
        if isinstance(array, Type):
            size = math.prod(array.known_shape) * array.dtype.itemsize
            return jitc_view(None, *layout, None, None, size)
        if isinstance(array, Buffer):
            return jitc_view(array.address, *layout, None, None, array.nbytes)
        if array.flags.c_contiguous:
            return jitc_view(array.ctypes.data, *layout, None, None, array.nbytes)
        strides = self._keep([stride // array.itemsize for stride in array.strides])
        return jitc_view(array.ctypes.data, *layout, strides, None, UNCHECKED)

    def _keep(self, numbers: Sequence[int]) -> int:
        self._lists.append(ints(numbers))
        return ctypes.addressof(self._lists[-1])
