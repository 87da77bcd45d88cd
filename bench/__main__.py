"""Reproduces the published figures. Each part writes PART.md and PART.json."""

import argparse
import importlib
import re
import sys
import time
from pathlib import Path

from bench.harness import BUILD, Settings, progress

DEFAULT_PARTS = {
    "xla": "run time, compile time and workspace against XLA's",
    "floor": "run time against what bandwidth and arithmetic allow",
    "c": "run time against plain loops in C",
    "libraries": "against OpenBLAS and oneDNN (--match takes plain text)",
    "matrices": "factorisations against XLA's",
    "gradients": "jitc's gradients against those that JAX exports",
    "threads": "one thread against all",
    "launch": "the fixed cost of a launch and of a call",
    "start": "a new process's compile time, with and without the disk cache",
    "fast-compile": "compile and run time at both levels",
    "sizes": "time per element over sizes and row lengths",
    "unknown-sizes": "run time with a leading dimension unknown, against exact shapes",
    "queries": "analytics over batches of 1,000 lengths, against gcc's loops",
    "scaling": "compile time and memory over graph sizes",
}
OTHER_PARTS = {
    "accuracy": "each math function's worst error (--match takes their names)",
    "mpmath": "the f64 math functions against mpmath",
    "interchange": "programs passed between jitc and XLA, in both directions",
    "back-end": "whole programs on JAX's libraries, on XLA and on the PJRT plugin",
    "onnx": "published models against ONNX Runtime (downloads them from Hugging Face)",
}


def parse_arguments() -> tuple[list[str], Settings]:
    def listed(parts: dict[str, str]) -> str:
        return "".join(f"  {name:15}{summary}\n" for name, summary in parts.items())

    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"default parts:\n{listed(DEFAULT_PARTS)}\nother parts:\n{listed(OTHER_PARTS)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART")
    add("--match", default="", metavar="REGEX", help="only these cases, such as FAMILY/NAME")
    add("--largest", type=float, default=1e8, metavar="N", help="of sizes, and of scaling's graphs")
    add("--rounds", type=int, default=2, metavar="N", help="each time is the best of so many")
    add("--target", default="cpu", help="for mpmath and interchange")
    add("--output", type=Path, default=BUILD / "bench", metavar="DIR")
    flags = parser.parse_intermixed_args()
    if unknown := set(flags.parts) - {*DEFAULT_PARTS, *OTHER_PARTS}:
        parser.error(f"no part is called {min(unknown)!r}: --help lists them")
    if not (flags.rounds >= 1 and flags.largest >= 1):
        parser.error("--rounds and --largest must be at least 1")
    try:
        pattern = re.compile(flags.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    settings = Settings(pattern, flags.largest, flags.rounds, flags.target, flags.output)
    return flags.parts or list(DEFAULT_PARTS), settings


def main() -> None:
    parts, settings = parse_arguments()
    settings.output.mkdir(parents=True, exist_ok=True)
    is_empty = True
    for number, part in enumerate(parts, 1):
        progress(f"== {part} ({number} of {len(parts)})")
        start = time.monotonic()
        report = importlib.import_module("bench.parts." + part.replace("-", "_")).run(settings)
        if not report.records:
            progress(f"== {part}: no case matches")
            continue
        is_empty = False
        report.write(settings.output, part)
        print(report.markdown, flush=True)
        progress(f"== {part}: {time.monotonic() - start:.0f} s, written to {settings.output}")
    sys.exit(is_empty)


if __name__ == "__main__":
    main()
