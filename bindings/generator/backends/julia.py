"""The ccall of each C function, the enums, and the functions of the module Ops."""

from generator.backend import NOTICE, Backend, camel_case, comment
from generator.headers import Api, CType, Function
from generator.ops import Op, Role, Slot, ops

C_TYPES = {
    "void": "Cvoid",
    "bool": "Bool",
    "double": "Cdouble",
    "size_t": "Csize_t",
    "int32_t": "Int32",
    "int64_t": "Int64",
    "uint64_t": "UInt64",
}
KEYWORDS = {"function", "if", "while"}


def identifier(name: str) -> str:
    return name + "_" if name in KEYWORDS else name


def enum_name(name: str) -> str:
    return camel_case(name.removeprefix("jitc_"))


def raw_type(api: Api, c_type: CType) -> str:
    if c_type.spelling == "const char*":
        return "Cstring"
    if c_type.base in api.enums and not c_type.pointers:
        return "Int32"
    return "Ptr{Cvoid}" if c_type.pointers else C_TYPES.get(c_type.base, "Ptr{Cvoid}")


def raw_function(api: Api, function: Function) -> str:
    names = [identifier(p.name) for p in function.parameters]
    typed = [f"{identifier(p.name)}::{raw_type(api, p.type)}" for p in function.parameters]
    call = f"library.{function.name}({', '.join(typed)})::{raw_type(api, function.result)}"
    is_fallible = function.result.spelling == "jitc_error*" and "_error_" not in function.name
    # These may wait for threads that call back into Julia, which must be free to collect garbage.
    body = f"check(@ccall gc_safe = true {call})" if is_fallible else f"@ccall {call}"
    return f"{function.name}({', '.join(names)}) =\n    {body}\n"


def declarations(api: Api) -> str:
    parts = [f"const {constant.name} = {constant.value}\n" for constant in api.constants]
    for enum in api.enums.values():
        members = "".join(
            f"    {enum.short_name(c).lower()} = {c.value},\n" for c in enum.constants
        )
        parts.append(f"const {enum_name(enum.name)} = (\n{members})\n")
    return "\n".join(parts + [raw_function(api, function) for function in api.functions])


def c_argument(op: Op, slot: Slot) -> str:
    name = identifier(slot.name)
    if slot.role is Role.ENUM:
        enum = enum_name(slot.type.base)
        return f"dtype_code({name})" if enum == "DType" else f"code(C.{enum}, {name})"
    if slot.role is Role.LENGTH:
        return f"common_length(; {', '.join(each.name for each in slot.lists)})"
    if slot.role is Role.CODE:
        return f"C.{enum_name(slot.type.base)}.{op.name}"
    if slot.role is Role.OUT_VALUE:
        return f"Ref(results, {op.having(Role.OUT_VALUE).index(slot) + 1})"
    if slot.role is Role.VALUE and op.receiver and op.takes_number(slot):
        return f"operand({op.receiver.name}, {name})"
    return {
        Role.VALUE: f"something({name}, C_NULL)" if slot.optional else name,
        Role.VALUES: f"pointers(Value, {name})",
        Role.REGION: name,
        Role.REGIONS: f"pointers(Graph, {name})",
        Role.INTS: f"ints({name})",
        Role.ATTRIBUTES: "add_attributes(graph, attributes)",
        Role.TEXT: name,
        Role.PLAIN: name,
        Role.GRAPH: "graph",
        Role.OUT_VALUES: "results",
        Role.RESULT_COUNT: "length(results)",
    }[slot.role]


def annotated(op: Op, slot: Slot) -> str:
    """C takes every handle as a bare pointer, so only the annotation keeps the kinds apart."""
    name = identifier(slot.name)
    if slot.role is Role.REGION:
        return f"{name}::Graph"
    if slot.role is not Role.VALUE:
        return name
    if op.receiver and op.takes_number(slot):
        return f"{name}::Union{{Value, Number}}"
    return f"{name}::Union{{Value, Nothing}}" if slot.optional else f"{name}::Value"


def signature(op: Op) -> str:
    """Optional arguments and attributes become keywords."""
    given = [slot for slot in op.arguments if slot.role is not Role.ATTRIBUTES]
    positional = [] if op.receiver else ["graph::Graph"]
    positional += [annotated(op, slot) for slot in given if not slot.optional]
    keywords = [f"{annotated(op, slot)} = nothing" for slot in given if slot.optional]
    keywords += ["attributes..."] * len(op.having(Role.ATTRIBUTES))
    lists = [", ".join(names) for names in (positional, keywords) if names]
    return f"{identifier(op.name)}({'; '.join(lists)})"


def result_count(slot: Slot) -> str:
    return {
        Role.VALUES: f"length({slot.name})",
        Role.REGION: f"length(result_types({identifier(slot.name)}))",
        Role.REGIONS: f"length(result_types(first({slot.name})))",
    }[slot.role]


def op_function(op: Op) -> str:
    call = f"C.{op.function.name}({', '.join(c_argument(op, slot) for slot in op.slots)})"
    lines = [f"graph = {op.receiver.name}.graph"] if op.receiver else []
    # A list of regions is passed as bare pointers, which do not keep them alive.
    call = "".join(f"GC.@preserve {slot.name} " for slot in op.having(Role.REGIONS)) + call
    if outs := op.having(Role.OUT_VALUE, Role.OUT_VALUES):
        count = result_count(op.results_like) if op.having(Role.OUT_VALUES) else len(outs)
        lines += [f"results = fill(C_NULL, {count})", call, "return added(graph, results)"]
    else:
        lines.append(f"return added(graph, {call})")
    doc = comment(op.doc.replace("NULL", "`nothing`"), "")
    body = "".join(f"    {line}\n" for line in lines)
    return f'"""\n{doc}"""\nfunction {signature(op)}\n{body}end\n'


def generate(api: Api) -> dict[str, str]:
    return {
        "src/generated/declarations.jl": f"# {NOTICE}\n\n{declarations(api)}",
        "src/generated/ops.jl": f"# {NOTICE}\n\n" + "\n".join(map(op_function, ops(api))),
    }


BACKEND = Backend(generate, sources="src/**/*.jl", qualifier="C.")
