"""The ctypes declarations, the enums, and the op methods of Value and Builder."""

import keyword

from generator.backend import NOTICE, Backend, camel_case, comment, formatted
from generator.headers import Api, CType, Enum, Function
from generator.ops import Op, Role, Slot, ops

PLAIN_TYPES = {"bool": "bool", "double": "float", "int32_t": "int", "int64_t": "int"}
ARGUMENT_TYPES = {
    Role.VALUE: "Operand",
    Role.VALUES: "Sequence[Value]",
    Role.REGION: "Graph",
    Role.REGIONS: "Sequence[Graph]",
    Role.INTS: "Sequence[int]",
    Role.TEXT: "str",
}
RETURN_BYTES = {"jitc_bytes_data", "jitc_call_config"}  # As text, ctypes would cut them at a NUL.
DEFAULTS = {"axes": "None", "keep_dims": "False", "reverse": "False", "correction": "0"}
# numpy's arrays have methods of these names, so Value gives them numpy's meaning.
NUMPY_METHODS = (
    "argmax argmin compress conj cumprod cumsum max mean min nonzero reshape sum take transpose"
)
RENAMED = {name: "_" + name for name in NUMPY_METHODS.split()} | {"round": "round_away"}


def identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else RENAMED.get(name, name)


def enum_name(name: str) -> str:
    return camel_case(name.removeprefix("jitc_"))


def raw_type(api: Api, c_type: CType, *, is_text: bool = True) -> str:
    if c_type.pointers:
        return "c.c_char_p" if is_text and c_type.spelling == "const char*" else "c.c_void_p"
    if c_type.base in api.enums:
        return "c.c_int32"
    if c_type.base.startswith("jitc_"):
        return c_type.base
    special = {"void": "None", "size_t": "c.c_size_t"}
    return special.get(c_type.base, "c.c_" + c_type.base.removesuffix("_t"))


def raw_signature(api: Api, function: Function) -> str:
    result = raw_type(api, function.result, is_text=function.name not in RETURN_BYTES)
    return ", ".join([result, *(raw_type(api, p.type) for p in function.parameters)])


def raw_declarations(api: Api) -> str:
    lines = ['"""Each C function\'s result type, then its parameter types."""', ""]
    lines += ["import ctypes as c", "from typing import Any", ""]
    lines += [f"{c.name} = {c.value}" for c in api.constants]
    lines += [f"{f.name} = c.CFUNCTYPE({raw_signature(api, f)})" for f in api.callbacks]
    for name, fields in api.structs.items():
        lines += [f"class {name}(c.Structure):", "    _fields_ = ("]
        lines += [*(f'("{f.name}", {raw_type(api, f.type)}),' for f in fields), ")"]
    lines += ["", "SIGNATURES: dict[str, list[Any]] = {"]
    lines += [f'"{f.name}": [{raw_signature(api, f)}],' for f in api.functions]
    lines += ["}", "FALLIBLE = {"]
    lines += [
        f'"{f.name}",'
        for f in api.functions
        if f.result.spelling == "jitc_error*" and not f.name.startswith("jitc_error_")
    ]
    return "\n".join([*lines, "}"])


def enum_class(enum: Enum) -> str:
    members = "".join(
        comment(c.doc, "    #: ") + f"    {enum.short_name(c)} = {c.value}\n"
        for c in enum.constants
    )
    return f'class {enum_name(enum.name)}(Named):\n    """`{enum.name}`."""\n\n{members}'


def parameter(op: Op, slot: Slot) -> str:
    if slot.role is Role.ENUM:
        name = enum_name(slot.type.base)
        annotation = "DTypeLike" if name == "DType" else f"enums.{name} | str"
    elif slot.name == "axes":
        annotation = "int | Sequence[int] | None"
    elif slot.role is Role.VALUE and not op.takes_number(slot):
        annotation = "Value"
    else:
        annotation = ARGUMENT_TYPES.get(slot.role) or PLAIN_TYPES[slot.type.base]
    if slot.optional:
        annotation += " | None"
    return f"{slot.name}: {annotation}"


def parameters(op: Op) -> list[str]:
    """Attributes become keywords, and trailing arguments get their defaults."""
    slots = [s for s in op.arguments if s is not op.receiver and s.role is not Role.ATTRIBUTES]
    texts = [parameter(op, slot) for slot in slots]
    for i, slot in reversed(list(enumerate(slots))):
        default = "None" if slot.optional else DEFAULTS.get(slot.name)
        if default is None:
            break
        texts[i] += f" = {default}"
    return ["self", *texts, *["**attributes: AttributeValue"] * len(op.having(Role.ATTRIBUTES))]


def c_argument(op: Op, slot: Slot) -> str:
    name = slot.name
    if slot is op.receiver:
        return "self"
    if slot.role is Role.ENUM:
        enum = enum_name(slot.type.base)
        return f"to_dtype({name})" if enum == "DType" else f"enums.{enum}.of({name})"
    if slot.role is Role.LENGTH:
        lists = ", ".join(f"{each.name}={each.name}" for each in slot.lists)
        return f"common_length({lists})" if slot.lists[1:] else f"len({slot.lists[0].name})"
    if slot.role is Role.CODE:
        return f"enums.{enum_name(slot.type.base)}.{op.code.removeprefix('JITC_OP_')}"
    if slot.role is Role.OUT_VALUE:
        return f"results.address({op.having(Role.OUT_VALUE).index(slot)})"
    return {
        Role.VALUE: f"self._operand({name})" if op.takes_number(slot) else f"raw_value({name})",
        Role.VALUES: f"raw_values({name})",
        Role.REGION: f"raw_graph({name})",
        Role.REGIONS: f"raw_graphs({name})",
        Role.INTS: f"ints({name})",
        Role.ATTRIBUTES: "builder._attributes(attributes)",
        Role.TEXT: f"text({name})",
        Role.PLAIN: name,
        Role.GRAPH: "builder",
        Role.OUT_VALUES: "results.address(0)",
        Role.RESULT_COUNT: "len(results)",
    }[slot.role]


def result_count(slot: Slot) -> str:
    return {
        Role.VALUES: f"len({slot.name})",
        Role.REGION: f"len({slot.name}.result_types)",
        Role.REGIONS: f"len({slot.name}[0].result_types) if {slot.name} else 0",
    }[slot.role]


def method(op: Op) -> str:
    call = f"lib.{op.function.name}({', '.join(c_argument(op, slot) for slot in op.slots)})"
    if outs := op.having(Role.OUT_VALUE, Role.OUT_VALUES):
        count = result_count(op.results_like) if op.having(Role.OUT_VALUES) else len(outs)
        result, body = "list[Value]", [f"results = Results({count})", call]
        body.append("return builder._values(results)")
    else:
        result, body = "Value", [f"return builder._value({call})"]
    if any(slot.name == "axes" for slot in op.slots):
        body.insert(0, "axes = self._axes(axes)")
    doc = comment(f'"""{op.doc.replace("NULL", "None")}"""', " " * 8, width=88)
    lines = "".join(f"        {line}\n" for line in ["builder = self._builder", *body])
    return f"    def {identifier(op.name)}({', '.join(parameters(op))}) -> {result}:\n{doc}{lines}"


OPS_PREAMBLE = '''"""The ops, as the methods that Value and Builder inherit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import DTypeLike

from jitc import enums
from jitc._arguments import (
    BuilderBase, Results, ValueBase, common_length, raw_graph, raw_graphs, raw_value, raw_values,
)
from jitc._library import ints, lib, text
from jitc.types import to_dtype

if TYPE_CHECKING:
    from jitc.builder import AttributeValue
    from jitc.graph import Graph
    from jitc.value import Operand, Value
'''


def op_classes(api: Api) -> str:
    on_values = "\n".join(method(op) for op in ops(api) if op.receiver)
    on_builders = "\n".join(method(op) for op in ops(api) if not op.receiver)
    return (
        f"{OPS_PREAMBLE}\nclass ValueOps(ValueBase):\n{on_values}\n"
        f"class BuilderOps(BuilderBase):\n{on_builders}"
    )


def generate(api: Api) -> dict[str, str]:
    enums = '"""The constants of the C API."""\n\nfrom jitc._named import Named\n\n'
    files = {
        "jitc/_declarations.py": raw_declarations(api),
        "jitc/enums.py": enums + "\n".join(map(enum_class, api.enums.values())),
        "jitc/_ops.py": op_classes(api),
    }
    return {
        name: formatted(f"# {NOTICE}\n{text}\n", "ruff", "format", "--line-length=100", "-")
        for name, text in files.items()
    }


BACKEND = Backend(generate, sources="jitc/*.py", qualifier="lib.")
