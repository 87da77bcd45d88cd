"""Contexts, and the host's functions that they call."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Protocol

from jitc import _declarations as declared
from jitc._callbacks import answering, lend, lent, view
from jitc._library import Handle, copied, created, decoded, lib, text
from jitc.enums import Cache, LogLevel, Statistic


class Allocator(Protocol):
    def allocate(self, size: int, alignment: int) -> int | None: ...
    def deallocate(self, address: int, size: int) -> None: ...


class Call:
    """The arguments of a custom call. They must not be kept after it returns.

    On CUDA the arrays lie in device memory: use only their types and their `ctypes.data`.
    """

    def __init__(self, call: int) -> None:
        self.inputs = [
            view(lib.jitc_call_input(call, i), lib.jitc_call_input_type(call, i), writeable=False)
            for i in range(lib.jitc_call_input_count(call))
        ]
        self.outputs = [
            view(lib.jitc_call_output(call, i), lib.jitc_call_output_type(call, i))
            for i in range(lib.jitc_call_output_count(call))
        ]
        self.config = copied(lib.jitc_call_config(call), lib.jitc_call_config_size(call))
        self.stream: int | None = lib.jitc_call_stream(call)


def _allocate_or_fail(key: int, size: int, alignment: int) -> Any:
    try:
        return lent[key].allocate(size, alignment)
    except BaseException:  # ctypes would return an undefined address.
        return None


_custom_call = declared.jitc_custom_call_callback(
    answering(lambda key, call: lent[key](Call(call)))
)
_allocate = declared.jitc_allocate_callback(_allocate_or_fail)
_deallocate = declared.jitc_deallocate_callback(lambda key, *block: lent[key].deallocate(*block))
_log = declared.jitc_log_callback(lambda key, level, m: lent[key](LogLevel(level), decoded(m)))
_parallel_for = declared.jitc_parallel_for_callback(
    lambda key, count, task, data: lent[key](count, functools.partial(task, data))
)


class Context(Handle):
    """The threads, caches and log that compiles and launches share. See context.h and host.h."""

    def __init__(
        self,
        *,
        thread_count: int = 0,
        log: Callable[[LogLevel, str], object] | None = None,
        cache_dir: str | PathLike[str] | None = None,
        cache_limits: Mapping[str, int] = {},
        calling_thread_only: bool = False,
        parallel_for: Callable[[int, Callable[[int], None]], object] | None = None,
        allocator: Allocator | None = None,
        perf_map: bool = False,
        gdb_symbols: bool = False,
    ) -> None:
        options = Handle(created(lib.jitc_context_options_create), lib.jitc_context_options_release)
        lib.jitc_context_options_set_thread_count(options, thread_count)
        lib.jitc_context_options_set_calling_thread_only(options, calling_thread_only)
        lib.jitc_context_options_set_perf_map(options, perf_map)
        lib.jitc_context_options_set_gdb_symbols(options, gdb_symbols)
        for cache, limit in cache_limits.items():
            lib.jitc_context_options_set_cache_limit(options, Cache.of(cache), limit)
        if cache_dir is not None:
            lib.jitc_context_options_set_cache_dir(options, text(cache_dir))
        if log is not None:
            lib.jitc_context_options_set_log(options, _log, *lend(log))
        if parallel_for is not None:
            lib.jitc_context_options_set_parallel_for(options, _parallel_for, *lend(parallel_for))
        if allocator is not None:
            lib.jitc_context_options_set_allocator(
                options, _allocate, _deallocate, *lend(allocator)
            )
        super().__init__(created(lib.jitc_context_create, options), lib.jitc_context_release)

    @property
    def thread_count(self) -> int:
        return int(lib.jitc_context_thread_count(self))

    def count_devices(self, kind: str) -> int:
        """`kind` is "cpu", "cuda" or "reference". A missing driver is an error."""
        count = ctypes.c_size_t()
        lib.jitc_context_count_devices(self, text(kind), ctypes.byref(count))
        return count.value

    def cache_statistic(self, cache: Cache | str, statistic: Statistic | str) -> int:
        return int(lib.jitc_context_cache_statistic(self, Cache.of(cache), Statistic.of(statistic)))

    def clear_caches(self) -> None:
        lib.jitc_context_clear_caches(self)

    def register_custom_call(
        self, name: str, function: Callable[[Call], object], kind: str = "cpu"
    ) -> None:
        """`function` fills the call's outputs, and counts as pure."""
        arguments = (text(name), text(kind), _custom_call, *lend(function))
        lib.jitc_context_register_custom_call(self, *arguments)


@functools.cache
def default_context() -> Context:
    return Context()
