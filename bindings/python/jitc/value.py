"""Traced values, which act as numpy's arrays do."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from jitc._library import lib, text
from jitc._numbers import FROM_SIZES
from jitc._numpy import dispatch, indexing, shapes, sizes, ufuncs
from jitc._numpy.operands import cast
from jitc._numpy.operators import Method, forward, operators
from jitc._ops import ValueOps
from jitc.types import Array, Traced, dense, read_type

if TYPE_CHECKING:
    from jitc.builder import Builder

LIKE = ". For traced sizes, give numpy.arange() or full() `like=`, or zeros_like() `shape=`"


def method(function: Callable[..., Any]) -> Method:
    return lambda *arguments, **keywords: dispatch.call(function, arguments, keywords)


def reduction(function: Callable[..., Any]) -> Method:
    """Takes numpy's arguments, or the op's `axes` and `keep_dims`."""

    def reduce(x: Value, *arguments: Any, **keywords: Any) -> Value:
        if len(arguments) == 2 and isinstance(arguments[1], bool):
            return method(function)(x, arguments[0], keepdims=arguments[1], **keywords)
        names = {"axes": "axis", "keep_dims": "keepdims"}
        return method(function)(x, *arguments, **{names.get(k, k): v for k, v in keywords.items()})

    return reduce


def arg_extreme(function: Callable[..., Any], op: Method) -> Method:
    """Is the op if it is given an `index_type`."""

    def search(x: Value, *arguments: Any, **keywords: Any) -> Value:
        is_op = len(arguments) == 3 or "index_type" in keywords
        return (op if is_op else method(function))(x, *arguments, **keywords)

    return search


def not_known(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise TypeError(f"a Value is not known while it is traced, so it cannot become {what}")

    return refuse


@dataclass
class Memory:
    """Stands for the memory that numpy's array would share with its views."""

    updates: int = 0


class Value(ValueOps, Traced):
    """An array that a graph computes.

    Its operators and the methods that numpy's arrays have follow numpy. The other methods are ops,
    which broadcast but never convert element types.
    """

    def __init__(self, builder: Builder, pointer: int | None) -> None:
        self._home, self._pointer = builder, ctypes.c_void_p(pointer)
        self._memory, self._updates_seen = Memory(), 0
        # If it stands for a Python number, its place in the builder's Numbers.
        self._number: int | None = None
        self.type = read_type(lib.jitc_value_type(self._pointer))
        self.dtype = self.type.dtype
        # An unknown size belongs to the graph that asked for it.
        self._shapes: dict[Builder, tuple[int | Value, ...]] = {}

    @property
    def builder(self) -> Builder:
        return self._builder

    @property
    def shape(self) -> tuple[int | Value, ...]:
        """A size that is None in `type.shape` is a Value, which acts as a Python int does."""
        builder = self._builder
        if builder not in self._shapes:
            known = enumerate(self.type.shape)
            self._shapes[builder] = tuple(self._size(i) if n is None else n for i, n in known)
        return self._shapes[builder]

    @property
    def ndim(self) -> int:
        return len(self.type.shape)

    @property
    def size(self) -> int | Value:
        return sizes.product(self.shape)

    @property
    def T(self) -> Value:
        return self.transpose()

    @property
    def real(self) -> Part:
        return Part(method(np.real)(self))

    @property
    def imag(self) -> Part:
        return Part(method(np.imag)(self))

    def name_dimension(self, axis: int, name: str) -> Value:
        """Dimensions with one name must be of one size when the graph is compiled."""
        lib.jitc_graph_name_dimension(self._builder, self, axis, text(name))
        lib.jitc_graph_check(self._builder)
        return self

    def copy(self) -> Value:
        return Value(self._builder, self._as_parameter_.value)

    def astype(self, dtype: DTypeLike) -> Value:
        return cast(self.copy(), dtype)

    def conj(self) -> Value:
        return self._conj() if self.dtype.kind == "c" else self

    def flatten(self, order: str = "C") -> Value:
        return self.ravel(order).copy()

    def reshape(self, dims: Any, *more: int, order: str = "C") -> Value:
        return method(np.reshape)(self, (dims, *more) if more else dims, order)

    def transpose(self, permutation: Any = None, *more: int) -> Value:
        return method(np.transpose)(self, (permutation, *more) if more else permutation)

    def cumsum(self, axis: int | None = None, dtype: Any = None, **keywords: Any) -> Value:
        """Also takes the op's `reverse`, in the place of `dtype`."""
        if isinstance(dtype, bool):
            dtype, keywords["reverse"] = None, dtype
        return method(np.cumsum)(self, axis, dtype, **keywords)

    def compress(
        self, mask: Any = None, axis: int | None = None, *, condition: Any = None
    ) -> Value:
        return method(np.compress)(condition if mask is None else mask, self, axis)

    def nonzero(self, index_type: DTypeLike | None = None) -> Any:
        """Is the op if it is given an `index_type`."""
        return method(np.nonzero)(self) if index_type is None else self._nonzero(index_type)

    conjugate = conj
    sum, mean = reduction(np.sum), reduction(np.mean)
    max, min = reduction(np.max), reduction(np.min)
    argmax = arg_extreme(np.argmax, ValueOps._argmax)
    argmin = arg_extreme(np.argmin, ValueOps._argmin)
    prod, std, var = method(np.prod), method(np.std), method(np.var)
    all, any, cumprod = method(np.all), method(np.any), method(np.cumprod)
    argsort, clip, round = method(np.argsort), method(np.clip), method(np.round)
    ravel, squeeze, swapaxes = method(np.ravel), method(np.squeeze), method(np.swapaxes)
    take, repeat, diagonal = method(np.take), method(np.repeat), method(np.diagonal)
    dot, trace = method(np.dot), method(np.trace)

    def __repr__(self) -> str:
        return f"Value({self.type})"

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a Value of rank 0 has no length")
        if self.type.shape[0] is None:
            raise ValueError(
                f"the length of a {self.type} is not known, and len() and loops need an int: "
                "use shape[0]"
            )
        return self.type.shape[0]

    def __iter__(self) -> Iterator[Value]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key: Any) -> Value:
        return indexing.index(self, key)

    def __setitem__(self, key: Any, given: Any) -> NoReturn:
        raise dispatch.unsupported("an assignment to part of a Value: use numpy.where()")

    def __copy__(self) -> Value:
        return self.copy()

    def __bool__(self) -> NoReturn:
        raise TypeError("a Value is not known while it is traced: use numpy.where() or jitc.cond()")

    # Without this, numpy would wrap a Value in an array of objects, and compute nonsense.
    __array__ = not_known("a numpy array" + LIKE)
    __int__ = __float__ = __complex__ = item = tolist = not_known("a Python number")
    __index__ = not_known("a Python number" + LIKE)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return ufuncs.call(ufunc, method, inputs, keywords)

    def __array_function__(
        self, function: Any, types: object, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        return dispatch.call(function, arguments, keywords, self)

    __add__, __radd__, __iadd__ = operators(operator.add, np.add)
    __sub__, __rsub__, __isub__ = operators(operator.sub, np.subtract)
    __mul__, __rmul__, __imul__ = operators(operator.mul, np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = operators(operator.truediv, np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators(operator.floordiv, np.floor_divide)
    __mod__, __rmod__, __imod__ = operators(operator.mod, np.remainder)
    __pow__, __rpow__, __ipow__ = operators(operator.pow, np.power)
    __matmul__, __rmatmul__, __imatmul__ = operators(operator.matmul, np.matmul)
    __and__, __rand__, __iand__ = operators(operator.and_, np.bitwise_and)
    __or__, __ror__, __ior__ = operators(operator.or_, np.bitwise_or)
    __xor__, __rxor__, __ixor__ = operators(operator.xor, np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = operators(operator.lshift, np.left_shift)
    __rshift__, __rrshift__, __irshift__ = operators(operator.rshift, np.right_shift)
    __neg__, __pos__ = forward(operator.neg, np.negative), forward(operator.pos, np.positive)
    __invert__, __abs__ = forward(operator.invert, np.invert), forward(operator.abs, np.absolute)
    __eq__, __ne__ = forward(operator.eq, np.equal), forward(operator.ne, np.not_equal)
    __lt__, __le__ = forward(operator.lt, np.less), forward(operator.le, np.less_equal)
    __gt__, __ge__ = forward(operator.gt, np.greater), forward(operator.ge, np.greater_equal)

    def __divmod__(self, other: Any) -> tuple[Value, Value]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Value, Value]:
        return other // self, other % self

    @property
    def _builder(self) -> Builder:
        return self._home._builder

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        self._check_current()
        return self._builder._admit(self)

    def _alias(self) -> Value:
        """A copy that still stands for a Python number, if this does."""
        alias = self.copy()
        alias._number = self._number
        return alias

    def _size(self, axis: int) -> Value:
        # An update through a view leaves the shape as it was.
        size = Value(self._home, self._pointer.value).get_dimension_size(axis).convert(np.int64)
        size._number = FROM_SIZES
        return size

    def _check_current(self) -> None:
        if self._updates_seen != self._memory.updates:
            raise dispatch.unsupported(
                "an array whose memory was updated in place through another: "
                "write `a = a + b` for `a += b`, or copy() the view"
            )

    def _view_of(self, base: Value) -> Value:
        view = self.copy()
        if view.ndim:  # numpy's scalars are copies.
            view._memory, view._updates_seen = base._memory, base._updates_seen
        return view

    def _assign(self, result: Value) -> Value:
        if self._home is not self._builder:
            raise dispatch.unsupported("an update in place of an outer array: return the new one")
        if not np.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(f"cannot store {result.dtype} in an array of {self.dtype}")
        updated = cast(result, self.dtype)
        if None in self.type.shape or updated.type != self.type:
            updated = shapes.broadcast_to(updated, self.shape)
        self._pointer, self.type = updated._pointer, updated.type
        self._memory.updates = self._updates_seen = self._memory.updates + 1
        return self

    def _operand(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            return operand
        return self._builder.constant(dense(operand, self.dtype))

    def _axes(self, axes: int | Sequence[int] | None) -> Sequence[int]:
        if axes is None:
            return range(self.ndim)
        return axes if isinstance(axes, Sequence) else [axes]


class Part(Value):
    """`x.real` is numpy's spelling, and `x.real()` the op's."""

    def __init__(self, view: Value) -> None:
        vars(self).update(vars(view))

    def __call__(self) -> Value:
        return self.copy()


Operand = Value | complex | Array
