"""Conditionals and loops whose functions may use any traced value around them.

Outside a trace, each runs as plain Python.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitc._numbers import FROM_SIZES
from jitc._numpy.operands import cast, common_dtype
from jitc._numpy.sizes import broadcast, require_equal, scalar, to_size
from jitc._regions import Region, builder_for
from jitc._trees import Structure, flatten, leaves_like, tree_map, unflatten
from jitc.builder import Builder
from jitc.graph import Graph
from jitc.value import Value


def cond(
    predicate: Any, on_true: Callable[..., Any], on_false: Callable[..., Any], *operands: Any
) -> Any:
    """`on_true(*operands) if predicate else on_false(*operands)`. Only that branch runs."""
    if not isinstance(predicate, Value):
        return (on_true if predicate else on_false)(*operands)
    truth, builder = _truth(predicate, "the predicate"), predicate.builder
    return _branch(
        builder, [on_true, on_false], operands, lambda a, b: builder.if_(truth, a, b, [])
    )


def switch(index: Any, branches: Sequence[Callable[..., Any]], *operands: Any) -> Any:
    """`branches[index](*operands)`. An index that is negative or too large picks the last."""
    if not branches:
        raise ValueError("switch() needs a branch")
    position = to_size(index)
    if not isinstance(position, Value):
        return branches[position if 0 <= position < len(branches) else -1](*operands)
    chosen, builder = position.clamp(-1, len(branches)).convert(np.int32), position.builder
    return _branch(builder, branches, operands, lambda *graphs: builder.case(chosen, graphs, []))


def while_loop(
    condition: Callable[[Any], Any],
    body: Callable[[Any], Any],
    state: Any,
    *,
    limit: int | None = None,
) -> Any:
    """`while condition(state): state = body(state)`, and gives the last state.

    With a `limit`, more steps than that are an error, and reverse mode can differentiate the loop.
    """
    builder = builder_for(state)
    if builder is None:
        for step in itertools.count():
            if not condition(state):
                return state
            if limit is not None and step >= limit:
                raise ValueError(f"the loop takes more than its limit of {limit} steps")
            state = body(state)
    assert builder is not None
    start, structure, region = _settle(builder, lambda state: (body(state), None), state)
    test = Region(
        builder, lambda *leaves: condition(unflatten(structure, leaves)), list(map(_carried, start))
    )
    with test.entered():
        goes_on = test.close([_truth(test._to_value(test.returned), "the condition")])
    step_graph = _close_body(region, start)
    if limit is None:
        last = builder.while_(goes_on, step_graph, start)
    else:
        last = builder.bounded_while(goes_on, step_graph, operator.index(limit), start)
    return unflatten(structure, map(_numbered_like, last, start))


def fori_loop(start: Any, stop: Any, body: Callable[[Any, Any], Any], state: Any) -> Any:
    """`for i in range(start, stop): state = body(i, state)`, and gives the last state."""
    first, end = to_size(start), to_size(stop)
    builder = builder_for(first, end, state)
    if builder is not None:
        first = _as_number(scalar(builder, first))
    return while_loop(
        lambda pair: pair[0] < end, lambda pair: (pair[0] + 1, body(*pair)), (first, state)
    )[1]


def scan(body: Callable[[Any, Any], tuple[Any, Any]], state: Any, xs: Any) -> tuple[Any, Any]:
    """`for x in xs: state, y = body(state, x)`, and gives the last state and the stacked `y`s.

    `xs` may be a tree of arrays, which are walked together along their first axes.
    """
    arrays = flatten(xs)[0]
    if not arrays or any(np.ndim(x) == 0 for x in arrays):
        raise ValueError("scan() needs arrays that have an axis to walk along")
    length = np.shape(arrays[0])[0]
    for x in arrays[1:]:
        require_equal(length, np.shape(x)[0], ValueError("the arrays of scan() differ in length"))
    builder = builder_for(state, xs)
    if builder is None:
        rows = []
        for i in range(length):
            state, y = body(state, tree_map(operator.itemgetter(i), xs))
            rows.append(y)
        if not rows:
            raise ValueError("only a trace can tell what scan() gives for empty arrays")
        return state, tree_map(lambda *each: np.stack(each), *rows)
    xs = tree_map(builder._to_value, xs)
    is_empty = any(x.type.shape[0] == 0 for x in flatten(xs)[0])

    def step(i: Value, state: Any) -> tuple[Any, Any]:
        def row(x: Value) -> Any:
            return np.zeros_like(x, shape=x.shape[1:]) if is_empty else x._take(i, 0)

        return body(state, tree_map(row, xs))

    # A first trace finds the types of the `y`s.
    start, structure, region = _settle(builder, functools.partial(step, scalar(builder, 0)), state)

    def stack_for(y: Any) -> Value:
        with region.entered():
            like = region._to_value(y).type
        if None in like.shape:
            raise TypeError(f"scan() cannot stack a {like}, whose size is not known")
        return broadcast(builder.constant(np.zeros((), like.dtype)), [length, *like.known_shape])

    def store(i: Value, pair: tuple[Any, Any]) -> tuple[Any, Any]:
        def with_row(stack: Value, y: Any) -> Value:
            row = stack.builder._to_value(y)[None]
            return stack.dynamic_update_slice(row, [i, *[scalar(i.builder, 0)] * (row.ndim - 1)])

        state, y = step(i, pair[0])
        return state, tree_map(with_row, pair[1], y)

    stacks = tree_map(stack_for, region.returned[1])
    pair = unflatten(structure, start), stacks
    return pair if is_empty else fori_loop(0, length, store, pair)


def _truth(x: Value, what: str) -> Value:
    if x.ndim:
        raise TypeError(f"{what} must be a scalar, not a {x.type}")
    return cast(x, bool)


def _as_number(x: Value) -> Value:
    """Acts as a Python number does, but only the graph knows its value."""
    number = x.copy()
    number._number = FROM_SIZES
    return number


def _numbered_like(x: Value, like: Value) -> Value:
    return x if like._number is None else _as_number(x)


def _carried(x: Value) -> Value:
    return _numbered_like(x, x)


def _branch(
    builder: Builder,
    functions: Sequence[Callable[..., Any]],
    operands: Sequence[Any],
    add_op: Callable[..., list[Value]],
) -> Any:
    def branch(function: Callable[..., Any]) -> Any:
        own = tree_map(lambda x: x._alias() if isinstance(x, Value) else x, operands)
        return tree_map(builder._to_value, function(*own))

    regions = [Region(builder, functools.partial(branch, each)) for each in functions]
    structure = flatten(regions[0].returned)[1]
    results = [leaves_like(structure, each.returned, "each branch's result") for each in regions]
    choices = list(zip(*results, strict=True))
    dtypes = [common_dtype(*each) for each in choices]
    graphs = []
    for region, own in zip(regions, results, strict=True):
        with region.entered():
            graphs.append(region.close([*map(cast, own, dtypes)]))
    chosen = [
        _as_number(x) if all(choice._number is not None for choice in each) else x
        for x, each in zip(add_op(*graphs), choices, strict=True)
    ]
    return unflatten(structure, chosen)


def _settle(
    builder: Builder, step: Callable[[Any], tuple[Any, Any]], state: Any
) -> tuple[list[Value], Structure, Region]:
    """Traces `step`, which returns a new state and something else, until each Python number in the
    state has the type that the loop would give it. Gives the first state in those types."""
    leaves, structure = flatten(state)
    start = [builder._to_value(x) for x in leaves]

    def flat_step(*leaves: Value) -> tuple[list[Value], Any]:
        later, other = step(unflatten(structure, leaves))
        return [*map(builder._to_value, leaves_like(structure, later, "a loop's state"))], other

    while True:
        region = Region(builder, flat_step, list(map(_carried, start)))
        promoted = list(map(_promoted, start, region.returned[0]))
        if all(map(operator.is_, start, promoted)):
            return start, structure, region
        start = promoted


def _promoted(first: Value, later: Value) -> Value:
    dtype = common_dtype(first, later)
    if first._number is None or (later._number is not None and dtype == first.dtype):
        return first
    return _numbered_like(cast(first, dtype).copy(), later)


def _close_body(region: Region, start: Sequence[Value]) -> Graph:
    def conformed(later: Value, first: Value) -> Value:
        if later._number is not None and common_dtype(first, later) == first.dtype:
            later = cast(later, first.dtype)
        sizes = zip(first.type.shape, later.type.shape, strict=False)
        is_resized = first.ndim != later.ndim or any(
            None not in (a, b) and a != b for a, b in sizes
        )
        if is_resized or later.dtype != first.dtype:
            raise TypeError(f"a loop's body turns a {first.type} of its state into a {later.type}")
        return later

    with region.entered():
        return region.close([*map(conformed, region.returned[0], start)])
