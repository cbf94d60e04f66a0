# SPDX-License-Identifier: MIT
import os
import re

import pytest
import samples
from samples import GPU, MEDIAN, compute, statistic, write


@pytest.fixture
def compile_file(halfwave, tmp_path):
    """Compiles the contents under a name. Returns standard output, or standard error if it must fail."""

    def run(contents, *options, name="shader.comp", gpu="navi21", fails=False):
        result = halfwave("compile", "--gpu", gpu, *options, write(tmp_path / name, contents), status=2 if fails else 0)
        assert not (result.stdout if fails else result.stderr)
        return result.stderr if fails else result.stdout

    return run


def test_the_mode_decides_the_code(compile_file):
    stock, ours = compile_file(MEDIAN, "--mode", "off"), compile_file(MEDIAN)
    assert "v_med3_f32" in ours and "(mode safe)" in ours
    assert "v_med3_f32" not in stock and "(mode off)" in stock
    assert statistic(stock, "VALU") - statistic(ours, "VALU") == 3


def test_the_mode_can_come_from_the_environment(halfwave, tmp_path):
    shader = write(tmp_path / "median.comp", MEDIAN)
    assert "(mode off)" in halfwave("compile", *GPU, shader, env={"HALFWAVE": "off"}).stdout
    assert "(mode fast)" in halfwave("compile", *GPU, "--mode", "fast", shader, env={"HALFWAVE": "off"}).stdout
    assert "quick" in halfwave("compile", *GPU, shader, env={"HALFWAVE": "quick"}, status=2).stderr


def test_every_listed_chip_compiles(compile_file):
    chips = re.search("one of: (.*)", compile_file(MEDIAN, gpu="?", fails=True))[1].split(", ")
    assert len(chips) >= 20
    for chip in chips:
        assert "s_endpgm" in compile_file(samples.empty_module(), name="empty.spv", gpu=chip), chip


def test_a_vertex_shader_compiles_alone(compile_file):
    body = "gl_Position = vec4(min(max(p.x, p.y), max(min(p.x, p.y), p.z)));"
    source = f"#version 460\nlayout(location = 0) in vec4 p;\nvoid main() {{ {body} }}"
    listing = compile_file(source, name="shader.vert")
    assert "vertex shader main" in listing and "v_med3_f32" in listing


@pytest.mark.parametrize("name", ["shader.frag", "shader.frag.glsl"])
def test_a_fragment_shader_gets_its_layout_by_reflection(compile_file, name):
    listing = compile_file(samples.FRAGMENT, name=name)
    assert "fragment shader main" in listing and "image_sample" in listing


def test_cooperative_matrices_compile_only_where_the_chip_has_them(compile_file):
    source = compute(
        "coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> x = coopmat<float16_t, 3, 16, 16, 0>(a);"
        "coopmat<float, 3, 16, 16, 2> sum = coopMatMulAdd(x, coopmat<float16_t, 3, 16, 16, 1>(b),"
        "                                                 coopmat<float, 3, 16, 16, 2>(c));"
        "coopMatStore(sum, v, 0, 16, gl_CooperativeMatrixLayoutRowMajor);",
        "#extension GL_KHR_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require",
    )
    assert "v_wmma" in compile_file(source, gpu="navi31")
    assert re.search("CooperativeMatrixKHR.*NAVI21.* lacks cooperativeMatrix", compile_file(source, fails=True))


@pytest.mark.parametrize("wave", [32, 64])
@pytest.mark.parametrize("name, source", [("a.comp", MEDIAN), ("a.frag", samples.FRAGMENT)])
def test_the_wave_size_can_be_chosen(compile_file, wave, name, source):
    assert f"wave{wave}" in compile_file(source, "--wave", wave, name=name)


def test_a_chip_with_one_wave_size_takes_only_that(compile_file):
    assert "wave64" in compile_file(MEDIAN, "--wave", 64, gpu="vega20")
    assert "has no wave32" in compile_file(MEDIAN, "--wave", 32, gpu="vega20", fails=True)


def test_defines_and_includes(compile_file, tmp_path):
    write(tmp_path / "near.glsl", "\ufeff#define NEAR 0x1200\r\n")
    write(tmp_path / "a folder/far.glsl", '#include "beside.glsl"\n')
    write(tmp_path / "a folder/beside.glsl", "#define FAR 0x30\n")
    source = compute("v[i] = uintBitsToFloat(NEAR + FAR + GIVEN + FLAG);", '#include "near.glsl"\n#include <far.glsl>')
    assert "0x1234" in compile_file(source, "-DGIVEN=3", "-I", tmp_path / "a folder", "-D", "FLAG")
    assert "far.glsl" in compile_file(source, fails=True)


@pytest.mark.parametrize(
    "declaration, bits, setting, literal",
    [
        ("uint K = 1", "K", "7=4660", "0x1234"),
        ("uint K = 1", "K", "K=0x1234", "0x1234"),
        ("int K = 1", "K", "K=-4660", "0xffffedcc"),
        ("float K = 1.0", "floatBitsToUint(K)", "K=2.5", "0x40200000"),
        ("float16_t K = 1.0hf", "uint(float16BitsToUint16(K))", "K=2.5", "0x4100"),
        ("double K = 1.0", "unpackDouble2x32(K).y", "K=2.5", "0x40040000"),
        ("bool K = false", "K ? 0x1234 : 0", "K=true", "0x1234"),
    ],
)
def test_specialization_constants_take_their_declared_type(compile_file, declaration, bits, setting, literal):
    source = compute(f"v[i] = uintBitsToFloat({bits});", f"layout(constant_id = 7) const {declaration};")
    assert literal in compile_file(source, "--spec", setting)


@pytest.mark.parametrize(
    "setting, message",
    [
        ("8=1", "no specialization constant is called '8'; the shader has 7 (K)"),
        ("K=1.5", "'1.5' is not a value of type uint32_t"),
        ("K=-1", "'-1' is not a value of type uint32_t"),
        ("K=4294967296", "is not a value of type uint32_t"),
        ("K", "--spec takes ID=VALUE"),
    ],
)
def test_a_bad_specialization_constant_is_refused(compile_file, setting, message):
    source = compute("v[i] = K;", "layout(constant_id = 7) const uint K = 1;")
    assert message in compile_file(source, "--spec", setting, fails=True)


def test_the_workgroup_size_is_checked_after_specialization(compile_file):
    source = MEDIAN.replace("local_size_x = 64", "local_size_x_id = 0")
    assert "wave32" in compile_file(source, "--spec", "0=32")
    assert "workgroup size is 2048, but the limit" in compile_file(source, "--spec", "0=2048", fails=True)


def test_several_entry_points(compile_file):
    both = compile_file(samples.TWO_ENTRY_POINTS, name="two.spvasm")
    assert re.search("shader first.*0x1234.*shader second.*0x5678", both, re.DOTALL)
    one = compile_file(samples.TWO_ENTRY_POINTS, "--entry", "second", name="two.txt")
    assert "0x5678" in one and "0x1234" not in one
    assert "has: first, second" in compile_file(samples.TWO_ENTRY_POINTS, "--entry", "third", fails=True)


@pytest.mark.parametrize(
    "name, contents",
    [
        ("crlf.comp", MEDIAN.replace("\n", "\r\n")),
        ("bom.comp", "\ufeff" + MEDIAN),
        ("latin1.comp", MEDIAN.encode() + "// médiane\n".encode("latin-1")),
        ("my shaders/médiane 3×3.comp", MEDIAN),  # noqa: RUF001
        ("stage-from-text.glsl", MEDIAN),
    ],
)
def test_glsl_as_users_save_it(compile_file, name, contents):
    assert statistic(compile_file(contents, name=name), "Hash") == statistic(compile_file(MEDIAN), "Hash")


def test_spirv_in_either_byte_order_and_under_any_name(compile_file):
    hashes = {
        statistic(compile_file(samples.empty_module(byte_order=order), name=name), "Hash")
        for order, name in (("<", "little.spv"), (">", "big.spv"), ("<", "module.bin"))
    }
    assert len(hashes) == 1


def test_a_capability_newer_than_the_validator_compiles(compile_file):
    module = samples.empty_module([samples.DOT2_CAPABILITY])
    assert "s_endpgm" in compile_file(module, name="new.spv")
    assert "truncated" in compile_file(module[:-4], name="new.spv", fails=True)
    assert "lacks shaderMixedFloatDotProduct" in compile_file(module, name="new.spv", gpu="navi10", fails=True)


BAD_FILES = {
    "empty.spv": (b"", "the file is empty"),
    "header.spv": (samples.empty_module()[:20], "truncated SPIR-V"),
    "odd.spv": (samples.empty_module()[:-1], "truncated SPIR-V"),
    "mid-instruction.spv": (samples.empty_module()[:32], "truncated SPIR-V: it ends inside the instruction"),
    "no-functions.spv": (samples.empty_module()[:40], "truncated SPIR-V: it ends before all its functions"),
    "text.spv": (MEDIAN, "does not start with the magic number"),
    "undefined.spv": (samples.empty_module(body=[samples.STORE_THROUGH_NOTHING]), "invalid SPIR-V: ID '10"),
    "capability.spv": (samples.empty_module([999999]), "invalid SPIR-V: Invalid capability"),
    "unvalidated.spv": (
        samples.empty_module([samples.DOT2_CAPABILITY], [samples.STORE_THROUGH_NOTHING]),
        "invalid SPIR-V, says the driver: SPIR-V id 10",
    ),
    "typo.spvasm": ("OpCapability Shader\nOpMemoryMode Logical GLSL450\n", "line 2: Invalid Opcode name"),
    "error.comp": (compute("v[i] = nothing;"), "error.comp:7: 'nothing' : undeclared identifier"),
    "utf16.comp": (MEDIAN.encode("utf-16"), "save it as UTF-8"),
    "itself.comp": ('#include "itself.comp"\n', "includes nest deeper than"),
    "set.comp": (MEDIAN.replace("binding = 0", "set = 40, binding = 0"), "set number is 40, but the limit"),
    "push.comp": (compute("v[i] = p[i];", "layout(push_constant) uniform P { float p[65]; };"), "size is 260"),
    "lds.comp": (compute("s[i] = a; barrier(); v[i] = s[uint(b)];", "shared float s[20000];"), "shared memory"),
    "geometry.geom": ("#version 460\nvoid main() {}\n", "only compute, vertex and fragment"),
    "unknown.glsl": (samples.FRAGMENT, "pass --stage"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_a_message_with_its_name_and_the_cause(compile_file, name):
    contents, cause = BAD_FILES[name]
    message = compile_file(contents, name=name, fails=True)
    assert name in message and cause in message


def test_missing_and_oversized_files(halfwave, tmp_path):
    assert "No such file" in halfwave("compile", *GPU, tmp_path / "none.comp", status=2).stderr
    assert "Is a directory" in halfwave("compile", *GPU, tmp_path, status=2).stderr
    huge = write(tmp_path / "huge.spv", samples.empty_module())
    os.truncate(huge, 1 << 36)
    for path in (huge, "/dev/zero"):
        assert "larger than the limit of 16 MiB" in halfwave("compile", *GPU, path, status=2).stderr


def test_a_shader_that_never_finishes_is_given_up(halfwave, tmp_path):
    os.mkfifo(tmp_path / "pipe.comp")
    assert "gave up after 2 s" in halfwave("compile", *GPU, "--timeout", 2, tmp_path / "pipe.comp", status=2).stderr


def test_chips_and_features_that_do_not_exist(compile_file):
    assert re.search("unknown chip 'navi99'.*navi21", compile_file(MEDIAN, gpu="navi99", fails=True))
    half = compute("v[i] = float16_t(a) * float16_t(b);")
    assert "lacks shaderFloat16" in compile_file(half, gpu="pitcairn", fails=True)


@pytest.mark.skipif(os.path.exists("/sys/module/amdgpu"), reason="this machine may have an AMD GPU")
def test_a_missing_gpu_suggests_a_virtual_one(halfwave, tmp_path):
    message = halfwave("compile", write(tmp_path / "a.comp", MEDIAN), status=2).stderr
    assert "no AMD GPU" in message and "--gpu navi21" in message


def test_diff_puts_stock_beside_ours(compile_file):
    text = compile_file(MEDIAN, "--diff")
    assert re.search(r"^v_m(in|ax)_f32.* [|<]", text, re.MULTILINE)
    assert re.search(r" [|>] v_med3_f32", text)
    assert re.search(r"^s_endpgm +s_endpgm$", text, re.MULTILINE)
    stock, ours = map(int, re.search(r"^VALU +(\d+) +(\d+)", text, re.MULTILINE).groups())
    assert stock - ours == 3


def test_explain_gives_lines_counts_and_remedies(compile_file, tmp_path):
    write(
        tmp_path / "median.glsl",
        "\nfloat median(float x, float y, float z) { return max(min(x, y), min(max(x, y), z)); }",
    )
    source = compute(
        "v[i] = median(a, b, c); v[i + 64] = median(v[i + 192], v[i + 256], v[i + 320]);\n"
        "a = v[i + 384], b = v[i + 448]; v[i + 128] = nmax(nmin(a, b), nmin(nmax(a, b), c));",
        '#extension GL_EXT_spirv_intrinsics : require\n#include "median.glsl"\n'
        'spirv_instruction(set = "GLSL.std.450", id = 79) float nmin(float x, float y);\n'
        'spirv_instruction(set = "GLSL.std.450", id = 80) float nmax(float x, float y);',
    )
    text = compile_file(source, "--explain")
    rewrites, misses = text.split("Near misses:")
    assert re.search(r"median.glsl, line 2: .*med3.*2 times", rewrites)
    assert re.search(r"  line 12: .*NaN.*\n +remedy: \w", misses)
    # Line markers must not leak into the figures.
    assert re.search(rf"^Instructions +\d+ +{statistic(compile_file(source), 'Instructions')} ", text, re.MULTILINE)


OPTIONAL_BUFFER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Always { uint always[]; };
layout(binding = 1) readonly buffer Optional { uint optional[]; };
layout(binding = 2) writeonly buffer Results { uint results[]; };
layout(push_constant) uniform Sizes { uint n; };
shared uint tile[64];
void main() {
  uint id = gl_LocalInvocationID.x;
  tile[id] = FIRST[id];
  if (id < n) tile[id] = optional[id + 64];
  barrier();
  results[id] = tile[id ^ 7];
}"""


def test_a_load_stays_in_its_branch_if_its_descriptor_may_be_stale(compile_file):
    rewrites, misses = compile_file(OPTIONAL_BUFFER, "--explain", "-D", "FIRST=always").split("Near misses:")
    assert "loads.batch" not in rewrites and re.search(r"line 11: .*descriptor is valid.*loads\.batch", misses)
    rewrites, misses = compile_file(OPTIONAL_BUFFER, "--explain", "-D", "FIRST=optional").split("Near misses:")
    assert "loads.batch" in rewrites and "loads.batch" not in misses


# Both loops compute the same addresses. Each that leaves its branch in the first stays in a register until the second.
TWO_PASSES = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 512) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Results { float results[]; };
layout(push_constant) uniform Sizes { uint n, stride; };
shared float sums[512];
void main() {
  uint id = gl_LocalInvocationID.x;
  sums[id] = values[id];
  [[unroll]] for (uint i = 1; i < 48; i++)
    if (id + 512 * i < n) sums[id] += values[id * stride + 4096 * i];
  barrier();
  float sum = sums[id ^ 77];
  [[unroll]] for (uint i = 1; i < 48; i++)
    if (id + 512 * i < stride) results[id] = sum * values[id * stride + 4096 * i];
}"""


def test_loads_are_issued_together_only_while_their_addresses_fit(compile_file):
    text = compile_file(TWO_PASSES, "--explain", gpu="vega20")
    assert "loads.batch" in text.split("Near misses:")[0]
    assert re.search(r"^Subgroups per SIMD +4 +4 ", text, re.MULTILINE)


HALVES = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
PAIR = "unpackFloat2x16(floatBitsToUint({}))".format


def test_explain_says_what_mode_fast_would_gain(compile_file):
    source = compute(f"v[i] = c + float(dot({PAIR('a')}, {PAIR('b')}));", HALVES)
    assert re.search(r"Mode fast would lower .*VALU by \d+% \[sums.dot2\]", compile_file(source, "--explain"))
    assert "Mode fast would" not in compile_file(source, "--explain", "--mode", "fast")
    assert "Mode fast would" not in compile_file(MEDIAN, "--explain")


def test_explain_does_not_recommend_mode_fast_in_vain(compile_file):
    source = compute(f"v[i] = uintBitsToFloat(packFloat2x16(clamp({PAIR('a')}, {PAIR('b')}, {PAIR('c')})));", HALVES)
    assert "Rewrites: none" in compile_file(source, "--explain", "--mode", "fast")
    assert "mode fast" not in compile_file(source, "--explain")


def test_explain_has_nothing_to_say_in_mode_off(compile_file):
    assert "Rewrites: none\n\nNear misses: none" in compile_file(MEDIAN, "--explain", "--mode", "off")
