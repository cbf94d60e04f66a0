# SPDX-License-Identifier: MIT
"""halfwave check, on the virtual chips and on lavapipe."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import chips
import pytest

GPU = ("--gpu", "navi21")
MEDIAN = "halfwave.med3.f16.median.order_07"
ROUNDS_TWICE = "halfwave.precise.rounds_twice.mul.scalar"


def totals(text):
    return {label: int(count) for label, count in re.findall(r"^  (\w[\w ]+): +(\d+)/\d+ \(", text, re.MULTILINE)}


def check(halfwave, chip, mode, *arguments, debug=""):
    env = {"HALFWAVE_THREADS": 1, "HALFWAVE_DEBUG": debug}
    return halfwave("check", "--gpu", chip, "--mode", mode, "--quiet", *arguments, env=env).stdout


@pytest.mark.parametrize("mode", ["safe", "fast"])
@pytest.mark.parametrize("chip", chips.ONE_OF_EACH_SET)
def test_every_case_passes(halfwave, chip, mode):
    text = check(halfwave, chip, mode)
    assert "instructions are not checked" not in text
    # GFX8 has no f16 arithmetic, and GFX9 no wave32.
    assert totals(text)["Passed"] >= (700 if chips.ALL[chip].generation == "GFX8" else 1700)
    if 32 in chips.ALL[chip].waves:
        assert totals(text)["Not supported"] == 0


@pytest.mark.parametrize("chip", chips.ONE_OF_EACH_SET)
def test_every_case_passes_with_every_legal_rewrite(halfwave, chip):
    for mode, shard in ("safe", "1/2"), ("fast", "2/2"):
        assert totals(check(halfwave, chip, mode, "--shard", shard, debug="eager"))["Passed"] >= 350


@pytest.mark.parametrize("chip", chips.SIBLINGS)
def test_a_sample_passes_on_every_other_chip(halfwave, chip):
    assert totals(check(halfwave, chip, "safe", "--shard", f"{chips.SIBLINGS.index(chip) + 1}/31"))["Passed"] >= 15


def test_stock_rounds_a_precise_product_once_and_the_failure_says_so(halfwave):
    text = halfwave("check", *GPU, "--mode", "off", ROUNDS_TWICE, status=1).stdout
    assert f"Test case '{ROUNDS_TWICE}'..\n  Fail (" in text
    assert re.search(r"expected 0x[0-9a-f]{4} \(.*\), got 0x[0-9a-f]{4} .*\n +input 0 \(f16\): 0x[0-9a-f]{4}", text)
    [command] = re.findall("To repeat: (.*)", text)
    assert subprocess.run(shlex.split(command), capture_output=True, text=True, check=False).stdout == text


def test_a_missing_instruction_fails_the_case(halfwave):
    text = halfwave("check", *GPU, MEDIAN, env={"HALFWAVE_DEBUG": "no-minmax"}, status=1).stdout
    assert "Fail (the results are right, but expected 1 v_med3_f16, found 0)" in text
    assert "To repeat: HALFWAVE_DEBUG=no-minmax " in text


def test_lavapipe_passes(halfwave, lavapipe):
    text = halfwave("check", "--system-driver", "--device", "llvmpipe", "--shard", "1/11", env=lavapipe).stdout
    assert totals(text)["Passed"] > 100
    assert re.search(r"NotSupported \(llvmpipe .* has no wave32\)", text)


def test_the_validation_layer_has_no_complaint(halfwave):
    # Debian 12's layer predates float_controls2 and maximal reconvergence, and objects to their shaders.
    environment = {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VK_LAYER_MESSAGE_ID_FILTER": "VUID-VkDeviceCreateInfo-pNext-pNext",
    }
    too_new = ("--exclude", "*fast_math*", "--exclude", "halfwave.memory.quads")
    result = halfwave("check", *GPU, "-q", "--shard", "1/7", *too_new, env=environment)
    assert result.stderr == ""
    # So the layer was loaded, and its messages do get through.
    assert "Validation Error" in halfwave("check", *GPU, "*.f32.controls.median.fast_math_none", env=environment).stderr


def test_a_lost_device_fails_one_case(halfwave):
    cases = ["halfwave.med3.f16.context.shared_memory", "halfwave.med3.f16.median.order_00", MEDIAN]
    text = halfwave("check", *GPU, "-j1", *cases, env={"HALFWAVE_BUDGET": 20}, status=1).stdout
    assert re.findall(r"^  (Pass|Fail) \(", text, re.MULTILINE) == ["Fail", "Pass", "Pass"]
    assert "the virtual navi21 is lost" in text


@pytest.mark.parametrize(
    ("sent", "reason"),
    [(signal.SIGSEGV, "the driver crashed: Segmentation fault"), (signal.SIGSTOP, "no answer in 2 s")],
)
def test_a_crash_or_a_hang_fails_one_case(halfwave, sent, reason):
    command = [halfwave, "check", *GPU, "-j1", "--timeout", "2", "halfwave.med3.f32"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("  Pass"))
        [worker] = [
            pid for file in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in file.read_text().split()
        ]
        os.kill(int(worker), sent)
        text = process.stdout.read()
    assert reason in text
    assert totals(text)["Failed"] == 1


def test_list_patterns_and_shards(halfwave):
    names = halfwave("check", "--list").stdout.split()
    assert MEDIAN in names
    assert len(names) >= 1000
    shards = [halfwave("check", "--list", "--shard", f"{n}/3").stdout.split() for n in (1, 2, 3)]
    assert sorted(shards[0] + shards[1] + shards[2]) == names
    chosen = halfwave("check", "--list", "*.med3.f16.median", "--exclude", "*order_0?", "--exclude", "*minima").stdout
    assert chosen.split() == [f"halfwave.med3.f16.median.order_{n}" for n in range(10, 16)]


def test_junit(halfwave, tmp_path):
    path = tmp_path / "results.xml"
    cases = [MEDIAN, ROUNDS_TWICE, "halfwave.med3.f32.context.loop.wave32"]
    halfwave("check", "--gpu", "vega20", "--mode", "off", "--junit", path, *cases, status=1)
    suite = ElementTree.parse(path).find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    verdicts = {f"{case.get('classname')}.{case.get('name')}": [child.tag for child in case] for case in suite}
    assert verdicts == dict(zip(cases, ([], ["failure"], ["skipped"]), strict=True))
    assert "To repeat" in suite.find("testcase/failure").text


@pytest.fixture(scope="module")
def virtual_report(halfwave, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.txt"
    halfwave("check", "--gpu", "navi31", "--mode", "off", "--report", path, MEDIAN, ROUNDS_TWICE, status=1)
    return path.read_text()


def model_rows(report):
    """The measured and the modelled time of each kernel."""
    lines = report.split("== Time model")[1].split("==")[0].splitlines()
    assert not any("not run" in line for line in lines)
    return {line[:29].strip(): line.split()[-3:-1] for line in lines if re.search(r" -?\d+\.\d\d ", line)}


def test_the_model_gives_back_its_constants(virtual_report):
    """An RX 7900 XTX has 192 SIMDs at 2,498 MHz. A full grid is 40 waves for each."""
    cycles = {name: float(modelled) * 2.498 for name, (_, modelled) in model_rows(virtual_report).items()}
    of_each_wave = {
        "integer addition": 2,
        "f32 FMA of 2 VGPRs": 1,
        "f32 FMA of 3 VGPRs": 2,
        "f32 FMA in wave32": 1,
        "packed f16 FMA": 2,
        "integer multiplication": 8,
        "exp2": 8,
        "f64 FMA": 64,
        "LDS load": 4,
        "LDS load, 4 to a bank": 16,
        "load from the first cache": 16,
        "load from memory": 1024 * 192 * 2.498 / (960 * 0.85),
    }
    assert {name: cycles[name] / 40 for name in of_each_wave} == pytest.approx(of_each_wave, rel=0.2)
    latencies = {"first cache": 73, "L2": 220, "15 MiB": 400, "memory": 578}
    assert {name: cycles[f"dependent load, {name}"] for name in latencies} == pytest.approx(latencies, abs=20)
    assert all(time > 0 for time in cycles.values()) and len(cycles) == 33


def test_the_report_of_a_virtual_gpu_has_probes_and_modelled_times(virtual_report):
    text = virtual_report
    assert re.search(r"Device: .*NAVI31\), virtual", text)
    assert f"Test case '{ROUNDS_TWICE}'..\n  Fail" in text
    assert text.count("0 of 256 results differ from the model") == 9
    assert "3c00 3c00 3c00 3c00 c0000000 | 34000000 | 34000000" in text  # RDNA3's 1 + 1 - 2
    off, safe = re.search(r"median filter, 256x256.*\n +vector cycles +(\d+) +(\d+)", text).groups()
    assert int(safe) < int(off)
    assert "Microseconds" not in text


def test_the_report_of_another_device_has_times(halfwave, lavapipe, tmp_path):
    path = tmp_path / "report.txt"
    halfwave("check", "--system-driver", "--report", path, MEDIAN, env=lavapipe)
    times = re.findall(r"(?:multiplication|filter), \d+x\d+ +([\d.]+)\n", path.read_text())
    assert len(times) == 2
    assert all(float(time) > 0 for time in times)
    rows = model_rows(path.read_text())
    assert len(rows) >= 25 and all(modelled == "-" for _, modelled in rows.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing.*"], "no case matches 'nothing.*'"),
        ([MEDIAN, "--exclude", "halfwave"], "every selected case is excluded"),
        (["--shard", "5/4"], "--shard takes I/N"),
        ([*GPU, "--device", "Voodoo"], "has 'Voodoo' in its name"),
        ([*GPU, "--system-driver"], "do not go with --system-driver"),
        ([*GPU, "--junit", "/nonexistent/results.xml"], "/nonexistent/results.xml"),
    ],
)
def test_bad_input_is_named(halfwave, arguments, message):
    result = halfwave("check", *arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""
