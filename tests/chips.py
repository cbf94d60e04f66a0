# SPDX-License-Identifier: MIT
"""The table that `halfwave chips` prints."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Chip:
    name: str
    generation: str
    processor: str
    instructions: str  # The chip that stands for its instruction set, or "-" if it only compiles.

    @property
    def waves(self):
        return [64] if self.generation in ("GFX6/7", "GFX8", "GFX9") else [64, 32]


_table = subprocess.check_output([Path(__file__).parent.parent / "build/halfwave", "chips"], text=True)
ALL = {line.split()[0]: Chip(*line.split()[:4]) for line in _table.splitlines()[1:]}
ONLY_COMPILED = [name for name, chip in ALL.items() if chip.instructions == "-"]
ONE_OF_EACH_SET = [name for name, chip in ALL.items() if chip.instructions == name]
SIBLINGS = [name for name in ALL if name not in ONLY_COMPILED + ONE_OF_EACH_SET]
TARGETS = [(name, wave) for name in ONE_OF_EACH_SET for wave in ALL[name].waves]
