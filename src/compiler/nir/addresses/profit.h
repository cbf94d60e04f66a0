// SPDX-License-Identifier: MIT
// Whether new expressions cost less than the instructions that they would leave unused.

#pragma once

#include "compiler/nir/addresses/indices.h"
#include "compiler/nir/addresses/placement.h"

namespace halfwave::addresses {

class Profit {
 public:
  Profit(const PassContext& context, const Expressions& expressions, Indices& indices)
      : context_(context), expressions_(expressions), indices_(indices), ranges_(context.nir) {}

  // The instructions that uses of one region take each time that it runs: as written, and as their forms are built.
  Cost as_written(std::span<const Use> uses, unsigned region_start);
  Cost as_rewritten(std::span<const Use> uses);

  // Uses that share an old or a new instruction are rewritten together or not at all. Guarded ones always are.
  std::vector<Use> worthwhile(std::span<const Use> uses, const Spare& spare);

 private:
  Cost runs_of(const nir_block* block);
  Cost cost_of(nir_instr* instr);
  std::vector<bool> find_survivors(std::span<const Use> uses) const;
  // Without the constant that the instruction takes for free.
  Expr register_for(const Use& use);

  const PassContext& context_;
  const Expressions& expressions_;
  Indices& indices_;
  Ranges ranges_;
  std::map<const nir_loop*, Cost> runs_;
};

}  // namespace halfwave::addresses
