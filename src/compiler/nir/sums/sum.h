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
};

struct Sum {
  Lane result;
  // In program order.
  std::vector<Term> terms;
  // Of all its operations.
  unsigned fp_math_ctrl = 0;
  // Its operations forbid reassociation. It is only of use for explaining that.
  bool is_ordered() const { return fp_math_ctrl & (nir_fp_no_contract | nir_fp_no_reassoc); }
};

// Each scalar f16 or f32 sum that is no part of a larger one, the last first. Needs instruction indices.
std::vector<Sum> find_sums(const PassContext& context, const LaneMap<unsigned>& reads);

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

// Without op_sel, both factors of a pair must lie low in their registers, or both high.
Pairing pair_terms(const PassContext& context, const Sum& sum, bool has_op_sel);

}  // namespace halfwave::sums
