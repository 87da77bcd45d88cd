"""The worst ULP error of each f64 math function, as `jitc run` computes it, against mpmath.

It shares nothing with math_accuracy, which trusts the C library.
"""

import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp
import numpy as np
from mpmath import mpf

from bench.harness import JITC, Report, Settings, output_of, table

SAMPLES = 5000
mp.mp.prec = 90


@dataclass(frozen=True)
class Function:
    op: str
    truth: Callable[..., mpf]
    low: float  # Every argument lies between these.
    high: float
    arity: int = 1


def erfc_inv(x: mpf) -> mpf:
    if x > 0.01:
        return mp.erfinv(1 - x)
    return mp.findroot(lambda y: mp.log(mp.erfc(y) / x), mp.sqrt(-mp.log(x)))


FUNCTIONS = [
    Function("stablehlo.exponential", mp.exp, -745, 709),
    Function("stablehlo.exponential_minus_one", mp.expm1, -50, 709),
    Function("stablehlo.log", mp.log, 0, 1e308),
    Function("stablehlo.log_plus_one", mp.log1p, -1, 1e308),
    Function("stablehlo.logistic", mp.sigmoid, -745, 50),
    Function("stablehlo.power", mp.power, 0, 140, arity=2),
    Function("stablehlo.cbrt", mp.cbrt, 0, 1e308),
    Function("stablehlo.rsqrt", lambda x: 1 / mp.sqrt(x), 0, 1e308),
    Function("jitc.hypot", mp.hypot, -1e307, 1e307, arity=2),
    Function("stablehlo.sine", mp.sin, -1e307, 1e307),
    Function("stablehlo.cosine", mp.cos, -1e307, 1e307),
    Function("stablehlo.tan", mp.tan, -1e307, 1e307),
    Function("chlo.asin", mp.asin, -1, 1),
    Function("chlo.acos", mp.acos, -1, 1),
    Function("chlo.atan", mp.atan, -1e307, 1e307),
    Function("stablehlo.atan2", mp.atan2, -1e307, 1e307, arity=2),
    Function("chlo.sinh", mp.sinh, -710, 710),
    Function("chlo.cosh", mp.cosh, -710, 710),
    Function("stablehlo.tanh", mp.tanh, -25, 25),
    Function("chlo.asinh", mp.asinh, -1e307, 1e307),
    Function("chlo.acosh", mp.acosh, 1, 1e308),
    Function("chlo.atanh", mp.atanh, -1, 1),
    Function("chlo.erf", mp.erf, -7, 7),
    Function("chlo.erfc", mp.erfc, -7, 28),
    Function("chlo.erf_inv", mp.erfinv, -1, 1),
    Function("jitc.erfc_inv", erfc_inv, 0, 2),
]


def sample(function: Function, count: int, random: np.random.Generator) -> np.ndarray:
    """A mixture of the whole domain, moderate numbers and numbers of every magnitude."""
    signs = random.choice([-1.0, 1.0], count)
    mixture = np.concatenate(
        [
            random.uniform(function.low, function.high, count),
            random.uniform(-3, 3, 3 * count),
            signs * np.exp2(random.uniform(-40, 40, count)),
            signs * np.exp2(random.uniform(-1074, 1023, count)),
        ]
    )
    inside = mixture[(mixture > function.low) & (mixture < function.high)]
    return random.choice(inside, count, replace=False)


def module_text(op: str, arity: int, count: int) -> str:
    tensor = f"tensor<{count}xf64>"
    names = [f"%x{i}" for i in range(arity)]
    signature = f"({', '.join(f'{x}: {tensor}' for x in names)}) -> {tensor}"
    operands = ", ".join(names)
    if op.startswith("jitc."):  # jitc knows its own composites by name, whatever their body.
        call = f'stablehlo.composite "{op}" {operands} {{decomposition = @unused}}'
    else:
        call = f'"{op}"({operands})'
    return f"""module {{
      func.func @main{signature} {{
        %y = {call} : ({", ".join([tensor] * arity)}) -> {tensor}
        return %y : {tensor}
      }}
      func.func private @unused{signature} {{ return %x0 : {tensor} }}
    }}"""


def evaluate(target: str, op: str, arguments: list[np.ndarray]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "module.mlir").write_text(module_text(op, len(arguments), len(arguments[0])))
        command = [JITC, "run", f"{folder}/module.mlir", "--target", target, "--output-dir", name]
        for i, argument in enumerate(arguments):
            np.save(folder / f"in{i}.npy", argument)
            command += ["--input", f"{folder}/in{i}.npy"]
        output_of(*command)
        return np.asarray(np.load(folder / "out0.npy"))


def ulp_error(result: float, truth: mpf) -> float:
    if not math.isfinite(result):
        return math.inf
    return float(abs(result - truth) / math.ulp(float(truth)))


@dataclass(frozen=True)
class Error:
    name: str
    ulps: float


def run(settings: Settings) -> Report:
    errors = []
    for name, function in settings.select({f.op.partition(".")[2]: f for f in FUNCTIONS}):
        random = np.random.default_rng(0)
        arguments = [sample(function, SAMPLES, random) for _ in range(function.arity)]
        results = evaluate(settings.target, function.op, arguments)
        truths = (function.truth(*map(mpf, x)) for x in zip(*arguments, strict=True))
        errors.append(Error(name, max(map(ulp_error, results, truths))))
    return Report(errors, [table(("Function", "f64"), [(e.name, f"{e.ulps:.2f}") for e in errors])])
