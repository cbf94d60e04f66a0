// SPDX-License-Identifier: MIT
#include "tools/check/suite/instructions.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace halfwave::check {
namespace {

struct Instruction {
  std::string mnemonic;
  std::string text;
};

std::vector<Instruction> parse(const std::string& disassembly) {
  std::vector<Instruction> instructions;
  std::istringstream lines(disassembly);
  for (std::string line; std::getline(lines, line);) {
    const size_t start = line.find_first_not_of(" \t");
    if (start == 0 || start == std::string::npos) continue;  // Labels are not indented.
    line = line.substr(start, line.find(';') - start);
    line.erase(line.find_last_not_of(' ') + 1);
    const size_t end = std::min(line.find(' '), line.size());
    std::string mnemonic = line.substr(0, end) + '_';
    for (std::string_view part : {"_e32_", "_e64_", "_nc_", "_co_", "_num_"}) {
      if (const size_t at = mnemonic.find(part); at != std::string::npos) mnemonic.erase(at, part.size() - 1);
    }
    mnemonic.pop_back();
    instructions.push_back({mnemonic, mnemonic + line.substr(end)});
  }
  return instructions;
}

std::vector<std::string> find(const std::vector<Instruction>& instructions, const std::string& pattern) {
  std::vector<std::string> globs;
  std::istringstream alternatives(pattern);
  for (std::string glob; std::getline(alternatives, glob, '|');) globs.push_back(glob);
  std::vector<std::string> found;
  for (const Instruction& instruction : instructions) {
    const auto matches = [&](const std::string& glob) {
      const std::string& subject = glob.find(' ') == std::string::npos ? instruction.mnemonic : instruction.text;
      return fnmatch(glob.c_str(), subject.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(globs, matches)) found.push_back(instruction.text);
  }
  return found;
}

std::string describe_count(const Expectation& expectation) {
  if (expectation.most == 0) return "no";
  if (expectation.most == UINT_MAX) return fmt::format("at least {}", expectation.least);
  if (expectation.least == expectation.most) return std::to_string(expectation.least);
  return fmt::format("{} to {}", expectation.least, expectation.most);
}

std::string vector_instructions(const std::vector<Instruction>& instructions) {
  std::map<std::string, unsigned> counts;
  for (const Instruction& instruction : instructions) {
    if (instruction.mnemonic.starts_with("v_")) counts[instruction.mnemonic]++;
  }
  std::string text;
  for (const auto& [mnemonic, times] : counts)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", times, mnemonic);
  return text;
}

}  // namespace

std::vector<std::string> find_instructions(const std::string& disassembly, const std::string& pattern) {
  return find(parse(disassembly), pattern);
}

std::optional<std::string> describe_unmet(const std::string& disassembly,
                                          const std::vector<Expectation>& expectations) {
  const std::vector<Instruction> instructions = parse(disassembly);
  for (const Expectation& expectation : expectations) {
    const size_t found = find(instructions, expectation.pattern).size();
    if (found >= expectation.least && found <= expectation.most) continue;
    return fmt::format("expected {} {}, found {}\nthe code has {}", describe_count(expectation), expectation.pattern,
                       found, vector_instructions(instructions));
  }
  return std::nullopt;
}

}  // namespace halfwave::check
