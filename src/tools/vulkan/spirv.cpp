// SPDX-License-Identifier: MIT
#include "tools/vulkan/spirv.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cstring>
#include <set>

#include "tools/vulkan/error.h"
#include "tools/vulkan/instructions.h"
#include "tools/vulkan/registry.h"

namespace halfwave::vulkan {
namespace {

constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_3;

uint32_t first_word(std::string_view bytes) {
  uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

// A file can be cut between two instructions, and even between two functions.
void check_complete(const std::vector<Instruction>& instructions) {
  std::set<uint32_t> defined;
  std::set<uint32_t> needed;
  bool in_function = false;
  for (const Instruction instruction : instructions) {
    const uint32_t opcode = opcode_of(instruction);
    if (opcode == spv::OpFunction || opcode == spv::OpFunctionEnd) in_function = opcode == spv::OpFunction;
    if (instruction.size() < 4) continue;
    if (opcode == spv::OpFunction) defined.insert(instruction[2]);
    if (opcode == spv::OpEntryPoint) needed.insert(instruction[2]);
    if (opcode == spv::OpFunctionCall) needed.insert(instruction[3]);
  }
  if (in_function) throw Error("truncated SPIR-V: it ends inside a function");
  if (defined.empty() || !std::ranges::includes(defined, needed)) {
    throw Error("truncated SPIR-V: it ends before all its functions are defined");
  }
}

// True if Vulkan allows the capability, but the validator cannot even parse it.
bool is_newer_than_validator(const Spirv& spirv, Instruction declaration) {
  if (opcode_of(declaration) != spv::OpCapability || declaration.size() != 2) return false;
  if (std::ranges::find(kCapabilities, declaration[1], &Capability::number) == kCapabilities.end()) return false;
  Spirv alone(spirv.begin(), spirv.begin() + kSpirvHeaderWords);
  alone.insert(alone.end(), declaration.begin(), declaration.end());
  const spvtools::Context context(kEnvironment);
  return spvBinaryParse(context.CContext(), nullptr, alone.data(), alone.size(), nullptr, nullptr, nullptr) ==
         SPV_ERROR_INVALID_BINARY;
}

// SPIRV-Tools, keeping its first error.
class Tools : public spvtools::SpirvTools {
 public:
  Tools() : SpirvTools(kEnvironment) {
    SetMessageConsumer([this](spv_message_level_t level, const char*, const spv_position_t& at, const char* text) {
      if (level > SPV_MSG_ERROR || !message.empty()) return;
      message = text;
      message.erase(message.find_last_not_of('\n') + 1);
      line = at.line + 1;
    });
  }

  std::string message;
  size_t line = 0;
};

}  // namespace

std::vector<Instruction> split_instructions(const Spirv& spirv) {
  if (spirv.size() <= kSpirvHeaderWords) throw Error("truncated SPIR-V: it ends before its first instruction");
  std::vector<Instruction> instructions;
  for (size_t at = kSpirvHeaderWords; at < spirv.size(); at += instructions.back().size()) {
    const size_t length = spirv[at] >> spv::WordCountShift;
    if (length == 0) throw Error(fmt::format("invalid SPIR-V: the instruction at byte {} has length 0", at * 4));
    if (length > spirv.size() - at) {
      throw Error(fmt::format("truncated SPIR-V: it ends inside the instruction at byte {}", at * 4));
    }
    instructions.emplace_back(&spirv[at], length);
  }
  return instructions;
}

Spirv assemble_spirv(std::string_view text) {
  Tools tools;
  Spirv spirv;
  if (!tools.Assemble(text.data(), text.size(), &spirv)) {
    throw Error(fmt::format("invalid SPIR-V assembly: line {}: {}", tools.line, tools.message));
  }
  // The assembler stamps the newest version, whose rules an older module need not follow.
  constexpr std::string_view kVersionComment = "; Version: 1.";
  if (const size_t at = text.find(kVersionComment); at != std::string_view::npos) {
    const std::string_view minor = text.substr(at + kVersionComment.size(), 1);
    if (minor >= "0" && minor <= "6") spirv[1] = 0x10000 | (minor[0] - '0') << 8;
  }
  return spirv;
}

bool is_binary_spirv(std::string_view bytes) {
  return first_word(bytes) == spv::MagicNumber || __builtin_bswap32(first_word(bytes)) == spv::MagicNumber;
}

Spirv decode_spirv(std::string_view bytes) {
  if (!is_binary_spirv(bytes)) throw Error("invalid SPIR-V: it does not start with the magic number");
  if (bytes.size() % 4 != 0) {
    throw Error(fmt::format("truncated SPIR-V: its {} bytes are not a whole number of words", bytes.size()));
  }
  Spirv spirv(bytes.size() / 4);
  std::memcpy(spirv.data(), bytes.data(), bytes.size());
  if (spirv[0] != spv::MagicNumber) {
    for (uint32_t& word : spirv) word = __builtin_bswap32(word);
  }
  return spirv;
}

void validate_spirv(const Spirv& spirv) {
  const std::vector<Instruction> instructions = split_instructions(spirv);
  check_complete(instructions);
  if (std::ranges::any_of(instructions, [&](Instruction each) { return is_newer_than_validator(spirv, each); })) return;

  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetUniformBufferStandardLayout(true);
  options.SetAllowLocalSizeId(true);
  Tools tools;
  if (!tools.Validate(spirv.data(), spirv.size(), options)) throw Error("invalid SPIR-V: " + tools.message);
}

}  // namespace halfwave::vulkan
