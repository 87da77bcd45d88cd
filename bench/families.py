"""Summaries of results by their workloads' families."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from bench.harness import figure, table


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def family(self) -> str: ...


R = TypeVar("R", bound=Named)


def by_family(results: Sequence[R]) -> list[tuple[str, list[R]]]:
    """The last group is of all the results, if there are any."""
    groups: dict[str, list[R]] = {}
    for result in results:
        groups.setdefault(result.family, []).append(result)
    return [*groups.items(), ("all", list(results))] if results else []


def mean(ratios: Iterable[float]) -> str:
    return figure(statistics.geometric_mean(ratios))


def worst(results: Sequence[R], ratio: Callable[[R], float]) -> str:
    lowest = min(results, key=ratio)
    return f"{figure(ratio(lowest))} ({lowest.name})"


def families_table(results: Sequence[R], ratio: Callable[[R], float]) -> str:
    return table(
        ("Family", "Cases", "Geometric mean", "Worst"),
        [
            (family, len(members), mean(map(ratio, members)), worst(members, ratio))
            for family, members in by_family(results)
        ],
    )
