#!/usr/bin/env python3
"""Tests and times jitc on this machine's GPU. Exits with 1 if anything fails.

Needs only NVIDIA's driver. compute-sanitizer and JAX are used if they are installed.
"""

import argparse
import ctypes
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

KIT = Path(__file__).resolve().parent
COLUMNS = 1024
SECONDS_PER_TIMING = 0.3


class Benchmark(NamedTuple):
    name: str  # Of its file in programs/, where ROWS stands for the number of rows.
    inputs: int  # Arrays of ROWS by COLUMNS that it reads,
    outputs: int  # and that it writes.
    in_jax: Callable[..., Any]  # Takes the jax module, then the inputs.


BENCHMARKS = [
    Benchmark("saxpy", 2, 1, lambda jax, x, y: 1.5 * x + y),
    Benchmark("softmax", 1, 1, lambda jax, x: jax.nn.softmax(x)),
    Benchmark(
        "layer_norm",
        1,
        1,
        lambda jax, x: (
            (x - x.mean(1, keepdims=True)) * jax.lax.rsqrt(x.var(1, keepdims=True) + 1e-5)
        ),
    ),
    Benchmark("column_sum", 1, 0, lambda jax, x: x.sum(0)),
    Benchmark("full_sum", 1, 0, lambda jax, x: x.sum()),
    Benchmark("transpose", 1, 1, lambda jax, x: x.T),
]


def median_microseconds(work: Callable[[], object]) -> float:
    work()
    times: list[float] = []
    while len(times) < 5 or sum(times) < SECONDS_PER_TIMING:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def time_copy(size: int) -> float:
    """The driver's own copy of `size` bytes within the first GPU."""
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if error := getattr(driver, name)(*arguments):
            raise OSError(f"{name} failed with CUDA error {error}")

    def copy() -> None:
        call("cuMemcpyDtoD_v2", *arrays, ctypes.c_size_t(size))
        call("cuCtxSynchronize")

    device, context = ctypes.c_int(), ctypes.c_void_p()
    arrays = ctypes.c_uint64(), ctypes.c_uint64()
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    call("cuCtxSetCurrent", context)
    for array in arrays:
        call("cuMemAlloc_v2", ctypes.byref(array), ctypes.c_size_t(size))
    microseconds = median_microseconds(copy)
    for array in arrays:
        call("cuMemFree_v2", array)
    return microseconds


def time_jitc(benchmark: Benchmark, rows: int) -> float:
    text = (KIT / "programs" / f"{benchmark.name}.mlir").read_text().replace("ROWS", str(rows))
    output = subprocess.run(
        [KIT / "bin/jitc", "bench", "-", "--target", "cuda", "--json"],
        input=text,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    return float(json.loads(output)["run_us"])


def jax_on_gpu() -> Any:
    """The jax module, or None."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leaves memory for jitc.
    try:
        import jax
    except ImportError:
        return None
    return jax if jax.default_backend() == "gpu" else None


def time_jax(jax: Any, benchmark: Benchmark, rows: int) -> float:
    inputs = [
        jax.random.uniform(jax.random.key(seed), (rows, COLUMNS), minval=-1)
        for seed in range(benchmark.inputs)
    ]
    function = jax.jit(lambda *arrays: benchmark.in_jax(jax, *arrays))
    return median_microseconds(lambda: function(*inputs).block_until_ready())


def run_benchmarks(rows: int) -> None:
    size = 4 * rows * COLUMNS
    copy_rate = 2 * size / time_copy(size) / 1e3
    jax = jax_on_gpu()
    print(f"A device-to-device copy moves {copy_rate:.0f} GB/s.")
    print(f"{'program':12}{'jitc us':>12}{'GB/s':>8}{'of copy':>9}{'JAX us':>12}")
    speed_ups: list[float] = []
    for benchmark in BENCHMARKS:
        own = time_jitc(benchmark, rows)
        rate = (benchmark.inputs + benchmark.outputs) * size / own / 1e3
        line = f"{benchmark.name:12}{own:12.1f}{rate:8.0f}{rate / copy_rate:9.0%}"
        if jax:
            theirs = time_jax(jax, benchmark, rows)
            speed_ups.append(theirs / own)
            line += f"{theirs:12.1f}"
        print(line, flush=True)
    print(
        f"jitc is {statistics.geometric_mean(speed_ups):.2f} times as fast as JAX."
        if jax
        else "JAX: skipped, since it is not installed or sees no GPU."
    )


def run_tests(*command: object) -> bool:
    print("$", *command, flush=True)
    environment = {**os.environ, "JITC_TEST_TARGETS": "cuda"}
    return subprocess.run(list(map(str, command)), env=environment, check=False).returncode == 0


def run_sanitizer() -> bool:
    folders = [f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin", *os.get_exec_path()]
    sanitizer = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
    if not sanitizer:
        print("compute-sanitizer: skipped, since it is not installed.")
        return True
    passed = [
        run_tests(
            sanitizer, "--tool", tool, "--error-exitcode", 1, KIT / "bin/gpu_test", "[schedule]"
        )
        for tool in ("memcheck", "racecheck", "synccheck")
    ]
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["tests", "sanitizer", "benchmarks"])
    parser.add_argument(
        "--rows",
        type=int,
        default=65536,
        help=f"of each benchmark's arrays, which have {COLUMNS} f32 columns",
    )
    arguments = parser.parse_args()
    if arguments.rows < 1:
        parser.error("--rows must be positive")
    passed = True
    try:
        if arguments.only in (None, "tests"):
            passed &= run_tests(KIT / "bin/gpu_test")
            passed &= run_tests(KIT / "bin/random_graphs", "--target", "cuda", "--graphs", 1000)
        if arguments.only in (None, "sanitizer"):
            passed &= run_sanitizer()
        if arguments.only in (None, "benchmarks"):
            run_benchmarks(arguments.rows)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        passed = False
    print("PASSED" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
