// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/transfer.h"

#include <cstring>

#include "vgpu/isa/execute/vector_alu.h"

namespace halfwave::vgpu {
namespace {

using Half = Access::Half;

constexpr TransferSize kSizes[] = {
    {"ubyte", "byte", "u8", "b8", 1, false, Half::None},
    {"sbyte", nullptr, "i8", nullptr, 1, true, Half::None},
    {"ushort", "short", "u16", "b16", 2, false, Half::None},
    {"sshort", nullptr, "i16", nullptr, 2, true, Half::None},
    {"ubyte_d16", nullptr, "u8_d16", nullptr, 1, false, Half::Low},
    {"sbyte_d16", nullptr, "i8_d16", nullptr, 1, true, Half::Low},
    {"short_d16", nullptr, "u16_d16", nullptr, 2, false, Half::Low},
    {"ubyte_d16_hi", "byte_d16_hi", "u8_d16_hi", "b8_d16_hi", 1, false, Half::High},
    {"sbyte_d16_hi", nullptr, "i8_d16_hi", nullptr, 1, true, Half::High},
    {"short_d16_hi", "short_d16_hi", "u16_d16_hi", "b16_d16_hi", 2, false, Half::High},
    {"dword", "dword", "b32", "b32", 4, false, Half::None},
    {"dwordx2", "dwordx2", "b64", "b64", 8, false, Half::None},
    {"dwordx3", "dwordx3", "b96", "b96", 12, false, Half::None},
    {"dwordx4", "dwordx4", "b128", "b128", 16, false, Half::None},
};

// Places a loaded value in its register.
class Placer {
 public:
  explicit Placer(const Access& access)
      : sign_(access.sign_extend ? 1U << (8 * access.bytes - 1) : 0),
        offset_(access.half == Half::High ? 16 : 0),
        field_(access.half == Half::None ? ~0U : 0xffffU << offset_) {}

  u32 operator()(u32 old, u32 value) const { return (old & ~field_) | (((value ^ sign_) - sign_) << offset_ & field_); }

 private:
  u32 sign_;
  unsigned offset_;
  u32 field_;
};

template <typename Body>
void for_active_lanes(u64 lanes, Body body) {
  const unsigned count = lanes_covering(lanes);
  if (lanes == low_mask(count)) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < count; ++lane) body(lane);
  } else {
    for (const unsigned lane : SetBits(lanes)) body(lane);
  }
}

template <typename Piece, unsigned Count>
void move_pieces(const Transfer& transfer, std::byte* base, const Row& offsets) {
  Row* rows = transfer.rows;
  if (transfer.stores()) {
    const unsigned shift = transfer.access.half == Half::High ? 16 : 0;
    for_active_lanes(transfer.lanes, [&](unsigned lane) {
      std::array<Piece, Count> pieces;
      for (unsigned i = 0; i < Count; ++i) pieces[i] = rows[i][lane] >> shift;
      std::memcpy(base + offsets[lane], pieces.data(), sizeof pieces);
    });
    return;
  }
  const Placer place(transfer.access);
  for_active_lanes(transfer.lanes, [&](unsigned lane) {
    const std::byte* from = base + offsets[lane];
    for (unsigned i = 0; i < Count; ++i) {
      Piece piece;
      std::memcpy(&piece, from + i * sizeof piece, sizeof piece);
      rows[i][lane] = sizeof piece == 4 ? piece : place(rows[i][lane], piece);
    }
  });
}

void find_extent(const Row& from, u32 addend, u64 lanes, Row& offsets, Extent& extent) {
  u32 lowest = ~0U;
  u32 highest = 0;
  for_each_mask_bit(lanes_covering(lanes), lanes, [&](size_t lane, u32 active) {
    const u32 offset = from[lane] + addend;
    offsets[lane] = offset;
    lowest = std::min(lowest, offset | ~active);
    highest = std::max(highest, offset & active);
  });
  extent = {lowest, highest};
}

}  // namespace

std::span<const TransferSize> all_transfer_sizes() { return kSizes; }

Access TransferSize::load() const {
  return {.bytes = bytes, .sign_extend = sign_extend, .half = half, .result_dwords = static_cast<u8>((bytes + 3) / 4)};
}

Access TransferSize::store() const {
  return {.bytes = bytes, .half = half, .data_dwords = static_cast<u8>((bytes + 3) / 4)};
}

void Transfer::move(std::byte* base, const Row& offsets) const {
  switch (access.bytes) {
    case 1: return move_pieces<u8, 1>(*this, base, offsets);
    case 2: return move_pieces<u16, 1>(*this, base, offsets);
    case 4: return move_pieces<u32, 1>(*this, base, offsets);
    case 8: return move_pieces<u32, 2>(*this, base, offsets);
    case 12: return move_pieces<u32, 3>(*this, base, offsets);
    default: return move_pieces<u32, 4>(*this, base, offsets);
  }
}

u32 Transfer::piece(unsigned lane, unsigned dword) const {
  return rows[dword][lane] >> (access.half == Half::High ? 16 : 0);
}

void Transfer::set_piece(unsigned lane, unsigned dword, u32 value) const {
  rows[dword][lane] = Placer(access)(rows[dword][lane], value);
}

Extent add_offsets(const Row& from, u32 addend, u64 lanes, Row& offsets) {
  static const auto find = vectorized<find_extent>();
  Extent extent;
  find(from, addend, lanes, offsets, extent);
  return extent;
}

u64 read_wide(const Wave& wave, unsigned vgpr, unsigned dwords, unsigned lane) {
  return join(dwords > 0 ? wave.vgprs[vgpr][lane] : 0, dwords > 1 ? wave.vgprs[vgpr + 1][lane] : 0);
}

void write_wide(Wave& wave, const Operand& dst, unsigned lane, u64 value) {
  for (unsigned i = 0; i < dst.dwords; ++i) wave.vgprs[dst.index + i][lane] = value >> 32 * i;
}

}  // namespace halfwave::vgpu
