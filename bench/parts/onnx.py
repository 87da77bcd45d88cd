"""Checks and times published models on jitc and on ONNX Runtime: same inputs, same threads."""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

import jitc
from bench.harness import Report, Settings, figure, median_us, table

Inputs = dict[str, np.ndarray]
Model = Callable[[Inputs], list[np.ndarray]]


@dataclass(frozen=True)
class Case:
    repository: str
    file: str
    inputs: Inputs
    tolerance: float = 1e-3


@dataclass(frozen=True)
class Times:
    call_ms: float
    first_result_ms: float


@dataclass(frozen=True)
class Result:
    name: str
    error: float
    onnxruntime: Times
    jitc: Times
    jitc_from_disk_ms: float


def cases() -> dict[str, Case]:
    random, found = np.random.default_rng(0), {}
    for batch, length in ((1, 16), (8, 128)):
        ids = random.integers(1000, 30000, (batch, length))
        mask, segments = np.ones_like(ids), np.zeros_like(ids)
        tokens = {"input_ids": ids, "attention_mask": mask, "token_type_ids": segments}
        minilm = partial(Case, "Xenova/all-MiniLM-L6-v2")
        found[f"minilm/{batch}x{length}"] = minilm("onnx/model.onnx", tokens)
        # Activations are quantised as it runs, so a last bit can become a whole step.
        found[f"minilm_int8/{batch}x{length}"] = minilm("onnx/model_quantized.onnx", tokens, 0.15)
    audio = {"input_features": random.uniform(-1, 1, (1, 80, 3000)).astype(np.float32)}
    found["whisper_tiny/encoder"] = Case("Xenova/whisper-tiny", "onnx/encoder_model.onnx", audio)
    speech: Inputs = {
        "input": random.integers(1, 100, (1, 48)),
        "input_lengths": np.array([48]),
        "scales": np.array([0, 1, 0], np.float32),  # No noise, so that results can be compared.
    }
    voice = "en/en_US/john/medium/en_US-john-medium.onnx"
    return found | {"piper/48": Case("rhasspy/piper-voices", voice, speech, 1e-2)}


def load_onnxruntime(path: Path, threads: int) -> Model:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return partial(session.run, None)


def load_jitc(path: Path, cache_dir: str) -> Model:
    """An empty `cache_dir` turns the disk cache off, whatever JITC_CACHE_DIR says."""
    function = jitc.load(path, jitc.Device("cpu", jitc.Context(cache_dir=cache_dir)))
    return lambda inputs: list(function.run(inputs).values())


def time_model(load: Callable[[], Model], inputs: Inputs, *, warm: bool = True) -> Times:
    """The model ends with this call, so that its idle threads cannot slow the other side."""
    start = time.perf_counter()
    model = load()
    model(inputs)
    first_result_ms = 1e3 * (time.perf_counter() - start)
    return Times(median_us(lambda: model(inputs)) / 1e3 if warm else np.nan, first_result_ms)


def relative_error(got: np.ndarray, want: np.ndarray) -> float:
    is_alike = got.shape == want.shape
    return float(np.linalg.norm(got - want) / np.linalg.norm(want)) if is_alike else np.inf


def measure(name: str, case: Case, threads: int, rounds: int) -> Result:
    path, inputs = Path(hf_hub_download(case.repository, case.file)), case.inputs
    with tempfile.TemporaryDirectory() as cache_dir:
        theirs = partial(load_onnxruntime, path, threads)
        cold, cached = partial(load_jitc, path, ""), partial(load_jitc, path, cache_dir)
        # The check also fills the disk cache, and brings the file into memory for both sides.
        pairs = zip(cached()(inputs), theirs()(inputs), strict=True)
        error = float(np.max([relative_error(got, want) for got, want in pairs]))
        if not error <= case.tolerance:
            sys.exit(f"bench: the two sides differ by {error:.2g} in {name}, over {case.tolerance}")
        timed = partial(time_model, inputs=inputs)
        turns = [(timed(theirs), timed(cold), timed(cached, warm=False)) for _ in range(rounds)]
    peer, ours, from_disk = (
        Times(min(t.call_ms for t in side), min(t.first_result_ms for t in side))
        for side in zip(*turns, strict=True)
    )
    return Result(name, error, peer, ours, from_disk.first_result_ms)


def row(r: Result) -> tuple[str, ...]:
    call, first = r.onnxruntime.call_ms, r.onnxruntime.first_result_ms
    ratios = call / r.jitc.call_ms, first / r.jitc.first_result_ms, first / r.jitc_from_disk_ms
    times = r.jitc.call_ms, r.jitc.first_result_ms, r.jitc_from_disk_ms
    return r.name, *map(figure, ratios), " / ".join(map(figure, times)), f"{r.error:.0e}"


def run(settings: Settings) -> Report:
    onnxruntime.disable_telemetry_events()
    threads = jitc.Context().thread_count
    results = [measure(*named, threads, settings.rounds) for named in settings.select(cases())]
    caption = (
        f"ONNX Runtime {onnxruntime.__version__}'s time over jitc's, on {threads} threads. A start "
        "is from the file to the first result, with jitc's caches empty or its disk cache filled."
    )
    headings = ("Model", "Warm call", "Cold start", "Cached start", "jitc's times, ms", "Error")
    return Report(results, [caption, table(headings, map(row, results))])
