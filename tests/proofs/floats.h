// SPDX-License-Identifier: MIT

// IEEE arithmetic in Z3, under one shader's float controls. A value is bits, a float or a real number.

#pragma once

#include <optional>
#include <span>

#include "semantics.h"

namespace halfwave::proofs {

z3::expr as_bits(const z3::expr& value);
z3::expr as_float(const z3::expr& value);

class Floats {
 public:
  Floats(z3::context& z, unsigned modes, const Semantics& semantics) : z_(z), modes_(modes), semantics_(semantics) {}

  // Nothing for an operation that is not on floats.
  std::optional<z3::expr> apply(nir_op op, unsigned bits, std::span<const z3::expr> sources) const;
  z3::expr flushed(const z3::expr& value) const;

 private:
  std::optional<z3::expr> apply_to_reals(nir_op op, std::span<const z3::expr> sources) const;
  z3::expr rounding(unsigned bits) const;
  z3::expr add(const z3::expr& a, const z3::expr& b, unsigned bits) const;
  z3::expr multiply_add(const z3::expr& a, const z3::expr& b, const std::optional<z3::expr>& c, unsigned bits) const;

  z3::context& z_;
  unsigned modes_;
  Semantics semantics_;
};

}  // namespace halfwave::proofs
