// SPDX-License-Identifier: MIT
#include "compiler/nir/byte_table.h"

namespace halfwave {
namespace {

constexpr unsigned kHalf = kByteTableEntries / 2;

// A selector from 0 to 7 picks one of v_perm's eight bytes. From 8 to 11 it gives the sign of byte 1, 3, 5 or 7, 12
// gives 0, and the rest 0xff. So the result for an index is one half's entry XOR such a byte from the other half, which
// the entry cancels in advance. Entry 1 depends on the other half's 3, and that on this half's 7, so the last go first.
ByteTable cancelling(const ByteTable& wanted) {
  ByteTable entries{};
  for (unsigned i = kHalf; i-- > 0;) {
    for (const unsigned half : {0u, kHalf}) {
      const bool is_ones = i < 4 ? entries[(half ^ kHalf) + 2 * i + 1] >> 7 : i > 4;
      entries[half + i] = wanted[half + i] ^ (is_ones ? 0xff : 0);
    }
  }
  return entries;
}

}  // namespace

nir_def* look_up_bytes(nir_builder* b, const ByteTable& table, nir_def* indices, unsigned entries) {
  const ByteTable bytes = entries <= kHalf ? table : cancelling(table);
  const auto word = [&](unsigned at) {
    return nir_imm_int(b, bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | bytes[at + 3] << 24);
  };
  const auto half = [&](unsigned at, nir_def* selectors) {
    nir_def* low = word(at);
    return nir_byte_perm_amd(b, word(at + 4), low, selectors);
  };
  nir_def* first = half(0, indices);
  return entries <= kHalf ? first
                          : nir_ixor(b, first, half(kHalf, nir_ixor(b, indices, nir_imm_int(b, kHalf * 0x01010101))));
}

}  // namespace halfwave
