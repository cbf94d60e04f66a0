// SPDX-License-Identifier: MIT
// Tests the conditions of the forms in a region, and keeps a copy of the region as it was for when one fails:
//
//   region  =>  if (conditions hold) region else copy
//
// The branch is uniform, so the same lanes run each instruction together.

#pragma once

#include <set>
#include <span>

#include "compiler/nir/addresses/forms.h"

namespace halfwave::addresses {

// Blocks and whole branches that follow each other, without a barrier, a jump or a loop.
struct Region {
  nir_block* first;
  // Null at the start of the block.
  nir_instr* after;
  nir_block* last;
  // Null at its end.
  nir_instr* before;

  // These need instruction indices.
  unsigned start() const { return after ? after->index : first->start_ip; }
  unsigned end() const { return before ? before->index : last->end_ip; }
  bool holds(const nir_instr* instr) const {
    return instr->index > start() && instr->index < end() &&
           (instr->block != first || instr->type != nir_instr_type_phi);
  }
};

// Those of one list of control flow, each as long as can be or else within one block.
std::vector<Region> regions_of(exec_list* list, bool spans_branches);

// Whether a guard would make the wave wait for a load at once: one for a later iteration, or one that could leave its
// branch to join the others of a tile.
bool delays_loads(const Region& region);

// Whether each condition may hold, and can be tested before its region has run.
class Testability {
 public:
  Testability(const Expressions& expressions, const Region& region) : expressions_(expressions), region_(region) {}

  bool can_test(const Condition& condition);

 private:
  bool is_known(Expr expr);
  bool can_move_out(nir_instr* instr) const;

  const Expressions& expressions_;
  const Region& region_;
  std::map<Expr, bool> known_;
};

// Zero if all of them hold for all active lanes.
Expr violations(Expressions& expressions, std::span<const Condition> conditions);

struct Guard {
  explicit Guard(const Region& region);

  // For a value of the region's first block. All that it is computed from there moves to the start.
  void test(nir_def* violations);

  // Unused instructions, which mark the region while blocks are split.
  nir_instr* start;
  nir_instr* end;
  nir_def* holds = nullptr;
  // What the region's instructions may read instead if it is true.
  std::vector<std::pair<nir_src*, nir_def*>> replacements;
};

// Returns the replacements whose readers are under the guard. Leaves the metadata invalid.
std::vector<std::pair<nir_src*, nir_def*>> install(nir_function_impl* impl, const Guard& guard);

}  // namespace halfwave::addresses
