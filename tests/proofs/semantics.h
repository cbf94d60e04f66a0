// SPDX-License-Identifier: MIT

// Translates NIR to Z3, so that a pass's real output can be compared with its real input.

#pragma once

#include <z3++.h>

#include <vector>

#include "nir.h"

namespace halfwave::proofs {

struct Semantics {
  // Floats are real numbers. That is what a licence to contract and reassociate leaves to be checked.
  bool real = false;
  // An f32 to f16 conversion without a declared rounding mode may take either neighbour.
  bool conversions_truncate = false;
  bool finite_inputs = false;
  // As on GFX8.
  bool three_inputs_keep_denormals = false;
};

// What a mode takes for granted of a shader, as docs/passes.md states it.
struct Assumptions {
  bool minima_meet_no_nan = false;
  bool comparisons_meet_no_nan = false;
  bool clamp_bounds_are_ordered = false;
};

struct Value {
  z3::expr value;
  // On the way to it, a minimum or maximum that does not define its result for NaN has met one.
  z3::expr met_nan;
};

struct Meaning {
  std::vector<Value> outputs;
  // The operands of every float minimum and maximum.
  std::vector<z3::expr> compared;
  // Where this is false, the shader's result is undefined.
  z3::expr defined;
};

// A loop runs this many times, whatever its condition.
inline constexpr int kIterations = 3;

Meaning translate(z3::context& z, nir_shader* nir, const Semantics& semantics, const Assumptions& assumptions);

// Floats are the same if their bits are, or if both are NaN.
z3::expr are_same(const z3::expr& a, const z3::expr& b, bool keeps_zero_sign);

}  // namespace halfwave::proofs
