// SPDX-License-Identifier: MIT
#include "tools/cli/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/remarks.h"

namespace halfwave::cli {
namespace {

using support::Remark;

std::string place_of(const Remark& remark) {
  if (remark.line == 0) return "";
  return fmt::format("{}line {}: ", remark.file.empty() ? "" : remark.file + ", ", remark.line);
}

std::string format_section(std::string_view title, const std::vector<Remark>& remarks, std::string_view shader_path) {
  if (remarks.empty()) return fmt::format("{}: none\n", title);
  // Unrolling repeats a remark many times.
  std::map<Remark, size_t> counts;
  for (Remark remark : remarks) {
    if (remark.line == 0 || remark.file == shader_path) remark.file.clear();
    counts[remark]++;
  }
  std::string text = fmt::format("{}:\n", title);
  for (const auto& [remark, count] : counts) {
    const std::string times = count > 1 ? fmt::format(", {} times", count) : "";
    text += fmt::format("  {}{} [{}{}]\n", place_of(remark), remark.message, remark.rule, times);
    if (!remark.remedy.empty()) text += fmt::format("      remedy: {}\n", remark.remedy);
  }
  return text;
}

}  // namespace

std::string format_remarks(std::string_view log, std::string_view shader_path) {
  const auto [rules, rewrites, misses] = support::Remarks::parse(log);
  std::string text =
      format_section("Rewrites", rewrites, shader_path) + "\n" + format_section("Near misses", misses, shader_path);
  const bool has_lines = std::ranges::any_of(rewrites, &Remark::line) || std::ranges::any_of(misses, &Remark::line);
  if (!has_lines && !(rewrites.empty() && misses.empty())) {
    text += "\nFor line numbers, pass the GLSL, or SPIR-V built with -g.\n";
  }
  return text;
}

}  // namespace halfwave::cli
