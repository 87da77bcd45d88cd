"""The least work that a JAX program asks for, counted from its jaxpr.

Bytes: each input is read once and each result written once. An input that is only sliced or
gathered counts as the distinct elements taken from it.

Arithmetic, in multiply-adds: one for each term of a product or convolution that is not padding, one
for each float multiplication, division or root, and a fixed number for a transcendental function.
Additions, comparisons and integer work are free, as they can use other execution units.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax.extend.core import ClosedJaxpr, jaxpr_as_fun, jaxprs_in_params
from jax.interpreters.partial_eval import dce_jaxpr

MULTIPLICATIONS = {"mul", "div", "square", "integer_pow", "sqrt", "rsqrt"}
TRANSCENDENTALS = {"exp", "expm1", "log", "log1p", "pow", "logistic", "tanh", "sin", "cos", "tan"}
TRANSCENDENTALS |= {"asin", "acos", "atan", "atan2", "erf", "erfc", "erf_inv"}
TRANSCENDENTAL_COST = {"f32": 6, "f64": 12}
INT8_TERMS_PER_LANE = 4  # As in the dot-product instructions of x86 and AArch64.


@dataclass(frozen=True)
class Demand:
    bytes_read: int
    bytes_written: int
    multiply_adds: dict[str, int]  # By lane type: f32 or f64.


def byte_size(variable: Any) -> int:
    return int(variable.aval.size * variable.aval.dtype.itemsize)


def dot_terms(equation: Any) -> int:
    (contracted, _), _ = equation.params["dimension_numbers"]
    depth = math.prod(equation.invars[0].aval.shape[axis] for axis in contracted)
    return int(equation.outvars[0].aval.size * depth)


def convolution_terms(equation: Any) -> int:
    p = equation.params
    image, kernel, result = (
        [variable.aval.shape[axis] for axis in order]
        for variable, order in zip(
            (*equation.invars, *equation.outvars), p["dimension_numbers"], strict=True
        )
    )
    terms = result[0] * result[1] * kernel[1]
    for i, (low, _) in enumerate(p["padding"]):
        starts = np.arange(result[2 + i]) * p["window_strides"][i] - low
        places = starts[:, None] + np.arange(kernel[2 + i]) * p["rhs_dilation"][i]
        terms *= np.isin(places, np.arange(image[2 + i]) * p["lhs_dilation"][i]).sum()
    return int(terms)


def own_multiply_adds(equation: Any) -> Counter[str]:
    name, result = equation.primitive.name, equation.outvars[0].aval
    lane = "f64" if result.dtype == np.float64 else "f32"
    if name in ("dot_general", "conv_general_dilated"):
        terms = dot_terms(equation) if name == "dot_general" else convolution_terms(equation)
        is_int8 = equation.invars[0].aval.dtype.itemsize == 1
        return Counter({lane: terms // INT8_TERMS_PER_LANE if is_int8 else terms})
    if name in MULTIPLICATIONS and result.dtype.kind == "f":
        return Counter({lane: result.size})
    if name in TRANSCENDENTALS:
        return Counter({lane: result.size * TRANSCENDENTAL_COST[lane]})
    return Counter()


def multiply_adds(jaxpr: Any, trips_of_while: Callable[[Any], int] = lambda _: 0) -> Counter[str]:
    """A branch is free, and so is a nested loop whose length depends on data."""
    total: Counter[str] = Counter()
    for equation in jaxpr.eqns:
        name = equation.primitive.name
        if name == "while":
            body, repeats = equation.params["body_jaxpr"].jaxpr, trips_of_while(equation)
        elif name in ("scan", "jit", "custom_jvp_call", "custom_vjp_call"):
            body = next(jaxprs_in_params(equation.params))
            repeats = equation.params.get("length", 1)
        else:
            total += own_multiply_adds(equation)
            continue
        total += Counter({lane: repeats * n for lane, n in multiply_adds(body).items()})
    return total


class Trace:
    """A program on its inputs, for the counts that depend on their values."""

    def __init__(self, function: Callable[..., Any], inputs: Sequence[np.ndarray]) -> None:
        closed = jax.make_jaxpr(function)(*inputs)
        self.jaxpr, _ = dce_jaxpr(closed.jaxpr, [True] * len(closed.out_avals), instantiate=True)
        self.constants, self.inputs = closed.consts, inputs

    def values(self, variables: Sequence[Any]) -> list[Any]:
        unnamed = self.jaxpr.debug_info.with_unknown_names()
        part = self.jaxpr.replace(outvars=variables, debug_info=unnamed)
        return list(jax.jit(jaxpr_as_fun(ClosedJaxpr(part, self.constants)))(*self.inputs))

    def trips(self, loop: Any) -> int:
        p, operands = loop.params, self.values(loop.invars)
        first, second = p["cond_nconsts"], p["cond_nconsts"] + p["body_nconsts"]
        goes_on, body = (jax.jit(jaxpr_as_fun(p[key])) for key in ("cond_jaxpr", "body_jaxpr"))
        state, count = operands[second:], 0
        while goes_on(*operands[:first], *state)[0]:
            state, count = body(*operands[first:second], *state), count + 1
        return count

    def bytes_taken(self, variable: Any, user: Any) -> int:
        if user.invars[0] is variable and user.primitive.name in ("slice", "dynamic_slice"):
            return byte_size(user.outvars[0])
        if user.invars[0] is variable and user.primitive.name == "gather":
            indices = np.asarray(self.values(user.invars[1:])[0])
            starts = indices.reshape(-1, indices.shape[-1])
            return byte_size(user.outvars[0]) * len(np.unique(starts, axis=0)) // len(starts)
        return byte_size(variable)

    def bytes_read(self, variable: Any) -> int:
        users = [e for e in self.jaxpr.eqns if any(v is variable for v in e.invars)]
        return min(byte_size(variable), sum(self.bytes_taken(variable, user) for user in users))


def demand_of(function: Callable[..., Any], inputs: Sequence[np.ndarray]) -> Demand:
    trace = Trace(function, inputs)
    return Demand(
        sum(map(trace.bytes_read, trace.jaxpr.invars)),
        sum(map(byte_size, trace.jaxpr.outvars)),
        dict(multiply_adds(trace.jaxpr, trace.trips)),
    )
