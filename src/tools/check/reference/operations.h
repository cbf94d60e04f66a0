// SPDX-License-Identifier: MIT
// The allowed results of one node in one invocation.
#pragma once

#include <array>
#include <optional>

#include "tools/check/program/program.h"
#include "tools/check/reference/contract.h"
#include "tools/check/reference/real.h"

namespace halfwave::check {

// A float uses `real`. Anything else uses `bits`, which has no value if any result is right.
struct Component {
  static Component exactly(Scalar scalar, uint64_t bits);

  Real real;
  std::optional<uint64_t> bits;
};

// Every node but those that reach memory or steer control. A merge gets the one operand that it takes.
class Operation {
 public:
  Operation(const Program& program, const Node& node, const Contract& contract);

  // Each operand, and the result, is an array of components.
  void apply(const std::array<const Component*, kMaxWidth>& operands, Component* result) const;

 private:
  Component per_component(const Component& a, const Component& b, const Component& c) const;
  Component from_floats(const Real& a, const Real& b, const Real& c) const;
  Real float_result(const Real& a, const Real& b, const Real& c) const;
  Real dot(const Component* a, const Component* b) const;
  void bitcast(Type from, const Component* source, Type to, Component* result) const;
  FloatRules rules_for(Scalar scalar, const Contract& contract) const;

  const Program& program_;
  const Node& node_;
  Type source_;
  bool relaxed_;
  bool defines_reversed_clamp_;
  FloatRules in_{};   // For float operands,
  FloatRules out_{};  // and for a float result.
};

}  // namespace halfwave::check
