// SPDX-License-Identifier: MIT

// Splits the packed operations that a shader has, so that the packer can choose every pair anew.

#pragma once

#include <array>
#include <functional>
#include <map>

#include "compiler/nir_pass.h"

namespace halfwave::pack {

class Splits {
 public:
  explicit Splits(const PassContext& context);

  // Each is a vec2 of the two halves of an operation that was split, and stands in for it.
  const std::map<unsigned, nir_alu_instr*>& vectors() const { return vectors_; }
  static nir_def* half(const nir_alu_instr* vector, unsigned side) { return vector->src[side].src.ssa; }

  // Undoes the split that gave `low`, and those of its operands for which `is_absorbed`.
  nir_def* merge(nir_builder* b, const nir_def* low, const std::function<bool(const nir_def*)>& is_absorbed);

 private:
  // By the index of the low half.
  std::map<unsigned, nir_alu_instr*> vectors_;
  // By vector, since a vector reads something else once one of its halves has found another partner.
  std::map<const nir_def*, std::array<nir_def*, 2>> halves_;
};

}  // namespace halfwave::pack
