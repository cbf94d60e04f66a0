// SPDX-License-Identifier: MIT
// How many registers NIR's values will need.

#pragma once

#include <vector>

#include "nir.h"

namespace halfwave {

inline unsigned vgprs_of(const nir_def* def) { return DIV_ROUND_UP(def->num_components * def->bit_size, 32); }

// Needs indices of blocks and instructions, and divergence information.
class Pressure {
 public:
  explicit Pressure(nir_function_impl* impl);

  // The most VGPRs that are live at once, between two instruction indices.
  unsigned vgprs(unsigned first, unsigned last) const;
  unsigned vgprs(nir_loop* loop) const {
    return vgprs(nir_loop_first_block(loop)->start_ip, nir_loop_last_block(loop)->end_ip);
  }
  unsigned peak_vgprs() const { return peak_vgprs_; }
  unsigned peak_sgprs() const { return peak_sgprs_; }
  // Counts more registers between two indices. The peaks stay as they were.
  void add(unsigned first, unsigned last, unsigned vgprs);

 private:
  // After each instruction.
  std::vector<int> live_bits_;
  unsigned peak_vgprs_;
  unsigned peak_sgprs_;
};

}  // namespace halfwave
