// SPDX-License-Identifier: MIT
#include "tools/cli/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace halfwave::cli {
namespace {

using support::Remark;

constexpr double kNoticeableGain = 0.01;

double statistic(const vulkan::Executable& executable, std::string_view name) {
  const auto found = std::ranges::find(executable.statistics, name, &vulkan::Statistic::name);
  return found == executable.statistics.end() ? 0 : static_cast<double>(found->value);
}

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

void check_advice(support::Remarks& safe, const support::Remarks& fast) {
  std::vector<Remark> misses;
  for (const Remark& miss : safe.misses) {
    const auto is_the_same = [&](const Remark& other) {
      return other.rule == miss.rule && other.line == miss.line && other.file == miss.file;
    };
    const auto in_fast = std::ranges::find_if(fast.misses, is_the_same);
    if (miss.remedy.find("mode fast") == std::string::npos || std::ranges::any_of(fast.rewrites, is_the_same)) {
      misses.push_back(miss);
    } else if (in_fast != fast.misses.end() && in_fast->remedy != miss.remedy && !in_fast->remedy.empty()) {
      misses.push_back(*in_fast);
      misses.back().remedy = "use mode fast, and " + in_fast->remedy;
    }
  }
  safe.misses = misses;
}

std::string format_remarks(const support::Remarks& remarks, std::string_view shader_path, bool is_changed) {
  const auto& [rules, rewrites, misses] = remarks;
  // The patches to Mesa make no remarks.
  std::string text = rewrites.empty() && is_changed
                         ? "Rewrites:\n  only repairs of stock RADV's faults change this shader [repair]\n"
                         : format_section("Rewrites", rewrites, shader_path);
  text += "\n" + format_section("Near misses", misses, shader_path);
  const bool has_lines = std::ranges::any_of(rewrites, &Remark::line) || std::ranges::any_of(misses, &Remark::line);
  if (!has_lines && !(rewrites.empty() && misses.empty())) {
    text += "\nFor line numbers, pass the GLSL, or SPIR-V built with -g.\n";
  }
  return text;
}

std::string format_gain_of_fast(const vulkan::Executable& safe, const vulkan::Executable& fast,
                                const support::Remarks& in_safe, const support::Remarks& in_fast) {
  std::vector<std::string> gains;
  for (const char* name : {"Inverse Throughput", "VALU"}) {
    const double before = statistic(safe, name), after = statistic(fast, name);
    if (after > before) return "";
    if (after < before * (1 - kNoticeableGain))
      gains.push_back(fmt::format("{} by {:.0f}%", name, 100 * (1 - after / before)));
  }
  if (gains.empty()) return "";
  std::set<std::string> rules;
  for (const Remark& remark : in_fast.rewrites) rules.insert(remark.rule);
  for (const Remark& remark : in_safe.rewrites) rules.erase(remark.rule);
  return fmt::format("\nMode fast would lower {}{}\n", fmt::join(gains, " and "),
                     rules.empty() ? "" : fmt::format(" [{}]", fmt::join(rules, ", ")));
}

}  // namespace halfwave::cli
