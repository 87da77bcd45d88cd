"""TPC-H's Q1 and Q6 and a filter over batches of 1,000 lengths, from any_length."""

from dataclasses import dataclass

from bench.harness import Report, Settings, built_program, matches, output_of

LONGEST = {"batches of up to 1,000 rows": 1000, "batches of up to 16,000 rows": 16000}


@dataclass(frozen=True)
class Result:
    name: str
    longest: int
    compiles: int
    ratio: float


def run(settings: Settings) -> Report:
    results, sections = [], []
    for name, longest in settings.select(LONGEST):
        text = output_of(built_program("any_length"), longest)
        rows = matches(r"^\| (\w+) \| (\d+) \|.* ([\d.]+) \|$", text)
        results += [
            Result(query, longest, int(count), float(ratio)) for query, count, ratio in rows
        ]
        sections += [f"For {name}:", text.strip()]
    return Report(results, sections)
