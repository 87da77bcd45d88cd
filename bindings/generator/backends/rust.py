"""The raw declarations of jitc-sys, and the enums and ops of the safe crate."""

import re

from generator.backend import NOTICE, Backend, camel_case, comment, formatted
from generator.headers import Api, CType, Enum, Function
from generator.ops import OP_ENUMS, Op, Role, Slot, ops

PRIMITIVES = {
    "char": "c_char",
    "double": "f64",
    "int32_t": "i32",
    "int64_t": "i64",
    "size_t": "usize",
    "uint8_t": "u8",
    "uint16_t": "u16",
    "uint32_t": "u32",
    "uint64_t": "u64",
    "void": "c_void",
}
RUSTFMT_STYLE = "--config=use_small_heuristics=Max"  # As in rustfmt.toml.
KEYWORDS = {"if", "self", "type", "while"}
ARGUMENT_TYPES = {
    Role.VALUE: "Value<'_>",
    Role.VALUES: "&[Value<'_>]",
    Role.REGION: "&Graph",
    Role.REGIONS: "&[&Graph]",
    Role.INTS: "&[i64]",
    Role.ATTRIBUTES: "Attributes<'_>",
    Role.TEXT: "&str",
}


def identifier(name: str) -> str:
    return name + "_" if name in KEYWORDS else name


def enum_name(name: str) -> str:
    return camel_case(name.removeprefix("jitc_"))


def raw_type(api: Api, c_type: CType) -> str:
    text = PRIMITIVES.get(c_type.base, c_type.base)
    if any(callback.name == text for callback in api.callbacks):
        text = f"Option<{text}>"
    for is_const in c_type.pointers:
        text = ("*const " if is_const else "*mut ") + text
    return text


def raw_signature(api: Api, function: Function) -> str:
    parameters = (f"{identifier(p.name)}: {raw_type(api, p.type)}" for p in function.parameters)
    result = "" if function.result.spelling == "void" else f" -> {raw_type(api, function.result)}"
    return f"({', '.join(parameters)}){result}"


def raw_declarations(api: Api) -> str:
    lines = ["use std::ffi::{c_char, c_void};", ""]
    lines += [f"opaque!({name});" for name in api.handles]
    for name, fields in api.structs.items():
        lines += ["", "#[repr(C)]", "#[derive(Clone, Copy, Debug)]", f"pub struct {name} {{"]
        lines += [*(f"pub {f.name}: {raw_type(api, f.type)}," for f in fields), "}"]
    lines += ["", *(f"pub const {c.name}: i32 = {c.value};" for c in api.constants)]
    for enum in api.enums.values():
        lines += ["", f"pub type {enum.name} = i32;"]
        lines += [f"pub const {c.name}: {enum.name} = {c.value};" for c in enum.constants]
    lines.append("")
    lines += [
        f'pub type {f.name} = unsafe extern "C" fn{raw_signature(api, f)};' for f in api.callbacks
    ]
    lines += ["", 'unsafe extern "C" {']
    lines += [f"pub fn {f.name}{raw_signature(api, f)};" for f in api.functions]
    return "\n".join([*lines, "}"])


def safe_enum(api: Api, enum: Enum) -> str:
    name = enum_name(enum.name)
    variants = {camel_case(enum.short_name(c).lower()): c for c in enum.constants}
    body = "".join(
        comment(f"`{c.name}`. {c.doc}", "/// ") + f"{variant} = sys::{c.name},\n"
        for variant, c in variants.items()
    )
    conversion = ""
    returned = [f.result for f in api.functions]
    returned += [p.type for callback in api.callbacks for p in callback.parameters]
    if CType(enum.name) in returned:
        body += "/// From a library that is newer than this crate.\nUnknown = -1,"
        arms = "".join(f"sys::{c.name} => Self::{variant}," for variant, c in variants.items())
        conversion = f"""impl {name} {{
            pub(crate) fn from_raw(raw: i32) -> Self {{ match raw {{ {arms} _ => Self::Unknown }} }}
        }}"""
    return f"""/// The values of `{enum.name}`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum {name} {{\n{body}}}\n\n{conversion}\n"""


def argument_type(op: Op, slot: Slot) -> str:
    if op.takes_number(slot):
        return "impl Operand"
    if slot.role is Role.ENUM:
        return enum_name(slot.type.base)
    text = ARGUMENT_TYPES.get(slot.role) or PRIMITIVES.get(slot.type.base, slot.type.base)
    return f"Option<{text}>" if slot.optional else text


def c_argument(op: Op, slot: Slot) -> str:
    name = identifier(slot.name)
    if slot is op.receiver:
        return "self.raw"
    if slot.optional:
        is_list = slot.role is Role.INTS
        return name + (
            ".map_or(ptr::null(), <[i64]>::as_ptr)"
            if is_list
            else ".map_or(ptr::null_mut(), |value| value.raw)"
        )
    return {
        Role.VALUE: f"{name}.into_value(self).raw" if op.takes_number(slot) else f"{name}.raw",
        Role.VALUES: f"raw_values({name}).as_ptr()",
        Role.REGION: f"{name}.raw()",
        Role.REGIONS: f"raw_graphs({name}).as_ptr()",
        Role.INTS: f"{name}.as_ptr()",
        Role.ATTRIBUTES: f"{name}.raw",
        Role.ENUM: f"{name} as i32",
        Role.TEXT: f"builder.c_string({name}).as_ptr()",
        Role.PLAIN: name,
        Role.GRAPH: "builder.raw()",
        Role.CODE: f"sys::{op.code}",
        Role.LENGTH: name,
        Role.OUT_VALUE: f"&mut {name}",
        Role.OUT_VALUES: f"{name}.as_mut_ptr()",
        Role.RESULT_COUNT: "out_results.len()",
    }[slot.role]


def length_statement(op: Op, length: Slot) -> str:
    first, *others = length.lists
    if not others:
        return f"let {length.name} = {first.name}.len();"
    names = ", ".join(f"`{slot.name}`" for slot in length.lists)
    lengths = [
        f"{slot.name}.map_or({first.name}.len(), <[i64]>::len)"
        if slot.optional
        else f"{slot.name}.len()"
        for slot in length.lists
    ]
    arguments = f'"{op.name}: {names}", &[{", ".join(lengths)}]'
    return f"let {length.name} = builder.common_length({arguments});"


def result_count(slot: Slot) -> str:
    return {
        Role.VALUES: f"{slot.name}.len()",
        Role.REGION: f"{slot.name}.result_count()",
        Role.REGIONS: f"{slot.name}.first().map_or(0, |region| region.result_count())",
    }[slot.role]


def method(op: Op) -> str:
    value = "Value<'b>" if op.receiver else "Value<'_>"
    parameters = ["self" if op.receiver else "&self"] + [
        f"{identifier(slot.name)}: {argument_type(op, slot)}"
        for slot in op.arguments
        if slot is not op.receiver
    ]
    body = ["let builder = self.builder;" if op.receiver else "let builder = self;"]
    body += [length_statement(op, slot) for slot in op.having(Role.LENGTH)]
    arguments = ", ".join(c_argument(op, slot) for slot in op.slots)
    call = f"unsafe {{ sys::{op.function.name}({arguments}) }}"
    if outs := [slot.name for slot in op.having(Role.OUT_VALUE)]:
        result = f"({', '.join([value] * len(outs))})"
        body += [f"let mut {name} = ptr::null_mut();" for name in outs]
        body += [f"{call};", f"({', '.join(f'builder.value({name})' for name in outs)})"]
    elif op.having(Role.OUT_VALUES):
        result = f"Vec<{value}>"
        body += [f"let mut out_results = vec![ptr::null_mut(); {result_count(op.results_like)}];"]
        body += [f"{call};", "builder.values(out_results)"]
    else:
        result = value
        body += [f"builder.value({call})"]
    # Bare brackets would be a link.
    doc = re.sub(r"(?<= )\w+\[[\w:]+\]", r"`\g<0>`", op.doc.replace("NULL", "`None`"))
    if op.receiver and f"`{op.receiver.name}`" in doc:
        doc = doc.replace(f"`{op.receiver.name}`", "`self`")
    signature = f"pub fn {identifier(op.name)}({', '.join(parameters)}) -> {result}"
    return comment(doc, "/// ") + f"#[must_use]\n{signature} {{\n" + "\n".join(body) + "\n}\n"


def safe_ops(api: Api) -> str:
    on_values = "\n".join(method(op) for op in ops(api) if op.receiver)
    on_builders = "\n".join(method(op) for op in ops(api) if not op.receiver)
    return f"""
        // SAFETY, for each call: handles outlive the borrows that carry them, or are null, which
        // the library allows; no length is more than its lists hold; a builder is on one thread.
        #![allow(clippy::undocumented_unsafe_blocks)]
        // The methods mirror the C functions, and the operator traits call them.
        #![allow(clippy::should_implement_trait, clippy::too_many_arguments)]

        use std::ptr;

        use crate::builder::{{raw_graphs, raw_values}};
        use crate::*;

        impl<'b> Value<'b> {{\n{on_values}}}

        impl Builder {{\n{on_builders}}}"""


def generate(api: Api) -> dict[str, str]:
    enums = (safe_enum(api, enum) for enum in api.enums.values() if enum.name not in OP_ENUMS)
    files = {
        "sys/src/generated.rs": raw_declarations(api),
        "src/generated/enums.rs": "use crate::sys;\n\n" + "\n".join(enums),
        "src/generated/ops.rs": safe_ops(api),
    }
    return {
        name: formatted(f"// {NOTICE}\n\n{text}\n", "rustfmt", "--edition=2024", RUSTFMT_STYLE)
        for name, text in files.items()
    }


BACKEND = Backend(generate, sources="src/**/*.rs", qualifier="sys::")
