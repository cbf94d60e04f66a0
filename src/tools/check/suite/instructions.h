// SPDX-License-Identifier: MIT
// What a case expects of the driver's disassembly.
#pragma once

#include <climits>
#include <optional>
#include <string>
#include <vector>

namespace halfwave::check {

struct Expectation {
  // Globs, separated by '|'. One without a space matches the mnemonic, and any other the whole instruction.
  // Mnemonics lose the parts that only tell encodings and generations apart: _e32, _e64, _nc, _co and _num.
  std::string pattern;
  unsigned least = 1;
  unsigned most = UINT_MAX;
};

// The instructions that match the pattern.
std::vector<std::string> find_instructions(const std::string& disassembly, const std::string& pattern);

// Nothing if the disassembly meets them all.
std::optional<std::string> describe_unmet(const std::string& disassembly, const std::vector<Expectation>& expectations);

}  // namespace halfwave::check
