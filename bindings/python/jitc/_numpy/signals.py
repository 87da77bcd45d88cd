"""Fourier transforms and polynomials."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from jitc._numpy.dispatch import implements, unsupported
from jitc._numpy.operands import cast, to_values
from jitc._numpy.shapes import moveaxis
from jitc._numpy.sizes import sliced

if TYPE_CHECKING:
    from jitc import Value


def transform(
    function: Callable[..., Any], a: Value, n: int | None = None, axis: int = -1
) -> Value:
    kind, x = function.__name__, moveaxis(a, axis, -1)
    size = x.type.shape[-1]
    if size is None:
        raise unsupported(f"numpy.fft.{kind} along an axis whose size is not known")
    if a.dtype.kind not in "biu" and a.dtype.itemsize < 4:
        raise unsupported(f"numpy.fft.{kind} of {a.dtype}")
    length = operator.index(n) if n is not None else 2 * (size - 1) if kind == "irfft" else size
    if length < 1:
        raise ValueError(f"a transform cannot have the length {length}")
    result = function(np.ones(2, a.dtype)).dtype
    wanted = length // 2 + 1 if kind == "irfft" else length
    x = cast(
        x, np.finfo(result).dtype if kind == "rfft" else np.promote_types(result, np.complex64)
    )
    missing = [*[0] * (x.ndim - 1), max(wanted - size, 0)]
    x = sliced(x, -1, None, wanted).pad(x.scalar_like(0), [0] * x.ndim, missing)
    return moveaxis(x.fft(kind, [length]), -1, axis)


for each in (np.fft.fft, np.fft.ifft, np.fft.rfft, np.fft.irfft):
    implements(each)(functools.partial(transform, each))


@implements(np.polyval)
def polyval(p: Any, x: Any) -> Value:
    coefficients, at = to_values([p, x])
    total = at.full_like(0)
    for coefficient in coefficients:
        total = total * at + coefficient
    return total
