// SPDX-License-Identifier: MIT
// The normal form of an integer: a sum of terms and a constant, modulo 2^32.
//
// Sums and products distribute freely. A shift or mask lets out the terms that are multiples of its unit:
//
//   (row * stride + 8 * id + 2048 * n + 512) / 32 * 18
//     = ((row * stride + 8 * id) / 32) * 18 + 1152 * n + 288    if the first sum does not wrap
//     = (id / 4) * 18 + (row * stride / 32) * 18 + 1152 * n + 288    if also row * stride is a multiple of 32
//
// A wrap changes the quotient by 2^27, so it changes the product by a multiple of 2^28. Each such condition is kept
// with the bits that are right even if it fails. With `* 64` for `* 18`, all 32 are, and the first condition goes.

#pragma once

#include <optional>
#include <vector>

#include "compiler/nir/addresses/expressions.h"

namespace halfwave::addresses {

struct Term {
  Expr atom;
  u32 factor;

  bool operator==(const Term&) const = default;
};

// It holds if `value & bits` is zero.
struct Condition {
  Expr value;
  u32 bits;
  unsigned right_bits;

  auto operator<=>(const Condition&) const = default;
};

struct Form {
  // Sorted by atom.
  std::vector<Term> terms;
  u32 constant = 0;
  std::vector<Condition> conditions;

  bool is_constant() const { return terms.empty() && conditions.empty(); }
  bool is_right_in(unsigned bits) const;
  bool operator==(const Form&) const = default;
};

// What a shift or mask may make a condition of.
enum class Trust : std::uint8_t { Nothing, NoWrap, AlignedStrides };

class Algebra {
 public:
  explicit Algebra(Expressions& expressions) : expressions_(expressions) {}

  Form of(Expr expr) const;
  static Form add(const Form& x, const Form& y);
  static Form scale(Form x, u32 factor);
  // Nothing if both differ between lanes.
  std::optional<Form> multiply(const Form& x, const Form& y);
  Form shift_right(const Form& x, unsigned count, Trust trust);
  Form mask(const Form& x, u32 bits, Trust trust);
  // A form with the same low bits.
  Form truncate(Form x, unsigned bits) const;

  // Adds the terms so that as much as possible can leave the loops, and the uniform ones stay on the scalar unit.
  Expr build(const Form& x);

  unsigned zeros(const Form& x) const;
  // Of the sum as if nothing wrapped. Any value past 32 bits stands for all of them.
  u64 max(const Form& x) const;
  bool is_divergent(const Form& x) const;

 private:
  unsigned zeros(Term term) const;
  Expr build_in_order(std::vector<Term> terms);
  Form take_multiples(Form& x, unsigned bits) const;
  Form take_low_terms(Form& x, unsigned bits) const;
  Form assume_aligned(const Form& x, unsigned bits);
  bool is_stride(Expr atom, const Form& x) const;
  std::vector<Condition> conditions_of_no_wrap(const Form& rest, const Form& multiples);
  Condition below(Expr value, unsigned bits);
  Expr quotient(const Form& x, unsigned count);

  Expressions& expressions_;
};

}  // namespace halfwave::addresses
