// SPDX-License-Identifier: MIT
// The loops around a block, what changes in them, and what may move out of them.

#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// Null outside any loop.
nir_loop* innermost_loop(const nir_block* block);
unsigned loop_depth(const nir_block* block);
nir_block* preheader(nir_loop* loop);
// Needs block indices. Every block is inside the null loop.
bool is_inside(const nir_block* block, nir_loop* loop);
// Only its last block leads back to its first.
bool has_one_way_back(nir_loop* loop);
// In program order, so each before those inside it.
std::vector<nir_loop*> loops_of(nir_function_impl* impl);

// Calls `visit(nir_instr*)` for each instruction of a loop or a branch.
template <typename Visit>
void for_each_instr_in(nir_cf_node* node, Visit visit) {
  nir_foreach_block_in_cf_node(block, node) {
    nir_foreach_instr_safe (instr, block) visit(instr);
  }
}

// Calls `visit(nir_def*)` for each source of an instruction.
template <typename Visit>
void for_each_source(nir_instr* instr, Visit visit) {
  const auto visit_src = [](nir_src* src, void* state) {
    (*static_cast<Visit*>(state))(src->ssa);
    return true;
  };
  nir_foreach_src(instr, visit_src, &visit);
}

inline bool is_barrier(const nir_instr* instr) {
  return instr->type == nir_instr_type_intrinsic && nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_barrier;
}

// Whether it may write memory, or wait for those who do.
inline bool has_effect(const nir_instr* instr) {
  if (instr->type != nir_instr_type_intrinsic) return instr->type == nir_instr_type_call;
  return !(nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].flags & NIR_INTRINSIC_CAN_ELIMINATE);
}

bool has_barrier(nir_loop* loop);

// Whether it gives the same result wherever its sources are known, cannot fault, and waits for no vector memory.
bool is_movable(nir_instr* instr);

// `root`, and all it is computed from that `must_move(nir_instr*)`. Empty if they are too many, or one of the others is
// not `may_move(nir_instr*)`.
template <typename MustMove, typename MayMove>
std::vector<nir_instr*> cone_of(nir_instr* root, MustMove must_move, MayMove may_move) {
  constexpr std::size_t kMaxSize = 64;
  std::vector<nir_instr*> cone{root};
  for (std::size_t i = 0; i < cone.size(); i++) {
    if (cone.size() > kMaxSize || (i > 0 && !may_move(cone[i]))) return {};
    for_each_source(cone[i], [&](nir_def* source) {
      nir_instr* instr = nir_def_instr(source);
      if (must_move(instr) && std::ranges::count(cone, instr) == 0) cone.push_back(instr);
    });
  }
  return cone;
}

// Repeats an instruction at the cursor, with `source_for(nir_def*)` for each of its sources.
template <typename SourceFor>
nir_def* copy_with_sources(nir_builder* b, nir_def* def, SourceFor source_for) {
  nir_instr* copy = nir_instr_clone(b->shader, nir_def_instr(def));
  const auto replace = [](nir_src* src, void* state) {
    *src = nir_src_for_ssa((*static_cast<SourceFor*>(state))(src->ssa));
    return true;
  };
  nir_foreach_src(copy, replace, &source_for);
  nir_builder_instr_insert(b, copy);
  return nir_instr_def(copy);
}

// Moves a value that does not dominate `block`, and what it is computed from, to the end of that block. Needs
// dominance.
void make_available(nir_def* def, nir_block* block);

// What a phi at the top of a loop is in the first iteration.
std::optional<Lane> start_of(Lane lane);

// x = phi(start, x + steps[0] + steps[1] + ...), where nothing in the loop changes a step.
struct Induction {
  nir_loop* loop;
  nir_def* start;
  std::vector<Lane> steps;
};

// Needs block indices.
class Invariance {
 public:
  explicit Invariance(nir_function_impl* impl);

  // How many of the loops around `use` can change the value.
  unsigned depth(nir_def* def, const nir_block* use) const;
  // Whether a block lies under a branch that its loop takes always or never. Needs divergence information.
  bool is_optional(const nir_block* block) const;
  std::optional<Induction> as_induction(nir_phi_instr* phi) const;

 private:
  std::vector<unsigned> depths_;
  // By branch.
  mutable std::unordered_map<const nir_cf_node*, bool> is_optional_;
};

// Adds a phi that counts the finished iterations of a loop with one way back.
nir_def* add_counter(nir_loop* loop);

}  // namespace halfwave
