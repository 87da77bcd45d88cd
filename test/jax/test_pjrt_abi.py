"""Every field, value and slot in pjrt/abi.h is where PJRT's own header has it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE = re.sub(r"//.*", "", (ROOT / "pjrt/abi.h").read_text())
PRELUDE = """
#include "pjrt/abi.h"
#include "xla/pjrt/c/pjrt_c_api.h"
#include "xla/pjrt/c/pjrt_c_api_layouts_extension.h"
#include "xla/pjrt/c/pjrt_c_api_shardings_extension.h"
using namespace jitc::pjrt::abi;
static_assert(kMajorVersion == PJRT_API_MAJOR && kMinorVersion == PJRT_API_MINOR);
static_assert(sizeof(Api) == sizeof(PJRT_Api));
static_assert(sizeof(Layouts_Extension) == sizeof(PJRT_Layouts_Extension));
static_assert(sizeof(Shardings_Extension) == sizeof(PJRT_Shardings_Extension));
"""


def fields(body):
    for declaration in re.sub(r"union \{|\};", "", body).split(";")[:-1]:
        pointer = re.search(r"\(\*(\w+)\)", declaration)
        yield pointer[1] if pointer else re.search(r"(\w+)(\[\w+\])?\s*(=.*)?$", declaration)[1]


def claims(source):
    for name, body in re.findall(r"enum class (\w+) : int \{(.*?)\}", source, re.S):
        for value in re.findall(r"(\w+)(?: = \d+)?\s*(?:,|$)", body):
            prefix = "NamedValue" if name == "NamedValue_Type" else name
            yield f"int({name}::{value}) == PJRT_{prefix}_{value}"
    structs = re.findall(r"^struct (\w+)([^{;]*)\{((?:[^{}]|\{[^{}]*\})*)\};", source, re.M)
    assert len(structs) == len(re.findall(r"^struct [^;]*\{", source, re.M))
    for name, base, body in structs:
        if name == "Versioned":
            continue
        has_arguments = "Call<" in base or name.startswith("KeyValue")
        theirs = f"PJRT_{name}_Args" if has_arguments else f"PJRT_{name}"
        if "Call<" in base:
            family = name.split("_")[0]
            table = f"{family}_Extension" if family in ("Layouts", "Shardings") else "Api"
            slot = f"offsetof({table}, slots) + {name}::kSlot * sizeof(Function)"
            yield f"{slot} == offsetof(PJRT_{table}, PJRT_{name})"
        for field in set(fields(body)) - {"slots"}:
            yield f"offsetof({name}, {field}) == offsetof({theirs}, {field})"
            yield f"sizeof({name}::{field}) == sizeof({theirs}::{field})"


def compile_claims(source):
    command = ["clang++-22", "-std=c++20", "-fsyntax-only", "-w", "-xc++", "-", f"-I{ROOT}"]
    command += [f"-I{os.environ['PJRT_INCLUDE_DIR']}"]
    text = PRELUDE + "".join(f"static_assert({claim});\n" for claim in source)
    return subprocess.run(command, input=text, text=True, capture_output=True, check=False)


def test_the_declarations_match():
    result = compile_claims(claims(SOURCE))
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "claim", ["Buffer_Delete::kSlot", "offsetof(Chunk, deleter)", "Buffer_Type::F4E2M1FN"]
)
def test_each_kind_of_declaration_is_checked(claim):
    assert any(claim in made for made in claims(SOURCE))
