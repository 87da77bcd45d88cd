"""Lets the library ask Python for a result's memory, with no exception crossing C."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from jitc._declarations import jitc_result_allocator
from jitc._views import read_ints

Allocate = Callable[[int, tuple[int, ...]], int]

NO_ALLOCATOR = (jitc_result_allocator(), None)

# What the library holds as `user_data` is a key of this.
_lent: dict[int, tuple[Allocate, list[BaseException]]] = {}


def _allocate_or_fail(key: int, result: int, dims: int | None, rank: int, _: int) -> int | None:
    allocate, errors = _lent[key]
    try:
        return allocate(result, read_ints(dims, rank))
    except BaseException as error:  # ctypes would return an undefined address.
        errors.append(error)
        return None


_callback = jitc_result_allocator(_allocate_or_fail)


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A Ctrl-C during a launch would be raised on entering the callback, before its `try`."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])


def call_with_allocator(call: Callable[[Any, int], None], allocate: Allocate) -> None:
    """Gives `call` a jitc_result_allocator and its `user_data`. Raises what `allocate` raised."""
    errors: list[BaseException] = []
    key = id(errors)
    _lent[key] = allocate, errors
    try:
        with _interrupts_held():
            call(_callback, key)
    finally:
        del _lent[key]
        if errors:
            raise errors.pop() from None
