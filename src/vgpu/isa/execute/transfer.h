// SPDX-License-Identifier: MIT
// Moves data between VGPRs and memory, for LDS, buffer and flat instructions alike.
#pragma once

#include <cstddef>
#include <span>

#include "vgpu/isa/operation.h"
#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

// A size of load or store, and how each family of instructions spells it. A store has no name if it has no use.
struct TransferSize {
  const char* load_name;
  const char* store_name;
  const char* lds_load_name;
  const char* lds_store_name;
  u8 bytes;
  bool sign_extend;
  Access::Half half;

  Access load() const;
  Access store() const;
};

std::span<const TransferSize> all_transfer_sizes();

// One dword of each lane's data, or less for a narrow access. `rows` are the VGPRs.
struct Transfer {
  const Access& access;
  Row* rows;
  u64 lanes;

  bool stores() const { return access.data_dwords != 0; }
  unsigned dwords() const { return (access.bytes + 3) / 4; }
  unsigned piece_bytes() const { return std::min<unsigned>(access.bytes, 4); }

  // The fast way, when every active lane's bytes lie at base + offset - base_offset.
  void move(std::byte* base, const Row& offsets, u32 base_offset) const;

  // The slow way, piece by piece.
  u32 piece(unsigned lane, unsigned dword) const;
  void set_piece(unsigned lane, unsigned dword, u32 value) const;
};

// The lowest and highest value in the lanes given, of which there must be one.
struct Extent {
  u32 lowest;
  u32 highest;
};

// Sets offsets to `from` plus `addend`, wrapping.
Extent add_offsets(const Row& from, u32 addend, u64 lanes, Row& offsets);

u64 read_wide(const Wave& wave, unsigned vgpr, unsigned dwords, unsigned lane);
void write_wide(Wave& wave, const Operand& dst, unsigned lane, u64 value);

}  // namespace halfwave::vgpu
