// SPDX-License-Identifier: MIT

// Every rewrite that Halfwave makes. docs/passes.md states what each one assumes.

#pragma once

#include <array>
#include <string_view>

namespace halfwave {

enum class Rule {
  Median,
  Clamp,
  Min3Max3,
  ShorterNetwork,
  SelectAsMinMax,
  PackFloat,
  PackInteger,
  PackUnlike,
  PackPhi,
  PackSignSelect,
  PackTruncate,
  Unpack,
  RoundApart,
};

struct RuleInfo {
  Rule rule;
  std::string_view name;
  std::string_view made;
  // Continues with ", because ...".
  std::string_view missed;
};

inline constexpr auto kRules = std::to_array<RuleInfo>({
    {Rule::Median, "minmax.median", "this median becomes one med3", "this median stays four operations"},
    {Rule::Clamp, "minmax.clamp", "this clamp becomes one med3", "this min and max stay apart"},
    {Rule::Min3Max3, "minmax.three_inputs", "this minimum or maximum of three becomes one min3 or max3",
     "this minimum or maximum of three stays two operations"},
    {Rule::ShorterNetwork, "minmax.shorter", "this min/max network loses its redundant operations",
     "this min/max network stays as written"},
    {Rule::SelectAsMinMax, "minmax.select", "this comparison and selection become a min or max",
     "this comparison and selection stay apart"},
    {Rule::PackFloat, "pack.float", "this f16 operation shares a packed instruction with another", "this f16 operation stays apart from the one stored beside it"},
    {Rule::PackInteger, "pack.integer", "this 16-bit operation shares an instruction with another", "this 16-bit operation stays apart from the one stored beside it"},
    {Rule::PackUnlike, "pack.unlike", "this operation and an unlike one become one packed fma", ""},
    {Rule::PackPhi, "pack.phi", "this value shares a register with another across a branch or loop", ""},
    {Rule::PackSignSelect, "pack.sign_select", "this selection and another use the sign bits as their mask", ""},
    {Rule::PackTruncate, "pack.truncate", "this conversion and another become one that rounds towards zero", ""},
    {Rule::Unpack, "pack.unpack", "this packed operation is split, which saves its shuffles", ""},
    {Rule::RoundApart, "repair.round_apart", "this precise result is rounded to f32 before it is converted to f16",
     ""},
});

constexpr const RuleInfo& info(Rule rule) { return kRules[static_cast<std::size_t>(rule)]; }

constexpr bool rules_are_in_order() {
  for (const RuleInfo& entry : kRules) {
    if (&info(entry.rule) != &entry) return false;
  }
  return true;
}
static_assert(rules_are_in_order());

}  // namespace halfwave
