// SPDX-License-Identifier: MIT

#include "compiler/hooks/remarks.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace halfwave {

// One write in append mode, so that lines from several threads and processes stay whole.
void RemarkFile::append(std::string_view kind, Rule rule, SourceLine source, std::string_view message,
                        std::string_view remedy) const {
  std::string file(source.file);
  std::ranges::replace_if(file, [](char c) { return c == '\t' || c == '\n'; }, ' ');

  std::string line(kind);
  const std::string number = std::to_string(source.number);
  for (const std::string_view field :
       {info(rule).name, std::string_view(file), std::string_view(number), message, remedy}) {
    line.append("\t").append(field);
  }
  std::ofstream(path_, std::ios::app) << line + '\n';
}

RemarkFile::RemarkFile(std::string path) : path_(std::move(path)) {
  for (const RuleInfo& entry : kRules) append("rule", entry.rule, {}, entry.made, "");
}

void RemarkFile::made(Rule rule, SourceLine line) { append("rewrite", rule, line, info(rule).made, ""); }

void RemarkFile::missed(Rule rule, SourceLine line, const Refusal& refusal) {
  const std::string message = std::string(info(rule).missed).append(", because ").append(refusal.reason);
  append("missed", rule, line, message, refusal.remedy);
}

}  // namespace halfwave
