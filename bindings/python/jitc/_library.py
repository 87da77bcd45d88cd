"""Loads the library, turns its errors into exceptions, and owns its handles."""

import array
import contextlib
import ctypes
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jitc._declarations import FALLIBLE, SIGNATURES
from jitc.enums import Code


class Error(Exception):
    """What went wrong. `line` is 0 if there is no position in source text."""

    def __init__(
        self, code: Code | int, message: str, file: str = "", line: int = 0, column: int = 0
    ) -> None:
        super().__init__(code, message, file, line, column)
        self.code, self.message = code, message
        self.file, self.line, self.column = file, line, column

    def __str__(self) -> str:
        position = f"{self.file}:{self.line}:{self.column}: " if self.line else ""
        return position + self.message


def decoded(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")


def raise_error(error: int | None, *_: object) -> None:
    if error is None:
        return
    code = lib.jitc_error_code(error)
    exception = Error(
        next((known for known in Code if known == code), code),
        decoded(lib.jitc_error_message(error)),
        decoded(lib.jitc_error_file(error)),
        lib.jitc_error_line(error),
        lib.jitc_error_column(error),
    )
    lib.jitc_error_release(error)
    raise exception


def library_path(name: str) -> str:
    own = os.path.join(os.path.dirname(__file__), "lib")
    return os.path.join(os.environ.get("JITC_LIB_DIR") or (own if os.path.isdir(own) else ""), name)


def load_library() -> Any:
    try:
        library = ctypes.CDLL(library_path("libjitc.so.0"))
    except OSError as error:
        advice = "Install jitc's wheel, or set JITC_LIB_DIR to the library's folder."
        raise ImportError(f"{error}. {advice}") from error
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
        if name in FALLIBLE:
            function.errcheck = raise_error
    return library


lib = load_library()


def created(create: Callable[..., None], *arguments: object) -> int | None:
    """Calls a function whose last parameter is an `out_` pointer."""
    out = ctypes.c_void_p()
    create(*arguments, ctypes.byref(out))
    return out.value


def created_bytes(create: Callable[..., None], *arguments: object) -> bytes:
    owner = Handle(created(create, *arguments), lib.jitc_bytes_release)
    return copied(lib.jitc_bytes_data(owner), lib.jitc_bytes_size(owner))


def copied(address: int, size: int) -> bytes:
    return (ctypes.c_char * size).from_address(address).raw if size else b""


class Handle:
    """Owns a pointer. ctypes passes the object as that pointer."""

    def __init__(self, pointer: int | None, release: Callable[[int | None], None]) -> None:
        self._as_parameter_ = ctypes.c_void_p(pointer)
        # At exit, daemon threads may still be using it.
        weakref.finalize(self, release, pointer).atexit = False


def text(name: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(name)
    if b"\0" in encoded:
        raise ValueError(f"{name!r} holds a NUL")
    return encoded


@contextlib.contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Gives `path` for the library to read. If that file is at fault, it raises as open() does."""
    try:
        yield text(path)
    except Error as error:
        if error.code == Code.UNAVAILABLE:
            try:
                open(path, "rb").close()
            except OSError as cause:
                raise cause from None
        raise


def ints(numbers: Iterable[int] | None, code: str = "q") -> Any:
    """A C array of int64_t, or of `array`'s type `code`. Unlike ctypes, it checks ranges."""
    if numbers is None:
        return None
    checked = array.array(code, numbers)
    return (ctypes.c_char * (len(checked) * checked.itemsize)).from_buffer(checked)


def packed(numbers: Iterable[int], code: str) -> bytes:
    """As ints(), and quicker, for an array that is only read."""
    return array.array(code, numbers).tobytes()


def sizes(numbers: Iterable[int]) -> Any:
    """A C array of size_t, or of pointers."""
    return ints(numbers, "L")
