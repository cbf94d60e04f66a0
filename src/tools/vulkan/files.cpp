// SPDX-License-Identifier: MIT
#include "tools/vulkan/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "tools/vulkan/error.h"

namespace halfwave::vulkan {
namespace {

bool has_extension(const std::filesystem::path& path, std::string_view wanted) {
  const std::string extension = path.extension();
  return std::ranges::equal(extension, wanted, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

bool is_assembly(const std::filesystem::path& path, std::string_view text) {
  if (has_extension(path, ".spvasm")) return true;
  const size_t start = text.find_first_not_of(" \t\r\n");
  return text.substr(start).starts_with(';') || text.substr(start).starts_with("OpCapability");
}

}  // namespace

std::string read_file(const std::filesystem::path& path, size_t limit) {
  const auto too_large = [&] { return Error(fmt::format("the file is larger than the limit of {} MiB", limit >> 20)); };
  if (std::error_code error; std::filesystem::file_size(path, error) > limit && !error) throw too_large();

  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw Error(std::strerror(errno));
  std::string bytes;
  char block[1 << 16];
  while (const size_t count = std::fread(block, 1, sizeof block, file.get())) {
    if (bytes.append(block, count).size() > limit) throw too_large();
  }
  if (std::ferror(file.get())) throw Error(std::strerror(errno));
  return bytes;
}

std::string_view as_text(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw Error("the file is binary or UTF-16; save it as UTF-8 text");
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  if (bytes.find_first_not_of(" \t\r\n") == std::string_view::npos) throw Error("the file is empty");
  return bytes;
}

bool has_shader_extension(const std::filesystem::path& path) {
  // A plain .glsl file is usually a header.
  const std::filesystem::path name = has_extension(path, ".glsl") ? path.stem() : path;
  return std::ranges::any_of(std::array{".spv", ".spvasm", ".comp", ".vert", ".frag"},
                             [&](const char* extension) { return has_extension(name, extension); });
}

Spirv load_spirv(const std::filesystem::path& path, const GlslOptions& options) {
  const std::string bytes = read_file(path, kMaxShaderBytes);
  if (is_binary_spirv(bytes) || (has_extension(path, ".spv") && !bytes.empty())) return decode_spirv(bytes);
  const std::string_view text = as_text(bytes);
  return is_assembly(path, text) ? assemble_spirv(text) : compile_glsl(text, path, options);
}

}  // namespace halfwave::vulkan
