// SPDX-License-Identifier: MIT
// Stores that follow each other, with nothing between them but arithmetic and bounds checks.

#pragma once

#include <set>
#include <vector>

#include "compiler/analysis/conditions.h"

namespace halfwave::stores {

struct Run {
  // A store, or a branch with stores.
  struct End {
    nir_instr* store;
    nir_if* branch;
  };

  End first{};
  End last{};
  // In program order.
  std::vector<nir_intrinsic_instr*> stores;
  std::set<const nir_if*> branches;
  // All hold exactly if all the stores are made.
  std::vector<Check> checks;
};

// Of one list of control flow.
std::vector<Run> runs_of(exec_list* list);

}  // namespace halfwave::stores
