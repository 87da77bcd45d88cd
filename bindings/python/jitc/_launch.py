"""Brings a call's arrays to its device, and its results back."""

from collections.abc import Collection, Sequence
from typing import Any

from jitc._library import packed
from jitc.buffer import Buffer, check_type
from jitc.device import Device, LaunchState, Stream
from jitc.types import Array, Type, aligned_empty, check_plain, dense

Memory = Array | Buffer
Outputs = Memory | Sequence[Memory] | None
Use = tuple[Buffer, bool]


def to_arrays(
    arguments: Sequence[Any], parameters: Sequence[Type], alignment: int = 1
) -> list[Memory]:
    if len(arguments) != len(parameters):
        raise TypeError(f"expected {len(parameters)} arguments, not {len(arguments)}")
    return [
        given if isinstance(given, Buffer) else dense(given, parameter.dtype, alignment)
        for given, parameter in zip(arguments, parameters, strict=True)
    ]


def on_device(array: Memory, device: Device, alignment: int = 1) -> Memory:
    if isinstance(array, Buffer):
        if array.device is not device:
            raise ValueError("a Buffer belongs to another Device")
        return array
    return array if device.uses_host_memory else Buffer.of(array, device, alignment)


def buffer_uses(device: Device, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Use]:
    """The Buffers of a launch that is queued, each with whether it is written."""
    if device.uses_host_memory:
        return []
    uses = [(a, False) for a in inputs] + [(a, True) for a in outputs]
    buffers = [(a, writes) for a, writes in uses if isinstance(a, Buffer)]
    for buffer, _ in buffers:
        on_device(buffer, device)
    return buffers


def order_after(uses: Sequence[Use], stream: Stream | None) -> None:
    for buffer, writes in uses:
        buffer._uses.order_before(stream, writes=writes)


def memory_arguments(arrays: Sequence[Memory]) -> tuple[Any, Any]:
    """The addresses and sizes that C functions take."""
    addresses = [a.address if isinstance(a, Buffer) else a.ctypes.data for a in arrays]
    return packed(addresses, "L"), packed([a.nbytes for a in arrays], "L")


def checked_outputs(out: Memory | Sequence[Memory], types: Sequence[Type]) -> list[Memory]:
    outputs = list(out) if isinstance(out, Sequence) else [out]
    if len(outputs) != len(types):
        raise TypeError(f"expected {len(types)} outputs, not {len(outputs)}")
    for i, (output, expected) in enumerate(zip(outputs, types, strict=True)):
        check_plain(output)
        check_type(f"output {i}", output, expected)
        if not isinstance(output, Buffer) and not output.flags.carray:
            raise ValueError(f"output {i} must be writable, aligned and in C order")
    return outputs


class Launch:
    """The arrays of one call, in the device's memory. Static inputs stay in the host's."""

    def __init__(
        self,
        device: Device,
        inputs: Sequence[Memory],
        result_types: Sequence[Type],
        out: Outputs,
        state: LaunchState | None,
        alignment: int,
        static: Collection[int] = (),
    ) -> None:
        self.device, self.stream = device, state.stream if state else None
        self.inputs = [
            a if i in static else on_device(a, device, alignment) for i, a in enumerate(inputs)
        ]
        self.results: list[Memory] = (
            [aligned_empty(each.known_shape, each.dtype, alignment) for each in result_types]
            if out is None
            else checked_outputs(out, result_types)
        )
        self.outputs = [
            on_device(a, device, alignment)
            if device.uses_host_memory or isinstance(a, Buffer)
            else Buffer(a, device, alignment)
            for a in self.results
        ]
        order_after(buffer_uses(device, self.inputs, self.outputs), self.stream)

    def arguments(self, *input_types: object) -> tuple[Any, ...]:
        inputs = (*memory_arguments(self.inputs), *input_types, len(self.inputs))
        return *inputs, *memory_arguments(self.outputs), len(self.outputs)

    def finish(self) -> Any:
        if not self.device.uses_host_memory:
            (self.stream or self.device).synchronize()
            for result, output in zip(self.results, self.outputs, strict=True):
                if isinstance(output, Buffer) and not isinstance(result, Buffer):
                    result[...] = output.numpy()
        return self.results[0] if len(self.results) == 1 else tuple(self.results)
