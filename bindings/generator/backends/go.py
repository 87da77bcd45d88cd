"""The enums, and the op methods of Value and Builder. cgo reads the declarations itself."""

from generator.backend import NOTICE, Backend, camel_case, comment, formatted
from generator.headers import Api, Enum
from generator.ops import OP_ENUMS, Op, Role, Slot, ops

PLAIN_TYPES = {"bool": "bool", "double": "float64", "int32_t": "int32", "int64_t": "int64"}
ARGUMENT_TYPES = {
    Role.VALUE: "Value",
    Role.VALUES: "[]Value",
    Role.REGION: "*Graph",
    Role.REGIONS: "[]*Graph",
    Role.INTS: "[]int64",
    Role.ATTRIBUTES: "Attributes",
    Role.TEXT: "string",
}
RENAMED = {"b": "rhs", "c": "addend", "type": "kind", "select": "choose"}
# The constants of these enums read well without their type's name before them.
BARE_ENUMS = {"jitc_dtype", "jitc_comparison", "jitc_fft_type"}
PREAMBLE = f'// {NOTICE}\n\npackage jitc\n\n// #include <jitc/jitc.h>\nimport "C"\n'


def identifier(name: str) -> str:
    first, _, rest = name.partition("_")
    return RENAMED.get(name) or first + camel_case(rest)


def enum_name(name: str) -> str:
    return camel_case(name.removeprefix("jitc_"))


def enum_type(enum: Enum) -> str:
    name = enum_name(enum.name)
    members = ""
    for constant in enum.constants:
        short = enum.short_name(constant)
        member = short if enum.name in BARE_ENUMS else name + camel_case(short.lower())
        members += comment(constant.doc, "// ") + f"{member} {name} = C.{constant.name}\n"
    return f"\n// {name} is {enum.name}.\ntype {name} int32\n\nconst (\n{members})\n"


def go_type(slot: Slot) -> str:
    if slot.role is Role.ENUM:
        return enum_name(slot.type.base)
    return ARGUMENT_TYPES.get(slot.role) or PLAIN_TYPES[slot.type.base]


def c_argument(op: Op, slot: Slot) -> str:
    name = identifier(slot.name)
    if slot.role is Role.LENGTH:
        lengths = [
            f"{'optionalLen' if each.optional else 'len'}({identifier(each.name)})"
            for each in slot.lists
        ]
        return f"b.commonLength({', '.join(lengths)})"
    if slot.role is Role.OUT_VALUE:
        return f"&results[{op.having(Role.OUT_VALUE).index(slot)}]"
    return {
        Role.VALUE: f"{name}.pointer()",
        Role.VALUES: f"valuePointers({name})",
        Role.REGION: f"{name}.pointer()",
        Role.REGIONS: f"graphPointers({name})",
        Role.INTS: f"ints({name})",
        Role.ATTRIBUTES: f"b.attributes({name})",
        Role.ENUM: f"C.{slot.type.base}({name})",
        Role.PLAIN: f"C.{slot.type.base}({name})",
        Role.TEXT: f"cString({name})",
        Role.GRAPH: "b.c",
        Role.CODE: f"C.{op.code}",
        Role.OUT_VALUES: "unsafe.SliceData(results)",
        Role.RESULT_COUNT: "C.size_t(len(results))",
    }[slot.role]


def result_count(slot: Slot) -> str:
    name = identifier(slot.name)
    return {
        Role.VALUES: f"len({name})",
        Role.REGION: f"resultCount({name})",
        Role.REGIONS: f"resultCount({name}...)",
    }[slot.role]


def method(op: Op) -> str:
    name = camel_case(op.name)
    given = [slot for slot in op.arguments if slot is not op.receiver]
    parameters = ", ".join(f"{identifier(slot.name)} {go_type(slot)}" for slot in given)
    receiver = f"{identifier(op.receiver.name)} Value" if op.receiver else "b *Builder"
    lines = [f"b := {identifier(op.receiver.name)}.builder()"] if op.receiver else []
    held = op.having(Role.REGION, Role.REGIONS)
    lines += [f"defer runtime.KeepAlive({identifier(slot.name)})" for slot in held]
    call = f"C.{op.function.name}({', '.join(c_argument(op, slot) for slot in op.slots)})"
    if op.having(Role.OUT_VALUES):
        result = "[]Value"
        lines.append(f"results := make([]*C.jitc_value, {result_count(op.results_like)})")
        lines += [call, "return b.values(results)"]
    elif outs := op.having(Role.OUT_VALUE):
        result = f"({', '.join(['Value'] * len(outs))})"
        values = ", ".join(f"b.value(results[{i}])" for i in range(len(outs)))
        lines += [f"var results [{len(outs)}]*C.jitc_value", call, f"return {values}"]
    else:
        result = "Value"
        lines.append(f"return b.value({call})")
    null = "Value{}" if any(slot.optional for slot in op.having(Role.VALUE)) else "nil"
    doc = comment(f"{name} adds t{op.doc[1:].replace('`', '').replace('NULL', null)}", "// ")
    body = "\n".join(lines)
    return f"\n{doc}func ({receiver}) {name}({parameters}) {result} {{\n{body}\n}}\n"


def generate(api: Api) -> dict[str, str]:
    enums = [enum_type(enum) for enum in api.enums.values() if enum.name not in OP_ENUMS]
    imports = 'import (\n"runtime"\n"unsafe"\n)\n'
    return {
        "enums_generated.go": formatted(PREAMBLE + "".join(enums), "gofmt"),
        "ops_generated.go": formatted(PREAMBLE + imports + "".join(map(method, ops(api))), "gofmt"),
    }


BACKEND = Backend(generate, sources="*.go", qualifier="C.")
