"""Every op of the installed jaxlib is either read, or refused for a reason."""

import io
import itertools
import re
from pathlib import Path

import jaxlib
import pytest
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import chlo, stablehlo

import jitc

EMPTY = stablehlo.serialize_portable_artifact_str(
    "func.func @main() { return }", stablehlo.get_current_version()
)


@pytest.fixture(scope="module", autouse=True)
def context():
    with ir.Context() as context, ir.Location.unknown():
        stablehlo.register_dialect(context)
        stablehlo.deserialize_portable_artifact(context, EMPTY)  # Loads VHLO.
        yield context


def op_names(dialect):
    return {op.OPERATION_NAME for op in vars(dialect).values() if hasattr(op, "OPERATION_NAME")}


def vhlo_op_names(context):
    """Python has no list of them, but their names are in the library."""
    library = (Path(jaxlib.__file__).parent / "libjax_common.so").read_bytes()
    words = {word.decode() for word in re.findall(rb"vhlo\.[\w-]+_v\d+", library)}
    return {word for word in words if context.is_registered_operation(word)}


def required_attributes(name):
    """Asks the verifier, which names them once the op has enough operands, results and regions."""
    scalar = ir.Type.parse("tensor<f32>")
    module = ir.Module.create()
    attributes = {}
    with ir.InsertionPoint(module.body):
        value = ir.Operation.create("builtin.unrealized_conversion_cast", [scalar]).result
        for regions, operands, results in itertools.product(range(3), range(6), range(4)):
            while True:
                op = ir.Operation.create(
                    name, [scalar] * results, [value] * operands, attributes, regions=regions
                )
                try:
                    op.verify()
                    return attributes
                except ir.MLIRError as error:
                    missing = re.search(r"requires attribute '(\w+)'", str(error))
                    if missing is None:
                        break
                    attributes[missing[1]] = ir.UnitAttr.get()
            if attributes:
                break
    return attributes


def as_bytecode(name):
    module = ir.Module.parse(EMPTY)
    body = module.body.operations[0].regions[0].blocks[0]
    attributes = required_attributes(name)
    ir.Operation.create(name, attributes=attributes, ip=ir.InsertionPoint.at_block_begin(body))
    file = io.BytesIO()
    module.operation.write_bytecode(file)
    return file.getvalue()


def as_text(name):
    return f'func.func @main() {{ "{name}"() : () -> ()\n return }}'


def gap(module):
    """The error, unless it gives a reason or is only about the operands and values left out."""
    try:
        jitc.Graph.parse(module)
    except jitc.Error as error:
        if re.search(r"jitc knows|is not supported$|cannot read the bytecode", str(error)):
            return str(error)
    return None


def test_vhlo(context):
    names = vhlo_op_names(context)
    assert {name.replace("stablehlo.", "vhlo.") + "_v1" for name in op_names(stablehlo)} <= names
    gaps = {name: gap(as_bytecode(name)) for name in names - {"vhlo.func_v1"}}
    assert {name: error for name, error in gaps.items() if error} == {}


@pytest.mark.parametrize("dialect", [stablehlo, chlo], ids=["stablehlo", "chlo"])
def test_text(dialect):
    gaps = {name: gap(as_text(name)) for name in op_names(dialect)}
    assert len(gaps) > 40
    assert {name: error for name, error in gaps.items() if error} == {}


def test_gaps_are_noticed():
    assert gap(as_text("stablehlo.future_op"))
    assert gap(as_text("chlo.future_op"))
    assert gap(as_bytecode("vhlo.sort_v1").replace(b"sort_v1", b"sort_v2"))
    assert gap(as_bytecode("vhlo.sort_v1").replace(b"sort_v1", b"tros_v1"))
    # One property too many.
    assert gap(as_bytecode("vhlo.sort_v1").replace(b"sort_v1", b"iota_v1"))
