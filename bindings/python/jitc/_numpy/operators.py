"""Python's operators on traced values: numpy's for arrays, and Python's own for numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numbers import FROM_SIZES
from jitc._numpy import dispatch, size_checks, ufuncs
from jitc._numpy.operands import cast, common_dtype, result_dtype, to_values
from jitc.types import NUMBERS

if TYPE_CHECKING:
    from jitc import Value

Method = Callable[..., "Value"]

MAY_RAISE = (operator.truediv, operator.floordiv, operator.mod, operator.pow)


def operate(op: Callable[..., Any], ufunc: np.ufunc, *operands: Any) -> Value:
    if all(
        x._number is not None if isinstance(x, jitc.Value) else type(x) in NUMBERS for x in operands
    ):
        return operate_on_numbers(op, ufunc, operands)
    if ufunc is np.power:
        return ufuncs.power(operands[0], operands[1], op)
    result: Value = dispatch.call(ufunc, operands, {})
    return result


def operate_on_numbers(op: Callable[..., Any], ufunc: np.ufunc, operands: Sequence[Any]) -> Value:
    """Python's arithmetic, whose result is again a number that takes an array's type."""
    dtype = result_dtype(op, *operands)
    values = to_values(operands, np.promote_types(dtype, common_dtype(*operands)))
    if ufunc is np.power and type(operands[1]) is int and operands[1] == 2:
        ufunc, values = np.multiply, values[:1] * 2  # A product of sizes needs no compile for each.
    result = cast(dispatch.call(ufunc, values, {}), dtype)
    numbers = result.builder._numbers
    places = [x._number if isinstance(x, jitc.Value) else numbers.constant(x) for x in operands]
    if result.builder._may_be_skipped:
        places = [FROM_SIZES]
    result._number = numbers.result(op, places)  # type: ignore[arg-type]
    if result._number == FROM_SIZES:
        size_checks.check(op, operands, dtype)
    elif dtype.kind in "iu" or op in MAY_RAISE:
        numbers.require_fit(result._number, dtype)
    return result


def forward(op: Callable[..., Any], ufunc: np.ufunc) -> Callable[..., Any]:
    return lambda *operands: operate(op, ufunc, *operands)


def operators(op: Callable[..., Any], ufunc: np.ufunc) -> tuple[Method, Method, Method]:
    """An operator's method, its reflection, and its form in place."""

    def in_place(a: Value, b: Any) -> Value:
        result = operate(op, ufunc, a, b)
        return a._assign(result) if a.ndim else result  # Scalars cannot be changed.

    return forward(op, ufunc), (lambda a, b: operate(op, ufunc, b, a)), in_place
