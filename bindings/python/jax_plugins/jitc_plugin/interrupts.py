"""Lets Ctrl-C end a long program. Python runs no handler until the main thread's call returns."""

import contextlib
import ctypes
import os
import signal
import threading


def watch(signals: int, library: ctypes.CDLL) -> None:
    with contextlib.suppress(OSError):
        while numbers := os.read(signals, 64):
            # A handler of the program's own may want the work to finish.
            raises = signal.getsignal(signal.SIGINT) is signal.default_int_handler
            if raises and signal.SIGINT in numbers:
                library.jitc_pjrt_interrupt()


def start_watching(library_path: str) -> None:
    """Python reports signals to one file, so this yields to an event loop that wants them."""
    if threading.current_thread() is not threading.main_thread():
        return
    if (taken := signal.set_wakeup_fd(-1)) != -1:
        signal.set_wakeup_fd(taken)
        return
    signals, reports = os.pipe()
    os.set_blocking(reports, False)
    signal.set_wakeup_fd(reports, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    threading.Thread(target=watch, args=(signals, ctypes.CDLL(library_path)), daemon=True).start()
