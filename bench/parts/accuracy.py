"""Each math function's worst error, from math_accuracy. Here --match lists functions by name."""

import re
from dataclasses import dataclass

from bench.harness import Report, Settings, built_program, output_of, progress


@dataclass(frozen=True)
class Errors:
    name: str
    f32_ulps: float
    f64_ulps: float


def run(settings: Settings) -> Report:
    program, functions = built_program("math_accuracy"), settings.pattern.pattern.split()
    progress("Sweeping every f32 input takes some ten minutes for all the functions.")
    text = output_of(program, *functions)
    rows = re.findall(r"^\| (\w+) \| ([\d.]+) \|[^|]*\| ([\d.]+) \|", text, re.MULTILINE)
    return Report([Errors(name, float(f32), float(f64)) for name, f32, f64 in rows], [text.strip()])
