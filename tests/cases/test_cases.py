# SPDX-License-Identifier: MIT
"""Instruction counts, rewrites and results of the small shaders in the three TOML tables."""

import math
import struct

import chips
import pytest
import table

COUNTS = table.load("counts.toml", "idioms.toml")
REWRITES = table.load("rewrites.toml")
COUNTED_CHIPS = ["vega20", "navi21", "navi31", "gfx1201"]
WITHOUT_F16_OR_DOT2 = ["polaris10", "vega10", "vega12", "navi10"]

# dot2's error on these inputs, and a truncating conversion's.
FAST_TOLERANCE = {"abs_tol": 2**-16, "rel_tol": 2**-10}


@pytest.mark.parametrize("chip", COUNTED_CHIPS)
@pytest.mark.parametrize("name", COUNTS)
def test_instruction_count(runner, name, chip):
    case, ours, stock = COUNTS[name], runner.outcome(name, chip), runner.outcomes(chip, 64, "off")[name]
    assembly = ours.read("asm").decode()
    assert stock.statistic("VALU") - 1 == case["stock"][chip]
    if chip in case.get("target", {}):
        assert ours.statistic("VALU") - 1 <= case["target"][chip], assembly
    else:
        assert ours.statistic("Inverse Throughput") <= stock.statistic("Inverse Throughput"), assembly
    assert "forbid" not in case or case["forbid"] not in assembly


@pytest.mark.parametrize("name", REWRITES)
def test_rewrites(runner, name):
    case = REWRITES[name]
    outcome = runner.outcome(name, case.get("chip", "navi21"), case.get("wave", 64))
    assembly = outcome.read("asm").decode()
    assert set(case.get("fires", [])) <= outcome.rules("rewrite"), assembly
    assert not set(case.get("holds_back", [])) & outcome.rules("rewrite"), assembly
    assert set(case.get("explains", [])) <= outcome.rules("missed"), assembly
    assert {opcode: assembly.count(f"\t{opcode}") for opcode in case.get("emits", {})} == case.get("emits", {}), (
        assembly
    )


def test_every_rewrite_has_a_positive_and_a_negative_case(runner):
    first = next(iter(runner.outcomes("navi21", 64, "safe").values()))
    for key in ("fires", "holds_back"):
        assert {rule for case in REWRITES.values() for rule in case.get(key, [])} == first.rules("rule"), key


def agrees(actual, expected, tolerance):
    if isinstance(expected, float) and math.isnan(expected):
        return math.isnan(actual)
    return actual == expected or (isinstance(expected, float) and math.isclose(actual, expected, **tolerance))


def first_mismatch(case, outcome, reference, tolerance):
    *inputs, out = table.fields(case)
    data, expected = outcome.read("out"), reference.read("out")
    if data == expected:
        return None
    for row, (ours, theirs) in enumerate(zip(table.values(data, out), table.values(expected, out), strict=True)):
        if not all(agrees(a, b, tolerance) for a, b in zip(ours, theirs, strict=True)):
            given = {field.name: struct.pack(field.format, *table.values(data, field)[row]).hex() for field in inputs}
            return f"{ours} for {theirs}, from the bytes {given}"
    return None


@pytest.mark.parametrize(
    ("chip", "wave", "mode"),
    [(*target, mode) for target in chips.TARGETS for mode in ("off", "safe", "fast") if mode != "off" or 64 in target],
)
def test_results(runner, chip, wave, mode):
    mismatches, executed = {}, 0
    for name, outcome in runner.outcomes(chip, wave, mode).items():
        case = runner.cases[name]
        if outcome.read("unsupported"):
            assert chip in WITHOUT_F16_OR_DOT2, name
        elif case.get("run", True) and not (case.get("repairs") and mode == "off"):
            executed += 1
            tolerance = FAST_TOLERANCE if mode == "fast" else {"rel_tol": 0}
            mismatches[name] = first_mismatch(case, outcome, runner.reference[name], tolerance)
    assert {name: text for name, text in mismatches.items() if text} == {}
    assert executed > 0


@pytest.mark.parametrize("chip", COUNTED_CHIPS)
def test_stock_rounds_a_precise_product_once(runner, chip):
    name = "repair.precise_product"
    out = table.fields(REWRITES[name])[-1]
    bits = {mode: table.values(runner.outcomes(chip, 64, mode)[name].read("out"), out)[0] for mode in ("off", "safe")}
    assert bits == {"off": (0x4641,), "safe": (0x4640,)}


@pytest.mark.parametrize("chip", COUNTED_CHIPS)
def test_a_huge_double_becomes_infinity(runner, chip):
    name = "repair.huge_double"
    given, out = table.fields(REWRITES[name])
    data = runner.outcome(name, chip).read("out")
    assert table.values(data, out) == [(a and math.copysign(math.inf, a), a) for (a,) in table.values(data, given)]


@pytest.mark.parametrize("chip", COUNTED_CHIPS)
def test_shared_reductions_round_as_stock_does(runner, chip):
    ours, stock = (runner.outcomes(chip, 64, mode)["reductions.rounded_sums"] for mode in ("safe", "off"))
    assert "reductions.share" in ours.rules("rewrite")
    assert ours.read("out") == stock.read("out")
