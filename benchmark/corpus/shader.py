# SPDX-License-Identifier: MIT
"""One shader of the corpus, and the edits that its application makes to the SPIR-V before a driver sees it."""

import subprocess
import sys
from array import array
from collections.abc import Iterator, Mapping, MutableSequence, Sequence
from dataclasses import dataclass
from pathlib import Path

Defines = Mapping[str, object]
Words = MutableSequence[int]

HEADER_WORDS = 5
OP_ENTRY_POINT, OP_EXECUTION_MODE, OP_CAPABILITY, OP_SPEC_CONSTANT, OP_DECORATE = 15, 16, 17, 50, 71
DECORATION_SPEC_ID = 1
ROUNDING_MODE_RTE = (4467, 4462)  # the capability, and the execution mode
DENORM_PRESERVE = (4464, 4459)


@dataclass(frozen=True)
class Shader:
    name: str
    source: Path
    defines: Defines
    constants: Sequence[int] = ()  # by constant_id
    stage: str = "compute"
    optimize: bool = False
    fp16_controls: Sequence[tuple[int, int]] = ()

    def compile(self) -> bytes:
        command = ["glslc", f"-fshader-stage={self.stage}", "--target-env=vulkan1.2", str(self.source), "-o", "-"]
        command += ["-O"] * self.optimize + [f"-D{name}={value}" for name, value in self.defines.items()]
        result = subprocess.run(command, capture_output=True, check=False)
        if result.returncode != 0:
            sys.exit(f"{self.name}: {result.stderr.decode()}")
        words = array("I", result.stdout)
        set_constant_defaults(words, dict(enumerate(self.constants)))
        declare_fp16_controls(words, self.fp16_controls)
        return words.tobytes()


def instructions(words: Words) -> Iterator[tuple[int, int]]:
    """The offset and opcode of each instruction."""
    at = HEADER_WORDS
    while at < len(words):
        yield at, words[at] & 0xFFFF
        at += words[at] >> 16


def set_constant_defaults(words: Words, values: Mapping[int, int]) -> None:
    value_of_result = {}
    for at, opcode in instructions(words):
        if opcode == OP_DECORATE and words[at + 2] == DECORATION_SPEC_ID and words[at + 3] in values:
            value_of_result[words[at + 1]] = values[words[at + 3]]
        elif opcode == OP_SPEC_CONSTANT and words[at + 2] in value_of_result:
            words[at + 3] = value_of_result[words[at + 2]]


def declare_fp16_controls(words: Words, controls: Sequence[tuple[int, int]]) -> None:
    for capability, mode in controls:
        at = next(at for at, opcode in instructions(words) if opcode == OP_ENTRY_POINT)
        end = at + (words[at] >> 16)
        words[end:end] = array("I", [4 << 16 | OP_EXECUTION_MODE, words[at + 2], mode, 16])
        words[HEADER_WORDS:HEADER_WORDS] = array("I", [2 << 16 | OP_CAPABILITY, capability])
