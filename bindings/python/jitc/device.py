"""Devices, and their queues of work."""

import ctypes
import functools
from collections.abc import Callable

from jitc import _declarations as declared
from jitc._callbacks import answering, lend, lent, view
from jitc._library import Handle, created, decoded, lib, text
from jitc.collectives import TABLE, Collectives
from jitc.context import Context, default_context
from jitc.types import Array

Channel = Callable[[int, Array], object]

_send = declared.jitc_send_callback(
    answering(lambda key, channel, of, data: lent[key][0](channel, view(data, of, writeable=False)))
)
_recv = declared.jitc_recv_callback(
    answering(lambda key, channel, of, data: lent[key][1](channel, view(data, of)))
)


class Device(Handle):
    """One of "cpu", "cpu:ARCH", "cuda", "cuda:N", "cuda:sm_NN" and "reference"."""

    def __init__(self, name: str = "cpu", context: Context | None = None) -> None:
        pointer = created(lib.jitc_device_open, context or default_context(), text(name))
        super().__init__(pointer, lib.jitc_device_release)
        self.target = decoded(lib.jitc_device_target(self))
        self.description = decoded(lib.jitc_device_description(self))
        self.uses_host_memory: bool = lib.jitc_device_uses_host_memory(self)

    @property
    def memory_in_use(self) -> int:
        return int(lib.jitc_device_memory_in_use(self))

    @property
    def peak_memory(self) -> int:
        return int(lib.jitc_device_peak_memory(self))

    def synchronize(self) -> None:
        lib.jitc_device_synchronize(self)


@functools.cache
def _named_device(name: str) -> Device:
    return Device(name)


def to_device(device: Device | str) -> Device:
    """A name always gives the same device, so that its buffers work with its executables."""
    return _named_device(device) if isinstance(device, str) else device


class Stream(Handle):
    """A new queue of work, or another library's CUstream if `native` is given."""

    def __init__(self, device: Device | str, native: int | None = None) -> None:
        if native is None:
            pointer = created(lib.jitc_stream_create, to_device(device))
        else:
            pointer = created(lib.jitc_stream_wrap, to_device(device), native)
        super().__init__(pointer, lib.jitc_stream_release)
        self.native: int | None = lib.jitc_stream_native(self)

    def synchronize(self) -> None:
        lib.jitc_stream_synchronize(self)


class Event(Handle):
    """The work that has been queued so far on a stream. None is the device's default stream."""

    def __init__(self, device: Device | str, stream: Stream | None = None) -> None:
        pointer = created(lib.jitc_event_record, to_device(device), stream)
        super().__init__(pointer, lib.jitc_event_release)
        self.native_stream = stream.native if stream else None

    def order_before(self, stream: Stream | None = None) -> None:
        """Makes the stream's later work wait for this. The caller does not wait."""
        lib.jitc_event_order_before(self, stream)


class LaunchState(Handle):
    """A stream, a workspace and a cancel flag, for one launch at a time."""

    def __init__(self, device: Device | str = "cpu", stream: Stream | None = None) -> None:
        pointer = created(lib.jitc_launch_state_create, to_device(device))
        super().__init__(pointer, lib.jitc_launch_state_release)
        lib.jitc_launch_state_set_stream(self, stream)
        self.stream = stream

    def set_cancelled(self, cancelled: bool = True) -> None:
        """While this is set, launches stop early with an error. Any thread may call it."""
        lib.jitc_launch_state_set_cancelled(self, cancelled)

    def set_channels(self, send: Channel | None = None, recv: Channel | None = None) -> None:
        """Serves later launches with `send(channel, array)`, and `recv(channel, array)`, which
        fills it. They must not keep the array. An exception ends the launch."""
        on_send = _send if send else declared.jitc_send_callback()
        on_recv = _recv if recv else declared.jitc_recv_callback()
        lib.jitc_launch_state_set_channels(self, on_send, on_recv, *lend((send, recv)))

    def set_collectives(self, rank: int, collectives: Collectives | None = None) -> None:
        """Gives later launches their rank, and what moves the bytes of their collectives."""
        if not 0 <= rank < 2**31:  # ctypes would wrap it around.
            raise ValueError(f"there is no rank {rank}")
        table = None if collectives is None else ctypes.byref(TABLE)
        lib.jitc_launch_state_set_collectives(self, rank, table, *lend(collectives))
