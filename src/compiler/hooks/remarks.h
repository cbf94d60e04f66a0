// SPDX-License-Identifier: MIT

// The record of rewrites made and refused that `halfwave compile --explain` shows.
//
// Each line of the file has six tab-separated fields: kind (rule, rewrite or missed), rule,
// source file, line, message and remedy. The `rule` lines list every rewrite that exists.

#pragma once

#include <string_view>

#include "compiler/hooks/settings.h"
#include "compiler/rules.h"

namespace halfwave {

struct SourceLine {
  std::string_view file;
  unsigned number = 0;
};

// Why a rewrite was not made, and what the shader's author can do about it.
struct Refusal {
  std::string_view reason;
  std::string_view remedy;

  bool operator==(const Refusal&) const = default;
};

void remark_rules(const Settings& settings);
void remark_rewrite(const Settings& settings, Rule rule, SourceLine line);
void remark_missed(const Settings& settings, Rule rule, SourceLine line, const Refusal& refusal);

}  // namespace halfwave
