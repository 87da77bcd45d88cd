"""The fixed cost of a launch and of a function's call, from launch_overhead and function_call."""

from dataclasses import dataclass

from bench.harness import Report, Settings, built_program, figure, matches, output_of, table

# The program that times each, and where it prints the time.
CASES = {
    "launch with a launch state": ("launch_overhead", r"with a launch state +([\d.]+) ns"),
    "launch without one": ("launch_overhead", r"without one +([\d.]+) ns"),
    "call of a function, over its launch": ("function_call", r"adds (-?[\d.]+) ns"),
}


@dataclass(frozen=True)
class Result:
    name: str
    ns: float


def run(settings: Settings) -> Report:
    results = []
    for name, (target, pattern) in settings.select(CASES):
        program = built_program(target)
        times = [float(matches(pattern, output_of(program))[0]) for _ in range(settings.rounds)]
        results.append(Result(name, min(times)))
    rows = [(result.name, figure(result.ns)) for result in results]
    return Report(results, [table(("Adding 16 elements", "ns"), rows)])
