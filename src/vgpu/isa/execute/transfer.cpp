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
[[gnu::always_inline]] inline void for_active_lanes(u64 lanes, Body body) {
  const unsigned count = lanes_covering(lanes);
  if (lanes == low_mask(count)) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < count; ++lane) body(lane);
  } else {
    for (const unsigned lane : SetBits(lanes)) body(lane);
  }
}

struct Memory {
  std::byte* base;
  const Row& offsets;
  std::ptrdiff_t base_offset;

  std::byte* at(unsigned lane) const { return base + (offsets[lane] - base_offset); }
};

template <typename Piece, unsigned Count>
void store_pieces(const Transfer& transfer, const Memory memory) {
  const Row* rows = transfer.rows;
  const unsigned shift = sizeof(Piece) < 4 && transfer.access.half == Half::High ? 16 : 0;
  for_active_lanes(transfer.lanes, [&](unsigned lane) {
    std::array<Piece, Count> pieces;
    for (unsigned i = 0; i < Count; ++i) pieces[i] = rows[i][lane] >> shift;
    std::memcpy(memory.at(lane), pieces.data(), sizeof pieces);
  });
}

template <typename Piece, unsigned Count>
void load_pieces(Row* rows, u64 lanes, const Memory memory) {
  for_active_lanes(lanes, [&](unsigned lane) {
    const std::byte* from = memory.at(lane);
#pragma GCC unroll 4
    for (unsigned i = 0; i < Count; ++i) {
      Piece piece;
      std::memcpy(&piece, from + i * sizeof piece, sizeof piece);
      rows[i][lane] = piece;
    }
  });
}

void place_row(const Transfer& transfer, const Row& loaded) {
  const Placer place(transfer.access);
  Row& row = *transfer.rows;
  for_each_mask_bit(lanes_covering(transfer.lanes), transfer.lanes, [&](size_t lane, u32 active) {
    row[lane] ^= (row[lane] ^ place(row[lane], loaded[lane])) & active;
  });
}

template <typename Piece, unsigned Count>
void move_pieces(const Transfer& transfer, const Memory& memory) {
  if (transfer.stores()) return store_pieces<Piece, Count>(transfer, memory);
  if (!transfer.access.sign_extend && transfer.access.half == Half::None) {
    return load_pieces<Piece, Count>(transfer.rows, transfer.lanes, memory);
  }
  static const auto place = vectorized<place_row>();
  Row loaded;
  load_pieces<Piece, 1>(&loaded, transfer.lanes, memory);
  place(transfer, loaded);
}

Extent find_extent(const Row& from, u32 addend, u64 lanes, Row& offsets) {
  u32 lowest = ~0U;
  u32 highest = 0;
  const u32 low_lanes = lanes;
  const u32 high_lanes = lanes >> 32;
  // Both halves at once, so that there is only one reduction across the host's vector.
  for_each_lane(32, [&](size_t lane) {
    const u32 low = offsets[lane] = from[lane] + addend;
    const u32 high = offsets[lane + 32] = from[lane + 32] + addend;
    const u32 low_active = all_ones_if((low_lanes & kLaneBits[lane]) != 0);
    const u32 high_active = all_ones_if((high_lanes & kLaneBits[lane]) != 0);
    lowest = std::min(lowest, std::min(low | ~low_active, high | ~high_active));
    highest = std::max(highest, std::max(low & low_active, high & high_active));
  });
  return {lowest, highest};
}

}  // namespace

std::span<const TransferSize> all_transfer_sizes() { return kSizes; }

Access TransferSize::load() const {
  return {.bytes = bytes, .sign_extend = sign_extend, .half = half, .result_dwords = static_cast<u8>((bytes + 3) / 4)};
}

Access TransferSize::store() const {
  return {.bytes = bytes, .half = half, .data_dwords = static_cast<u8>((bytes + 3) / 4)};
}

void Transfer::move(std::byte* base, const Row& offsets, u32 base_offset) const {
  const Memory memory = {base, offsets, base_offset};
  switch (access.bytes) {
    case 1: return move_pieces<u8, 1>(*this, memory);
    case 2: return move_pieces<u16, 1>(*this, memory);
    case 4: return move_pieces<u32, 1>(*this, memory);
    case 8: return move_pieces<u32, 2>(*this, memory);
    case 12: return move_pieces<u32, 3>(*this, memory);
    default: return move_pieces<u32, 4>(*this, memory);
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
  return find(from, addend, lanes, offsets);
}

u64 read_wide(const Wave& wave, unsigned vgpr, unsigned dwords, unsigned lane) {
  return join(dwords > 0 ? wave.vgprs[vgpr][lane] : 0, dwords > 1 ? wave.vgprs[vgpr + 1][lane] : 0);
}

void write_wide(Wave& wave, const Operand& dst, unsigned lane, u64 value) {
  for (unsigned i = 0; i < dst.dwords; ++i) wave.vgprs[dst.index + i][lane] = value >> 32 * i;
}

}  // namespace halfwave::vgpu
