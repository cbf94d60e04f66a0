# SPDX-License-Identifier: MIT
"""Times the compiler on the shaders of shapes.toml, at one and ten times their size."""

import tomllib
from pathlib import Path

from benchmark.markdown import table
from benchmark.setup import HALFWAVE
from benchmark.static.measure import COMPILE_TIME, Bench, Target

SIZES = (60, 600)
REPEATS = 3
HEADER = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer H { float16_t h[]; };
layout(binding = 1) buffer H2 { f16vec2 h2[]; };
layout(binding = 2) buffer H4 { f16vec4 h4[]; };
layout(binding = 3) buffer F { float f[]; };
layout(binding = 4) readonly buffer U { uint u[]; };
layout(binding = 5) writeonly buffer Out { uint out_[]; };
shared uint tile[1024];
void main() {
uint id = gl_GlobalInvocationID.x;"""


def source(shape: dict[str, str], size: int) -> str:
    statements = (shape["each"].replace("@", f"{number}u") for number in range(size))
    return "\n".join([HEADER, shape["before"], *statements, shape.get("after", ""), "}\n"])


def best_milliseconds(bench: Bench, chip: str, mode: str) -> dict[str, float]:
    runs = [bench.run_mode(Target(chip, "default"), mode).shaders for _ in range(REPEATS)]
    return {name: min(run[name][COMPILE_TIME] for run in runs) / 1e6 for name in runs[0]}


def run_growth(chips: list[str], kept: Path) -> int:
    shapes = tomllib.loads(Path(__file__).with_name("shapes.toml").read_text(encoding="utf-8"))
    folder = kept / "growth"
    folder.mkdir(exist_ok=True)
    for name, shape in shapes.items():
        for size in SIZES:
            (folder / f"{name}-{size}.comp").write_text(source(shape, size), encoding="utf-8")
    for chip in chips:
        stock, ours = (best_milliseconds(Bench(HALFWAVE, folder, folder), chip, mode) for mode in ("off", "safe"))
        rows = []
        for name in shapes:
            files = [f"{name}-{size}.comp" for size in SIZES]
            rows.append([name, *(f"{stock[file]:.0f} ms, {ours[file] / stock[file]:.1f} times" for file in files)])
        header = ["Shape", *(f"{size} statements" for size in SIZES)]
        print(table(f"Stock's compile time on {chip}, and mode safe's over that", header, rows))
    return 0
