// SPDX-License-Identifier: MIT

// The record of rewrites made and refused that `halfwave compile --explain` shows.
//
// Each line of the file has six tab-separated fields: kind (rule, rewrite or missed), rule,
// source file, line, message and remedy. The `rule` lines list every rewrite that exists.

#pragma once

#include <string>

#include "compiler/rules.h"

namespace halfwave {

class RemarkFile final : public Remarks {
 public:
  explicit RemarkFile(std::string path);

  void made(Rule rule, SourceLine line) override;
  void missed(Rule rule, SourceLine line, const Refusal& refusal) override;

 private:
  void append(std::string_view kind, Rule rule, SourceLine source, std::string_view message,
              std::string_view remedy) const;

  std::string path_;
};

}  // namespace halfwave
