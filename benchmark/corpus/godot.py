# SPDX-License-Identifier: MIT
"""Godot's mobile renderer, and its copies of AMD's FSR 1 and FSR 2."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmark.corpus.shader import Shader

SHADERS = "servers/rendering/renderer_rd/shaders"

# A small textured material, which stands in for a game's.
MATERIAL = {
    "#GLOBALS": "layout(set = 3, binding = 1) uniform sampler2D material_textures[3];",
    "#CODE : FRAGMENT": """albedo_highp = texture(material_textures[0], uv_interp).rgb;
        vec3 orm = texture(material_textures[1], uv_interp).rgb;
        roughness_highp = orm.g;
        metallic_highp = orm.b;
        #ifdef NORMAL_MAP_USED
        normal_map_highp = texture(material_textures[2], uv_interp).rgb;
        #endif""",
}

# Fields of the mobile renderer's first constant, then of its second.
SKY, NO_FOG, FOG = 7 << 16 | 4 << 20, 1 << 5, 7 << 7
SUN, OMNI, SPOT, PROBES, DECALS = 1 << 18 | 4, 2 << 12, 2 << 14, 2 << 16, 1 << 20


def inline_includes(text: str, folder: Path, root: Path, seen: set[Path]) -> str:
    """As Godot's shader builder does: each file once, and thirdparty/ from the root."""

    def expand(match: re.Match[str]) -> str:
        path = ((root if match[1].startswith("thirdparty/") else folder) / match[1]).resolve()
        if path in seen or not path.exists():
            return ""
        seen.add(path)
        return inline_includes(path.read_text(encoding="utf-8"), path.parent, root, seen)

    return re.sub(r'^\s*#include "([^"]+)".*$', expand, text, flags=re.MULTILINE)


def plain_glsl(root: Path, source: str, name: str, stage: str, replacements: Mapping[str, str]) -> Path:
    """Writes one stage of a file in Godot's dialect as plain GLSL, beside that file."""
    path = root / SHADERS / source
    text = inline_includes(path.read_text(encoding="utf-8").split(f"#[{stage}]")[1], path.parent, root, set())
    for old, new in replacements.items():
        text = text.replace(old, new)
    text = re.sub(r"^#(VERSION_DEFINES|MATERIAL_UNIFORMS|GLOBALS|CODE).*$", "", text, flags=re.MULTILINE)
    plain = path.with_name(f"{name}.plain.glsl")
    plain.write_text(text, encoding="utf-8")
    return plain


def fsr1(root: Path) -> Iterator[Shader]:
    for index, name in enumerate(("fsr1_easu", "fsr1_rcas")):  # Godot picks the pass with a push constant
        source = plain_glsl(root, "effects/fsr_upscale.glsl", name, "compute", {"params.pass": str(index)})
        yield Shader(name, source, {"MODE_FSR_UPSCALE_NORMAL": 1})


def fsr2(root: Path) -> Iterator[Shader]:
    options = (
        "LOW_RESOLUTION_MOTION_VECTORS",
        "HDR_COLOR_INPUT",
        "INVERTED_DEPTH",
        "GODOT_REACTIVE_MASK_CLAMP",
        "GODOT_DERIVE_INVALID_MOTION_VECTORS",
    )
    defines = dict.fromkeys(["FFX_GPU", "FFX_GLSL", "FFX_HALF", *(f"FFX_FSR2_OPTION_{each}" for each in options)], 1)
    for step in ("accumulate", "depth_clip", "lock", "reconstruct_previous_depth", "autogen_reactive", "tcr_autogen"):
        name = f"fsr2_{step}"
        source = plain_glsl(root, f"effects/fsr2/{name}_pass.glsl", name, "compute", {})
        yield Shader(name, source, defines)
        if step == "accumulate":  # With Godot's options, only tcr_autogen has any f16.
            yield Shader(f"{name}_half", source, {**defines, "FFX_FSR2_OPTION_REPROJECT_SAMPLERS_USE_DATA_HALF": 1})


def mobile_renderer(root: Path) -> Iterator[Shader]:
    source = plain_glsl(root, "forward_mobile/scene_forward_mobile.glsl", "scene", "fragment", MATERIAL)
    scene = {
        **dict.fromkeys(("EXPLICIT_FP16", "UV_USED", "DIFFUSE_BURLEY", "SPECULAR_SCHLICK_GGX"), 1),
        "MAX_ROUGHNESS_LOD": "7.0",
        "MAX_DIRECTIONAL_LIGHT_DATA_STRUCTS": 8,
        "MATERIAL_UNIFORM_SET": 3,
        "MAX_LIGHTMAP_TEXTURES": 2,
        "MAX_LIGHTMAPS": 2,
    }
    variants: list[tuple[str, str, list[int]]] = [
        ("sun", "", [SKY | NO_FOG, SUN]),
        ("sun_fog", "NORMAL_MAP_USED", [SKY | FOG, SUN]),
        ("omni", "NORMAL_MAP_USED", [SKY | NO_FOG, OMNI]),
        ("spot", "", [SKY | NO_FOG, SPOT]),
        ("probes_decals", "", [SKY | NO_FOG, SUN | PROBES | DECALS]),
        ("all_lights", "NORMAL_MAP_USED", [SKY | FOG, SUN | OMNI | SPOT | PROBES]),
        ("lightmap", "USE_LIGHTMAP", [SKY | NO_FOG, SUN]),
        ("ubershader", "UBERSHADER NORMAL_MAP_USED", []),
    ]
    for name, features, constants in variants:
        yield Shader(f"godot_{name}", source, {**scene, **dict.fromkeys(features.split(), 1)}, constants, "fragment")


def shaders(root: Path) -> Iterator[Shader]:
    for family in (fsr1, fsr2, mobile_renderer):
        yield from family(root)
