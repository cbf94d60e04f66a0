// SPDX-License-Identifier: MIT
// Bit patterns that others captured on AMD hardware.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <sstream>

#include "test_wave.h"

namespace halfwave::vgpu::test {
namespace {

struct Capture {
  std::string chip;
  std::string instruction;  // A mnemonic, then modifiers.
  std::string inputs;
  std::string output;
  char grade;
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<Capture> read_captures() {
  std::vector<Capture> captures;
  std::ifstream file(HALFWAVE_SOURCE_DIR "/../shared/notes/hardware-vectors.tsv");
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const std::vector<std::string> cells = split(line, '\t');
    captures.push_back({cells.at(0), cells.at(1), cells.at(2), cells.at(3), cells.at(5).at(0)});
  }
  return captures;
}

// Empty for a chip that is not offered.
std::string chip_for(const std::string& processor) {
  static const std::map<std::string, std::string> kChipsByProcessor = {
      {"gfx1030", "navi21"}, {"gfx1100", "navi31"}, {"rdna3", "navi31"}, {"gfx1151", "strix1"}, {"gfx1201", "gfx1201"}};
  const auto found = kChipsByProcessor.find(processor);
  return found == kChipsByProcessor.end() ? "" : found->second;
}

// Rows that describe a sequence or a constant operand are not one instruction on VGPRs.
bool is_plain_instruction(const Capture& capture) {
  const bool narrows_operands = capture.instruction.starts_with("v_pack");
  return capture.instruction.starts_with("v_") && capture.instruction.find("src0=") == std::string::npos &&
         capture.instruction.find("src1=") == std::string::npos && !narrows_operands;
}

u32 replay(const Capture& capture) {
  TestWave wave(chip_for(capture.chip));
  const std::vector<std::string> words = split(capture.instruction, ' ');
  const bool names_halves = wave.gfx >= Gfx::V11 && !words[0].starts_with("v_fma_mix");
  const auto operand = [&](unsigned vgpr, const std::string& digits) {
    return fmt::format("v{}{}", vgpr, names_halves && digits.size() == 4 ? ".l" : "");
  };
  std::vector<std::string> operands = {operand(9, capture.output)};
  for (const std::string& input : split(capture.inputs, ' ')) {
    wave.vgprs[operands.size()].fill(std::stoul(input, nullptr, 16));
    operands.push_back(operand(operands.size(), input));
  }
  std::string modifiers;
  for (const std::string& word : std::span(words).subspan(1)) {
    if (word.starts_with("MODE=")) {
      wave.mode = std::stoul(word.substr(5), nullptr, 16);
    } else if (word == "neg(src2)") {
      operands[3] = "-" + operands[3];
    } else {
      modifiers += " " + word;
    }
  }
  wave.execute(fmt::format("{} {}{}", words[0], fmt::join(operands, ", "), modifiers));
  return wave.vgprs[9][0] & low_mask(4 * capture.output.size());
}

TEST(HardwareVectors, AreReproduced) {
  const std::vector<Capture> captures = read_captures();
  if (captures.empty()) GTEST_SKIP() << "there is no ../shared folder";
  std::map<char, int> replayed;
  for (const Capture& capture : captures) {
    const bool can_replay = !chip_for(capture.chip).empty() && is_plain_instruction(capture);
    ASSERT_TRUE(can_replay || capture.grade != 'A') << capture.instruction;
    if (!can_replay) continue;
    EXPECT_EQ(fmt::format("{:0{}x}", replay(capture), capture.output.size()), capture.output)
        << capture.chip << " " << capture.instruction << " " << capture.inputs;
    ++replayed[capture.grade];
  }
  for (const auto& [grade, count] : replayed) fmt::print("grade {}: {} rows\n", grade, count);
}

}  // namespace
}  // namespace halfwave::vgpu::test
