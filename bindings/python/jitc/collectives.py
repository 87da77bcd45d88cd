"""What serves the collectives of a launch. See collectives.h."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from jitc import _declarations as declared
from jitc._callbacks import answering, lent, view_bytes
from jitc.types import Array


@dataclass(frozen=True)
class Group:
    """The ranks that take part in one exchange, and the caller's position among them."""

    ranks: Sequence[int]
    position: int


@dataclass(frozen=True)
class Transfer:
    """The bytes of one exchange, with a row for each member where there are parts. They must not
    be kept. On CUDA they lie in device memory: use only their shapes and their `ctypes.data`."""

    given: Array
    taken: Array
    stream: int | None


class Collectives(Protocol):
    """Each method fills `transfer.taken`. An exception ends the launch."""

    def all_gather(self, group: Group, transfer: Transfer, /) -> object: ...
    def all_to_all(self, group: Group, transfer: Transfer, /) -> object: ...
    def permute(self, source: int | None, target: int | None, transfer: Transfer, /) -> object: ...


def _group(address: int) -> Group:
    raw = declared.jitc_group.from_address(address)
    return Group(list((ctypes.c_int32 * raw.size).from_address(raw.ranks)), raw.position)


def _all_gather(key: int, raw: int, given: int, taken: int, size: int, stream: int | None) -> None:
    group = _group(raw)
    arrays = view_bytes(given, size, writeable=False), view_bytes(taken, len(group.ranks), size)
    lent[key].all_gather(group, Transfer(*arrays, stream))


def _all_to_all(key: int, raw: int, given: int, taken: int, size: int, stream: int | None) -> None:
    group = _group(raw)
    shape = len(group.ranks), size
    arrays = view_bytes(given, *shape, writeable=False), view_bytes(taken, *shape)
    lent[key].all_to_all(group, Transfer(*arrays, stream))


def _permute(
    key: int, source: int, target: int, given: int, taken: int, size: int, stream: int | None
) -> None:
    peers = (rank if rank >= 0 else None for rank in (source, target))
    arrays = view_bytes(given, size, writeable=False), view_bytes(taken, size)
    lent[key].permute(*peers, Transfer(*arrays, stream))


TABLE = declared.jitc_collectives(
    ctypes.sizeof(declared.jitc_collectives),
    declared.jitc_all_gather_callback(answering(_all_gather)),
    declared.jitc_all_to_all_callback(answering(_all_to_all)),
    declared.jitc_permute_callback(answering(_permute)),
)
