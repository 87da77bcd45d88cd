"""Ways to steer differentiation. Outside a trace they change nothing."""

from __future__ import annotations

import contextvars
import functools
from collections.abc import Callable, Sequence
from typing import Any

from jitc._derivatives import conformed, is_inexact, with_gaps
from jitc._regions import ClosedRegion, builder_for
from jitc._trees import flatten, leaves_like, tree_map, unflatten
from jitc.builder import Builder
from jitc.graph import Graph
from jitc.types import Type
from jitc.value import Value

AnyFunction = Callable[..., Any]
Rule = Callable[[Any, Any, Any], Any]

# The rules that are being traced. One that calls its own function gets that as it was written.
_open_rules = contextvars.ContextVar[tuple[Rule, ...]]("open_rules", default=())


def stop_gradient(tree: Any) -> Any:
    """The same values, as constants: no derivative passes through them."""

    def stopped(x: Any) -> Any:
        if not isinstance(x, Value) or not is_inexact(x):
            return x
        constant = x.stop_gradient()
        constant._number = x._number
        return constant

    return tree_map(stopped, tree)


def recompute(function: AnyFunction) -> AnyFunction:
    """Reverse mode keeps only what `function` is given, and computes the rest of it again."""

    @functools.wraps(function, updated=())
    def recomputed(*arguments: Any, **keywords: Any) -> Any:
        builder = builder_for(arguments, keywords)
        if builder is None:
            return function(*arguments, **keywords)

        def part() -> Any:
            own = tree_map(
                lambda x: x._alias() if isinstance(x, Value) else x, (arguments, keywords)
            )
            return function(*own[0], **own[1])

        region = ClosedRegion(builder, part)
        return unflatten(region.structure, builder.recompute(region.graph, region.captures))

    return recomputed


def custom_vjp(function: AnyFunction, rule: Rule) -> AnyFunction:
    """`function`, for which reverse mode asks `rule(arguments, result, cotangent)`.

    The rule gives a tuple with a cotangent for each argument, or None for integers and bools.
    """

    def backward(call: _Call, arguments: Sequence[Value], cotangents: Sequence[Value]) -> Any:
        results = call.builder.call(call.graph, arguments)
        given = call.ask(rule, arguments, results, call.result(with_gaps(cotangents, results)))
        return call.derivatives(
            leaves_like(call.structure, given, "a rule's cotangents"), arguments
        )

    def add_op(call: _Call) -> list[Value]:
        graph = call.rule_graph(backward, call.graph.result_types)
        return call.builder.call_with_vjp(call.graph, graph, call.arguments)

    return _with_rule(function, rule, add_op)


def custom_jvp(function: AnyFunction, rule: Rule) -> AnyFunction:
    """`function`, for which both modes ask `rule(arguments, result, tangents)`.

    The rule gives the result's tangent, which must be linear in `tangents`. Those of integers and
    bools are None.
    """

    def forward(call: _Call, arguments: Sequence[Value], tangents: Sequence[Value]) -> Any:
        results = call.builder.call(call.graph, arguments)
        moves = unflatten(call.structure, with_gaps(tangents, arguments))
        given = call.ask(rule, arguments, results, moves)
        changes = leaves_like(call.result_structure, given, "a rule's tangent")
        return results, call.derivatives(changes, results)

    def add_op(call: _Call) -> list[Value]:
        graph = call.rule_graph(forward, call.graph.parameter_types)
        return call.builder.call_with_jvp(call.graph, graph, call.arguments)

    return _with_rule(function, rule, add_op)


class _Call:
    """A call of a function that has a rule."""

    def __init__(self, builder: Builder, function: AnyFunction, arguments: Sequence[Any]) -> None:
        leaves, self.structure = flatten(arguments)
        self.builder, self.arguments = builder, [builder._to_value(x) for x in leaves]
        region = self._trace(lambda *xs: function(*unflatten(self.structure, xs)), [])
        self.graph, self.result_structure = region.graph, region.structure

    def result(self, leaves: Sequence[Value | None]) -> Any:
        return unflatten(self.result_structure, leaves)

    def rule_graph(self, body: AnyFunction, primals: Sequence[Type]) -> Graph:
        """Takes the arguments, then a derivative for each of `primals` that is inexact."""
        count, derivatives = len(self.arguments), [x for x in primals if is_inexact(x)]
        return self._trace(lambda *xs: body(self, xs[:count], xs[count:]), derivatives).graph

    def ask(
        self, rule: Rule, arguments: Sequence[Value], results: Sequence[Value], derivative: Any
    ) -> Any:
        token = _open_rules.set((*_open_rules.get(), rule))
        try:
            return rule(unflatten(self.structure, arguments), self.result(results), derivative)
        finally:
            _open_rules.reset(token)

    def derivatives(self, given: Sequence[Any], primals: Sequence[Value]) -> list[Value]:
        pairs = zip(given, primals, strict=True)
        return [conformed(self.builder, x, like) for x, like in pairs if is_inexact(like)]

    def _trace(self, function: AnyFunction, more: Sequence[Type]) -> ClosedRegion:
        region = ClosedRegion(self.builder, function, [*self.arguments, *more])
        if region.captures:
            raise TypeError(
                f"a function with a rule, and its rule, cannot use an outer {region.captures[0]}, "
                "whose derivative the rule would not give: pass it as an argument"
            )
        return region


def _with_rule(
    function: AnyFunction, rule: Rule, add_op: Callable[[_Call], list[Value]]
) -> AnyFunction:
    @functools.wraps(function, updated=())
    def ruled(*arguments: Any) -> Any:
        builder = builder_for(arguments)
        if builder is None or rule in _open_rules.get():
            return function(*arguments)
        call = _Call(builder, function, arguments)
        return call.result(add_op(call))

    return ruled
