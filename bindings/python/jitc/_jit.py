"""Functions that are traced when they are called."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from jitc._numbers import Numbers
from jitc._replay import Plan, Replayed
from jitc._signature import Argument, FlatCall, Signature, Varying, call_with
from jitc._tracing import current_builder, is_tracing, tracing
from jitc._trees import Node, Structure, flatten, is_container, leaves_like, unflatten
from jitc._views import is_addressable, is_foreign, static_input, to_input
from jitc.buffer import Buffer
from jitc.builder import Builder
from jitc.device import Device, to_device
from jitc.function import Function
from jitc.options import Options
from jitc.types import DTYPES, NUMBERS, Type
from jitc.value import Value


class Trace(NamedTuple):
    function: Function
    numbers: Numbers
    structure: Structure  # Of the result.

    def outputs(self, out: Any) -> Any:
        is_flat = self.structure is None or not is_container(out)
        return out if is_flat else leaves_like(self.structure, out, "`out`")


def trace_call(
    function: Callable[..., Any],
    device: Device | str,
    options: Options | None,
    structure: Node,
    types: Sequence[tuple[np.dtype[Any], Sequence[int | None]]],
    numbers: Sequence[int],
    axis_names: Sequence[tuple[int, int, str]],
) -> Trace:
    """`types` are of the leaves of `structure`, and `numbers` lists those that are Python's."""
    for dtype, _ in types:
        if dtype not in DTYPES:
            advice = ": name an argument that is no array in `static`" if dtype.kind == "O" else ""
            raise TypeError(f"jitc has no element type like {dtype}{advice}")
    builder = Builder(getattr(function, "__name__", ""))
    parameters = [builder.parameter(Type(*each)) for each in types]
    for i in numbers:
        parameters[i]._number = builder._numbers.argument(i)
    for i, axis, name in axis_names:
        parameters[i].name_dimension(axis, name)
    with tracing(builder):
        results, returned = flatten(call_with(function, unflatten(structure, parameters)))
    graph = builder.finish(*map(builder._to_value, results))
    return Trace(Function(graph, device, options), builder._numbers, returned)


class Jitted(Replayed):
    """What jit() gives."""

    def __init__(
        self,
        function: Callable[..., Any],
        device: Device | str,
        options: Options | None,
        signature: Signature,
    ) -> None:
        functools.update_wrapper(self, function)
        super().__init__(signature.static)
        self._function, self._device, self._signature = function, device, signature
        self._alignment = options.alignment if options else 1
        self._compiled_in = options.static if options else frozenset()
        self._traces = functools.lru_cache(maxsize=256)(
            functools.partial(trace_call, function, device, options)
        )

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        """By name, as a function is pickled."""
        return str(getattr(self, "__qualname__", ""))

    def __repr__(self) -> str:
        return f"jit({self._function!r})"

    def _invoke(self, /, *arguments: Any, **keywords: Any) -> Any:
        out, state = self._signature.take_launch_keywords(keywords)
        call = self._signature.flatten(arguments, keywords)
        traced = [x for x in call.leaves if isinstance(x, Value)]
        if traced or is_tracing():
            if out is not None:
                raise TypeError("a call that is being traced cannot take `out`")
            with tracing(traced[0].builder if traced else current_builder()):
                return self._trace_through(call)
        home = to_device(self._device)
        arrays = [
            static_input(x, None)
            if i in self._compiled_in
            else to_input(x, None, home, state, self._alignment)
            for i, x in enumerate(call.leaves)
        ]
        trace = self._trace(call, call.leaves, arrays)
        trace.numbers.check(call.leaves, range(len(arrays)))
        results = trace.function._call(arrays, trace.outputs(out), state)
        return unflatten(trace.structure, results if type(results) is tuple else [results])

    def _plan(self, leaves: list[Any], /, *arguments: Any, **keywords: Any) -> Plan | None:
        out, _ = self._signature.take_launch_keywords(keywords)
        call = self._signature.flatten(arguments, keywords)
        inputs = [leaves[place] for place in call.leaves]
        arrays = [np.asarray(x) for x in inputs]
        if not all(map(is_addressable, arrays)):
            return None
        trace = self._trace(call, inputs, arrays)
        plan = trace.function._plan_places(leaves, call.leaves, trace.outputs(out), trace.structure)
        check = trace.numbers.check if trace.numbers.may_fail else None
        return plan and plan._replace(check=check, kept=(plan.kept, trace))

    def _trace(self, call: FlatCall, inputs: Sequence[Any], arrays: Sequence[Any]) -> Trace:
        types = [(array.dtype, array.shape) for array in arrays]
        axis_names = []
        for (i, axis), name in self._signature.varying_axes(call, arrays).items():
            dtype, shape = types[i]
            types[i] = dtype, (*shape[:axis], None, *shape[axis + 1 :])
            axis_names += [(i, axis, name)] if name else []
        numbers = [i for i, x in enumerate(inputs) if type(x) in NUMBERS]
        if self._static_arguments:
            check_hashable(call.structure)
        return self._traces(call.structure, tuple(types), tuple(numbers), tuple(axis_names))

    def _trace_through(self, call: FlatCall) -> Any:
        """The function is given what its own trace would give it, but numbers stay known."""

        def passed(x: Any) -> Any:
            if isinstance(x, Value):
                return x._alias()
            is_array = isinstance(x, np.ndarray | np.generic | Buffer) or is_foreign(x)
            return current_builder().constant(static_input(x, None)) if is_array else x

        return call_with(self._function, unflatten(call.structure, map(passed, call.leaves)))


def check_hashable(arguments: Node) -> None:
    for name, structure in zip(arguments.keys or (), arguments.children, strict=True):
        try:
            hash(structure)
        except TypeError as error:
            raise TypeError(f"the static argument {name!r} must be hashable: {error}") from None


def jit(
    function: Callable[..., Any] | None = None,
    device: Device | str = "cpu",
    options: Options | None = None,
    *,
    static: Argument | Iterable[Argument] = (),
    varying: Varying | None = None,
) -> Callable[..., Any]:
    """Traces `function` once for each set of argument types, and runs it compiled.

    Arguments and results may be nested in tuples, lists and dicts. The arguments in `static`, by
    position or by name, reach the function as they are, with a trace for each value. One trace
    serves every size of the axes in `varying`. Axes of one name must be of one size.

    Called while another function is traced, it becomes part of that one. Without `function`, it
    gives a decorator.
    """
    if function is None:
        return functools.partial(
            jit, device=device, options=options, static=static, varying=varying
        )
    if not callable(function):
        raise TypeError(f"jit() takes a function, not a {type(function).__name__}")
    return Jitted(function, device, options, Signature(function, static, varying or {}))
