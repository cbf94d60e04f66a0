// SPDX-License-Identifier: MIT

// Where a 16-bit value lies in the register file, and how to bring two of them together.

#pragma once

#include "compiler/analysis/lanes.h"

namespace halfwave {

// One half of a register. NIR has many spellings for the same one.
struct Half {
  // A 32-bit lane, of which `upper` picks the half, or a 16-bit lane.
  Lane word;
  bool upper = false;

  static Half of(Lane lane);

  // Equal for the two halves of a register.
  Lane register_id() const { return word.bits() == 32 ? word : Lane{word.def, word.component & ~1u}; }
  bool is_upper() const { return word.bits() == 32 ? upper : word.component % 2 == 1; }
  bool shares_register_with(const Half& other) const { return register_id() == other.register_id(); }

  nir_def* read(nir_builder* b) const;

  auto operator<=>(const Half&) const = default;
};

// A half as an f16 instruction reads it.
struct FloatHalf {
  Half half;
  bool negated = false;
  bool absolute = false;

  // Looks through negations and absolute values.
  static FloatHalf of(Lane lane, const nir_shader* nir);
};

// Whether an instruction only changes the sign of an f16 value.
bool is_sign_modifier(Lane lane);

// A vector of two that ACO can give to a packed instruction.
nir_def* build_pair(nir_builder* b, const Half& low, const Half& high);

// Applies modifiers to a pair, in the forms that ACO folds into a packed instruction.
nir_def* negate_halves(nir_builder* b, nir_def* pair, bool low, bool high);
nir_def* absolute_halves(nir_builder* b, nir_def* pair, bool low, bool high);

}  // namespace halfwave
