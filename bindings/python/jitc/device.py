"""Devices, and their queues of work."""

import functools

from jitc._library import Handle, created, decoded, lib, text
from jitc.context import Context, default_context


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
