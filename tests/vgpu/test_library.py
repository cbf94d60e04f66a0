# SPDX-License-Identifier: MIT
"""The preloaded library as a whole: its chips, its settings and its profile."""

import csv
import os
import re
import subprocess
from pathlib import Path

import chips
import pytest

DISPATCH = "--gtest_filter=*DispatchesDirectly*/0"
WITHOUT_GRAPHICS = {"mi100", "mi200", "gfx940"}


def run(build: Path, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    library = {"LD_PRELOAD": str(build / "libhalfwave_vgpu.so"), "VK_ICD_FILENAMES": str(build / "halfwave_icd.json")}
    return subprocess.run(command, env=os.environ | library | variables, capture_output=True, text=True, check=False)


def dispatch(build: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return run(build, build / "tests/vgpu/vgpu_queues_test", DISPATCH, **variables)


def test_it_offers_every_graphics_family_from_gfx8(root: Path, build: Path) -> None:
    message = dispatch(build, HALFWAVE_GPU="navi99").stderr
    offered = re.search(r"HALFWAVE_GPU is 'navi99', but must be one of: (.*)", message)
    assert offered, message
    assert offered[1].split() == list(chips.ALL)

    header = next(root.glob("subprojects/mesa-*/src/amd/common/amd_family.h")).read_text()
    families = [name.lower() for name in re.findall(r"^ +CHIP_(\w+)", header, re.MULTILINE)]
    from_gfx8 = set(families[families.index("tonga") : families.index("last")])
    assert from_gfx8 - WITHOUT_GRAPHICS == set(chips.ALL) - set(chips.ONLY_COMPILED)


@pytest.mark.parametrize("chip", chips.ONE_OF_EACH_SET)
def test_queues(build: Path, chip: str) -> None:
    result = run(build, build / "tests/vgpu/vgpu_queues_test", HALFWAVE_GPU=chip, HALFWAVE="off")
    assert result.returncode == 0, result.stdout + result.stderr


def test_waves_run_in_order_without_a_seed(build: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("HALFWAVE_INTERLEAVE")
    result = run(build, build / "tests/vgpu/vgpu_queues_test", "--gtest_filter=Waves.*", HALFWAVE_GPU="navi21")
    assert "PASSED  ] 1 test" in result.stdout


@pytest.mark.parametrize("chip", chips.ONE_OF_EACH_SET)
def test_images_match_lavapipe(build: Path, chip: str) -> None:
    lavapipe = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    drivers = f"{build / 'halfwave_icd.json'}:{lavapipe}"
    result = run(build, build / "tests/vgpu/vgpu_images_test", HALFWAVE_GPU=chip, VK_ICD_FILENAMES=drivers)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("mode", ["off", "safe"])
@pytest.mark.parametrize("chip", ["navi31", "strix1", "gfx1201"])
def test_cooperative_matrices(build: Path, chip: str, mode: str) -> None:
    result = run(build, build / "tests/vgpu/vgpu_matrices_test", HALFWAVE_GPU=chip, HALFWAVE=mode)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"HALFWAVE_GPU": "bonaire"}, "bonaire compiles shaders, but does not execute them"),
        ({"HALFWAVE_BUDGET": "1000"}, "exceeds the budget of 1000 instructions"),
        ({"HALFWAVE_BUDGET": "1e9"}, "HALFWAVE_BUDGET is '1e9', but must be a positive whole number"),
        ({"HALFWAVE_THREADS": "0"}, "HALFWAVE_THREADS is '0'"),
        ({"HALFWAVE_HOST_VECTORS": "neon"}, "HALFWAVE_HOST_VECTORS is 'neon'"),
        ({"HALFWAVE_PROFILE": "/nonexistent/profile.csv"}, "cannot update the profile /nonexistent/profile.csv"),
    ],
)
def test_it_fails_with_a_reason(build: Path, variables: dict[str, str], message: str) -> None:
    result = dispatch(build, **{"HALFWAVE_GPU": "navi21"} | variables)
    assert result.returncode == 1
    assert message in result.stderr


def test_processes_share_a_profile(build: Path, tmp_path: Path) -> None:
    profile = tmp_path / "profile.csv"
    program = build / "tests/vgpu/vgpu_queues_test"
    script = '"$0" "$1" & "$0" "$1" & wait'
    run(build, "sh", "-c", script, program, DISPATCH, HALFWAVE_GPU="navi21", HALFWAVE_PROFILE=str(profile))
    rows = list(csv.DictReader(profile.read_text().splitlines()))
    totals = [(row["Subgroup size"], row["Dispatches"], row["Waves"], row["Invocations"]) for row in rows]
    assert totals == [("64", "4", "60", "3840"), ("32", "4", "120", "3840")]


def test_it_exports_only_libc_functions(build: Path) -> None:
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", build / "libhalfwave_vgpu.so"], text=True)
    assert " T ioctl" in symbols
    assert not re.search(r"_Z|mesa|drm_shim", symbols)
