"""Arrays in a device's memory."""

from __future__ import annotations

import ctypes
import functools
import math
import weakref

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from jitc import _dlpack as dlpack
from jitc._declarations import jitc_dl_managed_tensor, jitc_dl_unversioned_tensor
from jitc._library import Handle, created, lib
from jitc.device import Device, Event, Stream, to_device
from jitc.types import Array, Type, Typed, dense, to_dtype, type_arguments

LIBRARY_ALIGNMENT = 64


class QueuedUses:
    """The work on a buffer that has been queued without waiting for it."""

    def __init__(self) -> None:
        self._write: Event | None = None
        self._reads: dict[int | None, Event] = {}  # The last on each stream.

    def add(self, event: Event, *, writes: bool) -> None:
        """The work must have been put after these uses with order_before()."""
        if writes:
            self._write, self._reads = event, {}
        else:
            self._reads[event.native_stream] = event

    def order_before(self, stream: Stream | None, *, writes: bool) -> None:
        for event in (self._write, *(self._reads.values() if writes else ())):
            if event is not None:
                event.order_before(stream)


class Buffer(Handle):
    """An uninitialised array with the type of `like`. Other libraries can take it as DLPack."""

    def __init__(
        self, like: Typed, device: Device | str = "cpu", alignment: int = LIBRARY_ALIGNMENT
    ) -> None:
        self.device = to_device(device)
        self.dtype, self.shape = like.dtype, Type(like.dtype, like.shape).known_shape
        self.nbytes: int = math.prod(self.shape) * lib.jitc_dtype_size(to_dtype(self.dtype))
        if alignment < 1 or alignment & (alignment - 1):
            raise ValueError(f"an alignment must be a power of two, not {alignment}")
        size = self.nbytes + max(alignment - LIBRARY_ALIGNMENT, 0)
        if min(self.shape, default=0) < 0 or size >= 2**63:
            raise ValueError(f"no array can have the shape {self.shape}")
        super().__init__(
            created(lib.jitc_buffer_create, self.device, size), lib.jitc_buffer_release
        )
        start: int = lib.jitc_buffer_data(self) or 0
        self._offset = -start % alignment
        assert self._offset + self.nbytes <= lib.jitc_buffer_size(self)
        self.address = start + self._offset
        self._uses = QueuedUses()
        self._base: Buffer | None = None  # The owner of its memory, if that is another.

    @classmethod
    def of(
        cls, data: ArrayLike, device: Device | str = "cpu", alignment: int = LIBRARY_ALIGNMENT
    ) -> Buffer:
        array = dense(data)
        buffer = cls(array, device, alignment)
        buffer.write(array)
        return buffer

    def write(self, data: Buffer | ArrayLike) -> None:
        """Overwrites it with an array of the same type."""
        source = data if isinstance(data, Buffer) else dense(data)
        check_type("the data", source, self)
        self._uses.order_before(None, writes=True)
        if isinstance(source, Buffer):
            self._copy(source, None)
        else:
            lib.jitc_buffer_write(self, self._offset, source.ctypes.data, self.nbytes, None)

    def numpy(self) -> Array:
        """A copy in host memory."""
        array = np.empty(self.shape, self.dtype)
        self._read(array.ctypes.data)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a Buffer becomes an array by a copy: np.from_dlpack() shares it")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        here = self.__dlpack_device__()
        there = here if dl_device is None else tuple(dl_device)
        if there not in (here, dlpack.HOST):
            raise BufferError(f"a Buffer on the DLPack device {here} cannot be moved to {there}")
        if there != here and copy is False:
            raise BufferError("a Buffer on a GPU cannot reach the host without a copy")
        if there == dlpack.HOST and stream is not None:
            raise ValueError(f"`stream` must be None for the host's memory, not {stream}")

        shared = self
        queue = (
            None if stream == dlpack.NO_ORDERING else dlpack.consumer_stream(self.device, stream)
        )
        if there != here:
            shared = Buffer(self)
            self._read(shared.address)
        elif copy:
            shared = Buffer(self, self.device)
            shared._copy(self, queue)
        elif stream != dlpack.NO_ORDERING:
            self._uses.order_before(queue, writes=True)  # The consumer may write.

        managed = shared._managed(versioned=max_version is not None and max_version[0] >= 1)
        if shared is not self and isinstance(managed, jitc_dl_managed_tensor):
            managed.flags |= dlpack.IS_COPIED
        capsule = dlpack.to_capsule(managed)
        self._last_capsule[:] = [capsule]
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        managed = self._managed(versioned=True)
        place = managed.tensor.device_type, managed.tensor.device_id
        managed.deleter(ctypes.addressof(managed))
        return place

    @functools.cached_property
    def _last_capsule(self) -> list[object]:
        """A consumer that refuses a capsule drops it while raising, and a ctypes destructor would
        lose that exception. So the last reference is left to a finaliser, which keeps it."""
        held: list[object] = []
        weakref.finalize(self, held.clear)
        return held

    def _managed(self, *, versioned: bool) -> dlpack.Managed:
        share, layout = (
            (lib.jitc_buffer_to_dlpack, jitc_dl_managed_tensor)
            if versioned
            else (lib.jitc_buffer_to_dlpack_unversioned, jitc_dl_unversioned_tensor)
        )
        managed = layout.from_address(created(share, self, *type_arguments(self)) or 0)
        managed.tensor.data = self.address
        return managed

    def _start(self, shape: tuple[int, ...]) -> Buffer:
        """A smaller array, which shares the start of this one's memory."""
        part = Buffer.__new__(Buffer)
        vars(part).update(vars(self))
        part._base, part.shape, part.nbytes = self, shape, math.prod(shape) * self.dtype.itemsize
        return part

    def _read(self, address: int) -> None:
        self._uses.order_before(None, writes=False)
        lib.jitc_buffer_read(self, self._offset, address, self.nbytes, None)

    def _copy(self, source: Buffer, stream: Stream | None) -> None:
        """Waits, unless there is a stream."""
        source._uses.order_before(stream, writes=False)
        lib.jitc_buffer_copy(self, self._offset, source, source._offset, self.nbytes, stream)
        if stream is not None:
            source._uses.add(Event(self.device, stream), writes=False)


def check_type(what: str, given: Typed, expected: Typed) -> None:
    if (given.dtype, given.shape) != (expected.dtype, expected.shape):
        wanted, found = (Type(each.dtype, each.shape) for each in (expected, given))
        raise TypeError(f"{what} must be {wanted}, not {found}")
