import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc

DATA = Path(__file__).parents[2] / "testdata"
MODEL, SCALE_FILE = DATA / "model.onnx", DATA / "scale.safetensors"
X, SCALE = np.float32([1, 2]), np.float32([2, 3])
EXPECTED = [[2, 6], [11, 22]]


def difference(first: str, second: str) -> jitc.Graph:
    b = jitc.Builder()
    return b.finish(b.parameter(X, first) - b.parameter(X, second))


def test_a_graph_finds_its_names() -> None:
    graph = jitc.Graph.parse(MODEL)
    assert (graph.parameter_names, graph.result_names) == (["x", "scale"], ["scaled", "shifted"])
    assert (graph.find_parameter("x"), graph.find_result("shifted")) == (0, 1)
    assert (graph.find_parameter("shifted"), graph.find_result("x")) == (None, None)


def test_a_file_that_cannot_be_read_raises_as_open_does(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError):
        jitc.load(tmp_path / "missing")
    with pytest.raises(IsADirectoryError):
        jitc.load(tmp_path)
    with pytest.raises(FileNotFoundError):
        jitc.load(MODEL, weights=tmp_path / "missing")
    (tmp_path / "alone.onnx").write_bytes(MODEL.read_bytes())
    with pytest.raises(jitc.Error, match=r"model\.data"):
        jitc.load(tmp_path / "alone.onnx")
    with pytest.raises(jitc.Error, match=r"pass a pathlib\.Path"):
        jitc.load(str(MODEL))


def test_inputs_and_results_go_by_name(device: jitc.Device) -> None:
    function = jitc.load(MODEL, device)
    for f in (function, function.specialize(X, SCALE), function.graph.compile(device)):
        for results in (f(X, SCALE), f(X, scale=SCALE), f(scale=SCALE, x=X)):
            scaled, shifted = results
            assert_array_equal([scaled, shifted], EXPECTED)
            assert results["shifted"] is results[1] is shifted
        assert_array_equal(f.run({"scale": SCALE, "x": X})["scaled"], EXPECTED[0])
    assert_array_equal(pickle.loads(pickle.dumps(results))["scaled"], EXPECTED[0])
    with pytest.raises(KeyError, match="no result 'x'"):
        results["x"]


def test_a_wrong_name_is_quoted() -> None:
    function = jitc.load(MODEL)
    with pytest.raises(TypeError, match="none for 'scale'"):
        function(x=X)
    with pytest.raises(TypeError, match="no parameter 'y'; these are: x, scale"):
        function(X, SCALE, y=X)
    with pytest.raises(TypeError, match="'x' was given both"):
        function(X, x=X)
    with pytest.raises(TypeError, match="none for parameter 0"):
        jitc.Function(difference("", "y"))(y=X)
    with pytest.raises(TypeError, match="none has a name"):
        jitc.Executable.deserialize(difference("x", "y").compile().serialize())(x=X, y=X)


@pytest.mark.parametrize("name", ["out", "state", "self", "past.0"])
def test_an_input_may_have_any_name(name: str) -> None:
    function, inputs = jitc.Function(difference(name, "y")), {"y": X, name: SCALE}
    assert_array_equal(function(**inputs), [1, 1])
    assert_array_equal(function.run(inputs, jitc.LaunchState(function.device))["0"], [1, 1])


@pytest.mark.parametrize(
    "weights", [{"scale": SCALE}, SCALE_FILE, str(SCALE_FILE), [{"unused": X}, SCALE_FILE]]
)
def test_weights_take_the_place_of_parameters(weights: Any) -> None:
    assert_array_equal(jitc.load(MODEL, weights=weights)(x=X)["scaled"], EXPECTED[0])


def test_nested_weights_match_the_names_that_jax_gives() -> None:
    graph = difference("x", "params['dense']['bias']").bind({"dense": {"bias": X[::-1]}}, ["x"])
    assert_array_equal(graph.compile()(SCALE), [0, 2])


def test_a_weight_that_is_missing_or_wrong_is_named() -> None:
    graph = jitc.Graph.parse(MODEL)
    assert graph.bind(SCALE_FILE, ["scale", "x"]).parameter_names == ["x", "scale"]
    with pytest.raises(jitc.Error, match="no weight for 'scale'"):
        graph.bind({}, ["x"])
    with pytest.raises(jitc.Error, match="no weight for 'x'"):
        graph.bind(SCALE_FILE, [])
    with pytest.raises(jitc.Error, match="'scale' is a tensor<2xf64>"):
        graph.bind({"scale": np.zeros(2)})
    with pytest.raises(TypeError, match="the weight 'scale'"):
        graph.bind({"scale": None})
