"""numpy's ufuncs, which Python's operators share."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import jitc
from jitc._numpy import dispatch
from jitc._numpy.dispatch import implements, name_of, unsupported
from jitc._numpy.operands import (
    builder_of,
    cast,
    common_dtype,
    result_dtype,
    to_value,
    to_values,
)
from jitc._ops import ValueOps
from jitc.types import NUMBERS, dense, kind_of

if TYPE_CHECKING:
    from jitc import Value

Compute = Callable[..., "Value"]


def same(x: Value) -> Value:
    return x.copy()


def constantly(value: bool) -> Compute:
    return lambda x: x.convert(bool).full_like(value)


def in_f32(compute: Compute) -> Compute:
    """Halves are rounded once, at the end."""
    return lambda *xs: compute(*(x.convert("f4") if x.dtype.itemsize == 2 else x for x in xs))


def on_parts(test: Compute, join: Compute) -> Compute:
    return lambda x: join(test(x.real), test(x.imag))


def is_nan(x: Value) -> Value:
    return x.compare("ne", x)


def signbit(x: Value) -> Value:
    return x.bitcast(f"i{x.dtype.itemsize}").compare("lt", 0)


def copysign(x: Value, sign: Value) -> Value:
    return signbit(sign).select(x.abs().negate(), x.abs())


def trunc(x: Value) -> Value:
    return x.compare("lt", 0).select(x.ceil(), x.floor())


def unless_by_zero(divide: Compute) -> Compute:
    return lambda a, b: b.compare("eq", 0).select(b, divide(a, b))


def overshoots(remainder: Value, divisor: Value) -> Value:
    """Whether the truncated quotient is above the floored one."""
    signs_differ = remainder.compare("lt", 0).compare("ne", divisor.compare("lt", 0))
    return signs_differ.and_(remainder.compare("ne", 0))


def floored_remainder(a: Value, b: Value) -> Value:
    remainder = a.remainder(b)
    return overshoots(remainder, b).select(remainder.add(b), remainder)


def floored_quotient(a: Value, b: Value) -> Value:
    return a.divide(b).subtract(overshoots(a.remainder(b), b).convert(a.dtype))


def floored_float_remainder(a: Value, b: Value) -> Value:
    return copysign(floored_remainder(a, b), b)


def floored_float_quotient(a: Value, b: Value) -> Value:
    # Not floor(a / b), which can round up to an integer: 1 // 0.1 is 9.
    remainder, ratio = a.remainder(b), a.divide(b)
    near = a.subtract(remainder).divide(b).subtract(overshoots(remainder, b).convert(a.dtype))
    whole = near.floor().add(near.subtract(near.floor()).compare("gt", 0.5).convert(a.dtype))
    return b.compare("eq", 0).select(ratio, copysign(whole, ratio))


def ignoring_nan(choose: Compute) -> Compute:
    return lambda a, b: is_nan(a).select(b, is_nan(b).select(a, choose(a, b)))


def log_add_exp(a: Value, b: Value) -> Value:
    # Each side is one smooth formula, so that every derivative is right where the two are equal.
    is_first = a.compare("gt", b)
    larger, smaller = is_first.select(a, b), is_first.select(b, a)
    # Equal infinities have no difference.
    is_same = a.compare("eq", b) & ~a.is_finite()
    gap = is_same.select(a.scalar_like(0), smaller.subtract(larger))
    return larger.add(gap.exp().log1p())


def logarithm(base: int) -> Compute:
    # Computing in f64 leaves the logarithms of powers of the base exact.
    return lambda x: x.convert("f8").log().divide(math.log(base))


@dataclass(frozen=True)
class Ufunc:
    by_kind: dict[str, Compute]  # Keyed by the kinds of element that each is for.
    # The type that it computes in, where that is not its result's.
    input_dtype: Callable[..., np.dtype[Any]] | None = None


def logical(compute: Compute) -> Ufunc:
    return Ufunc({"b": compute}, lambda *_: np.dtype(bool))


def predicate(integers: bool, floats: Compute, join: Compute) -> Ufunc:
    by_kind = {"biu": constantly(integers), "f": floats, "c": on_parts(floats, join)}
    return Ufunc(by_kind, common_dtype)


V = ValueOps
INEXACT: dict[np.ufunc, Compute] = {
    np.arccos: V.acos,
    np.arccosh: V.acosh,
    np.arcsin: V.asin,
    np.arcsinh: V.asinh,
    np.arctan: V.atan,
    np.arctanh: V.atanh,
    np.cos: V.cos,
    np.cosh: V.cosh,
    np.divide: V.divide,
    np.exp: V.exp,
    np.expm1: V.expm1,
    np.log: V.log,
    np.log1p: V.log1p,
    np.sin: V.sin,
    np.sinh: V.sinh,
    np.sqrt: V.sqrt,
    np.tan: V.tan,
    np.tanh: V.tanh,
}
UFUNCS: dict[np.ufunc, Ufunc] = {
    **{ufunc: Ufunc({"fc": op}) for ufunc, op in INEXACT.items()},
    np.absolute: Ufunc({"bu": same, "ifc": V.abs}, common_dtype),
    np.add: Ufunc({"b": V.or_, "iufc": V.add}),
    np.arctan2: Ufunc({"f": V.atan2}),
    np.bitwise_and: Ufunc({"biu": V.and_}),
    np.bitwise_or: Ufunc({"biu": V.or_}),
    np.bitwise_xor: Ufunc({"biu": V.xor}),
    np.cbrt: Ufunc({"f": V.cbrt}),
    np.ceil: Ufunc({"biu": same, "f": V.ceil}),
    np.conjugate: Ufunc({"iuf": same, "c": V._conj}),
    np.copysign: Ufunc({"f": copysign}),
    np.deg2rad: Ufunc({"f": in_f32(lambda x: x.multiply(math.pi / 180))}),
    np.exp2: Ufunc({"f": lambda x: x.scalar_like(2).power(x)}),
    np.fabs: Ufunc({"f": V.abs}),
    np.floor: Ufunc({"biu": same, "f": V.floor}),
    np.floor_divide: Ufunc(
        {
            "u": unless_by_zero(V.divide),
            "i": unless_by_zero(floored_quotient),
            "f": in_f32(floored_float_quotient),
        }
    ),
    np.fmax: Ufunc({"biu": V.maximum, "f": ignoring_nan(V.maximum)}),
    np.fmin: Ufunc({"biu": V.minimum, "f": ignoring_nan(V.minimum)}),
    np.fmod: Ufunc({"iu": unless_by_zero(V.remainder), "f": V.remainder}),
    np.hypot: Ufunc({"f": V.hypot}),
    np.invert: Ufunc({"biu": V.not_}),
    np.isfinite: predicate(True, V.is_finite, V.and_),
    np.isinf: predicate(False, V.is_inf, V.or_),
    np.isnan: predicate(False, is_nan, V.or_),
    np.left_shift: Ufunc({"iu": V.shift_left}),
    np.log10: Ufunc({"f": logarithm(10)}),
    np.log2: Ufunc({"f": logarithm(2)}),
    np.logaddexp: Ufunc({"f": in_f32(log_add_exp)}),
    np.logical_and: logical(V.and_),
    np.logical_not: logical(V.not_),
    np.logical_or: logical(V.or_),
    np.logical_xor: logical(V.xor),
    np.maximum: Ufunc({"biuf": V.maximum}),
    np.minimum: Ufunc({"biuf": V.minimum}),
    np.multiply: Ufunc({"b": V.and_, "iufc": V.multiply}),
    np.negative: Ufunc({"iufc": V.negate}),
    np.nextafter: Ufunc({"f": V.next_after}),
    np.positive: Ufunc({"iufc": same}),
    np.power: Ufunc({"iufc": V.power}),
    np.rad2deg: Ufunc({"f": in_f32(lambda x: x.multiply(180 / math.pi))}),
    np.reciprocal: Ufunc({"fc": lambda x: x.scalar_like(1).divide(x)}),
    np.remainder: Ufunc(
        {
            "u": unless_by_zero(V.remainder),
            "i": unless_by_zero(floored_remainder),
            "f": in_f32(floored_float_remainder),
        }
    ),
    np.right_shift: Ufunc({"u": V.shift_right_logical, "i": V.shift_right_arithmetic}),
    np.rint: Ufunc({"f": V.round_even, "c": on_parts(V.round_even, V.complex)}),
    np.sign: Ufunc({"u": lambda x: x.minimum(1), "i": V.sign, "f": lambda x: x.sign().add(0)}),
    np.signbit: Ufunc({"bu": constantly(False), "if": signbit}, common_dtype),
    np.square: Ufunc({"iufc": V.square}),
    np.subtract: Ufunc({"iufc": V.subtract}),
    np.trunc: Ufunc({"biu": same, "f": trunc}),
}
UFUNCS |= {np.degrees: UFUNCS[np.rad2deg], np.radians: UFUNCS[np.deg2rad]}
COMPARISONS: dict[np.ufunc, str] = {
    np.equal: "eq",
    np.not_equal: "ne",
    np.less: "lt",
    np.less_equal: "le",
    np.greater: "gt",
    np.greater_equal: "ge",
}


def apply(ufunc: np.ufunc, *operands: Any, spelling: Callable[..., Any] | None = None) -> Value:
    """`spelling` is the operator that stands for the ufunc, whose types may differ."""
    entry = UFUNCS[ufunc]
    dtype = result_dtype(spelling or ufunc, *operands)
    inner = entry.input_dtype(*operands) if entry.input_dtype else dtype
    for kinds, compute in entry.by_kind.items():
        if kind_of(inner) in kinds:
            return cast(compute(*to_values(operands, inner)), dtype)
    raise unsupported(f"{name_of(ufunc)} of {inner}")


def power(base: Any, exponent: Any, spelling: Callable[..., Any] = np.power) -> Value:
    dispatch.refuse_narrow(np.power, [base, exponent])
    if not isinstance(exponent, jitc.Value):
        known, dtype = dense(exponent), result_dtype(spelling, base, exponent)
        if dtype.kind == "i" and (known < 0).any():
            raise ValueError("integers cannot be raised to negative integer powers")
        if dtype.kind == "f" and known.ndim == 0 and known == 0.5:
            return cast(base, dtype).sqrt()  # As numpy does. They differ at -0 and -inf.
    elif exponent._number is not None and common_dtype(base).kind == "b":
        raise unsupported("bools to the power of a number, whose value decides numpy's type")
    return apply(np.power, base, exponent, spelling=spelling)


def compare(ufunc: np.ufunc, left: Any, right: Any) -> Value:
    direction, dtype = COMPARISONS[ufunc], common_dtype(left, right)
    if dtype.kind == "c" and direction not in ("eq", "ne"):
        raise unsupported(f"{name_of(ufunc)} of {dtype}")
    builder = builder_of([left, right])
    a, b = (to_value(builder, x, dtype if is_number_of(dtype, x) else None) for x in (left, right))
    # Integers compare by value, whatever their types.
    if a.dtype.kind in "biu" and b.dtype.kind in "biu":
        dtype = np.promote_types(a.dtype, b.dtype)
        if dtype.kind == "f":
            # One is u64, and the other's sign decides if it is negative.
            signed = a if a.dtype.kind == "i" else b
            if_negative = builder.constant(ufunc(-1, 0) if signed is a else ufunc(0, -1))
            otherwise = a.convert("u8").compare(direction, b.convert("u8"))
            return signed.compare("lt", 0).select(if_negative, otherwise)
    return cast(a, dtype).compare(direction, cast(b, dtype))


def is_number_of(dtype: np.dtype[Any], operand: Any) -> bool:
    if type(operand) is int and dtype.kind in "iu":
        return np.iinfo(dtype).min <= operand <= np.iinfo(dtype).max
    return type(operand) in NUMBERS


for each in UFUNCS:
    implements(each)(functools.partial(apply, each))
for each in COMPARISONS:
    implements(each)(functools.partial(compare, each))
implements(np.power)(lambda base, exponent: power(base, exponent))


@implements(np.divmod)
def divmod_(a: Any, b: Any) -> tuple[Value, Value]:
    return apply(np.floor_divide, a, b), apply(np.remainder, a, b)


def call(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    outputs = keywords.pop("out", None)
    function = ufunc if method == "__call__" else getattr(ufunc, method)
    if outputs is None:
        return dispatch.call(function, inputs, keywords)
    if function is not ufunc or len(outputs) != 1 or not isinstance(outputs[0], jitc.Value):
        raise unsupported(f"{name_of(function)} into that `out`: assign its result instead")
    return outputs[0]._assign(dispatch.call(function, inputs, keywords))
