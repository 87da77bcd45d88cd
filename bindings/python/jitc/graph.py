"""Finished graphs."""

from __future__ import annotations

from os import PathLike
import os
from pathlib import Path

from jitc._library import Handle, created, created_bytes, decoded, lib, text
from jitc.context import Context, default_context
from jitc.device import Device, to_device
from jitc.enums import Format, Stage
from jitc.executable import Executable
from jitc.options import Options
from jitc.types import Type, read_types


class Graph(Handle):
    """A function from arrays to arrays, from parse(), trace() or Builder.finish()."""

    def __init__(self, pointer: int | None) -> None:
        super().__init__(pointer, lib.jitc_graph_release)

    @classmethod
    def parse(cls, source: str | bytes | bytearray | Path, file_name: str = "<module>") -> Graph:
        """Reads a StableHLO module: text, bytecode, or a file of either."""
        if isinstance(source, Path):
            return cls(created(lib.jitc_graph_load, os.fsencode(source)))
        data = source.encode() if isinstance(source, str) else bytes(memoryview(source))
        return cls(created(lib.jitc_graph_parse, data, len(data), text(file_name)))

    @property
    def parameter_names(self) -> list[str]:
        count = lib.jitc_graph_parameter_count(self)
        return [decoded(lib.jitc_graph_parameter_name(self, i)) for i in range(count)]

    @property
    def parameter_types(self) -> list[Type]:
        return read_types(self, lib.jitc_graph_parameter_count, lib.jitc_graph_parameter_type)

    @property
    def result_types(self) -> list[Type]:
        return read_types(self, lib.jitc_graph_result_count, lib.jitc_graph_result_type)

    def compile(self, device: Device | str = "cpu", options: Options | None = None) -> Executable:
        device = to_device(device)
        pointer = created(lib.jitc_graph_compile, self, device, options)
        return Executable(pointer, device, options.alignment if options else 1)

    def compile_for_target(
        self, target: str, options: Options | None = None, context: Context | None = None
    ) -> Executable:
        """Needs no such device. The result can be inspected and serialised, but not called."""
        arguments = (self, context or default_context(), text(target), options)
        return Executable(created(lib.jitc_graph_compile_for_target, *arguments), None)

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
