// SPDX-License-Identifier: MIT

// Which NIR operations have a packed form, and what they become.

#pragma once

#include <optional>

#include "compiler/analysis/lanes.h"
#include "compiler/nir_pass.h"

namespace halfwave::pack {

enum class Kind {
  Add,
  Multiply,
  MultiplyAdd,
  // a * b + c * d. Either product can be the one that is fused.
  TwoProducts,
  // A negation, absolute value or saturation that nothing absorbs.
  Modifier,
  FloatMinMax,
  Integer,
  // By constants, by 16-bit values, or by the same amount in both halves.
  Shift,
  // These three work on whole registers, so they cannot pick or swap halves.
  Bitwise,
  Select,
  Phi,
  // x < 0 ? x * k : x, which needs only the sign of x.
  SignSelect,
  // f32 to f16, rounding towards zero.
  Truncate,
  // The low half of a v_perm.
  Permute,
};

// What one lane of an instruction is, taken by itself.
std::optional<Kind> classify(const PassContext& context, Lane lane);

// NIR's shift counts have 32 bits, even where the shader's had 16.
bool is_widened_count(Lane count);

constexpr bool is_float_arithmetic(Kind kind) {
  using enum Kind;
  return kind == Add || kind == Multiply || kind == MultiplyAdd || kind == TwoProducts || kind == Modifier ||
         kind == FloatMinMax;
}

// Whether the single operation can read another lane's value by itself.
constexpr bool can_fold_dpp(Kind kind) { return is_float_arithmetic(kind) || kind == Kind::Integer; }

// Whether operand `index` has to be in the right half of a register already.
constexpr bool needs_exact_layout(Kind kind, unsigned index) {
  return kind == Kind::Bitwise || kind == Kind::Select || kind == Kind::Phi || (kind == Kind::SignSelect && index > 0);
}

inline constexpr unsigned kMaxOperands = 4;

}  // namespace halfwave::pack
