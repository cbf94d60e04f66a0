# SPDX-License-Identifier: MIT
"""Turns the cases of a TOML table into compute shaders and their inputs.

One invocation reads its inputs from a 256-byte row and writes `r` back to the same row, so every
shader spends exactly one VALU instruction on addressing. counts.toml explains the keys.
"""

import math
import random
import re
import struct
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROW_BYTES = 256
ROWS = 256
SCALARS = {"float16_t": "e", "float": "f", "double": "d", "int": "i", "uint": "I", "int16_t": "h", "uint16_t": "H"}
PREFIXES = {"f16": "e", "": "f", "d": "d", "i": "i", "u": "I", "i16": "h", "u16": "H", "i8": "b", "u8": "B"}
FLOATS = "efd"

# What a case's `declares` can name, as (capability, execution mode, width).
FLOAT_CONTROLS = {
    f"{name}{width}": (capability, mode, width)
    for name, capability, mode in [
        ("keep", 4464, 4459),
        ("flush", 4465, 4460),
        ("specials", 4466, 4461),
        ("rte", 4467, 4462),
        ("rtz", 4468, 4463),
    ]
    for width in (16, 32)
}


@dataclass
class Field:
    type: str
    name: str
    code: str  # of an element, as the struct module spells it
    count: int
    offset: int

    @property
    def format(self):
        return f"<{self.count}{self.code}"

    @property
    def end(self):
        return self.offset + struct.calcsize(self.format)


def load(*names):
    cases = {}
    for name in names:
        families = tomllib.loads((Path(__file__).parent / name).read_text())
        cases |= {f"{family}.{key}": case for family, members in families.items() for key, case in members.items()}
    return cases


def fields(case):
    """The row's members at their std430 offsets. The result comes last."""
    result, offset = [], 0
    for group in [*case["in"].split(";"), case["out"] + " r"]:
        glsl_type, names = group.split(maxsplit=1)
        if glsl_type in SCALARS:
            code, count, width = SCALARS[glsl_type], 1, 1
        else:
            prefix, kind, first, second = re.fullmatch(r"(.*?)(vec|mat)(\d)(?:x(\d))?", glsl_type).groups()
            code, width = PREFIXES[prefix], int(second or first)
            count = width * (int(first) if kind == "mat" else 1)
        alignment = struct.calcsize(code) * (4 if width == 3 else width)
        for name in names.replace(",", " ").split():
            offset += -offset % (max(alignment, 16) if name == "r" else alignment)
            result.append(Field(glsl_type, name, code, count, offset))
            offset = result[-1].end
    return result


def source(case, portable=False):
    *inputs, out = fields(case)
    members = [f"{field.type} {field.name};" for field in inputs]
    if out.offset > inputs[-1].end:
        members.append(f"uint8_t gap[{out.offset - inputs[-1].end}];")
    members += [f"{out.type} r;", f"uint8_t tail[{ROW_BYTES - out.end}];"]
    controls = [
        f'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [{needed}], {mode}, {width});'
        for needed, mode, width in map(FLOAT_CONTROLS.get, [] if portable else case.get("declares", []))
    ]
    return "\n".join(
        [
            "#version 460",
            "#extension GL_EXT_shader_explicit_arithmetic_types : require",
            *(["#extension GL_EXT_spirv_intrinsics : require", *controls] if controls else []),
            case.get("portable" if portable and "portable" in case else "prelude", ""),
            f"layout(local_size_x = {ROWS}) in;",
            f"struct Row {{ {' '.join(members)} }};",
            "layout(binding = 0, std430) buffer Rows { Row rows[]; };",
            "void main() {",
            "  uint id = gl_LocalInvocationID.x;",
            *(f"  {field.type} {field.name} = rows[id].{field.name};" for field in inputs),
            f"  {out.type} r;",
            case["body"].strip(),
            "  rows[id].r = r;",
            "}\n",
        ]
    )


def draw(generator, case, code):
    if code not in FLOATS:
        bits = 8 * struct.calcsize(code)
        low = -(1 << bits - 1) if code.islower() else 0
        high = low + (1 << bits) - 1
        return generator.choice([low, high, generator.randint(0, 6), *[generator.randint(low, high)] * 5])
    if case.get("nans") and generator.random() < 0.25:
        return math.nan
    if case.get("dense"):
        return generator.uniform(-8, 8)
    # So few bits that sums and products are exact, whatever their order.
    return generator.choice([n for n in range(-8, 9) if n or not case.get("nonzero")]) / 4


def inputs(name, case):
    generator = random.Random(name)
    data = bytearray(ROWS * ROW_BYTES)
    for row in range(ROWS):
        for field in fields(case)[:-1]:
            values = [draw(generator, case, field.code) for _ in range(field.count)]
            if case.get("sorted") == field.name:
                values[:2] = sorted(values[:2])
            struct.pack_into(field.format, data, row * ROW_BYTES + field.offset, *values)
    return data


def values(data, field):
    """A tuple for each row."""
    return [struct.unpack_from(field.format, data, row * ROW_BYTES + field.offset) for row in range(ROWS)]
