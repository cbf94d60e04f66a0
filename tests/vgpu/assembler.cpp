// SPDX-License-Identifier: MIT
#include "assembler.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

namespace halfwave::vgpu::test {
namespace {

std::string output_of(const std::string& command) {
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (!pipe) throw std::runtime_error("cannot start a shell");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  if (pclose(pipe) != 0) throw std::runtime_error("failed: " + command);
  return output;
}

template <typename T>
T read_at(const std::string& object, size_t offset) {
  T value;
  std::memcpy(&value, &object.at(offset), sizeof value);
  return value;
}

std::vector<u32> text_section(const std::string& object) {
  const auto header = read_at<Elf64_Ehdr>(object, 0);
  for (unsigned i = 0; i < header.e_shnum; ++i) {
    const auto section = read_at<Elf64_Shdr>(object, header.e_shoff + size_t{i} * header.e_shentsize);
    if ((section.sh_flags & SHF_EXECINSTR) == 0) continue;
    std::vector<u32> words(section.sh_size / 4);
    std::memcpy(words.data(), &object.at(section.sh_offset), 4 * words.size());
    return words;
  }
  throw std::runtime_error("llvm-mc wrote no code");
}

}  // namespace

const Chip& chip_named(std::string_view name) {
  const Chip* chip = find_executed_chip(name);
  if (!chip) throw std::runtime_error(fmt::format("no chip is named {}", name));
  return *chip;
}

std::vector<u32> assemble(const Chip& chip, unsigned lanes, std::string_view source) {
  std::string lines(source);
  std::replace(lines.begin(), lines.end(), ';', '\n');
  const std::string command =
      fmt::format("llvm-mc-22 -triple=amdgcn -mcpu={} -mattr=+wavefrontsize{}{} -filetype=obj <<'END'\n{}\nEND",
                  chip.processor, lanes, chip.gfx >= Gfx::V11 ? ",+real-true16" : "", lines);
  static std::map<std::string, std::vector<u32>> assembled;
  if (!assembled.contains(command)) assembled[command] = text_section(output_of(command));
  return assembled[command];
}

}  // namespace halfwave::vgpu::test
