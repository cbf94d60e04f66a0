// SPDX-License-Identifier: MIT

#include "compiler/hooks/remarks.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace halfwave {
namespace {

// One write in append mode, so that lines from several threads and processes stay whole.
void append(const Settings& settings, std::string_view kind, const RuleInfo& rule, SourceLine source,
            std::string_view message, std::string_view remedy) {
  std::string file(source.file);
  std::ranges::replace_if(file, [](char c) { return c == '\t' || c == '\n'; }, ' ');

  std::string line(kind);
  const std::string number = std::to_string(source.number);
  for (const std::string_view field : {rule.name, std::string_view(file), std::string_view(number), message, remedy}) {
    line.append("\t").append(field);
  }
  std::ofstream(settings.explain_path, std::ios::app) << line + '\n';
}

}  // namespace

void remark_rules(const Settings& settings) {
  if (settings.explain_path.empty()) return;
  for (const RuleInfo& rule : kRules) append(settings, "rule", rule, {}, rule.made, "");
}

void remark_rewrite(const Settings& settings, Rule rule, SourceLine line) {
  if (settings.explain_path.empty()) return;
  append(settings, "rewrite", info(rule), line, info(rule).made, "");
}

void remark_missed(const Settings& settings, Rule rule, SourceLine line, const Refusal& refusal) {
  if (settings.explain_path.empty()) return;
  const std::string message = std::string(info(rule).missed).append(", because ").append(refusal.reason);
  append(settings, "missed", info(rule), line, message, refusal.remedy);
}

}  // namespace halfwave
