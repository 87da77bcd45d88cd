"""Calls whose inputs and results go by name."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from jitc._replay import Plan, Replayed
from jitc._trees import Node, Structure
from jitc.device import LaunchState


class NamedResults(tuple[Any, ...]):
    """A tuple of results, which their `names` index too."""

    names: tuple[str, ...]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self.names:
                raise KeyError(f"there is no result {key!r}; these are: {', '.join(self.names)}")
            key = self.names.index(key)
        return super().__getitem__(key)


class Names:
    """Those of a graph's parameters and results. One that it lacks is empty."""

    def __init__(self, parameters: Sequence[str], results: Sequence[str]) -> None:
        self.parameters = tuple(parameters)
        self.results = tuple(name or str(i) for i, name in enumerate(results))
        self.labels_results = len(results) > 1 and any(results)

    def in_order(self, inputs: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """`inputs`, then the rest from `named`."""
        rest = self.parameters[len(inputs) :]
        for name in named:
            if name not in self.parameters:
                known = ", ".join(filter(None, self.parameters))
                hint = f"these are: {known}" if known else "none has a name"
                raise TypeError(f"there is no parameter {name!r}; {hint}")
            if name not in rest:
                raise TypeError(f"{name!r} was given both by position and by name")
        missing = [
            repr(name) if name else f"parameter {i}"
            for i, name in enumerate(rest, len(inputs))
            if not name or name not in named
        ]
        if missing:
            count, given = len(self.parameters), len(inputs) + len(named)
            raise TypeError(
                f"expected {count} arguments, not {given}: there is none for {', '.join(missing)}"
            )
        return [*inputs, *(named[name] for name in rest)]

    def resolve(
        self, inputs: Sequence[Any], named: dict[str, Any], out: Any, state: Any
    ) -> tuple[Any, Any, Any]:
        """A call's inputs, `out` and `state`. A model may have inputs of those two names."""
        rest = self.parameters[len(inputs) :]
        if out is not None and "out" in rest:
            named["out"], out = out, None
        if not isinstance(state, LaunchState | None) and "state" in rest:
            named["state"], state = state, None
        return self.in_order(inputs, named), out, state

    def labelled(self, results: Sequence[Any]) -> NamedResults:
        labelled = NamedResults(results)
        labelled.names = self.results
        return labelled

    @property
    def structure(self) -> Structure:
        """Of what a call returns."""
        make = self.labelled if self.labels_results else tuple
        return None if len(self.results) == 1 else Node(make, None, (None,) * len(self.results))


class CalledByName(Replayed):
    """A call takes inputs by position or by name, and `out`. `state` is a LaunchState, or the input
    so named."""

    def __init__(self, names: Names) -> None:
        super().__init__()
        self._names = names

    @abstractmethod
    def _launch(self, inputs: Sequence[Any], out: Any, state: LaunchState | None) -> Any: ...

    @abstractmethod
    def _plan_places(
        self, leaves: Sequence[Any], places: Sequence[Any], out: Any, structure: Structure
    ) -> Plan | None: ...

    def _invoke(self, /, *inputs: Any, out: Any = None, state: Any = None, **named: Any) -> Any:
        names = self._names
        if named or len(inputs) < len(names.parameters):
            inputs, out, state = names.resolve(inputs, named, out, state)
        results = self._launch(inputs, out, state)
        return names.labelled(results) if names.labels_results else results

    def _plan(
        self, leaves: list[Any], /, *inputs: Any, out: Any = None, state: Any = None, **named: Any
    ) -> Plan | None:
        places, out, _ = self._names.resolve(inputs, named, out, state)
        return self._plan_places(leaves, places, out, self._names.structure)

    def run(self, inputs: Mapping[str, Any], state: LaunchState | None = None) -> dict[str, Any]:
        """A call from names to names. A result without one goes by its index: "0", "1", ..."""
        results, names = self(*self._names.in_order((), inputs), state=state), self._names.results
        return dict(zip(names, [results] if len(names) == 1 else results, strict=True))
