"""Fails a call in which Python's arithmetic on sizes would raise, or would not give an i64.

The conditions keep to integer arithmetic where they can: the library follows that for a whole class
of sizes, and compiles for each size to follow anything else.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitc._numpy.operands import require
from jitc._numpy.sizes import is_traced

DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
BITS = 62


def check(op: Callable[..., Any], operands: Sequence[Any], dtype: np.dtype[Any]) -> None:
    a, b = operands[0], operands[-1]
    if op in DIVISIONS:
        require(b != 0, ZeroDivisionError("a number is divided by 0"))
    elif op in (operator.pow, operator.lshift) and dtype.kind == "i":
        require(b >= 0, ValueError("an integer's exponent or shift is negative"))
        fits = power_fits(a, b) if op is operator.pow else shift_fits(a, b)
        require(fits, OverflowError("a power or a shift of sizes is too large for an i64"))
    elif op is operator.pow and dtype.kind == "f":
        require((a != 0) | (b >= 0), ZeroDivisionError("0 is raised to a negative power"))


def power_fits(a: Any, b: Any) -> Any:
    if not is_traced(b):
        return b < 2 or abs(a) <= 2 ** (BITS // b)
    if not is_traced(a):
        return abs(a) < 2 or b <= BITS // (abs(a) - 1).bit_length()
    return abs(a).astype(float) ** b <= 2.0**BITS


def shift_fits(a: Any, b: Any) -> Any:
    if not is_traced(b):
        return abs(a) <= 2**BITS >> b
    if not is_traced(a):
        return b <= BITS + 1 - a.bit_length()
    return abs(a).astype(float) * 2.0**b <= 2.0**BITS
