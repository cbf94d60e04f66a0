// SPDX-License-Identifier: MIT

// A tree of additions and multiply-adds, as the list of its terms.

#pragma once

#include <vector>

#include "compiler/analysis/halves.h"
#include "compiler/nir_pass.h"

namespace halfwave::sums {

struct Term {
  // `second` is unset for a term that is no product.
  Lane first;
  Lane second;
  bool negated = false;
  // The instruction that adds it.
  nir_instr* place = nullptr;
  // Which of the sum's additions that is.
  unsigned addition = 0;

  // As far as the shader's text shows.
  bool is_subtracted() const;
};

struct Sum {
  Lane result;
  // In program order.
  std::vector<Term> terms;
  // Of all its operations.
  unsigned fp_math_ctrl = 0;
  // For each addition, the one that reads it. The root is the first, and each comes after its reader.
  std::vector<unsigned> readers;
  // Another sum reads the same registers in the same order, so `pack` can compute the two side by side.
  bool has_twin = false;

  // A sum whose order is fixed is only of use for explaining that.
  bool forbids_reordering() const { return fp_math_ctrl & (nir_fp_no_contract | nir_fp_no_reassoc); }
  // It is more than a dot().
  bool is_written() const { return fp_math_ctrl & nir_fp_written_sum; }
  bool has_written_difference() const;

  // Whether adding the terms in turn keeps each written difference together. `turns` has each term's, and two terms
  // with the same turn are added by one instruction.
  bool keeps_differences(std::span<const unsigned> turns) const;
};

// Each scalar f16 or f32 sum that is no part of a larger one, the last first. Needs instruction indices. With
// `may_widen`, an f16 sum that is only converted to f32 counts as an f32 one.
std::vector<Sum> find_sums(const PassContext& context, const LaneMap<unsigned>& reads, bool may_widen);

void find_twins(const PassContext& context, std::span<Sum> sums);

// Two terms whose factors can be read as two registers. A plain term has only one.
struct TermPair {
  std::array<const Term*, 2> terms;
  // By factor, then by half. A constant is a 16-bit or 32-bit constant lane.
  std::array<std::array<FloatHalf, 2>, 2> factors;
  // How many of the registers the allocator still has to put together.
  unsigned loose_registers = 0;

  bool is_product() const { return static_cast<bool>(terms[0]->second); }
  nir_instr* place() const { return std::max(terms[0]->place, terms[1]->place, earlier); }
  static bool earlier(const nir_instr* a, const nir_instr* b) { return a->index < b->index; }
};

struct Pairing {
  std::vector<TermPair> pairs;
  std::vector<const Term*> singles;
};

Pairing pair_terms(const PassContext& context, const Sum& sum, bool only_products);

}  // namespace halfwave::sums
