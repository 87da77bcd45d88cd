"""Functions that are traced when they are called."""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from jitc._numbers import Numbers
from jitc._views import static_input, to_input
from jitc.builder import trace_call
from jitc.device import Device, LaunchState, to_device
from jitc.function import Function
from jitc.options import Options
from jitc.types import NUMBERS, Type
from jitc.value import Value

#: For the position of an argument: an axis, several, or a name for each.
Varying = Mapping[int, int | Iterable[int] | Mapping[int, str]]
Signature = tuple[tuple[Any, tuple[int | None, ...]], ...]


class VaryingAxes:
    def __init__(self, varying: Varying) -> None:
        self.axes: list[tuple[int, int]] = []
        self.names: dict[tuple[int, int], str] = {}
        for i, given in varying.items():
            axes = given if isinstance(given, Iterable) else [given]
            self.axes += [(operator.index(i), operator.index(axis)) for axis in axes]
            if isinstance(given, Mapping):
                self.names |= {(i, axis): name for axis, name in given.items()}

    def signature(self, arrays: Sequence[Any]) -> Signature:
        """Each array's element type and shape, with None for a size that varies."""
        shapes = [array.shape for array in arrays]
        for i, axis in self.axes:
            if not 0 <= i < len(shapes):
                raise TypeError(f"`varying` names argument {i}, but {len(shapes)} were given")
            shape = list(shapes[i])
            if not -len(shape) <= axis < len(shape):
                raise ValueError(
                    f"axis {axis} of argument {i} cannot vary: its rank is {len(shape)}"
                )
            shape[axis] = None
            shapes[i] = tuple(shape)
        return tuple(zip([array.dtype for array in arrays], shapes, strict=True))


def jit(
    function: Callable[..., Any] | None = None,
    device: Device | str = "cpu",
    options: Options | None = None,
    *,
    varying: Varying | None = None,
) -> Callable[..., Any]:
    """Traces `function` once for each set of argument types, and runs it compiled.

    One trace serves every size of the axes in `varying`. Axes of one name must be of one size.
    Called while another function is traced, it becomes part of that one. Without `function`, it
    gives a decorator.
    """
    if function is None:
        return functools.partial(jit, device=device, options=options, varying=varying)

    alignment, static = (options.alignment, options.static) if options else (1, frozenset())
    axes = VaryingAxes(varying or {})

    @functools.lru_cache(maxsize=256)
    def traced(signature: Signature, positions: tuple[int, ...]) -> tuple[Function, Numbers]:
        types = [Type(*each) for each in signature]
        graph, numbers = trace_call(function, types, positions, axes.names)
        return Function(graph, device, options), numbers

    @functools.wraps(function)
    def call(*inputs: Any, out: Any = None, state: LaunchState | None = None) -> Any:
        if any(isinstance(x, Value) for x in inputs):
            return function(*inputs)
        home = to_device(device)
        arrays = [
            static_input(x, None) if i in static else to_input(x, None, home, state, alignment)
            for i, x in enumerate(inputs)
        ]
        positions = tuple(i for i, x in enumerate(inputs) if type(x) in NUMBERS)
        compiled, numbers = traced(axes.signature(arrays), positions)
        numbers.check(inputs)
        return compiled._call(arrays, out, state)

    return call
