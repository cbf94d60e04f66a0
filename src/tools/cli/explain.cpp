// SPDX-License-Identifier: MIT
#include "tools/cli/explain.h"

#include <fmt/core.h>

#include <map>
#include <sstream>

namespace halfwave::cli {
namespace {

struct Remark {
  std::string file;  // empty for the shader itself
  unsigned long line = 0;
  std::string rule;
  std::string message;
  std::string remedy;

  auto operator<=>(const Remark&) const = default;
};

// Unrolling repeats a remark many times.
using Counts = std::map<Remark, size_t>;

std::string place_of(const Remark& remark) {
  if (remark.line == 0) return "";
  return fmt::format("{}line {}: ", remark.file.empty() ? "" : remark.file + ", ", remark.line);
}

std::string format_section(std::string_view title, const Counts& remarks) {
  if (remarks.empty()) return fmt::format("{}: none\n", title);
  std::string text = fmt::format("{}:\n", title);
  for (const auto& [remark, count] : remarks) {
    const std::string times = count > 1 ? fmt::format(", {} times", count) : "";
    text += fmt::format("  {}{} [{}{}]\n", place_of(remark), remark.message, remark.rule, times);
    if (!remark.remedy.empty()) text += fmt::format("      remedy: {}\n", remark.remedy);
  }
  return text;
}

}  // namespace

std::string format_remarks(std::string_view log, std::string_view shader_path) {
  Counts rewrites;
  Counts misses;
  bool has_lines = false;
  std::istringstream lines{std::string(log)};
  for (std::string record; std::getline(lines, record);) {
    std::istringstream fields(record);
    Remark remark;
    std::string kind;
    std::string line;
    for (std::string* field : {&kind, &remark.rule, &remark.file, &line, &remark.message, &remark.remedy}) {
      std::getline(fields, *field, '\t');
    }
    if (kind != "rewrite" && kind != "missed") continue;
    remark.line = std::strtoul(line.c_str(), nullptr, 10);
    if (remark.line == 0 || remark.file == shader_path) remark.file.clear();
    has_lines |= remark.line != 0;
    (kind == "rewrite" ? rewrites : misses)[remark]++;
  }

  std::string text = format_section("Rewrites", rewrites) + "\n" + format_section("Near misses", misses);
  if (!has_lines && !(rewrites.empty() && misses.empty())) {
    text += "\nFor line numbers, pass the GLSL, or SPIR-V built with -g.\n";
  }
  return text;
}

}  // namespace halfwave::cli
