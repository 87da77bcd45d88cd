"""Compiled graphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jitc._dlpack import DEFAULT_STREAM, NO_ORDERING, BorrowedTensor
from jitc._launch import Launch, Outputs, buffer_uses, order_after, to_arrays
from jitc._library import Handle, created, created_bytes, decoded, lib, sizes
from jitc._names import CalledByName, Names
from jitc._replay import Plan, plan_arrays, plan_launch
from jitc._trees import Structure
from jitc.buffer import Buffer, check_type
from jitc.device import Device, Event, LaunchState, to_device
from jitc.options import MAX_ALIGNMENT, Options
from jitc.types import read_types


@dataclass(frozen=True)
class KernelProfile:
    """Totals over a kernel's runs. Bytes and flops are estimates, or 0 if they depend on data."""

    name: str
    description: str
    run_count: int
    seconds: float
    bytes: float
    flops: float


class Executable(Handle, CalledByName):
    """A graph compiled for one set of shapes and one target."""

    def __init__(
        self,
        pointer: int | None,
        device: Device | None,
        alignment: int = 1,
        parameter_names: Sequence[str] = (),
        result_names: Sequence[str] = (),
    ) -> None:
        super().__init__(pointer, lib.jitc_executable_release)
        self.device, self._alignment = device, alignment
        self.parameter_types = read_types(
            self, lib.jitc_executable_parameter_count, lib.jitc_executable_parameter_type
        )
        self.result_types = read_types(
            self, lib.jitc_executable_result_count, lib.jitc_executable_result_type
        )
        # Saved code has no names, and nor has the result that lists the sizes that data decide.
        names = Names(
            parameter_names or [""] * len(self.parameter_types),
            [*result_names, *[""] * (len(self.result_types) - len(result_names))],
        )
        CalledByName.__init__(self, names)
        donors = [lib.jitc_executable_donor(self, i) for i in range(len(self.result_types))]
        #: The result that each donated parameter may share its array with.
        self.donations = {donor: result for result, donor in enumerate(donors) if donor >= 0}
        self.target = decoded(lib.jitc_executable_target(self))
        self.kernel_count: int = lib.jitc_executable_kernel_count(self)
        self.workspace_size: int = lib.jitc_executable_workspace_size(self)
        self.embedded_ir = decoded(lib.jitc_executable_embedded_ir(self)) or None

    @classmethod
    def deserialize(
        cls, data: bytes, device: Device | str = "cpu", options: Options | None = None
    ) -> Executable:
        """The bytes are machine code: load only what you would trust as a shared library."""
        device = to_device(device)
        pointer = created(lib.jitc_executable_deserialize, data, len(data), device, options)
        return cls(pointer, device, MAX_ALIGNMENT)  # It may have been promised any.

    def serialize(self) -> bytes:
        return created_bytes(lib.jitc_executable_serialize, self)

    def profile(self, *inputs: Any, state: LaunchState | None = None) -> list[KernelProfile]:
        """Runs on a CPU, and times each kernel. The last entry is for the copies between them."""
        launch = self._prepare(inputs, None, state)
        pointer = created(lib.jitc_executable_profile, self, state, *launch.arguments())
        profile = Handle(pointer, lib.jitc_profile_release)
        return [
            KernelProfile(
                decoded(lib.jitc_profile_name(profile, i)),
                decoded(lib.jitc_profile_description(profile, i)),
                lib.jitc_profile_run_count(profile, i),
                lib.jitc_profile_seconds(profile, i),
                lib.jitc_profile_bytes(profile, i),
                lib.jitc_profile_flops(profile, i),
            )
            for i in range(lib.jitc_profile_entry_count(profile))
        ]

    def launch_dlpack(
        self, inputs: Sequence[Any], outputs: Sequence[Any], state: LaunchState | None = None
    ) -> None:
        """Queues a run on any library's arrays, without a copy, after the work that makes them.

        On CUDA it does not wait. A Buffer's later uses follow the run. Other arrays are in use
        until the state's stream has run it: keep them, and order their later uses after it.
        """
        device, stream = self._launch_device(), state.stream if state else None
        native = (stream and stream.native) or DEFAULT_STREAM
        read, written = (
            [
                BorrowedTensor(a, device, NO_ORDERING if isinstance(a, Buffer) else native)
                for a in each
            ]
            for each in (inputs, outputs)
        )
        for i, output in enumerate(written):
            if not output.is_writable:
                raise ValueError(f"output {i} must be writable")
            if not lib.jitc_dl_tensor_dtype(output.address):
                raise TypeError(f"jitc has no element type like that of output {i}")
        sources, targets = (sizes([tensor.address for tensor in each]) for each in (read, written))
        uses = buffer_uses(device, inputs, outputs)
        order_after(uses, stream)
        lib.jitc_executable_launch_dlpack(self, state, sources, len(read), targets, len(written))
        if uses:
            event = Event(device, stream)
            for buffer, writes in uses:
                buffer._uses.add(event, writes=writes)

    def _launch(self, inputs: Sequence[Any], out: Outputs, state: LaunchState | None) -> Any:
        launch = self._prepare(inputs, out, state)
        lib.jitc_executable_launch(self, state, *launch.arguments())
        return launch.finish()

    def _plan_places(
        self, leaves: Sequence[Any], places: Sequence[Any], out: Any, structure: Structure
    ) -> Plan | None:
        arrays = plan_arrays(leaves, places, self.parameter_types, self._alignment)
        if arrays is None or not self._launch_device().uses_host_memory:
            return None
        call = (leaves, places, arrays, self.result_types, out)
        return plan_launch(
            self, *call, alignment=self._alignment, structure=structure, is_executable=True
        )

    def _launch_device(self) -> Device:
        if self.device is None:
            raise ValueError("the executable was compiled without a device, so it cannot launch")
        return self.device

    def _prepare(self, inputs: Sequence[Any], out: Outputs, state: LaunchState | None) -> Launch:
        device = self._launch_device()
        arrays = to_arrays(inputs, self.parameter_types, self._alignment)
        for i, (array, expected) in enumerate(zip(arrays, self.parameter_types, strict=True)):
            if array.nbytes or 0 not in expected.shape:  # Any empty array fits a static parameter.
                check_type(f"input {i}", array, expected)
        return Launch(device, arrays, self.result_types, out, state, self._alignment)
