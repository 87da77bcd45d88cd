"""Functions from functions: their derivatives, and their forms for a batch.

What they give is jitted. So it can be called on arrays, or traced as part of another function.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitc._derivatives import conformed, inexact_leaves, is_inexact, with_gaps
from jitc._jit import Jitted, jit
from jitc._numpy.operands import axis_of
from jitc._numpy.shapes import moveaxis
from jitc._regions import ClosedRegion, builder_for
from jitc._tracing import current_builder
from jitc._trees import flatten, leaves_like, unflatten
from jitc.builder import Builder
from jitc.rules import stop_gradient
from jitc.types import Type
from jitc.value import Value

AnyFunction = Callable[..., Any]


def value_and_grad(
    function: AnyFunction, argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> AnyFunction:
    """Gives the result of `function`, a scalar float, and its gradient for the argument at
    `argnums`, or a tuple of them for several. A gradient has the structure of its argument.

    With `has_aux`, the result is a pair of the scalar and anything else.
    """
    return _jitted(function, _differentiated(function, argnums, has_aux))


def grad(
    function: AnyFunction, argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> AnyFunction:
    """The gradient alone or, with `has_aux`, the gradient and the result's second part."""
    both = _differentiated(function, argnums, has_aux)

    def gradient(*arguments: Any, **keywords: Any) -> Any:
        result, gradients = both(*arguments, **keywords)
        return (gradients, result[1]) if has_aux else gradients

    return _jitted(function, gradient)


def jvp(function: AnyFunction, primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    """`function(*primals)`, and how that changes as the primals move along `tangents`.

    The tangent of a result that holds integers or bools is None.
    """
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp() takes tuples of primals and tangents, with one for each argument")

    def forward(primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
        builder = current_builder()
        values, structure = inexact_leaves(builder, primals)
        given = leaves_like(structure, tangents, "the tangents")
        moves = [conformed(builder, *pair) for pair in zip(given, values, strict=True)]
        region = ClosedRegion(builder, lambda *xs: function(*unflatten(structure, xs)), values)
        results, types = _push_forward(builder, region, values, moves), region.graph.result_types
        changes = with_gaps(results[len(types) :], types)
        return unflatten(region.structure, results), unflatten(region.structure, changes)

    pair: tuple[Any, Any] = jit(forward, _device_of(function))(primals, tangents)
    return pair


def vjp(function: AnyFunction, *primals: Any) -> tuple[Any, AnyFunction]:
    """`function(*primals)`, and a function from a cotangent of that result to a tuple of the
    primals' cotangents. The cotangent of a result that holds integers or bools is ignored."""
    traced_into = builder_for(primals)
    builder = traced_into or Builder()
    values, structure = inexact_leaves(builder, primals)
    region = ClosedRegion(builder, lambda *xs: function(*unflatten(structure, xs)), values)
    backward = region.graph.vjp()
    if traced_into is None:
        builder._numbers.check((), ())
        inputs: list[Any] = [np.array(x) for x in flatten(primals)[0]]
    else:
        inputs = [*values, *region.captures]

    def evaluate(inputs: list[Value]) -> Any:
        return unflatten(region.structure, current_builder().call(region.graph, inputs))

    def pull_back(inputs: list[Value], cotangent: Any) -> Any:
        builder = current_builder()
        given = leaves_like(region.structure, cotangent, "the cotangent")
        pairs = zip(given, builder.call(region.graph, inputs), strict=True)
        cotangents = [conformed(builder, x, result) for x, result in pairs if is_inexact(result)]
        return unflatten(structure, builder.call(backward, [*inputs, *cotangents]))

    device = _device_of(function)
    return jit(evaluate, device)(inputs), functools.partial(jit(pull_back, device), inputs)


def vmap(function: AnyFunction, in_axes: Any = 0, out_axes: Any = 0) -> AnyFunction:
    """Runs `function` for each member of a batch, as one program on whole arrays.

    `in_axes` gives the batch's axis in each positional argument, or None for one that all members
    share. One entry may stand for a whole tree, or for all arguments. Keywords are mapped along
    axis 0. `out_axes` likewise says where each result has the batch.
    """

    def mapped(*arguments: Any, **keywords: Any) -> Any:
        builder = current_builder()
        static = function._static_arguments if isinstance(function, Jitted) else ()
        fixed = {name: keywords.pop(name) for name in list(keywords) if name in static}
        leaves, structure = flatten((arguments, keywords))
        given = leaves_like(flatten(arguments)[1], in_axes, "`in_axes`", spreads=True)
        given += [0] * (len(leaves) - len(given))
        batched = {i: builder._to_value(leaves[i]) for i, a in enumerate(given) if a is not None}
        axes = [axis_of(given[i], x.ndim) for i, x in batched.items()]
        members, size = _members(list(batched.values()), axes)

        def member(*values: Value) -> Any:
            own = dict(zip(batched, values, strict=True))
            positional, named = unflatten(structure, (own.get(*x) for x in enumerate(leaves)))
            return function(*positional, **named, **fixed)

        region = ClosedRegion(builder, member, members)
        graph = region.graph.vmap([*axes, *[None] * len(region.captures)], size)
        results = builder.call(graph, [*batched.values(), *region.captures])
        places = leaves_like(region.structure, out_axes, "`out_axes`", spreads=True)
        if None in places:
            raise TypeError("`out_axes` cannot be None: every result has the batch")
        moved = [moveaxis(x, 0, operator.index(a)) for x, a in zip(results, places, strict=True)]
        return unflatten(region.structure, moved)

    return _jitted(function, mapped)


def _push_forward(
    builder: Builder, region: ClosedRegion, values: Sequence[Value], moves: Sequence[Value]
) -> list[Value]:
    primals, count = [*values, *region.captures], len(values)
    zeros = [x.full_like(0) for x in region.captures if is_inexact(x)]
    if not zeros:
        return builder.call(region.graph.jvp(), [*primals, *moves])

    # A tangent of zero gives NaN where a slope is infinite, so the outer values are stopped. An
    # outer derivative must still reach them: its rule comes from the graph in which they are not.
    def stopped(*xs: Value) -> list[Value]:
        return builder.call(region.graph, [*xs[:count], *stop_gradient(xs[count:])])

    exact = ClosedRegion(builder, stopped, primals).graph.jvp()
    return builder.call_with_jvp(exact, region.graph.jvp().jvp(), [*primals, *moves, *zeros])


def _members(batches: Sequence[Value], axes: Sequence[int]) -> tuple[list[Type], int | None]:
    """The type of one member of each batch, and their number if that is known."""
    if not batches:
        raise ValueError("vmap() needs an argument that is mapped")
    shapes = [list(x.type.shape) for x in batches]
    sizes = {shape.pop(axis) for shape, axis in zip(shapes, axes, strict=True)}
    if len(known := sorted(size for size in sizes if size is not None)) > 1:
        raise ValueError(f"the mapped axes must be of one size, not {known}")
    members = [Type(x.dtype, shape) for x, shape in zip(batches, shapes, strict=True)]
    return members, None if None in sizes else known[0]


def _differentiated(
    function: AnyFunction, argnums: int | Sequence[int], has_aux: bool
) -> AnyFunction:
    def both(*arguments: Any, **keywords: Any) -> tuple[Any, Any]:
        builder, positions = current_builder(), _positions(argnums, len(arguments))
        values, structure = inexact_leaves(builder, tuple(arguments[i] for i in positions))

        def objective(*leaves: Value) -> Any:
            own = dict(zip(positions, unflatten(structure, leaves), strict=True))
            result = function(*(own.get(*x) for x in enumerate(arguments)), **keywords)
            if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
                raise TypeError("with `has_aux`, the function must return a pair")
            if flatten(result[0] if has_aux else result)[1] is not None:
                raise TypeError("a gradient is of one scalar: to return more, pass `has_aux`")
            return result

        region = ClosedRegion(builder, objective, values)
        graph = region.graph.value_and_grad(range(len(values)))
        results = builder.call(graph, [*values, *region.captures])
        gradients = unflatten(structure, results[len(results) - len(values) :])
        chosen = gradients if isinstance(argnums, Sequence) else gradients[0]
        return unflatten(region.structure, results), chosen

    return both


def _positions(argnums: int | Sequence[int], count: int) -> list[int]:
    listed = list(map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums]))
    if not all(-count <= i < count for i in listed):
        raise TypeError(f"`argnums` is {argnums}, but {count} arguments were given by position")
    positions = [i % count for i in listed]
    if len(set(positions)) != len(positions):
        raise ValueError(f"`argnums` names an argument twice: {argnums}")
    return positions


def _device_of(function: AnyFunction) -> Any:
    return function._device if isinstance(function, Jitted) else "cpu"


def _jitted(original: AnyFunction, transformed: AnyFunction) -> AnyFunction:
    """Has the signature of `original` and, if that is jitted, its device and static arguments."""
    functools.update_wrapper(transformed, original, updated=())
    static = original._static_arguments if isinstance(original, Jitted) else ()
    return jit(transformed, _device_of(original), static=static)
