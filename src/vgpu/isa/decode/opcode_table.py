# SPDX-License-Identifier: MIT
"""Writes the name and numbers of every opcode in ACO's list, as C++ initialisers."""

import argparse
import runpy
from pathlib import Path

GRAPHICS_FORMATS = {"EXP", "LDSDIR", "VINTRP", "VINTERP_INREG"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aco_opcodes")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    rows = []
    for name, instruction in runpy.run_path(arguments.aco_opcodes)["instructions"].items():
        numbers = [getattr(instruction.op, f"gfx{generation}") for generation in range(8, 13)]
        if max(numbers) < 0 or name.startswith("p_") or instruction.format.name in GRAPHICS_FORMATS:
            continue
        columns = ", ".join(map(str, numbers))
        rows.append(f'{{"{name}", Format::{instruction.format.name.capitalize()}, {{{columns}}}}},\n')
    arguments.output.write_text("".join(sorted(rows)))


if __name__ == "__main__":
    main()
