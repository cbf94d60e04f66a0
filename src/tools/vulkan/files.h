// SPDX-License-Identifier: MIT
// Users' shader files. Messages leave out the file's name, which the caller knows.
#pragma once

#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {

constexpr size_t kMaxShaderBytes = 16 << 20;

// Reads a file or a pipe whole, or throws Error if it holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, size_t limit);

// Drops a byte-order mark. Throws Error for UTF-16 and for binary data.
std::string_view as_text(std::string_view bytes);

// Whether a file met in a folder counts as a shader.
bool has_shader_extension(const std::filesystem::path& path);

// Loads GLSL, SPIR-V or SPIR-V assembly.
Spirv load_spirv(const std::filesystem::path& path, const GlslOptions& options = {});

}  // namespace halfwave::vulkan
