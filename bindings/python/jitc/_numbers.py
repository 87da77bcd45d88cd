"""The Python numbers among a traced function's arguments, and those that it makes of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitc.types import dense

#: The place of a number that is made of unknown sizes. Only the graph knows it, and checks it.
FROM_SIZES = -1


class Numbers:
    """Repeats their arithmetic at each call, to raise where Python or numpy would.

    A graph holds them in fixed widths, and would wrap the 300 in `bytes + 300` without a word.
    """

    def __init__(self) -> None:
        self._steps: list[Callable[[Sequence[Any], list[Any]], Any]] = []
        self._fits: set[tuple[int, np.dtype[Any]]] = set()

    def argument(self, position: int) -> int:
        """Like result(), gives the number's place in the record."""
        self._steps.append(lambda arguments, _: arguments[position])
        return len(self._steps) - 1

    def constant(self, number: complex) -> int:
        self._steps.append(lambda *_: number)
        return len(self._steps) - 1

    def result(self, op: Callable[..., Any], operands: Sequence[int]) -> int:
        if FROM_SIZES in operands:
            return FROM_SIZES
        self._steps.append(lambda _, known: op(*(known[i] for i in operands)))
        return len(self._steps) - 1

    def require_fit(self, number: int, dtype: np.dtype[Any]) -> None:
        self._fits.add((number, dtype))

    def check(self, arguments: Sequence[Any]) -> None:
        if self._fits:
            known: list[Any] = []
            for step in self._steps:
                known.append(step(arguments, known))
            for number, dtype in self._fits:
                dense(known[number], dtype)
