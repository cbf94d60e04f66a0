// SPDX-License-Identifier: MIT
#include "tools/cli/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/memory_file.h"
#include "tools/stats/comparison.h"

namespace halfwave::cli {
namespace {

using support::MemoryFile;

constexpr size_t kMaxColumnWidth = 76;

// SDWA's defaults, which would double the width of a column.
constexpr std::string_view kImplied[] = {" dst_sel:DWORD", " dst_unused:UNUSED_PAD", " src0_sel:DWORD",
                                         " src1_sel:DWORD"};

// One instruction or label a line, without the encodings.
std::vector<std::string> code_lines(std::string_view assembly) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(assembly)};
  for (std::string line; std::getline(stream, line);) {
    line.erase(std::min(line.find(';'), line.size()));
    line.erase(line.find_last_not_of(" \t") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    for (const std::string_view implied : kImplied) {
      if (const size_t at = line.find(implied); at != std::string::npos) line.erase(at, implied.size());
    }
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

// Registers are left out, since one change renumbers them everywhere.
MemoryFile opcode_file(const std::vector<std::string>& lines) {
  std::string opcodes;
  for (const std::string& line : lines) opcodes += line.substr(0, line.find(' ')) + '\n';
  MemoryFile file;
  if (!support::write_all(file.descriptor(), opcodes)) throw std::runtime_error("cannot write a temporary file");
  return file;
}

// A character for each line: '=' if both sides have it, '<' if only the left does, '>' if only the right.
std::string edit_script(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  const MemoryFile before = opcode_file(left);
  const MemoryFile after = opcode_file(right);
  const MemoryFile script;
  const std::string command =
      fmt::format("diff --unchanged-line-format== '--old-line-format=<' '--new-line-format=>' {} {} >{}", before.path(),
                  after.path(), script.path());
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): no user's text is in it
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) throw std::runtime_error("--diff needs GNU diff");
  return script.contents();
}

}  // namespace

std::string format_code_diff(std::string_view stock, std::string_view ours) {
  const std::vector<std::string> left = code_lines(stock);
  const std::vector<std::string> right = code_lines(ours);

  size_t width = 16;
  for (const std::string& line : left) width = std::clamp(line.size(), width, kMaxColumnWidth);
  std::string text;
  const auto print = [&](std::string_view before, char mark, std::string_view after) {
    text += fmt::format("{:<{}} {} {}", before, width, mark, after);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  print("stock (mode off)", ' ', "halfwave");

  size_t next_left = 0;
  size_t next_right = 0;
  size_t removed = 0;
  size_t added = 0;
  const auto print_differences = [&] {
    for (; removed > 0 && added > 0; removed--, added--) print(left[next_left++], '|', right[next_right++]);
    for (; removed > 0; removed--) print(left[next_left++], '<', "");
    for (; added > 0; added--) print("", '>', right[next_right++]);
  };
  for (const char edit : edit_script(left, right)) {
    removed += edit == '<';
    added += edit == '>';
    if (edit != '=') continue;
    print_differences();
    print(left[next_left++], ' ', right[next_right++]);
  }
  print_differences();
  return text;
}

std::string format_statistics_diff(const vulkan::Executable& stock, const vulkan::Executable& ours) {
  constexpr std::string_view kAlwaysShown[] = {"VGPRs", "Subgroups per SIMD", "Instructions", "Inverse Throughput",
                                               "VALU"};
  std::string text = fmt::format("{:<20}{:>10}{:>10}{:>10}\n", "", "stock", "halfwave", "change");
  for (const auto& [name, before] : stock.statistics) {
    const std::optional<uint64_t> after = ours.statistic(name);
    if (!after || stats::is_hash(name) || (before == *after && std::ranges::count(kAlwaysShown, name) == 0)) continue;
    text += fmt::format("{:<20}{:>10}{:>10}{:>10}\n", name, before, *after,
                        stats::format_percent(stats::percent_change(before, *after)));
  }
  return text;
}

}  // namespace halfwave::cli
