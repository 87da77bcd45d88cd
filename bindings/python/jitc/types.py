"""Types of elements and of arrays."""

from __future__ import annotations

import contextlib
import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jitc._declarations import JITC_UNKNOWN_DIM
from jitc._library import Handle, decoded, ints, lib, packed
from jitc.enums import DType

with contextlib.suppress(ImportError):
    import ml_dtypes  # noqa: F401  It teaches numpy the names of bf16 and the narrow types.

Array = NDArray[Any]

NUMBERS = frozenset({bool, int, float, complex})
ARITHMETIC_HOOKS = ("__array_ufunc__", "__array_function__", "__add__", "__mul__")

NARROW_NAMES = {
    **{each: f"float8_{each.name[2:].lower()}" for each in DType if each.name.startswith("F8E")},
    DType.F4E2M1FN: "float4_e2m1fn",
    **{DType[f"I{bits}"]: f"int{bits}" for bits in (2, 4)},
    **{DType[f"U{bits}"]: f"uint{bits}" for bits in (2, 4)},
}
NUMPY_NAMES = {
    **NARROW_NAMES,
    DType.BOOL: "bool",
    DType.BF16: "bfloat16",
    **{DType[f"I{bits}"]: f"int{bits}" for bits in (8, 16, 32, 64)},
    **{DType[f"U{bits}"]: f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{DType[f"F{bits}"]: f"float{bits}" for bits in (16, 32, 64)},
    **{DType[f"C{bits}"]: f"complex{bits}" for bits in (64, 128)},
}
DTYPES = {np.dtype(name): dtype for dtype, name in NUMPY_NAMES.items() if name in np.sctypeDict}
NARROW = frozenset(dtype for dtype, code in DTYPES.items() if code in NARROW_NAMES)


def kind_of(dtype: np.dtype[Any]) -> str:
    """numpy's letter, which for the types of ml_dtypes does not say what they hold."""
    if dtype.kind == "V" and dtype in DTYPES:
        return {"I": "i", "U": "u"}.get(DTYPES[dtype].name[0], "f")
    return dtype.kind


def to_dtype(dtype: DTypeLike) -> DType:
    found = DTYPES.get(np.dtype(dtype))
    if found is None:
        raise TypeError(f"jitc has no element type like {np.dtype(dtype)}")
    return found


def from_dtype(dtype: int) -> np.dtype[Any]:
    name = NUMPY_NAMES[DType(dtype)]
    if name not in np.sctypeDict:
        raise TypeError(f"{name} needs the package ml_dtypes, in a release that has it")
    return np.dtype(name)


def check_plain(given: Any) -> None:
    """Refuses what np.asarray() would strip of its meaning: a mask, a unit, a matrix's `*`."""
    kind = type(given)
    if isinstance(given, list | tuple):
        if not NUMBERS.issuperset(map(type, given)):
            for item in given:
                check_plain(item)
    elif isinstance(given, np.ndarray) and any(
        getattr(kind, name) is not getattr(np.ndarray, name) for name in ARITHMETIC_HOOKS
    ):
        raise TypeError(
            f"a {kind.__name__} has arithmetic of its own, which jitc would not follow: "
            "pass np.asarray() of it, or filled() of a masked array"
        )


def plain(given: Any) -> Array:
    if type(given) is np.ndarray:
        return given
    check_plain(given)
    return np.asarray(given)


def aligned_empty(shape: Sequence[int], dtype: np.dtype[Any], alignment: int) -> Array:
    if alignment <= dtype.alignment:
        return np.empty(shape, dtype)
    memory = np.empty(math.prod(shape) * dtype.itemsize + alignment, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % alignment)


def dense(given: Any, number_dtype: DTypeLike | None = None, alignment: int = 1) -> Array:
    """An array that has jitc's layout is left as it is. Anything else is copied, to a multiple of
    `alignment`. A Python number takes `number_dtype`."""
    if number_dtype is not None and type(given) in NUMBERS:
        array = np.asarray(given, number_dtype)
        if kind_of(array.dtype) in "biu" and array.item() != given:
            raise ValueError(f"{given} is not a value of {array.dtype}")
    else:
        array = plain(given)
    is_dense = array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative
    if is_dense and (
        alignment == 1 or isinstance(given, np.ndarray) or array.ctypes.data % alignment == 0
    ):
        return array
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    to_dtype(dtype)  # Raw memory must not be taken for objects.
    copy = aligned_empty(array.shape, dtype, alignment)
    copy[...] = array
    return copy


class Traced:
    """The base of Value. In a shape, one stands for a size that is not known yet."""


class Typed(Protocol):
    """An array, or anything else with an element type and a shape."""

    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> Sequence[int | Traced | None]: ...


def dims(typed: Typed) -> Sequence[int]:
    if isinstance(typed, np.ndarray):
        return tuple(typed.shape)
    return [JITC_UNKNOWN_DIM if n is None or isinstance(n, Traced) else n for n in typed.shape]


def type_arguments(typed: Typed) -> tuple[DType, Any, int]:
    """The dtype, dims and rank that C functions take."""
    return to_dtype(typed.dtype), ints(dims(typed)), len(typed.shape)


def type_list_arguments(types: Sequence[Typed]) -> tuple[Any, Any, Any]:
    """The dtypes, ranks and dims that C functions take."""
    return (
        packed([DTYPES.get(each.dtype) or to_dtype(each.dtype) for each in types], "i"),
        packed([len(each.shape) for each in types], "L"),
        packed([size for each in types for size in dims(each)], "q"),
    )


class Type:
    """An element type and a shape, in which None is a dimension that is not known yet."""

    def __init__(self, dtype: DTypeLike, shape: Sequence[int | Traced | None] = ()) -> None:
        self.dtype = np.dtype(dtype)
        self.shape = tuple([None if isinstance(size, Traced) else size for size in shape])

    @property
    def known_shape(self) -> tuple[int, ...]:
        if None in self.shape:
            raise ValueError(f"{self} has a dimension that is not known")
        return self.shape  # type: ignore[return-value]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and (self.dtype, self.shape) == (other.dtype, other.shape)

    def __hash__(self) -> int:
        return hash((self.dtype, self.shape))

    def __repr__(self) -> str:
        """As StableHLO spells it."""
        shape = "".join("?x" if size is None else f"{size}x" for size in self.shape)
        return f"tensor<{shape}{decoded(lib.jitc_dtype_name(to_dtype(self.dtype)))}>"


def read_type(pointer: int) -> Type:
    found = (ctypes.c_int64 * lib.jitc_type_rank(pointer)).from_address(
        lib.jitc_type_dims(pointer) or 0
    )
    shape = [None if size == JITC_UNKNOWN_DIM else size for size in found]
    return Type(from_dtype(lib.jitc_type_dtype(pointer)), shape)


def read_types(owner: Handle, count: Callable[..., int], at: Callable[..., int]) -> list[Type]:
    return [read_type(at(owner, i)) for i in range(count(owner))]
