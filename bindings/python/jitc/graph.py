"""Finished graphs."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from jitc._declarations import JITC_NOT_MAPPED, JITC_UNKNOWN_DIM
from jitc._library import Error, Handle, created, created_bytes, decoded, ints, lib, reading, text
from jitc._weights import Weights, gathered
from jitc.context import Context, default_context
from jitc.device import Device, to_device
from jitc.enums import Format, Stage
from jitc.executable import Executable
from jitc.options import Options
from jitc.types import Type, read_types


def _tile(tiling: int | None, partition: int, axis: int) -> tuple[int, int]:
    return lib.jitc_tiling_position(tiling, partition, axis), lib.jitc_tiling_count(tiling, axis)


class Graph(Handle):
    """A function from arrays to arrays, from parse(), trace() or Builder.finish()."""

    def __init__(self, pointer: int | None) -> None:
        super().__init__(pointer, lib.jitc_graph_release)

    @classmethod
    def parse(cls, source: str | bytes | bytearray | Path, file_name: str = "<module>") -> Graph:
        """Reads StableHLO, as text or bytecode, or ONNX. A Path is a file of any of those, and an
        ONNX model's external data are read from its folder."""
        if isinstance(source, Path):
            with reading(source) as path:
                return cls(created(lib.jitc_graph_load, path))
        data = source.encode() if isinstance(source, str) else bytes(memoryview(source))
        try:
            return cls(created(lib.jitc_graph_parse, data, len(data), text(file_name)))
        except Error as error:
            if isinstance(source, str) and os.path.isfile(source):
                advice = f"a str is a module's text: to read {source!r}, pass a pathlib.Path"
                raise Error(error.code, advice) from None
            raise

    @classmethod
    def parse_partitioned(
        cls, source: str | bytes, replicas: int, partitions: int, file_name: str = "<module>"
    ) -> Graph:
        """Reads StableHLO for several devices, as the graph that each of them runs."""
        data = source.encode() if isinstance(source, str) else bytes(memoryview(source))
        arguments = (data, len(data), text(file_name), replicas, partitions)
        return cls(created(lib.jitc_graph_parse_partitioned, *arguments))

    def parameter_tile(self, index: int, partition: int, axis: int) -> tuple[int, int]:
        """Along one axis: which tile the partition holds, and of how many equal ones."""
        return _tile(lib.jitc_graph_parameter_tiling(self, index), partition, axis)

    def result_tile(self, index: int, partition: int, axis: int) -> tuple[int, int]:
        return _tile(lib.jitc_graph_result_tiling(self, index), partition, axis)

    def bind(self, weights: Weights, inputs: Iterable[str] | None = None) -> Graph:
        """This graph, with a constant for each parameter that has a weight of its name.

        `weights` is a mapping of arrays, which may be nested, the path of a safetensors file, or a
        list of those. Arrays are copied. A file is mapped: do not write to it while it is in use.
        If `inputs` names the parameters that stay, every other one that has a name needs a weight.
        """
        names = [text(name) for name in ([inputs] if isinstance(inputs, str) else inputs or ())]
        listed = None if inputs is None else (ctypes.c_char_p * len(names))(*names)
        return Graph(
            created(lib.jitc_graph_bind_weights, self, gathered(weights), listed, len(names))
        )

    def vjp(self) -> Graph:
        """Takes the parameters, then a cotangent for each inexact result. Gives a cotangent for
        each inexact parameter. An array is inexact if it holds floats or complex numbers."""
        return Graph(created(lib.jitc_graph_vjp, self))

    def jvp(self) -> Graph:
        """Takes the parameters, then a tangent for each inexact one. Gives the results, then a
        tangent for each inexact one."""
        return Graph(created(lib.jitc_graph_jvp, self))

    def value_and_grad(self, parameters: int | Sequence[int] = 0) -> Graph:
        """Gives the results, then the gradient of the first for each of `parameters`."""
        chosen = parameters if isinstance(parameters, Sequence) else [parameters]
        return Graph(created(lib.jitc_graph_value_and_grad, self, ints(chosen), len(chosen)))

    def vmap(self, axes: int | Sequence[int | None] = 0, size: int | None = None) -> Graph:
        """Runs for each member of a batch, which is of any size unless `size` is given.

        Each parameter gains the batch at its entry in `axes`, or is shared by all members if that
        is None. Every result gains it as its first axis.
        """
        listed = axes if isinstance(axes, Sequence) else [axes] * len(self.parameter_types)
        if any(axis is not None and axis < 0 for axis in listed) or (size or 0) < 0:
            raise ValueError("a batch's axes and size cannot be negative")
        mapped = ints(JITC_NOT_MAPPED if axis is None else axis for axis in listed)
        batch = JITC_UNKNOWN_DIM if size is None else size
        return Graph(created(lib.jitc_graph_vmap, self, mapped, len(listed), batch))

    @property
    def parameter_names(self) -> list[str]:
        count = lib.jitc_graph_parameter_count(self)
        return [decoded(lib.jitc_graph_parameter_name(self, i)) for i in range(count)]

    @property
    def result_names(self) -> list[str]:
        count = lib.jitc_graph_result_count(self)
        return [decoded(lib.jitc_graph_result_name(self, i)) for i in range(count)]

    def find_parameter(self, name: str) -> int | None:
        index: int = lib.jitc_graph_find_parameter(self, text(name))
        return None if index < 0 else index

    def find_result(self, name: str) -> int | None:
        index: int = lib.jitc_graph_find_result(self, text(name))
        return None if index < 0 else index

    @property
    def parameter_types(self) -> list[Type]:
        return read_types(self, lib.jitc_graph_parameter_count, lib.jitc_graph_parameter_type)

    @property
    def result_types(self) -> list[Type]:
        return read_types(self, lib.jitc_graph_result_count, lib.jitc_graph_result_type)

    def compile(self, device: Device | str = "cpu", options: Options | None = None) -> Executable:
        device = to_device(device)
        pointer = created(lib.jitc_graph_compile, self, device, options)
        names = (self.parameter_names, self.result_names)
        return Executable(pointer, device, options.alignment if options else 1, *names)

    def compile_for_target(
        self, target: str, options: Options | None = None, context: Context | None = None
    ) -> Executable:
        """Needs no such device. The result can be inspected and serialised, but not called."""
        arguments = (self, context or default_context(), text(target), options)
        pointer = created(lib.jitc_graph_compile_for_target, *arguments)
        return Executable(pointer, None, 1, self.parameter_names, self.result_names)

    def compile_ahead(
        self,
        name: str,
        output_dir: str | PathLike[str],
        *,
        targets: str = "cpu",
        options: Options | None = None,
        context: Context | None = None,
    ) -> None:
        """Writes `name`.h and lib`name`.a, which run the graph without jitc."""
        arguments = (self, context or default_context(), text(targets), options)
        lib.jitc_graph_compile_ahead(*arguments, text(name), text(output_dir))

    def export(
        self,
        stage: Stage | str,
        format: Format | str = "text",
        *,
        target: str = "cpu",
        options: Options | None = None,
        context: Context | None = None,
    ) -> bytes:
        """The program as it is at `stage` of compiling. No device is needed."""
        arguments = (self, context or default_context(), text(target), options)
        return created_bytes(lib.jitc_graph_export, *arguments, Stage.of(stage), Format.of(format))

    def __str__(self) -> str:
        """StableHLO text, which parse() reads."""
        return decoded(created_bytes(lib.jitc_graph_print, self))
