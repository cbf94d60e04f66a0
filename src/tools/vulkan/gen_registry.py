#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the tables of registry.h from Khronos' Vulkan registry and SPIR-V grammar.

usage: gen_registry.py VK_XML SPIRV_GRAMMAR_JSON OUTPUT_CPP
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

CLIENT_EXTENSIONS = [
    "VK_EXT_graphics_pipeline_library",
    "VK_EXT_pipeline_robustness",
    "VK_KHR_pipeline_executable_properties",
]
CORE_FEATURE_STRUCTS = [f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)]
PIPELINE_INFOS = {"VkComputePipelineCreateInfo", "VkGraphicsPipelineCreateInfo", "VkRayTracingPipelineCreateInfoKHR"}


def for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", element.get("supported", "vulkan")).split(",")


def quoted(names: Iterable[str]) -> str:
    return "{" + ", ".join(f'"{name}"' for name in names) + "}"


class Registry:
    def __init__(self, path: Path) -> None:
        self.root = parse(path).getroot()
        self.structs = {t.attrib["name"]: t for t in self.root.iterfind("types/type[@category='struct']")}
        self.extensions = {
            e.attrib["name"]: e
            for e in self.root.iterfind("extensions/extension")
            if for_vulkan(e) and "platform" not in e.attrib
        }

    def structs_of(self, provider: Element) -> Iterator[Element]:
        for required in provider.iterfind("require/type"):
            if (struct := self.structs.get(required.attrib["name"])) is not None:
                yield self.structs[struct.get("alias", struct.attrib["name"])]

    def wanted_extensions(self) -> list[str]:
        """What shaders can ask for beyond Vulkan 1.3, and the extensions that those depend on."""
        pending = list(CLIENT_EXTENSIONS)
        for enable in self.root.iterfind("*/*/enable"):
            pending += enable.get("extension", enable.get("requires", "")).split(",")
        wanted: set[str] = set()
        while pending:
            name = pending.pop()
            extension = self.extensions.get(name)
            if name in wanted or extension is None or extension.get("type") != "device":
                continue
            if extension.get("promotedto", extension.get("deprecatedby")) in (None, "VK_VERSION_1_4"):
                wanted.add(name)
                pending += re.findall(r"\w+", extension.get("depends", ""))
        return sorted(wanted)

    def features_in(self, struct: str) -> list[str]:
        members = self.structs[struct].iterfind("member")
        return [m.findtext("name", "") for m in members if m.findtext("type") == "VkBool32" and for_vulkan(m)]

    def type_of(self, struct: str) -> str:
        return next(self.structs[struct].iterfind("member")).attrib["values"]


def feature_structs(registry: Registry) -> Iterator[str]:
    providers = dict.fromkeys(CORE_FEATURE_STRUCTS, "VK_VERSION_1_3")
    for extension in registry.wanted_extensions():
        for struct in registry.structs_of(registry.extensions[extension]):
            if "VkPhysicalDeviceFeatures2" in struct.get("structextends", ""):
                providers.setdefault(struct.attrib["name"], extension)
    for name, provider in providers.items():
        yield f'{{"{provider}", {registry.type_of(name)}, {quoted(registry.features_in(name))}}},'


def capabilities(registry: Registry, grammar: Path) -> Iterator[str]:
    kinds = json.loads(grammar.read_text())["operand_kinds"]
    numbers = {
        name: enumerant["value"]
        for enumerant in next(kind for kind in kinds if kind["kind"] == "Capability")["enumerants"]
        for name in [enumerant["enumerant"], *enumerant.get("aliases", [])]
    }
    for capability in registry.root.iterfind("spirvcapabilities/spirvcapability"):
        if (name := capability.attrib["name"]) in numbers:
            yield f'{{{numbers[name]}, "{name}", {quoted(dict.fromkeys(map(enabler_name, capability)))}}},'


def enabler_name(enable: Element) -> str:
    if "property" in enable.attrib:
        return enable.attrib["member" if enable.attrib["value"] == "VK_TRUE" else "value"]
    return enable.get("feature") or enable.get("extension") or enable.attrib["version"]


def property_tests(registry: Registry) -> Iterator[str]:
    for enable in registry.root.iterfind("spirvcapabilities/*/enable[@property]"):
        struct = enable.attrib["property"].removeprefix("VkPhysicalDevice").removesuffix("Properties").lower()
        test = f"{struct}.{enable.attrib['member']} & {enable.attrib['value']}"
        yield f'if ({test}) names.push_back("{enabler_name(enable)}");'


def pipeline_struct_sizes(registry: Registry) -> Iterator[str]:
    providers = [*filter(for_vulkan, registry.root.iterfind("feature")), *registry.extensions.values()]
    structs = (struct for provider in providers for struct in registry.structs_of(provider))
    for name in sorted(
        {s.attrib["name"] for s in structs if PIPELINE_INFOS & {*s.get("structextends", "").split(",")}}
    ):
        yield f"case {registry.type_of(name)}: return sizeof({name});"


def main() -> None:
    registry = Registry(Path(sys.argv[1]))
    lines = [
        "// Generated by gen_registry.py.",
        '#include "tools/vulkan/registry.h"',
        "namespace halfwave::vulkan {",
        f"const Names kShaderExtensions = {quoted(registry.wanted_extensions())};",
        f"const Names kBasicFeatures = {quoted(registry.features_in('VkPhysicalDeviceFeatures'))};",
        "const std::initializer_list<FeatureStruct> kFeatureStructs = {",
        *feature_structs(registry),
        "};",
        "const std::initializer_list<Capability> kCapabilities = {",
        *capabilities(registry, Path(sys.argv[2])),
        "};",
        "std::vector<const char*> shader_properties(const VkPhysicalDeviceVulkan11Properties& vulkan11,",
        "                                           const VkPhysicalDeviceVulkan12Properties& vulkan12) {",
        "std::vector<const char*> names;",
        *property_tests(registry),
        "return names;",
        "}",
        "size_t pipeline_struct_size(VkStructureType type) {",
        "switch (type) {",
        *pipeline_struct_sizes(registry),
        "default: return 0;",
        "}}}",
    ]
    Path(sys.argv[3]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
