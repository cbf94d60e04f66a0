// SPDX-License-Identifier: MIT
// SPIR-V modules, and the three forms that they are made from. Bad input throws Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfwave::vulkan {

using Spirv = std::vector<uint32_t>;

enum class Stage { Compute, Fragment, Vertex };

struct GlslOptions {
  std::optional<Stage> stage;        // else the file's name or text decides
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::filesystem::path> include_folders;
  bool line_info = false;
};

// `path` names the source in messages, and is where #include "..." starts.
Spirv compile_glsl(std::string_view source, const std::filesystem::path& path, const GlslOptions& options = {});

Spirv assemble_spirv(std::string_view text);

// Takes the contents of a .spv file, in either byte order.
Spirv decode_spirv(std::string_view bytes);
bool is_binary_spirv(std::string_view bytes);

// Checks the module by Vulkan's rules. One that declares a capability newer than the validator is only
// checked for completeness.
void validate_spirv(const Spirv& spirv);

}  // namespace halfwave::vulkan
