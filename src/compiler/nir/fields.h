// SPDX-License-Identifier: MIT

// Recognises a bit field of a word, however its shifts, masks and extractions are spelled.

#pragma once

#include "compiler/analysis/lanes.h"
#include "compiler/nir_pass.h"

namespace halfwave {

// The value is `width` bits of `word` from `offset` up, extended, and then shifted left.
struct Field {
  Lane word;
  unsigned offset = 0;
  unsigned width = 0;
  unsigned shift = 0;
  bool is_signed = false;
  // This value's share of the instructions that compute it now.
  Cost cost = 0;
  // The last of those only takes out a byte.
  bool ends_in_byte = false;

  unsigned byte() const { return offset / 8; }
  unsigned offset_in_byte() const { return offset % 8; }
};

// `read_as_signed` says what the lane's own top bit means. What has no shift or mask is a field of itself.
std::optional<Field> find_field(const PassContext& context, const LaneMap<unsigned>& reads, Lane lane,
                                bool read_as_signed);

// Only fields that lie within one byte.
std::optional<Field> find_byte_field(const PassContext& context, const LaneMap<unsigned>& reads, Lane lane,
                                     bool read_as_signed);

}  // namespace halfwave
