# SPDX-License-Identifier: MIT
import re
import subprocess
import sys

import pytest
import samples
from samples import MEDIAN, read_rows, write


@pytest.fixture
def modules(root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    from benchmark.static import measure, report

    return measure, report


def rows_of(text, title):
    """The cells of a section's table, without its header."""
    lines = text.split(f"## {title}")[1].split("\n## ")[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")][2:]


def test_a_folder_of_shaders(root, build, tmp_path):
    write(tmp_path / "in/filter_median.comp", MEDIAN)
    write(tmp_path / "in/plain.spv", samples.empty_module())
    write(tmp_path / "in/broken.spv", b"")
    options = ["--gpu", "vega20", "--no-llvm", "--results", tmp_path / "out", tmp_path / "in"]
    text = subprocess.check_output([sys.executable, "-m", "benchmark", *options], cwd=root, text=True)

    stock, ours = (int(read_rows(tmp_path / f"out/vega20-default-{mode}.csv")[0]["VALU"]) for mode in ("off", "safe"))
    change = f"{ours / stock - 1:+.1%}"
    assert ours < stock and rows_of(text, "VALU instructions\n") == [["vega20", "2", str(stock), change, change]]
    assert [row[0] for row in rows_of(text, "VALU instructions by group")] == ["filter", "plain"]
    assert rows_of(text, "Shaders left out") == [["vega20", "off", "broken.spv: the file is empty", "1"]]


def test_the_report_shows_every_kind_of_loss(modules):
    measure, report = modules

    def run(*cycles, spills=0, waves=16, nanoseconds=10**9, failures=()):
        common = {"VALU": 1, "Instructions": 1, "VGPRs": 1, "Spilled SGPRs": 0, measure.COMPILE_TIME: nanoseconds}
        shaders = {
            name: {**common, report.CYCLES: value, "Spilled VGPRs": 0, "Subgroups per SIMD": 16}
            for name, value in zip(("mm_a", "mm_b", "fa_c"), cycles, strict=False)
        }
        shaders["mm_b"].update({"Spilled VGPRs": spills, "Subgroups per SIMD": waves})
        return measure.Run(shaders, 1024, 1, list(failures))

    runs = {
        "off": run(100, 100, 100),
        "safe": run(25, 103, 101, spills=2, nanoseconds=2 * 10**9),
        "fast": run(100, 101, waves=8, failures=["fa_c: crashed"]),
    }
    text = report.format_report({measure.Target("chip", "32"): runs})
    assert rows_of(text, "Inverse Throughput (modelled)") == [["chip wave32", "3", "100", "-36.2%", "+0.5%"]]
    assert [re.split(" +", row[1]) for row in rows_of(text, "Inverse Throughput by group")] == [
        ["+1.0%", "-"],
        ["-49.3%", "+0.5%"],
    ]
    assert [row[1:] for row in rows_of(text, "Worst")] == [["safe", "mm_b", "+3.0%"], ["fast", "mm_b", "+1.0%"]]
    assert [row[1:6] for row in rows_of(text, "Shaders that spill")] == [["safe", "mm_b", "Spilled VGPRs", "0", "2"]]
    assert [row[1:3] + row[4:6] for row in rows_of(text, "Shaders that lose")] == [["fast", "mm_b", "16", "8"]]
    assert rows_of(text, "Compile time")[0][1:4] == ["3.00 s", "2.00x", "1.00x"]
    assert rows_of(text, "Shaders that only stock") == [["chip wave32", "fast", "fa_c: crashed"]]


@pytest.mark.parametrize("chip", ["vega20", "navi31"])
def test_counting_the_assembly_agrees_with_aco(halfwave, modules, root, chip):
    listing = halfwave("compile", "--gpu", chip, root / "src/demo/matmul.comp").stdout
    counted = modules[0].count_listing(listing)
    assert all(counted[name] == samples.statistic(listing, name) for name in ("VGPRs", "VALU"))
    # ACO leaves out the padding before a loop.
    assert 0 <= counted["Instructions"] - samples.statistic(listing, "Instructions") <= listing.count("s_nop")


def test_a_whole_program(root, corpus, tmp_path):
    options = ["--gpu", "navi21", "--no-llvm", "--no-fast", "--only", "fsr1", "--results", tmp_path]
    text = subprocess.check_output([sys.executable, "-m", "benchmark", *options], cwd=root, text=True)
    off, safe = (
        sum(
            int(row["Vector cycles"])
            for row in read_rows(tmp_path / f"navi21-fsr1-{mode}.csv")
            if row["Name"] in ("EASU", "RCAS")
        )
        for mode in ("off", "safe")
    )
    assert safe < off and rows_of(text, "Vector cycles") == [["FSR 1, to 1080p", f"{off / safe:.2f}"]]


def test_a_group_is_a_geometric_mean_and_a_failed_run_leaves_a_gap(modules):
    from benchmark.programs import measure, report, workloads

    def totals(time):
        shares = {measure.VECTOR_TIME: time // 2, measure.MEMORY_TIME: time // 4, "Time: LDS (ns)": time}
        return {measure.TIME: time, measure.CYCLES: 1, "Time: launch (ns)": 0, **shares}

    first, second = workloads.WORKLOADS[:2]
    runs = {
        first: {"off": totals(8000), "safe": totals(1000), "LLVM": totals(8000)},
        second: {"off": totals(100), "safe": totals(200)},
    }
    text = report.format_report({"chip": runs}, ["off", "safe", "LLVM"], [["chip", second.name, "LLVM", "it crashed"]])
    assert rows_of(text, "Modelled time") == [[first.group, "2.00 / -"]]
    assert rows_of(text, "chip")[0][:7] == [first.name, "LDS", "0.008", "50%", "25%", "8.00", "1.00"]
    assert rows_of(text, "Runs that failed")[0][3] == "it crashed"


@pytest.mark.parametrize(("chip", "mode"), [("vega20", "safe"), ("navi21", "off"), ("gfx1201", "safe")])
def test_fsr_gives_lavapipes_picture(halfwave, build, corpus, lavapipe_manifest, tmp_path, chip, mode):
    def upscale(*options, **env):
        shaders = corpus / "fsr1_easu.spv", corpus / "fsr1_rcas.spv"
        halfwave("run", *options, "--", build / "halfwave-upscale", *shaders, 100, 75, tmp_path / "a.ppm", env=env)
        return (tmp_path / "a.ppm").read_bytes()

    ours, theirs = upscale("--gpu", chip, "--mode", mode), upscale(HALFWAVE_DRIVER=lavapipe_manifest)
    differences = [abs(a - b) for a, b in zip(ours, theirs, strict=True)]
    assert len(set(ours)) > 200 and sum(differences) / len(differences) < 0.25
    # Where the spokes meet, rounding decides which way an edge runs.
    assert sorted(differences)[len(differences) * 999 // 1000] <= 2 and max(differences) <= 24


def test_the_shapes_of_growth_compile(root, build, monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(root)
    from benchmark.growth import run

    monkeypatch.setattr(run, "SIZES", (2, 20))
    assert run.run_growth(["navi21"], tmp_path) == 0
    rows = rows_of(capsys.readouterr().out, "Stock's compile time")
    assert len(rows) > 10 and all(re.fullmatch(r"\d+ ms, [\d.]+ times", cell) for row in rows for cell in row[1:])
