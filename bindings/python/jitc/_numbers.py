"""The Python numbers among a traced function's arguments, and those that it makes of them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitc.types import dense

#: The place of a number that is made of unknown sizes, or that a loop or a branch gives. Only the
#: graph knows it, and checks it.
FROM_SIZES = -1


class Numbers:
    """Repeats their arithmetic at each call, to raise where Python or numpy would.

    A graph holds them in fixed widths, and would wrap the 300 in `bytes + 300` without a word.
    """

    def __init__(self) -> None:
        self._start: list[Any] = []  # For each place. Only the constants are known.
        self._arguments: list[tuple[int, int]] = []
        self._steps: list[tuple[int, Callable[..., Any], int, int | None]] = []
        self._fits: dict[tuple[int, np.dtype[Any]], tuple[Any, ...]] = {}

    @property
    def may_fail(self) -> bool:
        return bool(self._fits)

    def constant(self, number: complex) -> int:
        """Like argument() and result(), gives the number's place in the record."""
        self._start.append(number)
        return len(self._start) - 1

    def argument(self, position: int) -> int:
        self._arguments.append((place := self.constant(0), position))
        return place

    def result(self, op: Callable[..., Any], operands: Sequence[int]) -> int:
        if FROM_SIZES in operands:
            return FROM_SIZES
        second = operands[1] if len(operands) > 1 else None
        self._steps.append((place := self.constant(0), op, operands[0], second))
        return place

    def require_fit(self, number: int, dtype: np.dtype[Any]) -> None:
        sure: tuple[Any, ...] = float, -math.inf, math.inf
        if dtype.kind in "iu":
            sure = int, np.iinfo(dtype).min, np.iinfo(dtype).max
        self._fits[number, dtype] = (number, dtype, *sure)

    def check(self, leaves: Sequence[Any], places: Sequence[int]) -> None:
        """Argument i is `leaves[places[i]]`."""
        if not self._fits:
            return
        known = self._start.copy()
        for place, position in self._arguments:
            known[place] = leaves[places[position]]
        for place, op, a, b in self._steps:
            known[place] = op(known[a]) if b is None else op(known[a], known[b])
        for place, dtype, kind, low, high in self._fits.values():
            if type(known[place]) is not kind or not low <= known[place] <= high:
                dense(known[place], dtype)
