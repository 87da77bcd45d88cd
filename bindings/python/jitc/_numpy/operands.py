"""Brings Values, arrays and numbers to the types that numpy would compute them in."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

import jitc
from jitc._numbers import FROM_SIZES
from jitc._numpy.dispatch import unsupported
from jitc.types import NARROW, NUMBERS, Array, dense, kind_of, to_dtype

if TYPE_CHECKING:
    from jitc import Builder, Value

Axes = int | Sequence[int] | None
WIDE_INTEGERS = ("int32", "int64", "uint64")


def builder_of(operands: Iterable[Any]) -> Builder:
    for operand in operands:
        if isinstance(operand, jitc.Value):
            return operand.builder
    raise unsupported("a function whose arrays are constants and whose other arguments are not")


def stand_in(operand: Any) -> Any:
    """What promotes as `operand` does, and has at most one element."""
    if isinstance(operand, jitc.Value):
        operand._check_current()
        one = np.ones(1, operand.dtype)
        return one if operand._number is None else one.item()
    if type(operand) in NUMBERS:
        return operand
    array = dense(operand)
    to_dtype(array.dtype)
    return array if array.ndim == 0 else np.ones(1, array.dtype)


def result_dtype(function: Callable[..., Any], *operands: Any) -> np.dtype[Any]:
    """Also raises what numpy raises for these types."""
    stand_ins = [stand_in(operand) for operand in operands]
    with np.errstate(all="ignore"):
        return np.asarray(function(*stand_ins)).dtype


def common_dtype(*operands: Any) -> np.dtype[Any]:
    return np.result_type(*map(stand_in, operands))


def miniature(x: Value) -> Array:
    """Has the type and rank of `x`, and its empty dimensions."""
    return np.ones([0 if size == 0 else 1 for size in x.type.shape], x.dtype)


def require_fit(x: Value, number: int, dtype: np.dtype[Any]) -> None:
    if number != FROM_SIZES and not x.builder._may_be_skipped:
        x.builder._numbers.require_fit(number, dtype)
    else:
        limits, own = np.iinfo(dtype.name), np.iinfo(x.dtype.name)
        low, high = max(limits.min, own.min), min(limits.max, own.max)
        fits = x.compare("ge", low).and_(x.compare("le", high))
        require(fits, OverflowError(f"a Python number or a size does not fit in {dtype}"))


def truncated_or_zero(x: Value, target: np.dtype[Any]) -> Value:
    """ml_dtypes gives 0 for a float that an integer type cannot hold."""
    count = 2.0 ** int(target.name.rpartition("int")[2])
    low = -count / 2 if kind_of(target) == "i" else 0.0
    fits = x.ceil().compare("ge", low).and_(x.compare("lt", low + count))
    return fits.select(x, x.scalar_like(0)).convert(target)


def cast(x: Value, dtype: DTypeLike) -> Value:
    target = np.dtype(dtype)
    if x.dtype == target:
        return x
    if x._number is not None and x.dtype.kind in "iu" and target.kind in "iu":
        require_fit(x, x._number, target)
    if kind_of(x.dtype) == "f" and kind_of(target) in "iu" and NARROW & {x.dtype, target}:
        return truncated_or_zero(x.convert(np.float64), target)
    if x.dtype in NARROW:
        return cast(x.convert(np.float32 if kind_of(x.dtype) == "f" else np.int8), target)
    if target.kind == "b":
        return x.compare("ne", 0)
    if x.dtype.kind == "c" and target.kind != "c":
        return cast(x.real, target)
    if x.dtype.kind == "f" and target.kind in "iu" and target.name not in WIDE_INTEGERS:
        # numpy wraps what a narrow type cannot hold, where convert() saturates.
        x = x.convert(np.int64 if target == np.uint32 else np.int32)
    return x.convert(target)


def to_value(builder: Builder, operand: Any, dtype: DTypeLike | None = None) -> Value:
    if isinstance(operand, jitc.Value):
        return operand if dtype is None else cast(operand, dtype)
    is_truth = dtype is not None and np.dtype(dtype).kind == "b"
    array = dense(operand, None if is_truth else dtype)
    return builder.constant(array if dtype is None else array.astype(dtype, copy=False))


def to_values(operands: Sequence[Any], dtype: DTypeLike | None = None) -> list[Value]:
    builder = builder_of(operands)
    return [to_value(builder, operand, dtype) for operand in operands]


def as_arrays(operands: Sequence[Any]) -> list[Value]:
    """In their common type, for functions that take a Python number as an array."""
    values = to_values(operands)
    dtype = np.result_type(*(value.dtype for value in values))
    return [cast(value, dtype) for value in values]


def axis_of(axis: Any, rank: int) -> int:
    index = operator.index(axis)
    if not -rank <= index < rank:
        raise ValueError(f"axis {index} is out of bounds for an array of {rank} dimensions")
    return index % rank


def axes_of(axes: Any, rank: int) -> list[int]:
    if axes is None:
        return list(range(rank))
    found = [axis_of(axis, rank) for axis in (axes if np.iterable(axes) else [axes])]
    if len(set(found)) != len(found):
        raise ValueError(f"an axis is repeated in {axes}")
    return found


def require(condition: Any, error: Exception) -> None:
    """Raises `error` now if `condition` is known. Otherwise its message fails a call."""
    if isinstance(condition, jitc.Value):
        condition.builder.op("shape_assertion", [condition], result_count=0, message=str(error))
    elif not condition:
        raise error
