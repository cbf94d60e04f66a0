# SPDX-License-Identifier: MIT
"""Modes, caches and settings of the driver itself, as an application meets them."""

import csv
import re
import subprocess

import pytest

MEDIAN = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 data[]; };
void main() {
  vec4 v = data[gl_LocalInvocationIndex];
  data[gl_LocalInvocationIndex].w = max(min(v.x, v.y), min(max(v.x, v.y), v.z));
}
"""

GRAPHICS_STAGES = {
    "vert": "void main() { vec3 v = sin(gl_VertexIndex * vec3(1, 2, 3)); gl_Position = vec4(v, M(v)); }",
    "tesc": """layout(vertices = 3) out;
        void main() {
          vec4 v = gl_in[gl_InvocationID].gl_Position;
          gl_out[gl_InvocationID].gl_Position = vec4(v.xyz, M(v.yzw));
          gl_TessLevelOuter = float[](2, 2, 2, 2);
        }""",
    "tese": "layout(triangles) in; void main() { gl_Position = gl_in[1].gl_Position * M(gl_TessCoord); }",
    "geom": """layout(triangles) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position * M(gl_in[2].gl_Position); EmitVertex(); }""",
    "frag": "void main() { if (M(gl_FragCoord) > 0.5) discard; }",
}


@pytest.fixture
def median(tmp_path):
    path = tmp_path / "median.comp"
    path.write_text(MEDIAN)
    return path


@pytest.fixture
def application(halfwave, build):
    def run(*arguments, chip="navi21", status=0, **env):
        return halfwave(
            "run", "--gpu", chip, "--", build / "tests/driver/pipelines", *arguments, status=status, env=env
        )

    return run


def report(result):
    return dict(line.split(": ", 1) for line in result.stdout.splitlines())


@pytest.mark.parametrize(("setting", "mode"), [("", "safe"), ("off", "off"), ("safe", "safe"), ("fast", "fast")])
def test_the_info_string_names_halfwave_and_the_mode(application, setting, mode):
    assert re.fullmatch(
        rf"Mesa 26\.1\.6.* Halfwave [\d.]+ \(mode {mode}\)", report(application(HALFWAVE=setting))["driver"]
    )


@pytest.mark.parametrize("variable", ["HALFWAVE", "HALFWAVE_DEBUG"])
def test_a_bad_setting_is_refused_by_name(application, variable):
    result = application(status=1, **{variable: "quick"})
    assert "'quick'" in result.stderr
    assert ("off, safe and fast" if variable == "HALFWAVE" else "no-minmax") in result.stderr


def test_a_warm_disk_cache_never_serves_another_setting(application, median, tmp_path):
    settings = [
        {"HALFWAVE": "off"},
        {"HALFWAVE": "safe"},
        {"HALFWAVE": "fast"},
        {"HALFWAVE": "safe", "HALFWAVE_DEBUG": "no-minmax"},
    ]
    env = {"MESA_SHADER_CACHE_DIR": tmp_path / "cache", "MESA_SHADER_CACHE_SHOW_STATS": "true"}
    results = [application(median, **env, **setting) for setting in settings * 2]
    was_served = [bool(re.search(r"hits = [1-9]", result.stdout + result.stderr)) for result in results]
    assert was_served == [False] * 4 + [True] * 4
    cold, warm = list(map(report, results[:4])), list(map(report, results[4:]))
    assert [run["VALU"] for run in cold] == [run["VALU"] for run in warm] == ["5", "2", "2", "5"]
    assert len({run["cache UUID"] for run in cold}) == 4


def test_debug_dumps_nir_around_a_pass(application, median):
    dump = application(median, HALFWAVE_DEBUG="nir", MESA_SHADER_CACHE_DISABLE="true").stderr
    before, after = dump.split("halfwave: NIR after minmax")
    assert "fmed3_amd" not in before
    assert "fmed3_amd" in after


@pytest.mark.parametrize("chip", ["bonaire", "raven", "navi33"])
def test_a_chip_that_cannot_be_executed_keeps_stock_code(application, median, chip):
    off, fast = (report(application(median, chip=chip, HALFWAVE=mode)) for mode in ("off", "fast"))
    assert fast["Hash"] == off["Hash"]
    assert "stock code on this GPU" in fast["driver"]


def test_every_graphics_stage_is_lowered(application, root, tmp_path):
    modules = []
    for stage, text in GRAPHICS_STAGES.items():
        source = tmp_path / f"shader.{stage}"
        source.write_text(f"#version 460\n#define M(v) max(min(v.x, v.y), min(max(v.x, v.y), v.z))\n{text}\n")
        modules.append(f"{source}.spv")
        subprocess.run([root / ".deps/bin/glslang", "--quiet", "-V", source, "-o", modules[-1]], check=True)

    env = {"HALFWAVE_DRIVER": root / "build-checked/halfwave_icd.json", "RADV_DEBUG": "asm,nocache"}
    medians = [application(*modules, HALFWAVE=mode, **env).stderr.count("v_med3_f32") for mode in ("off", "safe")]
    assert medians[1] - medians[0] == len(GRAPHICS_STAGES)


def test_the_validators_accept_the_corpus(halfwave, shared, build, tmp_path):
    # The five unrolled dequant_q*_k shaders would take minutes, and repeat one block.
    shaders = [path for path in (shared / "corpus/spirv").iterdir() if not re.match(r"dequant_q._k", path.name)]
    env = {"HALFWAVE_DRIVER": build.parent / "build-checked/halfwave_icd.json", "ACO_DEBUG": "validatera"}
    for chip, mode in ("vega20", "safe"), ("navi31", "fast"):
        halfwave("stats", "--gpu", chip, "--mode", mode, *shaders, "-o", tmp_path / "out.csv", env=env)
        assert len(list(csv.DictReader((tmp_path / "out.csv").open()))) == len(shaders)
