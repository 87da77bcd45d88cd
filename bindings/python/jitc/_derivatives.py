"""Checks on what is differentiated, and on its tangents and cotangents."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from jitc._numpy.operands import cast
from jitc._numpy.sizes import broadcast
from jitc._trees import Structure, flatten
from jitc.builder import Builder
from jitc.types import Typed, kind_of
from jitc.value import Value


def is_inexact(x: Typed) -> bool:
    return kind_of(x.dtype) in "fc"


def inexact_leaves(builder: Builder, tree: Any) -> tuple[list[Value], Structure]:
    leaves, structure = flatten(tree)
    values = [builder._to_value(x)._alias() for x in leaves]
    for x in values:
        if not is_inexact(x):
            raise TypeError(f"only floats and complex numbers have derivatives, not a {x.type}")
    return values, structure


def conformed(builder: Builder, given: Any, like: Value) -> Value:
    """A tangent or a cotangent in the type of `like`. A scalar fills its shape."""
    if given is None:
        raise TypeError(f"the derivative of a {like.type} cannot be None")
    x = builder._to_value(given)
    sizes = zip(x.type.shape, like.type.shape, strict=False)
    fits = x.ndim == like.ndim and all(a == b or None in (a, b) for a, b in sizes)
    if (x.ndim and not fits) or (x.dtype.kind == "c" and like.dtype.kind != "c"):
        raise TypeError(f"the derivative of a {like.type} cannot be a {x.type}")
    x = cast(x, np.dtype(like.dtype))
    return x if x.type == like.type else broadcast(x, like.shape)


def with_gaps(derivatives: Iterable[Value], primals: Sequence[Typed]) -> list[Value | None]:
    """One for each of `primals`: the next of `derivatives` if it is inexact, or else None."""
    rest = iter(derivatives)
    return [next(rest) if is_inexact(x) else None for x in primals]
