// SPDX-License-Identifier: MIT
// The forms of a shader's integers, and the places where something other than index arithmetic reads one.

#pragma once

#include <array>
#include <memory>

#include "compiler/analysis/loops.h"
#include "compiler/analysis/ranges.h"
#include "compiler/nir/addresses/forms.h"
#include "compiler/nir_pass.h"

namespace halfwave::addresses {

struct Use {
  nir_src* source;
  // The instruction index at which it is read.
  unsigned position = 0;
  // Those that the reader looks at.
  unsigned bits = 32;
  // A memory instruction adds a multiple of `unit` for free, up to `room`.
  u32 room = 0;
  u32 unit = 1;
  // Its region is skipped unless the conditions of its most trusting form hold.
  bool is_guarded = false;

  nir_block* block() const { return nir_src_get_block(source); }
};

// Needs indices of blocks and instructions, and divergence information.
class Indices {
 public:
  Indices(const PassContext& context, const Invariance& invariance, Expressions& expressions);

  // In program order. Only those that differ between lanes.
  std::vector<Use> take_uses() { return std::move(uses_); }

  // Whether its form is made of its sources' forms.
  bool is_arithmetic(const nir_def* def) const { return def->index < entries_.size() && entries_[def->index]; }
  bool has_conditions(const Use& use) const;
  // The form that is right for that use: under its conditions if the use is guarded, and otherwise always.
  Form form_for(const Use& use);
  Expr expression_for(const Use& use);

 private:
  // By Trust.
  using Forms = std::array<std::shared_ptr<const Form>, 3>;

  void analyse(nir_def* def, unsigned recursion);
  std::optional<Form> form_of(nir_alu_instr* alu, Trust trust);
  std::optional<Form> form_of(const Induction& induction, Trust trust);
  Form read(Lane lane, nir_block* block, Trust trust);
  bool is_manageable(const Form& form) const;
  void note_use(nir_src* source);

  const PassContext& context_;
  Expressions& expressions_;
  Algebra algebra_{expressions_};
  const Invariance& invariance_;
  Ranges ranges_;
  std::vector<bool> analysed_;
  std::vector<bool> reads_data_;
  std::vector<bool> is_part_of_address_;
  std::vector<std::optional<Forms>> entries_;
  std::vector<Use> uses_;
  std::map<std::tuple<unsigned, unsigned, u32, u32, bool>, Expr> built_;
};

}  // namespace halfwave::addresses
