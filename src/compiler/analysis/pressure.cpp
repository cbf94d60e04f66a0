// SPDX-License-Identifier: MIT
#include "compiler/analysis/pressure.h"

#include <algorithm>
#include <numeric>

#include "compiler/analysis/loops.h"

namespace halfwave {

// Each lane lives from its instruction to its last read, or to the end of a loop that reads it from outside.
Pressure::Pressure(nir_function_impl* impl) : live_bits_(nir_impl_last_block(impl)->end_ip + 1) {
  assert(impl->valid_metadata & nir_metadata_instr_index);
  LaneMap<unsigned> last_read(impl, 0);
  const auto read = [&](Lane lane, const nir_block* block, unsigned at) {
    for (nir_loop* loop = innermost_loop(block); !is_inside(lane.instr()->block, loop);
         loop = innermost_loop(preheader(loop)))
      at = nir_loop_last_block(loop)->end_ip;
    last_read[lane] = std::max(last_read.at(lane), at);
  };
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      if (instr->type == nir_instr_type_phi) {
        nir_foreach_phi_src (src, nir_instr_as_phi(instr)) {
          for (unsigned c = 0; c < src->src.ssa->num_components; c++)
            read(Lane::of(src->src.ssa, c), src->pred, src->pred->end_ip);
        }
      } else if (!is_move(instr)) {
        for_each_source_lane(instr, [&](Lane lane) { read(lane, block, instr->index); });
      }
    }
    if (const nir_if* branch = nir_block_get_following_if(block))
      read(Lane::of(branch->condition.ssa), block, block->end_ip);
  }
  std::vector<int> scalar_bits(live_bits_.size());
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (!def || nir_def_is_const(def)) continue;
      // A Boolean that differs between lanes is a mask in two SGPRs.
      std::vector<int>& live = def->divergent && def->bit_size > 1 ? live_bits_ : scalar_bits;
      const int bits = &live == &live_bits_ ? def->bit_size : def->divergent ? 64 : std::max<int>(def->bit_size, 32);
      for (unsigned c = 0; c < def->num_components; c++) {
        if (last_read.at({def, c}) <= instr->index) continue;
        live[instr->index] += bits;
        live[last_read.at({def, c})] -= bits;
      }
    }
  }
  std::partial_sum(scalar_bits.begin(), scalar_bits.end(), scalar_bits.begin());
  peak_sgprs_ = std::ranges::max(scalar_bits) / 32;
  std::partial_sum(live_bits_.begin(), live_bits_.end(), live_bits_.begin());
  peak_vgprs_ = vgprs(0, live_bits_.size() - 1);
}

unsigned Pressure::vgprs(unsigned first, unsigned last) const {
  assert(first <= last && last < live_bits_.size());
  return (*std::max_element(live_bits_.begin() + first, live_bits_.begin() + last + 1) + 31) / 32;
}

void Pressure::add(unsigned first, unsigned last, unsigned vgprs) {
  for (unsigned at = first; at <= last; at++) live_bits_[at] += static_cast<int>(32 * vgprs);
}

}  // namespace halfwave
