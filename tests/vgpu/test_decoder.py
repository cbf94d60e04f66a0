# SPDX-License-Identifier: MIT
"""The decoder against llvm-mc: on every opcode with random fields, and on the code of real shaders."""

import os
import random
import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chips
import llvm_syntax
import pytest
from cases import table

Words = tuple[int, ...]
Field = tuple[int, int]  # Its lowest bit, counted through all dwords, and its width.

PROCESSORS = {name: chips.ALL[name].processor for name in chips.ONE_OF_EACH_SET}
THOROUGH = bool(os.environ.get("HALFWAVE_TEST_THOROUGH"))
TRIES_PER_OPCODE = 100 if THOROUGH else 6

# These move between generations, and LLVM crashes on some ranges of them.
SPECIAL_REGISTERS = re.compile(r"ttmp|s\[?10\d|s\[\d+:10\d")
# LLVM marks an invalid operand with a comment, and prints neither these moves' modifiers nor a scalar's half.
NOT_COMPARABLE = re.compile(
    r"/\*|[Ii]nvalid| a[\d[]|^v_mov_b\d+_(dpp|e64|sdwa)|^v_cndmask_b16\S* \S+ (?![-|]*v\d\S* [-|]*v\d)"
)


@dataclass
class Decoded:
    words: Words
    refusal: str
    text: str


@dataclass
class Target:
    build: Path
    chip: str
    lanes: int = 64

    @property
    def generation(self) -> int:
        return int(PROCESSORS[self.chip][3:-2])

    def decode(self, candidates: list[Words]) -> list[Decoded]:
        """Cuts each candidate to the length that our decoder finds."""
        command = [str(self.build / "tests/vgpu/vgpu_disassemble"), self.chip, str(self.lanes)]
        lines = run(command, [" ".join(f"{word:x}" for word in words) for words in candidates])
        cells = [line.split("\t") for line in lines]
        return [Decoded(words[: int(n)], why, text) for words, (n, why, text) in zip(candidates, cells, strict=True)]

    def ask_llvm(self, instructions: list[Decoded]) -> list[tuple[str, Words]]:
        """The text of each instruction that LLVM accepts, and how it would encode that."""
        features = f"+wavefrontsize{self.lanes}" + (",+real-true16" if self.generation >= 11 else "")
        command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={PROCESSORS[self.chip]}", f"-mattr={features}"]
        blocks = [struct.pack(f"<{len(each.words)}I", *each.words) for each in instructions]
        answers = []
        for line in run([*command, "--disassemble", "--show-encoding"], [f"{list(block)}" for block in blocks]):
            text, _, encoding = line.partition("; encoding: ")
            if encoding:
                code = bytes(int(byte, 16) for byte in re.findall(r"0x..", encoding))
                answers.append((text.strip(), struct.unpack_from(f"<{len(code) // 4}I", code)))
        return answers

    def disagreements(self, instructions: list[Decoded], texts: dict[Words, str]) -> list[str]:
        return [
            f"{' '.join(f'{word:08x}' for word in each.words)}: {each.text}  |  {texts[each.words]}"
            for each in instructions
            if not llvm_syntax.agree(each.text, texts[each.words], self.generation)
        ]


def run(command: list[str], lines: list[str]) -> list[str]:
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    # llvm-mc exits with 1 if it rejects any line.
    assert result.returncode in (0, 1), result.stderr[-1000:]
    return result.stdout.splitlines()


def encodings(generation: int) -> Iterator[tuple[int, Field, list[Field]]]:
    """The fixed bits, opcode and other fields of each encoding. The fields only steer the random bits."""
    gcn, gfx12 = generation < 10, generation >= 12
    bytes_of_second = [(32, 8), (40, 8), (48, 8), (56, 8)]
    short = [(0, 9), (9, 8), (17, 8), (32, 8), (40, 3), (43, 5), (48, 3), (51, 5), (56, 3), (59, 5)]
    long = [(0, 8), (8, 3), (11, 3), (14, 1), (15, 1), (32, 9), (41, 9), (50, 9), (59, 2), (61, 3), (64, 17), (82, 14)]
    yield 0x80000000, (23, 7), [(0, 8), (8, 8), (16, 7), (32, 32)]
    yield 0xBE800000, (8, 7), [(0, 8), (16, 7), (32, 32)]
    yield 0xBF000000, (16, 7), [(0, 8), (8, 8), (32, 32)]
    yield 0xBF800000, (16, 7), [(0, 4)]
    yield 0x00000000, (25, 6), short
    yield 0x7E000000, (9, 7), short[:1] + short[2:]
    yield 0x7C000000, (17, 8), short[:2] + short[3:]
    yield 0xD0000000 if gcn else 0xD4000000, (16, 10), long
    yield 0xD3804000 | 3 << 59 if gcn else 0xCC004000 | 3 << 59, (16, 6), long
    yield 0xD8000000, (17 if gcn else 18, 8), [(0, 16), *bytes_of_second]
    yield (
        0xC0000000 if gcn else 0xF4000000,
        (13, 6) if gfx12 else (18, 6),
        [(1, 5), (8, 5), (32, 21), (57, 7)] + gcn * [(17, 1)],
    )
    if generation >= 11:
        yield 0xC8000000, (17, 9), [(0, 9), (9, 8), (32, 9), (41, 8), (49, 15), (64, 32)]
    if gfx12:
        yield 0xC4000000 | 1 << 55, (14, 7), [(0, 7), (32, 8), (43, 5), (52, 1), (62, 2), (64, 8), (72, 23)]
        for segment in range(3):
            yield 0xEC00007C | segment << 24, (14, 7), [(1, 6), (32, 8), (49, 1), (52, 1), (55, 8), (64, 8), (72, 24)]
        return
    yield 0xE0000000, (18, 7), [(0, 12), (12, 3), (32, 8), (40, 8), (48, 5), (54, 2), (56, 8)]
    for segment in range(3):
        no_base = 0x7C if generation == 11 else 0 if gcn and segment == 0 else 0x7F if gcn else 0x7D
        place, returns = (16, 14) if generation == 11 else (14, 16)
        fields = [(0, 12), (returns, 1), (32, 8), (40, 8), (48, 7), (55, 1), (56, 8)]
        yield 0xDC000000 | segment << place | no_base << 48, (18, 7), fields


def random_instructions(generation: int) -> list[Words]:
    generator = random.Random(generation)
    # A literal, SDWA, DPP and DPP8 each need one exact code in the first source.
    extensions = [255, 249, 250, 233]
    candidates = []
    for fixed, (opcode_low, opcode_width), fields in encodings(generation):
        for opcode in range(1 << opcode_width):
            for attempt in range(TRIES_PER_OPCODE):
                # Unused fields must be zero, and most modifiers are valid for few opcodes.
                density = attempt / TRIES_PER_OPCODE
                bits = fixed | opcode << opcode_low
                for low, width in fields:
                    value = generator.getrandbits(width) * (generator.random() < density / (2 if width < 4 else 1))
                    if width == 9 and low in (0, 32):
                        value = generator.choice([value, value | 256, generator.choice(extensions)]) if attempt else 256
                    bits ^= value << low
                candidates.append(struct.unpack("<3I", bits.to_bytes(12, "little")))
    return candidates


@pytest.mark.parametrize("chip", PROCESSORS)
def test_every_opcode(build: Path, chip: str) -> None:
    target = Target(build, chip)
    target.lanes = 32 if target.generation >= 11 else 64
    decoded = target.decode(random_instructions(target.generation))
    executable = [each for each in decoded if not each.refusal and not SPECIAL_REGISTERS.search(each.text)]
    # A random instruction is valid if LLVM would encode it the same way, and so in the same length.
    texts = {words: text for text, words in target.ask_llvm(executable) if not NOT_COMPARABLE.search(text)}
    valid = [each for each in executable if each.words in texts]
    assert len({each.text.split()[0] for each in valid}) > 700
    assert target.disagreements(valid, texts) == []


def compiled_code(target: Target, shaders: list[Path], output: Path) -> list[Words]:
    command: list[str | Path] = [target.build / "halfwave", "stats", "--gpu", target.chip, "--wave", str(target.lanes)]
    environment = os.environ | {"RADV_DEBUG": "cs,ps,asm"}
    dump = subprocess.run(
        [*command, *shaders, "-j1", "-o", output], env=environment, capture_output=True, text=True, check=False
    )
    encodings = set(re.findall(r" ; ((?:[0-9a-f]{8} ?)+)$", dump.stderr, re.MULTILINE))
    return sorted(tuple(int(word, 16) for word in encoding.split()) for encoding in encodings)


@pytest.fixture(scope="module")
def cases(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("cases")
    for name, case in table.load("counts.toml").items():
        (folder / f"{name}.comp").write_text(table.source(case))
    return folder


@pytest.mark.parametrize("chip", PROCESSORS)
def test_real_shaders(build: Path, corpus: Path, cases: Path, tmp_path: Path, chip: str) -> None:
    """The chips share out the smaller shaders, unless the run is thorough."""
    position = list(PROCESSORS).index(chip)
    shaders = sorted([*corpus.glob("*.spv"), *cases.glob("*.comp")], key=lambda path: path.name)
    dealt = shaders[position :: len(PROCESSORS)]
    share = shaders if THOROUGH else [path for path in dealt if path.stat().st_size < 60_000]
    target = Target(build, chip, 32 if chip in ("navi14", "strix1") else 64)
    code = compiled_code(target, share, tmp_path / "stats.csv")
    decoded = target.decode(code)
    assert len(code) > 500
    assert [each.words for each in decoded] == code
    out_of_scope = re.compile("multisampled|exports")
    assert not [
        each for each in decoded if each.refusal and not out_of_scope.match(each.refusal) and "interp" not in each.text
    ]
    executable = [each for each in decoded if not each.refusal]
    texts = {each.words: text for each, (text, _) in zip(executable, target.ask_llvm(executable), strict=True)}
    assert target.disagreements(executable, texts) == []
