"""Which graph a thread is tracing into."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jitc.builder import Builder


class _Thread(threading.local):
    builder: Builder | None = None


_thread = _Thread()
#: Of every thread. The extension replays no call while there are any.
open_traces: list[Builder] = []


def is_tracing() -> bool:
    return _thread.builder is not None


def current_builder() -> Builder:
    assert _thread.builder is not None
    return _thread.builder._builder


@contextlib.contextmanager
def tracing(builder: Builder) -> Iterator[None]:
    before, _thread.builder = _thread.builder, builder
    open_traces.append(builder)
    try:
        yield
    finally:
        open_traces.remove(builder)
        _thread.builder = before
