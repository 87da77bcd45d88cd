from pathlib import Path

import numpy as np
import pytest

import jitc
from jitc import Options


def test_each_option_reaches_the_library(tmp_path: Path) -> None:
    x = np.zeros(2, np.float32)
    graph = jitc.Graph.parse(str(jitc.trace(lambda x: x + x, x)), "source.mlir")

    # A saved executable records these.
    recorded = [
        Options(),
        Options(values={0: x}),
        Options(donate={0: 0}),
        Options(alignment=64),
        Options(parameter_alignments={0: 64}),
        Options(result_alignments={0: 64}),
        Options(fast_compile=True),
        Options(deterministic_scatter=True),
        Options(tf32=True),
        Options(embed_ir=True),
    ]
    saved = {graph.compile_for_target("cpu", options).serialize() for options in recorded * 2}
    assert len(saved) == len(recorded)

    for options, message in (
        (Options(types={0: x[:1]}), "given tensor<1xf32>"),
        (Options(static=[0]), "no value"),
        (Options(cuda_data_dir=tmp_path), "cuda_data_dir names"),
        (Options(ptxas_path=tmp_path / "missing"), "ptxas_path names"),
    ):
        with pytest.raises(jitc.Error, match=message):
            graph.compile_for_target("cuda:sm_80", options)

    for enabled in (False, True):
        text = graph.export("input", options=Options(export_locations=enabled))
        assert (b"source.mlir" in text) == enabled

    graph.compile_for_target("cpu", Options(dump_dir=tmp_path))
    assert any(tmp_path.iterdir())
