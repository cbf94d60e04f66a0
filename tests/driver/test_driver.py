# SPDX-License-Identifier: MIT
"""Modes, caches and settings of the driver itself, as an application meets them."""

import csv
import re
import subprocess

import chips
import pytest

MEDIAN = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 data[]; };
void main() {
  vec4 v = data[gl_LocalInvocationIndex];
  data[gl_LocalInvocationIndex].w = max(min(v.x, v.y), min(max(v.x, v.y), v.z));
}
"""

# The f16 colour draws the position into f16 with it, if mode fast is let.
TINTED = """#extension GL_EXT_shader_explicit_arithmetic_types : require
precision mediump float;
layout(location = 0) in vec4 pos;
layout(location = 1) in vec4 wind;
layout(location = 2) in f16vec4 tint;
layout(location = 0) out vec4 colour;
void main() {
  vec4 p = pos * wind + pos;
  gl_Position = p;
  vec4 t = vec4(tint);
  colour = p * t;
}"""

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
        {"HALFWAVE": "safe", "HALFWAVE_DEBUG": "eager"},
    ]
    env = {"MESA_SHADER_CACHE_DIR": tmp_path / "cache", "MESA_SHADER_CACHE_SHOW_STATS": "true"}
    results = [application(median, **env, **setting) for setting in settings * 2]
    was_served = [bool(re.search(r"hits = [1-9]", result.stdout + result.stderr)) for result in results]
    assert was_served == [False] * 5 + [True] * 5
    cold, warm = list(map(report, results[:5])), list(map(report, results[5:]))
    assert [run["VALU"] for run in cold] == [run["VALU"] for run in warm] == ["5", "2", "2", "5", "2"]
    assert len({run["cache UUID"] for run in cold}) == 5


def test_debug_dumps_nir_around_a_pass(application, median):
    dump = application(median, HALFWAVE_DEBUG="nir", MESA_SHADER_CACHE_DISABLE="true").stderr
    before, after = dump.split("halfwave: NIR after minmax")
    assert "fmed3_amd" not in before
    assert "fmed3_amd" in after


@pytest.mark.parametrize("chip", chips.ALL)
def test_every_chip_from_gfx8_gets_the_passes_and_run_warns_of_the_others(application, median, chip):
    off, safe = (application(median, chip=chip, HALFWAVE=mode) for mode in ("off", "safe"))
    is_old = chips.ALL[chip].generation == "GFX6/7"
    assert (report(safe)["Hash"] == report(off)["Hash"]) == is_old
    assert ("stock code on this GPU" in report(safe)["driver"]) == is_old
    assert safe.stderr.count("is older than GFX8, and gets stock RADV's code") == is_old
    assert off.stderr == ""


def test_eager_makes_a_rewrite_that_does_not_pay(application, tmp_path):
    shader = tmp_path / "uniform.comp"
    shader.write_text(MEDIAN.replace("vec4", "ivec4").replace("v = data[gl_LocalInvocationIndex]", "v = data[0]"))
    usual, eager = (application(shader, HALFWAVE_DEBUG=debug, RADV_DEBUG="asm,nocache") for debug in ("", "eager"))
    assert "v_med3_i32" not in usual.stderr
    assert "v_med3_i32" in eager.stderr
    assert report(eager)["driver"].endswith("(mode safe, eager)")


@pytest.fixture
def spirv(root, tmp_path):
    def translate(stage, text):
        source = tmp_path / f"shader.{stage}"
        source.write_text(f"#version 460\n{text}\n")
        subprocess.run([root / ".deps/bin/glslang", "--quiet", "-V", source, "-o", f"{source}.spv"], check=True)
        return f"{source}.spv"

    return translate


@pytest.fixture
def vertex_opcodes(application, spirv):
    def compile_with_fragment_shader(text, **env):
        fragment = "layout(location = 0) in vec4 colour; void main() { if (dot(colour, colour) > 1) discard; }"
        modules = spirv("vert", text), spirv("frag", fragment)
        code = application(*modules, HALFWAVE="fast", RADV_DEBUG="vs,asm,nocache", **env).stderr
        return re.findall(r"^\t(v_\w+)", code, re.MULTILINE)

    return compile_with_fragment_shader


def test_an_invariant_position_is_not_relaxed(vertex_opcodes):
    assert "v_fma_f16" in vertex_opcodes(TINTED)
    assert "v_fma_f16" not in vertex_opcodes(TINTED, radv_invariant_geom="true")
    invariant = TINTED.replace("void main", "invariant gl_Position; void main")
    # A depth pass leaves out the colour, and must get the same position.
    for text in invariant, invariant.replace("colour = p * t;", ""):
        opcodes = vertex_opcodes(text)
        assert opcodes[1:9] == ["v_mul_f32_e32"] * 4 + ["v_add_f32_e32"] * 4
        assert not [opcode for opcode in opcodes if re.match("v_pk|v_fma_f16|v_cvt_(pkrtz_)?f16", opcode)]


def test_the_workaround_that_splits_fma_holds(vertex_opcodes):
    text = TINTED.replace("pos * wind + pos", "fma(tint, tint.yzwx, tint.zwxy)")
    assert "v_fma_f16" in vertex_opcodes(text, radv_invariant_geom="true")
    split = vertex_opcodes(text, radv_invariant_geom="true", radv_split_fma="true")
    assert not [opcode for opcode in split if re.match("v_(pk_)?fmac?_f16", opcode)]


@pytest.mark.parametrize("mode", ["safe", "fast"])
def test_the_workaround_that_keeps_nan_in_min_and_max_holds(application, median, mode):
    assert report(application(median, HALFWAVE=mode, radv_force_nan_preserve_min_max="true"))["VALU"] == "5"


def test_every_graphics_stage_is_lowered(application, root, spirv):
    median = "#define M(v) max(min(v.x, v.y), min(max(v.x, v.y), v.z))\n"
    modules = [spirv(stage, median + text) for stage, text in GRAPHICS_STAGES.items()]
    env = {"HALFWAVE_DRIVER": root / "build-checked/halfwave_icd.json", "RADV_DEBUG": "asm,nocache"}
    medians = [application(*modules, HALFWAVE=mode, **env).stderr.count("v_med3_f32") for mode in ("off", "safe")]
    assert medians[1] - medians[0] == len(GRAPHICS_STAGES)


def test_the_validators_accept_the_corpus(halfwave, corpus, build, tmp_path):
    # The five unrolled dequant_q*_k shaders would take minutes, and repeat one block.
    shaders = [path for path in corpus.glob("*.spv") if not re.match(r"dequant_q._k", path.name)]
    env = {"HALFWAVE_DRIVER": build.parent / "build-checked/halfwave_icd.json", "ACO_DEBUG": "validatera"}
    for chip, mode in ("vega20", "safe"), ("navi31", "fast"):
        halfwave("stats", "--gpu", chip, "--mode", mode, *shaders, "-o", tmp_path / "out.csv", env=env)
        assert len(list(csv.DictReader((tmp_path / "out.csv").open()))) == len(shaders)
