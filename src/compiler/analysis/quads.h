// SPDX-License-Identifier: MIT
// Which values are the same in all four lanes of each quad, although they differ across the wave.

#pragma once

#include <cstdint>
#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// Needs divergence information.
class Quads {
 public:
  // `trusted` is a divergent branch that is assumed never to split a quad, or null.
  Quads(const nir_shader* nir, nir_function_impl* impl, const nir_if* trusted);

  // Whether a quad runs the block with all of its lanes or with none.
  bool is_whole(const nir_block* block) const { return is_whole_[block->index]; }
  bool is_same(const nir_def* def) const { return def->index < sameness_.size() && sameness_[def->index] == kSame; }

 private:
  // Bit 0 or 1 is set if lanes whose numbers differ in that bit have the same value.
  using Sameness = std::uint8_t;
  static constexpr Sameness kSame = 3;

  bool may_split(nir_cf_node* node) const;
  void mark_whole_blocks(exec_list* list, bool is_whole);
  Sameness sameness_of(nir_instr* instr) const;
  Sameness of_sources(nir_instr* instr) const;
  Sameness of_operation(Lane lane) const;
  Sameness of_intrinsic(nir_intrinsic_instr* intrinsic) const;
  bool is_lane_number(Lane lane) const;

  const nir_if* trusted_;
  bool has_ids_in_order_;
  std::vector<bool> is_whole_;
  std::vector<Sameness> sameness_;
};

// Whether it trades values within a quad or a larger cluster, which is how lanes come to hold the same sum.
bool mixes_quad(const nir_instr* instr);

}  // namespace halfwave
