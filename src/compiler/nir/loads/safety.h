// SPDX-License-Identifier: MIT
// When a load may be issued earlier than the program says, or although the program would skip it.
//
// A descriptor checks the bounds, so a load through it cannot fault. But a descriptor that the program never uses may
// be stale, so a load that runs anyway must read through the same binding, or else the descriptor is emptied when not
// needed.

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/analysis/loops.h"

namespace halfwave::loads {

// A load of a buffer, by the vector unit.
nir_intrinsic_instr* as_buffer_load(nir_instr* instr);

// Whether nothing that the shader does can change what it reads.
inline bool is_read_only(nir_intrinsic_instr* load) { return nir_intrinsic_can_reorder(load); }

// A load that calls itself read-only may still share memory with a store, so none passes a store, but for those to LDS.
bool may_write_buffers(nir_instr* instr);

// A half or a byte that is still loading gets a register of its own: moving it beside another would wait for it.
inline nir_def* widen(nir_builder* b, nir_def* def) {
  return def->num_components == 1 && def->bit_size < 32 ? nir_u2u32(b, def) : def;
}

// ACO would start it while the value that it replaces is still live, and then have to copy it.
inline void keep_behind_barrier(nir_intrinsic_instr* load) {
  nir_intrinsic_set_access(load, static_cast<gl_access_qualifier>(nir_intrinsic_access(load) & ~ACCESS_CAN_REORDER));
}

// A descriptor set's argument, and an offset in the set.
using Binding = std::pair<unsigned, unsigned>;

// Of a scalar load from a fixed place in a descriptor set or the push constants.
std::optional<Binding> place_of(nir_instr* instr);
inline nir_instr* descriptor_of(const nir_intrinsic_instr* load) { return Lane::of(load->src[0].ssa).instr(); }
// Nothing if the descriptor is chosen at run time.
std::optional<Binding> binding_of(const nir_intrinsic_instr* load);

// One side of a branch.
struct Side {
  nir_def* condition;
  bool is_then;
};

// From `block` out to the list of control flow that holds `outer`. Needs block indices.
std::vector<Side> sides_around(const nir_block* block, const nir_block* outer);

// Gives the load an empty buffer, which touches no memory, unless some lane takes all those sides.
void disarm_unless_taken(nir_intrinsic_instr* load, std::span<const Side> sides);

// Needs dominance.
class UsedBindings {
 public:
  explicit UsedBindings(nir_function_impl* impl);

  // Whether a load through the binding runs whenever `block` does, given that the later `certain` blocks then run too.
  bool is_used(Binding binding, nir_block* block, std::span<nir_block* const> certain) const;

 private:
  std::map<Binding, std::vector<nir_block*>> blocks_;
};

}  // namespace halfwave::loads
