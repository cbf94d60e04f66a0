// SPDX-License-Identifier: MIT
// The CPU reference: which results a program may give.
#pragma once

#include <optional>
#include <vector>

#include "tools/check/program/records.h"
#include "tools/check/reference/contract.h"
#include "tools/check/reference/real.h"

namespace halfwave::check {

// The right values of one component of one output. Integers are exact in a double.
struct Allowed {
  bool admits(double value) const { return !defined || (std::isnan(value) ? may_be_nan : values.contains(value)); }

  Interval values;
  bool may_be_nan = false;
  bool defined = false;
};

// By invocation, output and component. Has no value if an undefined number steers control, or
// if a program is not as exact as it says.
std::optional<std::vector<Allowed>> evaluate(const Program& program, const Records& inputs, const Contract& contract);

size_t count_defined(const std::vector<Allowed>& allowed);

}  // namespace halfwave::check
