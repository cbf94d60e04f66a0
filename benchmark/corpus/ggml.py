# SPDX-License-Identifier: MIT
"""ggml's kernels.

The defines follow its vulkan-shaders-gen.cpp. The constants are those that ggml-vulkan.cpp picks for an AMD GPU
with 64-wide subgroups and no cooperative matrices. On a chip with dot2, ggml runs mmdot2 and fadot2, or the
integer mmq and mvq; mm and fa are for other chips.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmark.corpus.shader import DENORM_PRESERVE, ROUNDING_MODE_RTE, Defines, Shader

Kernel = tuple[str, str, Defines, list[int]]  # name, source file, defines, constants

TYPE_ID = {
    "f16": 1,
    "q4_0": 2,
    "q4_1": 3,
    "q5_0": 6,
    "q8_0": 8,
    "q2_k": 10,
    "q3_k": 11,
    "q4_k": 12,
    "q5_k": 13,
    "q6_k": 14,
}
BLOCK_BYTES = {"f16": 2, "q4_0": 18, "q8_0": 34}
HALF_MAX = "float16_t(65504.0)"
DOT2 = {"DOT2_F16": 1}


def types(prefix: str, half: bool) -> Defines:
    scalar, vector = ("float16_t", "f16vec") if half else ("float", "vec")
    return {prefix: scalar, prefix + "V2": vector + "2", prefix + "V4": vector + "4"}


def data_a(quant: str) -> Defines:
    return {"DATA_A_" + quant.upper(): 1}


def half_math(accumulator: str) -> Defines:
    half_sums = accumulator == "f16acc"
    defines = {"FLOAT16": 1, "D_TYPE": "float", **types("FLOAT_TYPE", True), **types("ACC_TYPE", half_sums)}
    return {**defines, "ACC_TYPE_MAX": HALF_MAX} if half_sums else defines


def matrix_kernel(group: str, quant: str, accumulator: str) -> Kernel:
    defines = {
        **half_math(accumulator),
        **(DOT2 if group == "mmdot2" else {}),
        "FLOAT_TYPEV8": "f16mat2x4",
        "LOAD_VEC_B": 8,
    }
    defines |= {"B_TYPE": "mat2x4", "B_TYPE_SCALAR": "float", "B_TYPEV4": "vec4"}
    constants = [128, 64, 64, 32, 64, 32, 2, 4, 2, 1, 64, 1]  # the medium tile, aligned
    if quant == "f16" or quant not in TYPE_ID:
        defines.update(data_a(quant), LOAD_VEC_A=8 if quant == "f16" else 4)
    else:
        defines["MULMAT_QUANT"] = 1
        constants.append(TYPE_ID[quant])
    return f"{group}_{quant}_{accumulator}", "mul_mm.comp", defines, constants


def matrix_kernels() -> Iterator[Kernel]:
    for group, accumulator, quants in (
        ("mm", "f16acc", "f16 q4_0 q4_1 q5_0 q8_0 q2_k q3_k q4_k q5_k q6_k iq4_nl mxfp4"),
        ("mm", "f32acc", "f16 q4_0 q8_0 q4_k"),
        ("mmdot2", "f16acc", "f16 q4_0 q8_0 q4_k q6_k iq4_nl"),
        ("mmdot2", "f32acc", "f16 q4_0 q8_0 q4_k"),
    ):
        for quant in quants.split():
            yield matrix_kernel(group, quant, accumulator)
    for quant in ("q4_0", "q8_0", "q4_k", "q6_k"):
        constants = [128, 64, 64, 32, 64, 32, 1 if quant.endswith("_k") else 2, 2, 2, 1, 64]
        yield f"mmq_{quant}", "mul_mmq.comp", {**half_math("f32acc"), **data_a(quant)}, constants


def attention_kernels() -> Iterator[Kernel]:
    # The workgroup size, a tile's rows and columns, and the shared memory that limits occupancy.
    shapes = {
        ("decode", 64): (128, 1, 64, 0),
        ("decode", 128): (128, 1, 64, 0),
        ("prefill", 64): (128, 8, 32, 1664),
        ("prefill", 128): (256, 8, 32, 1920),
    }
    for phase, head, cache, accumulator in (
        ("decode", 128, "f16", "f32acc"),
        ("decode", 128, "f16", "f16acc"),
        ("decode", 64, "f16", "f32acc"),
        ("decode", 128, "q8_0", "f32acc"),
        ("decode", 128, "q4_0", "f32acc"),
        ("prefill", 64, "f16", "f32acc"),
        ("prefill", 64, "f16", "f16acc"),
        ("prefill", 128, "f16", "f32acc"),
    ):
        size, rows, columns, limiter = shapes[phase, head]
        constants = [size, rows, columns, head, head, 0, 8, 1, 64, 0, 2, limiter]
        constants += [TYPE_ID[cache]] * 2 + [BLOCK_BYTES[cache]] * 2
        defines = {**half_math(accumulator), **data_a("iq4_nl")}
        defines |= {"Q_TYPE": "float", "D_TYPEV4": "vec4", "FLOAT_TYPE_MAX": HALF_MAX}
        name = f"{phase}{head}_{cache}_{accumulator}"
        yield f"fa_{name}", "flash_attn.comp", defines, constants
        yield f"fadot2_{name}", "flash_attn.comp", defines | DOT2, constants


def vector_kernels() -> Iterator[Kernel]:
    base = {"FLOAT_TYPE": "float", "FLOAT_TYPEV2": "vec2"}
    reduction = {**base, "D_TYPE": "float", "USE_SUBGROUP_ADD_NO_SHMEM": 1}
    for vector, quants in (("f32", "f16 q4_0 q8_0 q4_k q6_k iq4_nl"), ("f16", "f16 q4_0 q8_0 q4_k q5_k q6_k")):
        for quant in quants.split():
            source = f"mul_mat_vec_{quant}.comp" if quant.endswith("_k") else "mul_mat_vec.comp"
            defines = {**reduction, **data_a(quant), **types("B_TYPE", vector == "f16")}
            yield f"mv_{quant}_{vector}", source, defines, [64, {"q8_0": 1, "iq4_nl": 4}.get(quant, 2), 1]
    for quant in ("q4_0", "q8_0", "q4_k"):
        yield f"mvq_{quant}", "mul_mat_vecq.comp", {**reduction, **data_a(quant), "ACC_TYPE": "float"}, [64, 1, 1]
    for quant in ("q4_0", "q4_1", "q5_0", "q8_0", "q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq4_nl", "iq4_xs", "mxfp4"):
        yield f"dequant_{quant}", f"dequant_{quant}.comp", {**base, **data_a(quant), "D_TYPE": "float16_t"}, []


def elementwise_kernels() -> Iterator[Kernel]:
    half = {"A_TYPE": "float16_t", "D_TYPE": "float16_t"}
    binary = {**half, "B_TYPE": "float16_t", "FLOAT_TYPE": "float", "ADD_RMS": 0}
    for operation in ("gelu", "silu", "clamp", "hardswish"):
        yield f"elem_{operation}", "unary.comp", {**half, "OP": "op_" + operation}, []
    for operation in ("add", "mul"):
        yield f"elem_{operation}", operation + ".comp", binary, [1]
    for operation in ("swiglu", "geglu"):
        yield f"elem_{operation}", operation + ".comp", half, []
    yield "elem_rope_neox", "rope_neox.comp", {"A_TYPE": "float16_t", "ROPE_D_TYPE": "float16_t"}, []
    yield "elem_copy_f32_f16", "contig_copy.comp", {**half, "A_TYPE": "float"}, []

    mixed = {"FLOAT_TYPE": "float", "A_TYPE": "float", "B_TYPE": "float16_t", "D_TYPE": "float"}
    yield "elem_soft_max", "soft_max.comp", mixed, [64]
    convolution = {**mixed, "A_TYPE": "float16_t", "B_TYPE": "float"}
    constants = [128, 64, 32, 32, 4, 0, 4, 1, 1, 1, 1, 1, 1, 3, 3, 1, 0]
    yield "conv_3x3", "conv2d_mm.comp", {**convolution, "USE_COLLECTIVES": 1, "UNROLL": "[[unroll]]"}, constants
    yield "conv_depthwise", "conv2d_dw.comp", {**convolution, "WHCN": 1}, []


def shaders(root: Path) -> Iterator[Shader]:
    for family in (matrix_kernels, attention_kernels, vector_kernels, elementwise_kernels):
        for name, source, defines, constants in family():
            yield Shader(
                name,
                root / "src/ggml-vulkan/vulkan-shaders" / source,
                defines,
                constants,
                optimize="dot2" not in name and "rope" not in name,  # as in ggml's own build
                fp16_controls=(ROUNDING_MODE_RTE, DENORM_PRESERVE),  # ggml adds these as it creates a pipeline
            )
