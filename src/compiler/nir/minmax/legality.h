// SPDX-License-Identifier: MIT

// When an instruction may stand for a part of a min/max network.

#pragma once

#include <optional>

#include "compiler/nir/minmax/table.h"
#include "compiler/rules.h"
#include "compiler/target/chip.h"

namespace halfwave::minmax {

// All that is known of a subnetwork with at most three inputs.
struct Function {
  Table table;
  // The rows that can occur, given constant inputs and inputs that are never NaN.
  Rows possible = kAllRows;
  // The rows in which any result will do, and those in which any will but NaN.
  Rows any_result = 0;
  Rows any_number = 0;
  bool is_float = false;
  unsigned bits = 32;
  bool has_selection = false;
  // An operation is a selection, or defines its result for NaN.
  bool heeds_nan = false;
  // It is one clamp, whose promise med3 may rely on.
  bool is_promised_clamp = false;
  // The sign of a zero result matters, and two inputs can be zero.
  bool zeros_may_meet = false;
  // The shader declares that denormals are flushed.
  bool must_flush = false;
  // A min or max would flush a denormal result that a selection must pass on.
  bool flush_would_show = false;
};

inline constexpr Refusal kOtherFunction{"it computes something else", ""};

std::optional<Refusal> why_not(const Shape& shape, const Function& function, const Chip& chip);

}  // namespace halfwave::minmax
