# SPDX-License-Identifier: MIT
"""Whole shaders that have been miscompiled, each standing for a kind of fault. Lavapipe gives the right results."""

import random
import re
import struct
from pathlib import Path

import chips
import pytest

FOLDER = Path(__file__).parent / "faults"
SHADERS = sorted(path.stem for path in FOLDER.glob("*.comp"))
BUFFER_BYTES = 1 << 17
LANES = 64


def numbers(code, values):
    return b"".join(struct.pack(f"<{code}", value) for value in values)


def data_for(name):
    draw = random.Random(name).randint
    if name in ("rotate_u16", "rotate_stock"):
        return numbers("I", (draw(0, 3) for _ in range(LANES))) + numbers("H", range(8 * LANES))
    if name == "clamp_then_guard":
        return numbers("I", (draw(0, 500) for _ in range(4 * LANES)))
    if name.startswith("differences"):
        # Neighbours are close and large, so only their differences add up exactly.
        passes = 300
        samples = (sample + offset for sample in [draw(1500, 2000) for _ in range(passes * LANES)] for offset in (1, 0))
        return numbers("I", [passes]) + bytes(2 * LANES) + numbers("e", samples)
    return numbers("I", (draw(0, 2**32 - 1) for _ in range(1024))) + numbers("e", (draw(-4, 4) for _ in range(1024)))


def results(outcome):
    data = outcome.read("out")
    # This one computes zeros, which may have either sign.
    if outcome.stem.name == "dual_issue_halves":
        return [0 if half == 0x8000 else half for half in memoryview(data).cast("H")]
    return data


@pytest.fixture(scope="module")
def right(runner):
    for name in SHADERS:
        text = (FOLDER / f"{name}.comp").read_text()
        runner.add(name, text, re.sub("spirv_execution_mode.*", "", text), data_for(name).ljust(BUFFER_BYTES, b"\0"))
    return runner.run_on_lavapipe(SHADERS)


@pytest.fixture(scope="module")
def no_passes(halfwave):
    message = halfwave("check", "--gpu", "navi21", env={"HALFWAVE_DEBUG": "?"}, status=None).stderr
    return ",".join(re.findall(r"no-\w+", message))


@pytest.mark.parametrize(("chip", "wave"), chips.TARGETS)
def test_results(runner, right, no_passes, chip, wave):
    for mode, debug in ("safe", ""), ("fast", ""), ("safe", "eager"), ("fast", "eager"), ("safe", no_passes):
        outcomes = runner.run_on_virtual_gpu(chip, wave, mode, debug, SHADERS)
        # GFX8 has no f16 arithmetic.
        ran = [name for name in SHADERS if chips.ALL[chip].generation != "GFX8" or outcomes[name].read("out")]
        assert len(ran) >= 5 and all(right[name].read("out") for name in ran)
        assert [name for name in ran if results(outcomes[name]) != results(right[name])] == [], (mode, debug)
