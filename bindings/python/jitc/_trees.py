"""Trees: arrays and numbers, nested in tuples, named tuples, lists and dicts."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np


class Node(NamedTuple):
    """`make` is given a dict of the children if there are `keys`, or else a tuple of them."""

    make: Callable[[Any], Any]
    keys: tuple[Any, ...] | None
    children: tuple[Structure, ...]
    identity_of_keys: Any = None


#: A tree without its leaves, each of which is None here.
Structure: TypeAlias = "Node | None"


def identity_of(value: Any) -> Any:
    """Tells apart what equality does not: 1 equals 1.0, -0.0 equals 0.0, and a NaN nothing."""
    if isinstance(value, float | complex | np.generic):
        return type(value), np.asarray(value).tobytes()
    if isinstance(value, tuple | frozenset):
        collect = tuple if isinstance(value, tuple) else frozenset
        return type(value), collect(map(identity_of, value))
    if is_dataclass(value) and not isinstance(value, type):
        parts = [getattr(value, each.name) for each in fields(value) if each.compare]
        if type(value).__eq__ is not object.__eq__ and all(isinstance(x, Hashable) for x in parts):
            return type(value), value, identity_of(tuple(parts))
    return type(value), value


@dataclass(frozen=True)
class Constant:
    """Makes a part of a tree that is no leaf: None, a string, or a static value."""

    value: Any = field(compare=False)
    identity: Any

    @classmethod
    def of(cls, value: Any) -> Constant:
        return cls(value, identity_of(value))

    def __call__(self, _: object) -> Any:
        return self.value


def is_container(tree: Any) -> bool:
    return isinstance(tree, tuple) or type(tree) in (list, dict, OrderedDict)


def gather(tree: Any, leaves: list[Any] | None) -> Structure:
    """Appends the leaves. Without a list for them, they become constants of the structure."""
    if not is_container(tree):
        if leaves is None or tree is None or type(tree) is str:
            return Node(Constant.of(tree), None, ())
        leaves.append(tree)
        return None
    if isinstance(tree, dict):
        children = tuple([gather(x, leaves) for x in tree.values()])
        return Node(type(tree), tuple(tree), children, identity_of(tuple(tree)))
    make = list if type(tree) is list else getattr(tree, "_make", tuple)
    return Node(make, None, tuple([gather(x, leaves) for x in tree]))


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    leaves: list[Any] = []
    return leaves, gather(tree, leaves)


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    return _rebuilt(structure, iter(leaves))


def _rebuilt(node: Structure, leaves: Iterator[Any]) -> Any:
    if node is None:
        return next(leaves)
    items = tuple([_rebuilt(child, leaves) for child in node.children])
    return node.make(items if node.keys is None else dict(zip(node.keys, items, strict=True)))


def tree_map(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """`tree`, with `function` applied to each leaf and to what `others` have in its place."""
    leaves, structure = flatten(tree)
    rest = [leaves_like(structure, other, "each tree") for other in others]
    return unflatten(structure, [function(*each) for each in zip(leaves, *rest, strict=True)])


def leaves_like(structure: Structure, tree: Any, what: str, *, spreads: bool = False) -> list[Any]:
    """What `tree` has for each leaf of `structure`. Lists pass for tuples, and keys may be in any
    order. If it `spreads`, one item may stand for all the leaves of a container."""

    def match(node: Structure, part: Any) -> list[Any]:
        if node is None and not is_container(part):
            return [part]
        if node is not None and spreads and not is_container(part):
            items: Sequence[Any] | None = [part] * len(node.children)
        else:
            items = node and _children_like(node, part)
        if node is None or items is None:
            found = outline(flatten(tree)[1])
            raise TypeError(f"{what} must have the structure {outline(structure)}, not {found}")
        return [leaf for pair in zip(node.children, items, strict=True) for leaf in match(*pair)]

    return match(structure, tree)


def _children_like(node: Node, part: Any) -> Sequence[Any] | None:
    if isinstance(node.make, Constant):
        return () if type(part) is type(node.make.value) and part == node.make.value else None
    if not is_container(part) or isinstance(part, dict) != (node.keys is not None):
        return None
    if node.keys is None:
        return part if len(part) == len(node.children) else None
    return [part[key] for key in node.keys] if set(part) == set(node.keys) else None


class _Star:
    def __repr__(self) -> str:
        return "*"


def outline(structure: Structure) -> str:
    """As in "{'w': *, 'b': [*, *]}"."""
    return repr(unflatten(structure, iter(_Star, None)))
