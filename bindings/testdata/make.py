"""Writes the model that every binding's tests load, and a weight for it. Needs the onnx package."""

import json
import struct
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

HERE = Path(__file__).parent


def pairs(*names: str) -> list[onnx.ValueInfoProto]:
    return [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2]) for name in names]


nodes = [
    helper.make_node("Mul", ["x", "scale"], ["scaled"]),
    helper.make_node("Add", ["x", "offset"], ["shifted"]),
]
offset = numpy_helper.from_array(np.float32([10, 20]), "offset")
graph = helper.make_graph(nodes, "model", pairs("x", "scale"), pairs("scaled", "shifted"), [offset])
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
(HERE / "model.data").unlink(missing_ok=True)  # It would be appended to.
onnx.save(
    model, HERE / "model.onnx", save_as_external_data=True, location="model.data", size_threshold=0
)

header = json.dumps({"scale": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}).encode()
contents = struct.pack("<Q", len(header)) + header + struct.pack("<2f", 2, 3)
(HERE / "scale.safetensors").write_bytes(contents)
