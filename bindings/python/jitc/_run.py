"""A call of a function whose arrays may have strides, and whose results may be of any size."""

import ctypes
import itertools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from jitc._allocation import NO_ALLOCATOR, call_with_allocator
from jitc._launch import buffer_uses, on_device, order_after
from jitc._library import Handle, lib
from jitc._views import (
    Tensor,
    Viewed,
    Views,
    borrow,
    copy_of,
    is_addressable,
    is_dense,
    is_foreign,
    must_be_copied,
)
from jitc.buffer import Buffer, check_type
from jitc.device import Device, LaunchState
from jitc.types import Type, aligned_empty, check_plain


def split_dims(dims: Sequence[Any], like: Sequence[Type]) -> list[tuple[Any, ...]]:
    rest = iter(dims)
    return [tuple(itertools.islice(rest, len(each.shape))) for each in like]


class Result:
    """One result. `given` is its entry in `out`, and `memory` is what the library writes."""

    def __init__(
        self,
        index: int,
        like: Type,
        given: Any,
        device: Device,
        state: LaunchState | None,
        alignment: int,
    ) -> None:
        self.name, self.like, self.given = f"output {index}", like, given
        self.device, self.alignment = device, alignment
        self.is_decided_by_data = None in like.shape
        self.target: Viewed | None = borrow(given, device, state) if is_foreign(given) else given
        self.memory: Viewed | None = None
        if self.target is not None:
            self._check(self.target)
            if self._is_written_directly(self.target):
                self.memory = self.target
        if self.memory is None and not self.is_decided_by_data:
            self.allocate(like.known_shape)

    def has_room(self, shape: Sequence[int | None]) -> bool:
        if self.target is None or None in shape:
            return False
        return math.prod(self.target.shape) >= math.prod(size or 0 for size in shape)

    def allocate(self, shape: tuple[int, ...]) -> int:
        if self.target is not None and not self.has_room(shape):
            raise ValueError(f"{self.name} has no room for a {Type(self.like.dtype, shape)}")
        if self.memory is None:
            self.memory = (
                aligned_empty(shape, self.like.dtype, self.alignment)
                if self.device.uses_host_memory
                else Buffer(Type(self.like.dtype, shape), self.device, self.alignment)
            )
        if isinstance(self.memory, Tensor):
            return self.memory.view.data or 0
        return self.memory.address if isinstance(self.memory, Buffer) else self.memory.ctypes.data

    def finish(self, shape: tuple[int, ...]) -> Any:
        target, memory = self.target, self.memory
        if target is None:
            if not isinstance(memory, Buffer):
                return memory
            target = aligned_empty(shape, self.like.dtype, self.alignment)
        elif isinstance(target, Buffer) and target.shape != shape:
            return target._start(shape)
        elif isinstance(target, np.ndarray) and target.shape != shape:
            target = np.asarray(target).reshape(-1)[: math.prod(shape)].reshape(shape)
        if memory is not self.target:
            assert isinstance(target, np.ndarray)
            if isinstance(memory, Buffer) and target.flags.carray and target.dtype.isnative:
                memory._read(target.ctypes.data)
            else:
                target[...] = memory.numpy() if isinstance(memory, Buffer) else memory
        return self.given if target is self.target else target

    def _is_written_directly(self, target: Viewed) -> bool:
        if isinstance(target, np.ndarray):
            return self.device.uses_host_memory and is_addressable(target)
        if isinstance(target, Buffer):
            on_device(target, self.device)
        return True

    def _check(self, target: Viewed) -> None:
        if not isinstance(target, np.ndarray | Buffer | Tensor):
            raise TypeError(f"{self.name} must be an array, not {type(target).__name__}")
        check_plain(target)
        dtype = target.dtype if target.dtype.isnative else target.dtype.newbyteorder("=")
        is_alike = (dtype, len(target.shape)) == (self.like.dtype, len(self.like.shape))
        if not (self.is_decided_by_data and is_alike):
            check_type(self.name, Type(dtype, target.shape), self.like)
        elif not is_dense(target):
            raise ValueError(
                f"{self.name} must be a Buffer or a dense array of the host's, "
                "since its size depends on data"
            )
        if (isinstance(target, np.ndarray) and not target.flags.writeable) or (
            isinstance(target, Tensor) and not target.borrowed.is_writable
        ):
            raise ValueError(f"{self.name} must be writable")


class Run:
    """The arrays of one call of jitc_function_run()."""

    def __init__(
        self,
        device: Device,
        inputs: Sequence[Viewed],
        result_types: Sequence[Type],
        out: Any,
        state: LaunchState | None,
        alignment: int,
        static: Collection[int],
    ) -> None:
        self.device, self.state, self.types = device, state, result_types
        given = [None] * len(result_types) if out is None else out
        given = given if isinstance(given, Sequence) else [given]
        if len(given) != len(result_types):
            raise TypeError(f"expected {len(result_types)} outputs, not {len(given)}")
        self.results = [
            Result(i, like, given[i], device, state, alignment)
            for i, like in enumerate(result_types)
        ]
        self.inputs = [
            a if i in static or isinstance(a, Tensor) else on_device(a, device, alignment)
            for i, a in enumerate(inputs)
        ]
        if out is not None:
            for (i, source), result in itertools.product(enumerate(self.inputs), self.results):
                if isinstance(source, np.ndarray) and must_be_copied(source, result.memory):
                    self.inputs[i] = copy_of(source, alignment)

    def launch(self, function: Handle, find_bounds: Callable[[], Sequence[Type]]) -> Any:
        stream, memories = (
            self.state.stream if self.state else None,
            [r.memory for r in self.results],
        )
        order_after(buffer_uses(self.device, self.inputs, memories), stream)
        inputs, outputs = Views(self.inputs), Views(memories)
        offered = [
            i for i, r in enumerate(self.results) if r.is_decided_by_data and r.memory is not None
        ]
        bounds = find_bounds() if offered else []
        for i in offered:
            outputs.items[i].dims = None
            if not self.results[i].has_room(bounds[i].shape):
                outputs.items[i].data = None  # It may yet have room for the actual size.
        dims = (ctypes.c_int64 * sum(len(each.shape) for each in self.types))()

        def call(*allocator: object) -> None:
            arrays = (inputs, len(self.inputs), outputs, len(memories))
            lib.jitc_function_run(function, self.state, *arrays, *allocator, dims, len(dims))

        if any(result.is_decided_by_data for result in self.results):
            call_with_allocator(call, lambda i, shape: self.results[i].allocate(shape))
        else:
            call(*NO_ALLOCATOR)
        if not self.device.uses_host_memory:
            (stream or self.device).synchronize()
        shapes = split_dims(dims[:], self.types)
        results = [r.finish(shape) for r, shape in zip(self.results, shapes, strict=True)]
        return results[0] if len(results) == 1 else tuple(results)
