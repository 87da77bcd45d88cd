"""Starts the `jitc` command. It stands outside the package, which would load numpy first."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parent / "jitc/bin/jitc"
    if not command.exists():
        sys.exit("jitc: this package was built without the command; install jitc's wheel")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(command, ["jitc", *sys.argv[1:]])
