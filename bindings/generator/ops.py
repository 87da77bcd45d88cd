"""Describes each `jitc_op_*` function as a binding offers it: lists, not pointers and lengths.

Each constant of jitc_unary_op and jitc_binary_op is an op of its own. A test of the C API ties
those constants to the op table.
"""

import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from generator.headers import Api, CType, Function, Parameter

OP_ENUMS = ("jitc_unary_op", "jitc_binary_op")
# These take raw memory or the host's types, which each binding wraps in its own way.
HANDWRITTEN = {"jitc_op_constant", "jitc_op_custom_call", "jitc_op_recv"}
MAY_BE_NULL = {
    "jitc_op_layer_norm": ("scale", "bias"),
    "jitc_op_pad": ("interior",),
    "jitc_op_slice": ("strides",),
    "jitc_op_slice_range": ("start", "stop"),
}


class Role(enum.Enum):
    """What a C parameter is for."""

    # Given by the binding's caller.
    VALUE = enum.auto()
    VALUES = enum.auto()
    REGION = enum.auto()
    REGIONS = enum.auto()
    INTS = enum.auto()
    ATTRIBUTES = enum.auto()
    ENUM = enum.auto()
    TEXT = enum.auto()
    PLAIN = enum.auto()  # A bool or a number.

    # Filled in by the binding.
    GRAPH = enum.auto()
    CODE = enum.auto()  # Op.code
    LENGTH = enum.auto()  # Of each of Slot.lists, which the binding must check to be equal.
    OUT_VALUE = enum.auto()
    OUT_VALUES = enum.auto()  # As many as Op.results_like has elements or results.
    RESULT_COUNT = enum.auto()


ROLES = {
    "jitc_value*": Role.VALUE,
    "jitc_value* const*": Role.VALUES,
    "const jitc_graph*": Role.REGION,
    "const jitc_graph* const*": Role.REGIONS,
    "const int64_t*": Role.INTS,
    "const jitc_attributes*": Role.ATTRIBUTES,
    "const char*": Role.TEXT,
    "jitc_graph*": Role.GRAPH,
    "size_t": Role.LENGTH,
    "jitc_value**": Role.OUT_VALUE,
    **dict.fromkeys(("bool", "double", "int32_t", "int64_t"), Role.PLAIN),
    **dict.fromkeys(OP_ENUMS, Role.CODE),
}
ROLES_BY_NAME = {"out_results": Role.OUT_VALUES, "result_count": Role.RESULT_COUNT}
LISTS = (Role.VALUES, Role.REGIONS, Role.INTS)


@dataclass(frozen=True)
class Slot:
    name: str
    type: CType
    role: Role
    optional: bool
    lists: list["Slot"] = field(default_factory=list)


@dataclass(frozen=True)
class Op:
    name: str  # "reduce_window", "exp"
    doc: str
    function: Function
    slots: list[Slot]  # One for each C parameter.
    code: str = ""  # "JITC_OP_EXP"

    def having(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]

    @property
    def arguments(self) -> list[Slot]:
        """What the caller gives, the receiver included."""
        return [slot for slot in self.slots if slot.role.value <= Role.PLAIN.value]

    @property
    def receiver(self) -> Slot | None:
        """The value that the op reads best as a method of. Without one, that is the graph."""
        values = self.having(Role.VALUE)
        candidates = [slot for slot in values if slot.name in ("x", "key")]
        if not self.having(Role.VALUES):
            candidates += values
        return candidates[0] if candidates else None

    def takes_number(self, slot: Slot) -> bool:
        """Whether a number may stand for this value, as a scalar of the receiver's type."""
        is_operand = slot.role is Role.VALUE and slot is not self.receiver
        is_elementwise = self.function.header == "elementwise.h" and self.name != "select"
        return is_operand and (is_elementwise or slot.name == "padding")

    @property
    def results_like(self) -> Slot:
        """What counts OUT_VALUES: a list of values, a region, or the first of a list of regions."""
        if self.having(Role.RESULT_COUNT):
            return self.having(Role.REGION, Role.REGIONS)[0]
        return self.having(Role.VALUES)[0]


def role_of(api: Api, parameter: Parameter) -> Role:
    spelling = parameter.type.spelling
    if spelling in api.enums and spelling not in ROLES:
        return Role.ENUM
    return ROLES_BY_NAME.get(parameter.name) or ROLES[spelling]


def slots_of(api: Api, function: Function) -> list[Slot]:
    slots: list[Slot] = []
    uncounted: list[Slot] = []  # A length follows the lists that it measures.
    for parameter in function.parameters:
        optional = parameter.name in MAY_BE_NULL.get(function.name, ())
        slot = Slot(parameter.name, parameter.type, role_of(api, parameter), optional)
        slots.append(slot)
        if slot.role in LISTS:
            uncounted.append(slot)
        elif slot.role is Role.LENGTH:
            slot.lists.extend(uncounted)
            uncounted.clear()
    if uncounted:
        raise ValueError(f"{function.name}: no length follows `{uncounted[0].name}`")
    return slots


def ops(api: Api) -> Iterator[Op]:
    for function in api.functions:
        if not function.name.startswith("jitc_op_") or function.name in HANDWRITTEN:
            continue
        slots = slots_of(api, function)
        codes = [api.enums[slot.type.base] for slot in slots if slot.role is Role.CODE]
        if not codes:
            name = function.name.removeprefix("jitc_op_")
            yield Op(name, f"The `{name}` op. {function.doc}".strip(), function, slots)
            continue
        for constant in codes[0].constants:
            name = codes[0].short_name(constant).lower()
            doc = f"The elementwise `{name}` op. {constant.doc}".strip()
            yield Op(name, doc, function, slots, constant.name)
