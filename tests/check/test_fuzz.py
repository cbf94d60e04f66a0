# SPDX-License-Identifier: MIT
"""halfwave fuzz, on the driver that has NIR's and ACO's validators."""

import re
from collections import Counter
from pathlib import Path

import pytest

BATCH = 900
REGRESSIONS = sorted((Path(__file__).parent / "regressions").glob("*.shader"))


@pytest.fixture(scope="module")
def validators(root):
    manifest = root / "build-checked/halfwave_icd.json"
    assert manifest.exists(), "scripts/test builds the driver with validators"
    return {"HALFWAVE_DRIVER": manifest, "ACO_DEBUG": "validatera", "HALFWAVE_THREADS": 1}


def test_a_fixed_seed_finds_nothing_and_fires_every_rewrite(halfwave, validators):
    fired = Counter()
    # One batch is enough today. The others keep a change of costs from failing the test by chance.
    for seed in range(1, 5 * BATCH, BATCH):
        text = halfwave("fuzz", "--gpu", "all", "--seed", seed, "--count", BATCH, env=validators).stdout
        assert f"{BATCH} shaders ran, 0 failed" in text
        fired.update({rule: int(times) for rule, times in re.findall(r"^(\w+\.\w+) +(\d+) ", text, re.MULTILINE)})
        if all(fired.values()):
            break
    assert fired["minmax.median"] > 100
    assert [rule for rule, times in fired.items() if times == 0] == []


def test_every_legal_rewrite_finds_nothing(halfwave, validators):
    text = halfwave("fuzz", "--gpu", "all", "--count", BATCH // 2, env=validators | {"HALFWAVE_DEBUG": "eager"}).stdout
    assert f"{BATCH // 2} shaders ran, 0 failed" in text


def test_lavapipe_agrees_on_ordinary_programs(halfwave):
    text = halfwave("fuzz", "--gpu", "navi21", "--kind", "ordinary", "--also", "llvmpipe", "--count", 60).stdout
    assert "60 shaders ran, 0 failed" in text
    assert int(re.search(r"Also run on llvmpipe: (\d+)", text)[1]) >= 40


def test_lavapipe_agrees_on_loops_over_memory(halfwave):
    text = halfwave("fuzz", "--gpu", "navi31", "--kind", "memory", "--also", "llvmpipe", "--count", 40).stdout
    assert "40 shaders ran, 0 failed" in text
    assert int(re.search(r"Also run on llvmpipe: (\d+)", text)[1]) >= 10


@pytest.mark.parametrize("debug", ["", "eager"])
def test_earlier_faults_stay_fixed(halfwave, validators, debug):
    text = halfwave("fuzz", "--gpu", "all", *REGRESSIONS, env=validators | {"HALFWAVE_DEBUG": debug}).stdout
    assert int(re.search(r"(\d+) shaders ran, 0 failed", text)[1]) >= 6 * len(REGRESSIONS) > 0


def test_a_fault_of_stock_is_found_shrunk_and_saved(halfwave, tmp_path):
    stock = ("--gpu", "navi21", "--mode", "off")
    text = halfwave("fuzz", *stock, "--count", 20000, "--max-faults", 1, "--save", tmp_path, status=1).stdout
    [shader] = tmp_path.glob("*.shader")
    assert len(re.findall(r"^%", shader.read_text(), re.MULTILINE)) <= 40
    seed = re.search(r"To repeat: .* fuzz --gpu navi21 --mode off --seed (\d+) --count 1", text)[1]
    assert f"Seed {seed} fails" in halfwave("fuzz", *stock, "--seed", seed, "--count", 1, status=1).stdout

    assert "results are wrong" in halfwave("fuzz", *stock, shader, status=1).stdout
    assert "Wrong in mode off only: 1" in halfwave("fuzz", "--gpu", "navi21", shader).stdout
    assert "s_endpgm" in halfwave("compile", *stock, shader.with_suffix(".spvasm")).stdout


def test_the_output_does_not_depend_on_the_jobs(halfwave):
    first, second = (halfwave("fuzz", "--gpu", "gfx1201", "--count", 20, f"-j{jobs}").stdout for jobs in (1, 3))
    assert first == second


def test_bad_input_is_named(halfwave, tmp_path):
    shader = tmp_path / "bad.shader"
    shader.write_text("%0 = u32 invocation\n%1 = u32 gamma %0 %0\n")
    assert f"{shader}: line 2: unknown operation 'gamma'" in halfwave("fuzz", shader, status=2).stderr
    assert "missing.shader" in halfwave("fuzz", tmp_path / "missing.shader", status=2).stderr
    assert "must be at least 1" in halfwave("fuzz", "--count", 0, status=2).stderr
