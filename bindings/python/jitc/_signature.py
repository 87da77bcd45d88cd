"""What `jit` knows about the arguments of a function: which are static, and which axes vary."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from jitc._trees import Node, gather
from jitc.device import LaunchState

#: An argument's position, or its keyword.
Argument = int | str
#: For an argument: an axis, several, or a name for each.
Varying = Mapping[Any, int | Iterable[int] | Mapping[int, str]]
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class FlatCall(NamedTuple):
    leaves: list[Any]
    #: Of a dict of the arguments, by their positions and keywords. It holds the static ones.
    structure: Node
    #: Where each argument's leaves are.
    spans: dict[Argument, range]


class Signature:
    def __init__(
        self, function: Callable[..., Any], static: Argument | Iterable[Argument], varying: Varying
    ) -> None:
        try:
            self.parameters: Mapping[str, Any] = inspect.signature(function).parameters
        except (TypeError, ValueError):  # Many that are written in C have none.
            self.parameters = {}
        self._order = {name: i for i, name in enumerate(self.parameters)}
        self._positional = [name for name, p in self.parameters.items() if p.kind in POSITIONAL]
        listed = [static] if isinstance(static, str) or not isinstance(static, Iterable) else static
        self.static = frozenset(way for each in listed for way in self._spellings(each))
        self._varying = [(x, self._spellings(x), axes_of(axes)) for x, axes in varying.items()]

    def take_launch_keywords(self, keywords: dict[str, Any]) -> tuple[Any, Any]:
        """Removes `out` and `state`, unless they are meant for the function."""
        own_out = self.parameters.get("out")
        out = keywords.pop("out", None) if own_out is None or own_out.default is None else None
        state = keywords.get("state")
        if isinstance(state, LaunchState) or (state is None and "state" not in self.parameters):
            return out, keywords.pop("state", None)
        return out, None

    def flatten(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> FlatCall:
        named: list[tuple[Argument, Any]] = [*enumerate(arguments)]
        if keywords:
            named += sorted(keywords.items(), key=lambda x: self._order.get(x[0], len(self._order)))
        leaves: list[Any] = []
        children, spans = [], {}
        for name, tree in named:
            start = len(leaves)
            children.append(gather(tree, None if name in self.static else leaves))
            spans[name] = range(start, len(leaves))
        return FlatCall(leaves, Node(dict, tuple(spans), tuple(children)), spans)

    def varying_axes(self, call: FlatCall, arrays: Sequence[Any]) -> dict[tuple[int, int], str]:
        """For a leaf and an axis, its name, which may be empty."""
        found = {}
        for argument, spellings, axes in self._varying:
            given = next((each for each in spellings if each in call.spans), None)
            if given is None:
                if not self._has_default(argument):
                    raise TypeError(f"`varying` names argument {argument!r}, which is missing")
                continue
            for i in call.spans[given]:
                rank = len(arrays[i].shape)
                for axis, name in axes.items():
                    if not -rank <= axis < rank:
                        raise ValueError(
                            f"axis {axis} of argument {given!r} cannot vary: its rank is {rank}"
                        )
                    found[i, axis % rank] = name
        return found

    def _has_default(self, name: Argument) -> bool:
        parameter = self.parameters.get(str(name))
        return parameter is not None and parameter.default is not inspect.Parameter.empty

    def _spellings(self, argument: Argument) -> list[Argument]:
        """An argument may be given by position or by keyword, whichever names it here."""
        if not isinstance(argument, str):
            position = operator.index(argument)
            if position < 0:
                raise ValueError(f"an argument's position cannot be {position}")
            return [position, *self._positional[position : position + 1]]
        if argument in self._positional:
            return [self._positional.index(argument), argument]
        takes_any = any(p.kind is p.VAR_KEYWORD for p in self.parameters.values())
        if self.parameters and argument not in self.parameters and not takes_any:
            known = ", ".join(self.parameters)
            raise TypeError(f"there is no parameter {argument!r}; these are: {known}")
        return [argument]


def axes_of(given: int | Iterable[int] | Mapping[int, str]) -> dict[int, str]:
    names = given if isinstance(given, Mapping) else {}
    axes = given if isinstance(given, Iterable) else [given]
    return {operator.index(axis): names.get(axis, "") for axis in axes}


def call_with(function: Callable[..., Any], arguments: Mapping[Argument, Any]) -> Any:
    """Takes the tree that a FlatCall's structure stands for."""
    keywords = {name: x for name, x in arguments.items() if isinstance(name, str)}
    return function(*(x for name, x in arguments.items() if name not in keywords), **keywords)
