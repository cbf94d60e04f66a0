// SPDX-License-Identifier: MIT

#include "compiler/analysis/pressure.h"

#include <algorithm>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// Each lane lives from its instruction to its last read.
unsigned vgpr_demand(nir_function_impl* impl, nir_loop* loop) {
  assert(impl->valid_metadata & nir_metadata_instr_index);
  const int first = static_cast<int>(nir_loop_first_block(loop)->start_ip);
  const int last = static_cast<int>(nir_loop_last_block(loop)->end_ip);
  LaneMap<int> last_read(impl, -1);
  std::vector<int> change(last - first + 2);
  nir_foreach_block_reverse (block, impl) {
    nir_foreach_instr_reverse (instr, block) {
      const int at = static_cast<int>(instr->index);
      if (is_move(instr)) continue;
      for_each_source_lane(instr, [&](Lane lane) {
        const int made = static_cast<int>(lane.instr()->index);
        const bool whole_loop = at >= first && at <= last && (made < first || made > at);
        if (made >= first && made <= last && at > last && nir_def_is_phi(lane.def)) return;
        last_read[lane] = std::max(last_read.at(lane), whole_loop ? last : at);
      });
    }
  }
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      for (unsigned c = 0; def && def->divergent && def->bit_size > 1 && c < def->num_components; c++) {
        const int from = std::max(static_cast<int>(instr->index), first), to = std::min(last_read.at({def, c}), last);
        if (from > to) continue;
        change[from - first] += def->bit_size;
        change[to - first] -= def->bit_size;
      }
    }
  }
  int bits = 0, most = 0;
  for (const int step : change) most = std::max(most, bits += step);
  return (most + 31) / 32;
}

}  // namespace halfwave
